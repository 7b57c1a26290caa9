//! How many of a study's captions were right, edited and wrong, and how well they were checked.

use std::collections::BTreeMap;

use itertools::Itertools;
use strum::VariantArray;

use super::check::CheckOutcome;
use crate::author::Author;
use crate::report::{ConditionMark, Figure, Grid, Table};
use crate::results::percent;
use crate::review::agreement::Agreement;
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::real;
use crate::study::ConditionSpec;
use crate::words::{grouped, listed, plural};

const SHARES: [&str; 4] = ["Right, %", "Edited, %", "Wrong, %", "Disputed, %"];

/// Numbers of captions, in the order of [`CheckOutcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutcomeCounts([usize; 4]);

impl OutcomeCounts {
    pub fn add(&mut self, outcome: CheckOutcome, captions: usize) {
        self.0[outcome as usize] += captions;
    }

    pub fn of(self, outcome: CheckOutcome) -> usize {
        self.0[outcome as usize]
    }

    pub fn total(self) -> usize {
        self.0.iter().sum()
    }
}

impl std::iter::Sum for OutcomeCounts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, more| {
            Self(std::array::from_fn(|place| sum.0[place] + more.0[place]))
        })
    }
}

impl std::fmt::Display for OutcomeCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |&outcome: &CheckOutcome| format!("{} {outcome}", grouped(self.of(outcome)));
        f.write_str(&listed(CheckOutcome::VARIANTS.iter().map(part)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub share: f64,
    pub interval: Interval,
}

impl Share {
    /// Returns the share of the writers' captions that have this outcome, unless they have none.
    pub fn of(outcome: CheckOutcome, writers: &[OutcomeCounts]) -> Option<Self> {
        let all: OutcomeCounts = writers.iter().copied().sum();
        let cluster =
            |counts: &OutcomeCounts| Cluster::of_trues(counts.total(), real(counts.of(outcome)));
        let clusters: Vec<_> = writers.iter().map(cluster).collect();
        (all.total() > 0).then(|| Self {
            share: real(all.of(outcome)) / real(all.total()),
            interval: interval::clustered(&clusters, 1.0),
        })
    }

    fn figure(share: Option<Self>) -> Figure {
        Figure::maybe(share.map(|known| percent(known.share)))
            .with(share.map(|known| known.interval.in_percent()))
    }
}

/// So many of one writer's checked captions have this outcome.
#[derive(Clone, Copy, Debug)]
pub struct Checked {
    pub writer: Author,
    pub outcome: CheckOutcome,
    /// They came up for a check by chance.
    pub are_drawn: bool,
    pub captions: usize,
}

#[derive(Clone, Debug)]
pub struct ConditionChecks {
    pub spec: ConditionSpec,
    pub unchecked: usize,
    pub checked: OutcomeCounts,
    /// The captions that the shares are of.
    pub by_writer: BTreeMap<Author, OutcomeCounts>,
}

impl ConditionChecks {
    /// Captions that were picked for looking wrong say nothing of the rest, so they enter the shares only once
    /// there is no rest.
    pub fn new(
        spec: ConditionSpec,
        unchecked: usize,
        rows: impl IntoIterator<Item = Checked>,
    ) -> Self {
        let mut checks = Self {
            spec,
            unchecked,
            checked: OutcomeCounts::default(),
            by_writer: BTreeMap::new(),
        };
        for row in rows {
            checks.checked.add(row.outcome, row.captions);
            if row.are_drawn || unchecked == 0 {
                checks
                    .by_writer
                    .entry(row.writer)
                    .or_default()
                    .add(row.outcome, row.captions);
            }
        }
        checks
    }

    pub fn in_shares(&self) -> usize {
        self.by_writer.values().map(|counts| counts.total()).sum()
    }

    pub fn writers(&self) -> Vec<OutcomeCounts> {
        self.by_writer.values().copied().collect()
    }

    pub fn share(&self, outcome: CheckOutcome) -> Option<Share> {
        Share::of(outcome, &self.writers())
    }

    fn figure(&self, series: usize) -> Figure {
        let name = self.spec.name.clone();
        Figure {
            condition: Some(ConditionMark { name, series }),
            ..Figure::of(self.spec.label())
        }
    }
}

/// What one worker has said in one study of checks.
#[derive(Clone, Debug)]
pub struct CheckerRecord {
    pub study: String,
    pub worker: crate::participant::Pseudonym,
    /// At least one of their submissions counts.
    pub counts: bool,
    /// Their verdicts on the items that were not planted.
    pub right: usize,
    pub edited: usize,
    pub wrong: usize,
    pub planted: usize,
    pub caught: usize,
}

impl CheckerRecord {
    /// Returns the share of their planted items that they caught, unless they had none.
    pub fn accuracy(&self) -> Option<Share> {
        (self.planted > 0).then(|| {
            let share = real(self.caught) / real(self.planted);
            Share {
                share,
                interval: interval::wilson(share, real(self.planted), interval::normal_quantile()),
            }
        })
    }
}

#[derive(Clone, Debug)]
pub struct CheckResults {
    pub conditions: Vec<ConditionChecks>,
    /// The captions of writers with a quality signal are left out.
    pub without_flagged: bool,
    pub checkers: Vec<CheckerRecord>,
    /// The checks by staff that count, without and with the others' in view.
    pub staff_checks: usize,
    pub rulings: usize,
    /// Its `hits` are the texts that several people checked.
    pub agreement: Agreement,
}

impl CheckResults {
    pub fn checked(&self) -> OutcomeCounts {
        self.conditions
            .iter()
            .map(|condition| condition.checked)
            .sum()
    }

    pub fn finding(&self) -> String {
        let checked = self.checked();
        let unchecked: usize = self
            .conditions
            .iter()
            .map(|condition| condition.unchecked)
            .sum();
        let all = plural(checked.total() + unchecked, "caption");
        format!(
            "People checked {} of {all}{}: {checked}.",
            grouped(checked.total()),
            if self.without_flagged {
                " by writers with no quality signal"
            } else {
                ""
            }
        )
    }

    pub fn agreement_in_words(&self) -> String {
        match (self.agreement.hits, self.agreement.alpha) {
            (0, _) => "No text was checked by two people, so agreement was not measured.".into(),
            (texts, None) => format!(
                "On the {} that several people checked, all gave one verdict, so Krippendorff’s alpha is undefined.",
                plural(texts, "text")
            ),
            (texts, Some(alpha)) => format!(
                "On the {} that several people checked, Krippendorff’s alpha of their verdicts was {alpha:.2}.",
                plural(texts, "text")
            ),
        }
    }

    /// Says who checked, and how well, for the methods and for a datasheet.
    pub fn method(&self) -> String {
        format!("{} {}", self.checkers_in_words(), self.agreement_in_words())
            .trim_start()
            .into()
    }

    /// Says who checked, and how.
    pub fn checkers_in_words(&self) -> String {
        let counted = || self.checkers.iter().filter(|checker| checker.counts);
        let sum = |part: fn(&CheckerRecord) -> usize| counted().map(part).sum::<usize>();
        let workers = counted().count();
        let planted = sum(|checker| checker.planted);
        let uncounted = self.checkers.len() - workers;
        let sentences = [
            (workers > 0).then(|| format!("The checks of {} count. They saw a photo and a caption, without its author or its condition, and called it right or wrong, or edited it.", plural(workers, "worker"))),
            (planted > 0).then(|| format!("They caught {} of {}, which paired a photo with another’s caption.", grouped(sum(|checker| checker.caught)), plural(planted, "planted item"))),
            (uncounted > 0).then(|| format!("Those of {} do not count, being excluded, extra or withdrawn.", plural(uncounted, "further worker"))),
            (self.staff_checks + self.rulings > 0).then(|| format!("Staff gave {}, and {} with the other checks in view.", plural(self.staff_checks, "check"), plural(self.rulings, "ruling"))),
        ];
        sentences.into_iter().flatten().join(" ")
    }

    pub fn by_condition(&self) -> Table {
        let row = |(series, condition): (usize, &ConditionChecks)| {
            let all = condition.checked.total() + condition.unchecked;
            let shares = (CheckOutcome::VARIANTS.iter())
                .map(|&outcome| Share::figure(condition.share(outcome)));
            let counts = [
                condition.figure(series),
                Figure::of(all),
                Figure::of(condition.in_shares()),
            ];
            counts.into_iter().chain(shares).collect()
        };
        let in_shares: usize = self.conditions.iter().map(ConditionChecks::in_shares).sum();
        let picked = self.checked().total() - in_shares;
        let notes = [
            Some("Shares are of the checked captions, with any that were set aside afterwards. The 95% intervals allow for differences between writers, and not for checkers’ mistakes.".into()),
            (picked > 0).then(|| format!("Left out until all of their condition is checked: {} that staff or a model picked.", plural(picked, "caption"))),
            self.without_flagged.then(|| "Writers with a quality signal are left out.".into()),
            Some(self.agreement_in_words()),
        ];
        Table {
            title: "Checked captions by condition".into(),
            notes: notes.into_iter().flatten().collect(),
            shown: Grid::new(
                &["Condition"],
                ["Captions", "Checked"].into_iter().chain(SHARES),
                self.conditions.iter().enumerate().map(row),
            ),
            data: None,
        }
    }

    pub fn by_writer(&self) -> Table {
        let mut rows = Vec::new();
        for (series, condition) in self.conditions.iter().enumerate() {
            for (writer, &counts) in &condition.by_writer {
                let shares = (CheckOutcome::VARIANTS.iter())
                    .map(|&outcome| Share::figure(Share::of(outcome, &[counts])));
                let names = [
                    Figure::maybe(writer.pseudonym()),
                    condition.figure(series),
                    Figure::of(counts.total()),
                ];
                rows.push((counts, names.into_iter().chain(shares).collect()));
            }
        }
        let wrong =
            |counts: &OutcomeCounts| real(counts.of(CheckOutcome::Wrong)) / real(counts.total());
        rows.sort_by(|(a, _), (b, _)| wrong(b).total_cmp(&wrong(a)));
        Table {
            title: "Checked captions by writer".into(),
            notes: vec!["Those with the largest share of wrong captions come first. The intervals are Wilson’s, at 95%.".into()],
            shown: Grid::new(&["Worker", "Condition"], ["Checked"].into_iter().chain(SHARES), rows.into_iter().map(|(_, row)| row)),
            data: None,
        }
    }

    pub fn by_checker(&self) -> Table {
        let mut checkers = Vec::from_iter(&self.checkers);
        let accuracy =
            |checker: &CheckerRecord| checker.accuracy().map_or(1.0, |known| known.share);
        checkers.sort_by(|a, b| accuracy(a).total_cmp(&accuracy(b)));
        let row = |checker: &CheckerRecord| {
            let names = [
                Figure::of(checker.worker),
                Figure::of(&checker.study),
                Figure::of(if checker.counts { "yes" } else { "no" }),
            ];
            let counts = [
                checker.right,
                checker.edited,
                checker.wrong,
                checker.planted,
            ]
            .map(Figure::of);
            itertools::chain!(names, counts, [Share::figure(checker.accuracy())]).collect()
        };
        Table {
            title: "Checkers".into(),
            notes: vec!["Those who caught the smallest share of their planted items come first. Calling everything wrong catches them all, so read the verdicts too. The intervals are Wilson’s, at 95%.".into()],
            shown: Grid::new(&["Worker", "Study", "Counts"], ["Right", "Edited", "Wrong", "Planted", "Caught, %"], checkers.into_iter().map(row)),
            data: None,
        }
    }
}
