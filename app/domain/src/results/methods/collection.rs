//! How the captions were collected.

use itertools::Itertools;

use super::{Block, Methods, paragraph};
use crate::collect::progress::SubmissionCounts;
use crate::collect::submission::Submission;
use crate::duration;
use crate::money::Money;
use crate::recruitment::Recruitment;
use crate::results::ConditionResult;
use crate::study::pay_terms::Terms;
use crate::words::{grouped, listed, plural};

impl Methods<'_> {
    fn with_captions(&self) -> impl Iterator<Item = &ConditionResult> + Clone {
        self.results
            .own_conditions()
            .filter(|condition| condition.captions > 0)
    }

    fn finished(&self) -> impl Iterator<Item = &Submission> + Clone {
        self.payroll
            .submissions
            .iter()
            .filter(|submission| submission.finished_at.is_some())
    }

    /// Adds up one count of submissions over the conditions.
    fn total(&self, count: fn(&SubmissionCounts) -> usize) -> usize {
        self.results
            .own_conditions()
            .map(|condition| count(&condition.counts.submission_counts))
            .sum()
    }

    pub(super) fn design(&self) -> Vec<Block> {
        let settings = &self.spec.settings;
        let captions = self
            .with_captions()
            .map(|condition| condition.captions)
            .sum();
        let sizes = self.with_captions().map(|condition| {
            format!(
                "“{}” ({})",
                condition.label(),
                plural(condition.captions, "caption")
            )
        });
        let most_batches = self
            .finished()
            .counts_by(|submission| submission.author)
            .into_values()
            .max()
            .unwrap_or(0);
        let has_workers = most_batches > 0;
        let lent = self.results.conditions.iter().find_map(|condition| {
            let study = condition.counts.other_study.as_ref()?;
            Some(format!("The condition “{}” comes from the separate study “{study}”, whose methods and data are not given here.", condition.label()))
        });
        vec![paragraph([
            Some(format!("We analysed {} of {}, in {}: {}.", plural(captions, "caption"), plural(self.data.photos, "photo"), plural(self.with_captions().count(), "condition"), listed(sizes))),
            has_workers.then(|| format!(
                "The photos were divided into batches of up to {}, which were the same in every condition that workers were given. A worker saw only one condition. Newcomers went to the condition with the fewest submissions, and ties were broken at random.",
                settings.images_per_worker
            )),
            (most_batches > 1).then(|| format!("Workers could come back, and never saw a photo twice. The most that one did was {most_batches} batches.")),
            lent,
        ])]
    }

    pub(super) fn instructions(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for condition in self.with_captions() {
            let spec = &condition.counts.spec;
            let counts = condition.counts.submission_counts;
            let label = condition.label();
            if counts.imported > 0 {
                blocks.push(Block::Paragraph(format!(
                    "For “{label}”, {} came from a file. [Say how they were written.]",
                    plural(counts.imported, "caption")
                )));
            }
            if counts.counted > 0 {
                blocks.push(paragraph([
                    Some(format!("In “{label}”, the length rule was {}.", spec.length)),
                    spec.questions.as_ref().map(|questions| format!("Workers first had two tries at {}.", plural(questions.all().len(), "comprehension question"))),
                    Some(match spec.preset {
                        Some(preset) => format!("The instructions were Tacit’s preset “{preset}”, which rewords the original [cite it]:"),
                        None => "The instructions were:".into(),
                    }),
                ]));
                blocks.push(Block::Quotation(spec.instructions.clone()));
            }
        }
        blocks
    }

    pub(super) fn recruitment(&self) -> Vec<Block> {
        let settings = &self.spec.settings;
        let submissions = &self.payroll.submissions;
        let Some((first, last)) = submissions
            .iter()
            .map(|submission| submission.consented_at.date_naive())
            .minmax()
            .into_option()
        else {
            return Vec::new();
        };
        let source = match settings.recruitment {
            Recruitment::Prolific => "on Prolific",
            Recruitment::Panel => "through a link that carried each person’s id",
            Recruitment::Open => "through an open link",
        };
        let dates = [first, last]
            .iter()
            .dedup()
            .map(|date| date.format("%-d %B %Y"))
            .join(" to ");
        let people = submissions
            .iter()
            .map(|submission| submission.author)
            .unique()
            .count();
        vec![paragraph([
            Some(format!(
                "Workers were recruited {source}. In all, {} gave consent ({dates}).",
                plural(people, "worker")
            )),
            (settings.recruitment == Recruitment::Open)
                .then(|| "One person could have taken part more than once.".into()),
            (!settings.exclude_participants_of.is_empty()).then(|| {
                format!(
                    "Participants of these studies were turned away: {}. [Check that this held from the start.]",
                    listed(&settings.exclude_participants_of)
                )
            }),
            settings
                .no_ai_notice
                .then(|| "They were asked not to use AI tools. [Check that this notice was on from the start.]".into()),
            settings
                .protocol
                .as_ref()
                .map(|protocol| format!("The ethics protocol is {protocol}.")),
        ])]
    }

    pub(super) fn pay(&self) -> Vec<Block> {
        let mut offers = Vec::new();
        for submission in self.finished() {
            if !offers.contains(&submission.terms) {
                offers.push(submission.terms);
            }
        }
        if offers.is_empty() {
            return Vec::new();
        }
        let currency = self.spec.settings.terms.currency;
        let times = self
            .finished()
            .filter_map(|submission| Some(submission.credit?.time))
            .collect();
        let outstanding = self
            .payroll
            .total(|balance| balance.owed.less(balance.paid()));
        let rates = self.payroll.hourly_rates().pop();
        vec![paragraph([
            (offers.len() > 1).then(|| "The terms changed during the study, and each worker kept those in force at consent.".into()),
            Some(offers.into_iter().map(describe_offer).join(" ")),
            duration::median(times).map(|time| format!("The median time for a finished batch was {}.", duration::in_words(time))),
            rates.map(|rates| format!(
                "Over {}, the median real rate was {} an hour of active time with bonuses, and the base alone came to {} an hour from consent to finish.",
                plural(rates.submissions, "paid submission"), currency.format(rates.with_bonus), currency.format(rates.base)
            )),
            (outstanding > Money::ZERO).then(|| format!("[Of that pay, {} is not yet recorded as paid.]", currency.format(outstanding))),
        ])]
    }

    pub(super) fn attrition(&self) -> Vec<Block> {
        let assigned = self.total(SubmissionCounts::assigned);
        if assigned == 0 {
            return Vec::new();
        }
        let losses = [
            ("abandoned", self.total(|counts| counts.abandoned)),
            (
                "returned or rejected",
                self.total(|counts| counts.withdrawn),
            ),
            (
                "failed the comprehension questions",
                self.total(|counts| counts.failed_questions),
            ),
            ("excluded or erased", self.total(|counts| counts.excluded)),
            (
                "finished a batch for which an earlier worker counted",
                self.total(|counts| counts.surplus),
            ),
            (
                "reported a photo, and await a decision",
                self.total(|counts| counts.pending),
            ),
            ("still at work", self.total(|counts| counts.working)),
        ];
        let losses = losses
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{what} ({})", grouped(*count)))
            .join("; ");
        let workers = self
            .results
            .own_conditions()
            .filter(|condition| condition.counts.submission_counts.assigned() > 0)
            .map(|condition| {
                let counts = condition.counts.submission_counts;
                format!(
                    "{} of {} in “{}”",
                    grouped(counts.counted),
                    grouped(counts.assigned()),
                    condition.label()
                )
            });
        vec![paragraph([
            Some(format!(
                "Of {}, we analysed {}: {}.",
                plural(assigned, "submission"),
                grouped(self.total(|counts| counts.counted)),
                listed(workers)
            )),
            (!losses.is_empty()).then(|| {
                format!("The others were: {losses}. A batch that was lost was offered again.")
            }),
            (self.total(|counts| counts.excluded) > 0).then(|| {
                "Every exclusion was a researcher’s decision. [Give your criteria.]".into()
            }),
            self.results.set_aside_note(),
        ])]
    }
}

fn describe_offer(terms: Terms) -> String {
    if terms.is_unpaid() {
        return "The work was unpaid.".into();
    }
    let money = |amount| terms.currency.format(amount);
    let base = format!(
        "A batch paid {}, which is {} an hour for an estimated {}.",
        money(terms.base()),
        money(terms.hourly_rate),
        duration::in_words(terms.estimate)
    );
    if terms.bonus_cap == Money::ZERO {
        return base;
    }
    format!(
        "{base} Active time beyond that earned a bonus at the same rate, of up to {}. [Say whether workers were told of the bonus. Tacit’s own texts do not mention it.]",
        money(terms.bonus_cap)
    )
}
