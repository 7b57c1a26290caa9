//! How the captions were collected.

use itertools::Itertools;

use super::attrition::analysed_submissions;
use super::{Block, Methods, paragraph};
use crate::collect::submission::Submission;
use crate::recruitment::Recruitment;
use crate::results::ConditionResult;
use crate::words::{as_markdown, listed, plural};

impl Methods<'_> {
    fn with_captions(&self) -> impl Iterator<Item = &ConditionResult> + Clone {
        self.results
            .own_conditions()
            .filter(|condition| condition.captions > 0)
    }

    pub(super) fn finished(&self) -> impl Iterator<Item = &Submission> + Clone {
        self.payroll
            .submissions
            .iter()
            .filter(|submission| submission.times.finished_at.is_some())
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
            .unique_by(|submission| (submission.identity.author, submission.batch))
            .counts_by(|submission| submission.identity.author)
            .into_values()
            .max()
            .unwrap_or(0);
        let has_workers = most_batches > 0;
        let empty = self
            .results
            .own_conditions()
            .filter(|condition| condition.captions == 0);
        let empty = listed(empty.map(|condition| format!("“{}”", condition.label())));
        let one_condition = if settings.recruitment.has_ids() {
            "A worker was given only one condition."
        } else {
            "A worker was given only one condition, unless they came back as someone new."
        };
        let lent = self.results.conditions.iter().find_map(|condition| {
            let study = condition.counts.other_study.as_ref()?;
            Some(format!("The condition “{}” comes from the separate study “{study}”, whose methods and data are not given here.", condition.label()))
        });
        vec![paragraph([
            Some(format!("We analysed {} of {}, in {}: {}.", plural(captions, "caption"), plural(self.data.photos, "photo"), plural(self.with_captions().count(), "condition"), listed(sizes))),
            (!empty.is_empty()).then(|| format!("The study also had {empty}, with no caption to analyse.")),
            has_workers.then(|| format!(
                "The photos were divided into batches of up to {}, which were the same in every condition that workers were given. {one_condition} Of the conditions with a free batch, a newcomer went to the one with the fewest finished or running submissions, and ties were broken at random. If none was free, they got a batch that someone else had begun.",
                settings.items_per_worker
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
            if analysed_submissions(condition) > 0 {
                blocks.push(paragraph([
                    Some(format!("In “{label}”, the length rule was {}.", spec.length)),
                    spec.manner.in_words().map(|manner| format!("Captions were {manner}.")),
                    spec.takes_tags().then(|| "Each paragraph with {tag:…} stood beside the photo, with the text of that photo’s tag in its place.".into()),
                    spec.questions.as_ref().map(|questions| format!("Workers first had two tries at {}.", plural(questions.all().len(), "comprehension question"))),
                    Some(match spec.preset {
                        Some(preset) => format!("The instructions were Tacit’s preset “{preset}”, which rewords the original [cite it]:"),
                        None => "The instructions were:".into(),
                    }),
                ]));
                blocks.push(Block::Quotation(spec.instructions.clone()));
                let rules = spec.manner.rules(&self.spec.settings.wording());
                if !rules.is_empty() {
                    blocks.push(Block::Paragraph("Under them stood:".into()));
                    blocks.push(Block::Quotation(as_markdown(&rules.join(" "))));
                }
            }
        }
        if self.data.without_tag_text > 0 {
            let captions = plural(self.data.without_tag_text, "caption");
            blocks.push(Block::Paragraph(format!(
                "For {captions} the photo lacked such a tag, and no such paragraph was shown."
            )));
        }
        blocks
    }

    pub(super) fn recruitment(&self) -> Vec<Block> {
        let settings = &self.spec.settings;
        let submissions = &self.payroll.submissions;
        let Some((first, last)) = submissions
            .iter()
            .map(|submission| submission.times.consented_at.date_naive())
            .minmax()
            .into_option()
        else {
            return Vec::new();
        };
        let source = match settings.recruitment {
            Recruitment::Prolific => "on Prolific",
            Recruitment::Panel => "through a link that carried each person’s id",
            Recruitment::Open => "through an open link",
            Recruitment::Invited => "by personal invitation",
        };
        let passed = if self.spec.has_speech() {
            " and passed the microphone check"
        } else {
            ""
        };
        let dates = [first, last]
            .iter()
            .dedup()
            .map(|date| date.format("%-d %B %Y"))
            .join(" to ");
        let people = submissions
            .iter()
            .map(|submission| submission.identity.author)
            .unique()
            .count();
        vec![paragraph([
            Some(format!(
                "Workers were recruited {source}. In all, {} gave consent{passed} ({dates}).",
                plural(people, if settings.recruitment.has_ids() { "worker" } else { "visitor" })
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
}
