//! What can be exported, and how.

use serde::Deserialize;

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
    Workers,
    Hits,
    Labels,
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
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
            Self::Coco => "coco.json",
            Self::Llava => "llava.json",
            Self::Imagefolder => "zip",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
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
}
