//! The rows of the paper's Table 3, by the names that a study file gives them.

use super::InstructionPreset;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum PaperRow {
    Coco,
    Llava,
    Pixmo,
    Ours,
    #[strum(serialize = "coco-50")]
    CocoAt50Words,
}

impl PaperRow {
    /// The paper's length experiment asks for this many words.
    pub const LONG_MIN_WORDS: usize = 50;
}

impl From<InstructionPreset> for PaperRow {
    fn from(preset: InstructionPreset) -> Self {
        match preset {
            InstructionPreset::Coco => Self::Coco,
            InstructionPreset::Llava => Self::Llava,
            InstructionPreset::Pixmo => Self::Pixmo,
            InstructionPreset::Ours => Self::Ours,
        }
    }
}
