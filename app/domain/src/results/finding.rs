//! Says in a sentence what differs from the baseline, and how far that can be trusted yet.

use itertools::Itertools;

use super::study::Choices;
use super::{Comparison, Effort, Gap, HitCounts, Results, Role};
use crate::words::{grouped, listed, plural};

/// The sentence names this many differences, and counts the rest.
const MOST_NAMED: usize = 6;
/// Equal shares of weighted captions may be this far apart.
const ROUNDING: f64 = 1e-12;

impl Results {
    pub fn finding(&self) -> String {
        let with_captions = self
            .conditions
            .iter()
            .filter(|condition| condition.captions > 0)
            .collect_vec();
        let baseline = match (
            self.baseline.map(|index| &self.conditions[index]),
            with_captions.as_slice(),
        ) {
            (None, _) | (_, []) => return "There are no captions yet.".into(),
            _ if self.type_names.is_empty() => {
                let captions = with_captions
                    .iter()
                    .map(|condition| condition.captions)
                    .sum();
                return format!(
                    "The study has {}. It looks for no keywords, so nothing is tested.",
                    plural(captions, "caption")
                );
            }
            (_, [only]) => {
                return format!(
                    "Only “{}” has captions, so there is nothing to compare it with.",
                    only.label()
                );
            }
            (Some(baseline), _) if baseline.captions == 0 => {
                return format!("The baseline “{}” has no captions yet.", baseline.label());
            }
            (Some(baseline), _) => baseline.label(),
        };
        let hits = self.hits_of_all_conditions();
        if self.comparisons.is_empty() || hits.hits() > 0 && hits.decided() == 0 {
            return "Too few hits have been judged to compare the conditions.".into();
        }
        let [planned, other] = [self.planned_finding(baseline), self.other_finding(baseline)];
        let absence = (planned.is_none() && other.is_none())
            .then(|| self.absence_beside_exploratory(baseline));
        let sentences = [
            planned,
            other,
            self.exploratory_finding(baseline),
            self.only_length(),
            absence,
        ];
        sentences.into_iter().flatten().join(" ")
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Comparison> {
        self.largest_first()
            .filter(move |comparison| comparison.role == role)
    }

    fn planned_finding(&self, baseline: &str) -> Option<String> {
        let tested = self
            .with_role(Role::Primary)
            .filter(|comparison| comparison.p.is_some());
        let (clear, unclear): (Vec<_>, Vec<_>) =
            tested.partition(|comparison| comparison.is_significant());
        let name = if clear.len() + unclear.len() == 1 {
            "comparison"
        } else {
            "comparisons"
        };
        let opening = format!("In the primary {name} with “{baseline}”");
        let too_few = unclear
            .iter()
            .any(|comparison| comparison.could_never_be_significant());
        let verdict = if too_few {
            "there are too few workers or shared photos for a difference to be clear"
        } else {
            "no difference is clear"
        };
        let [found, by_chance] =
            [&clear, &unclear].map(|comparisons| self.differences(comparisons));
        match (clear.is_empty(), unclear.is_empty()) {
            (true, true) => None,
            (false, true) => Some(format!("{opening}, {found}.")),
            (true, false) => Some(format!(
                "{opening}, {verdict}. This could be chance: {by_chance}."
            )),
            (false, false) => Some(format!(
                "{opening}, {found}. The rest could be chance: {by_chance}."
            )),
        }
    }

    /// Names the clear differences that the captions' length accounts for.
    fn only_length(&self) -> Option<String> {
        let sentence = |effort: &Effort| {
            let words = effort.words?;
            let of_condition = self
                .comparisons
                .iter()
                .filter(|one| one.condition == effort.condition);
            let names = of_condition
                .filter(|one| one.is_only_length(words))
                .map(|one| &self.type_names[one.reasoning_type])
                .collect_vec();
            let [own, baselines] = words.sides;
            let (how, direction) = if own > baselines {
                ("longer", "higher")
            } else {
                ("shorter", "lower")
            };
            (!names.is_empty()).then(|| {
                format!(
                    "For {}, the difference seems to be only one of length: “{}” has {how} captions ({own:.1} words against {baselines:.1}), and no clearly {direction} rate for each 100 words.",
                    listed(names),
                    self.conditions[effort.condition].label()
                )
            })
        };
        self.efforts
            .iter()
            .filter_map(sentence)
            .reduce(|all, next| format!("{all} {next}"))
    }

    fn exploratory_finding(&self, baseline: &str) -> Option<String> {
        let clear = self
            .with_role(Role::Exploratory)
            .filter(|comparison| comparison.is_significant())
            .collect_vec();
        (!clear.is_empty()).then(|| {
            format!(
                "Exploratory, until a fresh study confirms it: compared with “{baseline}”, {}.",
                self.differences(&clear)
            )
        })
    }

    /// Words the comparisons that are neither primary nor exploratory.
    fn other_finding(&self, baseline: &str) -> Option<String> {
        let significant = self
            .with_role(Role::Other)
            .filter(|comparison| comparison.is_significant())
            .collect_vec();
        let follows_primary = self
            .with_role(Role::Primary)
            .any(|comparison| comparison.p.is_some());
        let opening = if follows_primary {
            "Beyond the plan".into()
        } else {
            format!("Compared with “{baseline}”")
        };
        (!significant.is_empty()).then(|| format!("{opening}, {}.", self.differences(&significant)))
    }

    fn absence_beside_exploratory(&self, baseline: &str) -> String {
        match self.exploratory.len() {
            0 => self.absence_of_finding(baseline),
            all if all == self.type_names.len() => {
                "Every type was found in these captions, so they can confirm no difference.".into()
            }
            _ => format!(
                "Of the types that are not exploratory: {}",
                self.absence_of_finding(baseline)
            ),
        }
    }

    fn absence_of_finding(&self, baseline: &str) -> String {
        match self
            .with_role(Role::Other)
            .find(|comparison| comparison.p.is_some())
        {
            None => format!(
                "There are too few workers or shared photos to test a difference from “{baseline}”."
            ),
            Some(largest) if largest.difference.abs() < ROUNDING => {
                match self.untested_comparisons() {
                    0 => format!("No figure differs from those of “{baseline}”."),
                    _ => format!(
                        "Not everything can be compared with “{baseline}” yet. No tested figure differs."
                    ),
                }
            }
            Some(largest) if largest.could_never_be_significant() => format!(
                "There are too few workers or shared photos for a difference from “{baseline}” to be clear, however large. The largest is that {}.",
                self.differences(&[largest])
            ),
            Some(largest) => format!(
                "No difference from “{baseline}” is clear. The largest one tested could be chance: {}.",
                self.differences(&[largest])
            ),
        }
    }

    /// Says what the finding rests on, and what may still change it.
    pub fn reliability(&self) -> String {
        let mut sentences = Vec::new();
        let clear = |role| {
            self.with_role(role)
                .filter(|comparison| comparison.is_significant())
                .count()
        };
        sentences.extend(
            match (clear(Role::Primary), clear(Role::Other)) {
                (0, 0) => None,
                (0, 1) => Some("Its p is under 0.05, adjusted for all the tests."),
                (0, _) => Some("Each of these has p under 0.05, adjusted for all the tests."),
                (_, 0) => Some("A clear difference has p under 0.05, adjusted for the primary tests."),
                (_, _) => Some("A clear difference has p under 0.05: a primary one adjusted for the primary tests, and any other for all."),
            }
            .map(String::from),
        );
        sentences.extend(self.plan_caveats());
        sentences.extend(self.changes_since_plan());
        sentences.extend(self.losses());
        let hits = self.hits_of_all_conditions();
        if hits.decided() < hits.hits() {
            sentences.push(format!(
                "With {} of {} judged true or false, the figures may still change.",
                grouped(hits.decided()),
                plural(hits.hits(), "hit")
            ));
        } else if hits.hits() > 0 {
            sentences.push("Every hit is judged.".into());
        }
        sentences.extend(self.labels_outside_samples());
        let given_out = self
            .own_conditions()
            .filter(|condition| condition.counts.spec.has_workers)
            .map(|condition| condition.counts.submission_counts);
        let batches = given_out.clone().map(|counts| counts.batches).sum();
        let done = given_out.map(|counts| counts.counted).sum();
        if done < batches && self.has_submissions() {
            sentences.push(format!(
                "Workers have done {} of the {} planned batches.",
                grouped(done),
                grouped(batches)
            ));
        }
        let untested = self.untested_comparisons();
        if untested > 0
            && self
                .comparisons
                .iter()
                .any(|comparison| comparison.p.is_some())
        {
            sentences.push(format!(
                "{} could not be tested yet.",
                plural(untested, "comparison")
            ));
        }
        if self.tests_single_author() {
            sentences.push(Self::SINGLE_AUTHOR_LIMIT.into());
        }
        if self.mixes_unnamed_captions() {
            sentences.push(Self::UNNAMED_AS_ONE_WORKER.into());
        }
        if self.choices.everyone {
            sentences.push("Surplus and excluded work is included.".into());
        }
        if self.choices.without_flagged {
            sentences.push(Choices::WITHOUT_FLAGGED.into());
        }
        sentences.join(" ")
    }

    fn untested_comparisons(&self) -> usize {
        self.conditions
            .iter()
            .filter(|condition| condition.captions > 0)
            .count()
            .saturating_sub(1)
            * self.type_names.len()
            - self
                .comparisons
                .iter()
                .filter(|comparison| comparison.p.is_some())
                .count()
    }

    /// Says that some labels count for less than they seem to, if any do.
    pub fn labels_outside_samples(&self) -> Option<String> {
        self.hits_of_all_conditions().outside_sample.explanation()
    }

    pub(super) fn hits_of_all_conditions(&self) -> HitCounts {
        self.conditions
            .iter()
            .flat_map(|condition| &condition.types)
            .map(|result| result.counts)
            .sum()
    }

    fn largest_first(&self) -> impl Iterator<Item = &Comparison> {
        self.comparisons
            .iter()
            .sorted_by(|a, b| b.difference.abs().total_cmp(&a.difference.abs()))
    }

    /// Words differences, which are given with the largest first, as in: “ours” has more negation (+50.0 points).
    fn differences(&self, comparisons: &[&Comparison]) -> String {
        let named = &comparisons[..comparisons.len().min(MOST_NAMED)];
        let clause = |condition: usize| {
            let phrases = named
                .iter()
                .filter(|comparison| comparison.condition == condition)
                .map(|comparison| {
                    let direction = if comparison.difference.abs() < ROUNDING {
                        "as much"
                    } else if comparison.difference > 0.0 {
                        "more"
                    } else {
                        "less"
                    };
                    format!(
                        "{direction} {} language ({} points)",
                        self.type_names[comparison.reasoning_type],
                        comparison.points()
                    )
                });
            let photos = named
                .iter()
                .find(|comparison| comparison.condition == condition)
                .and_then(|comparison| comparison.basis.shared_photos());
            let scope = photos
                .map(|photos| format!(" on the {} that they share", plural(photos, "photo")))
                .unwrap_or_default();
            format!(
                "“{}” has {}{scope}",
                self.conditions[condition].label(),
                listed(phrases)
            )
        };
        let rest = (comparisons.len() > MOST_NAMED).then(|| {
            format!(
                "and the table of comparisons has {}",
                plural(comparisons.len() - MOST_NAMED, "smaller difference")
            )
        });
        named
            .iter()
            .map(|comparison| comparison.condition)
            .unique()
            .map(clause)
            .chain(rest)
            .join("; ")
    }
}

impl Comparison {
    /// Tells whether it is clear, and the captions' `words` account for it. That density is not clearly
    /// different is too little for that: it must also have moved less than half as far as the length, as a ratio.
    fn is_only_length(&self, words: Gap) -> bool {
        let direction = self.difference.signum();
        let growth = |gap: Gap| direction * (gap.sides[0] / gap.sides[1]).ln();
        let is_flat = |density: Gap| {
            let is_denser = density.is_significant() && direction * density.difference() > 0.0;
            density.p_adjusted.is_some() && !is_denser && growth(density) < growth(words) / 2.0
        };
        self.is_significant()
            && words.is_significant()
            && growth(words) > 0.0
            && self.density.is_some_and(is_flat)
    }
}
