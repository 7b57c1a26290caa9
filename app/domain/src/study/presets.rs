//! The paper's studies, ready to run.

use std::time::Duration;

use strum::VariantArray;

use super::lexicon::Lexicon;
use super::pay_terms::Terms;
use super::{ConditionSpec, InstructionPreset, PaperRow, Setting, Settings, StudySpec};
use crate::duration;
use crate::parse::Slug;
use crate::prolific::CompletionCode;
use crate::tasks::Task;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum StudyPreset {
    /// This shows the same images under each of the four instruction sets.
    Paper,
    /// This shows the first 50 images under the COCO instructions, at 50 words or more.
    Length,
}

impl StudyPreset {
    pub const TITLE: &str = "Describe ten photos";
    pub const QUESTIONS_TITLE: &str = "Answer questions about photos";

    /// Returns a study with the usual settings and instructions of a task that has no captions to write.
    pub fn for_task(task: Task, source: &Slug, code: &CompletionCode) -> StudySpec {
        let typed = [
            (Setting::Slug, task.to_string()),
            (Setting::Title, Self::QUESTIONS_TITLE.into()),
            (Setting::Task, task.to_string()),
            (Setting::source_of(task), source.to_string()),
            (Setting::Estimate, "3m".into()),
            (Setting::HourlyRate, "15.00".into()),
            (Setting::CompletionCode, code.to_string()),
        ];
        StudySpec {
            settings: Settings::read(&typed).expect("the presets' settings are valid"),
            conditions: ConditionSpec::usual_for(task).into_iter().collect(),
            lexicon: Lexicon::paper(),
        }
    }

    /// Returns a check or a guess of this study's captions, which recruits and pays as that does.
    pub fn follow_up(
        task: Task,
        checked: &Settings,
        slug: Slug,
        code: CompletionCode,
    ) -> StudySpec {
        let usual = Self::for_task(task, &checked.slug, &code);
        let has_code = checked.uses_prolific() || checked.completion_code.is_some();
        let settings = Settings {
            slug,
            title: if task == Task::Guess {
                "Find the photo that is described"
            } else {
                "Check descriptions of photos"
            }
            .into(),
            recruitment: checked.recruitment,
            participant_parameter: checked.participant_parameter.clone(),
            terms: Terms {
                estimate: Duration::from_mins(5),
                ..checked.terms
            },
            fee: checked.fee,
            completion_code: has_code.then_some(code),
            verify_arrivals: checked.verify_arrivals,
            contact: checked.contact.clone(),
            protocol: checked.protocol.clone(),
            language: checked.language.clone(),
            block_pasting: checked.block_pasting,
            // A check takes more batches than its captions did, and a lab has no further people.
            submissions_per_participant: if checked.is_by_invitation() {
                Settings::MAX_SUBMISSIONS_PER_PARTICIPANT
            } else {
                checked.submissions_per_participant
            },
            ..usual.settings
        };
        StudySpec { settings, ..usual }
    }

    /// Returns the whole study, for this image set and this completion code.
    pub fn spec(self, image_set: &Slug, code: &CompletionCode) -> StudySpec {
        let minutes = match self {
            Self::Paper => 10,
            Self::Length => 25,
        };
        let first_images = match self {
            Self::Paper => None,
            Self::Length => Some(50),
        };
        let typed = [
            (Setting::Slug, self.to_string()),
            (Setting::Title, Self::TITLE.into()),
            (Setting::ImageSet, image_set.to_string()),
            (
                Setting::Estimate,
                duration::short(Duration::from_mins(minutes)),
            ),
            (Setting::HourlyRate, "15.00".into()),
            (Setting::CompletionCode, code.to_string()),
        ];
        let settings = Settings::read(&typed).expect("the presets' settings are valid");
        StudySpec {
            settings: Settings {
                first_images,
                ..settings
            },
            conditions: self.conditions(),
            lexicon: Lexicon::paper(),
        }
    }

    fn conditions(self) -> Vec<ConditionSpec> {
        let usual = |&preset: &InstructionPreset| {
            ConditionSpec::from_preset(preset.into(), preset, ConditionSpec::USUAL_MIN_WORDS)
        };
        match self {
            Self::Paper => InstructionPreset::VARIANTS.iter().map(usual).collect(),
            Self::Length => vec![ConditionSpec::from_preset(
                "coco-50",
                InstructionPreset::Coco,
                PaperRow::LONG_MIN_WORDS,
            )],
        }
    }
}
