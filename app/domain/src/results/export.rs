//! What can be exported, and how.

use serde::Deserialize;

use crate::checks::check::CheckOutcome;
use crate::checks::results::OutcomeCounts;
use crate::review::label::Verdict;
use crate::tasks::Task;
use crate::words::{grouped, listed, plural};

pub const IMAGEFOLDER_NOTE: &str = "Load the export for Hugging Face with datasets 3.4 or later. Earlier versions keep one caption of each photo, and drop the others without a word.";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Table {
    Captions,
    Answers,
    Workers,
    Hits,
    Labels,
    Checks,
}

impl Table {
    /// Tells whether a study with this task has such a table.
    pub fn belongs_to(self, task: Task) -> bool {
        match self {
            Self::Workers => true,
            Self::Answers => !task.makes_captions(),
            Self::Captions | Self::Hits | Self::Labels | Self::Checks => task.makes_captions(),
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    #[default]
    Csv,
    Jsonl,
    Coco,
    Llava,
    Imagefolder,
    Recordings,
}

impl Format {
    /// Returns whether the table can be exported in this format.
    pub fn suits(self, table: Table) -> bool {
        table == Table::Captions || matches!(self, Self::Csv | Self::Jsonl)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Jsonl => "JSON Lines",
            Self::Coco => "COCO captions JSON",
            Self::Llava => "LLaVA conversations JSON",
            Self::Imagefolder => "Zip with images, for Hugging Face",
            Self::Recordings => "Zip with the recordings",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
            Self::Coco => "coco.json",
            Self::Llava => "llava.json",
            Self::Imagefolder => "zip",
            Self::Recordings => "recordings.zip",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a flag of the command"
)]
pub struct Options {
    pub format: Format,
    /// This also exports the work that does not count.
    pub all: bool,
    /// This leaves out the guards for spreadsheets.
    pub raw: bool,
    /// This exports hits without their labels.
    pub blind: bool,
    /// Only this condition is exported, unless it is empty.
    pub condition: String,
    /// This adds each type's verdict to the captions.
    pub with_labels: bool,
    /// This leaves out the captions with a hit that is not judged true.
    pub verified: bool,
    /// This keeps only the captions that people found right or edited, with their final texts.
    pub checked: bool,
}

/// What an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exported {
    pub rows: usize,
    /// This is present if only verified captions were wanted.
    pub verification: Option<Verification>,
    /// This is present if only checked captions were wanted.
    pub checks: Option<CheckCounts>,
    /// The spoken captions whose recording is left out, because their consent text did not allow it.
    pub private_recordings: usize,
}

impl Exported {
    pub fn of_rows(rows: usize) -> Self {
        Self {
            rows,
            ..Self::default()
        }
    }
}

/// A number of captions, by what their checks come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckCounts {
    pub checked: OutcomeCounts,
    pub unchecked: usize,
}

impl CheckCounts {
    pub fn add(&mut self, outcome: Option<CheckOutcome>) {
        match outcome {
            Some(outcome) => self.checked.add(outcome, 1),
            None => self.unchecked += 1,
        }
    }

    pub fn total(self) -> usize {
        self.checked.total() + self.unchecked
    }

    /// Says what an export of final texts has kept and left out.
    pub fn in_words(self, keeps_unchecked: bool) -> String {
        let of = |outcome| format!("{} {outcome}", grouped(self.checked.of(outcome)));
        let mut kept = vec![of(CheckOutcome::Right), of(CheckOutcome::Edited)];
        let mut left_out = vec![of(CheckOutcome::Wrong), of(CheckOutcome::Disputed)];
        let side = if keeps_unchecked {
            &mut kept
        } else {
            &mut left_out
        };
        side.push(format!("{} unchecked", grouped(self.unchecked)));
        format!(
            "Of {}, kept: {}. Left out: {}.",
            plural(self.total(), "caption"),
            listed(kept),
            listed(left_out)
        )
    }
}

/// What an export of verified captions has kept and left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verification {
    /// Kept captions with at least one hit, all of which are true.
    pub with_true_hits: usize,
    pub true_hits: usize,
    /// Kept captions of which nothing had to be judged.
    pub without_hit: usize,
    pub with_false_hit: usize,
    /// Captions with no false hit, but one that is unsure or unlabelled.
    pub with_open_hit: usize,
}

impl Verification {
    /// Counts a caption with these verdicts on its hits, and tells whether it is kept.
    pub fn keeps(&mut self, verdicts: &[Option<Verdict>]) -> bool {
        let are_all_true = verdicts
            .iter()
            .all(|&verdict| verdict == Some(Verdict::True));
        if verdicts.is_empty() {
            self.without_hit += 1;
        } else if are_all_true {
            self.with_true_hits += 1;
            self.true_hits += verdicts.len();
        } else if verdicts.contains(&Some(Verdict::False)) {
            self.with_false_hit += 1;
        } else {
            self.with_open_hit += 1;
        }
        are_all_true
    }

    pub fn left_out(self) -> usize {
        self.with_false_hit + self.with_open_hit
    }
}

impl std::fmt::Display for Verification {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Kept {} unchecked, for having no keyword. ",
            plural(self.without_hit, "caption")
        )?;
        match self.with_true_hits {
            0 => write!(f, "No caption that was kept has a hit that was judged. ")?,
            captions => write!(
                f,
                "Kept {} with {}, judged true; the rest of what such a caption says was not checked. ",
                plural(captions, "caption"),
                plural(self.true_hits, "keyword hit")
            )?,
        }
        write!(
            f,
            "Left out {}: {} with a false hit, and {} with a hit that is unsure or unlabelled.",
            plural(self.left_out(), "caption"),
            grouped(self.with_false_hit),
            grouped(self.with_open_hit)
        )
    }
}
