//! Bringing in captions and labels from files. One bad row stops the whole file.

mod captions;
mod labels;

pub use captions::{captions, conditions_with_captions, remove_captions};
pub use labels::labels;
use tacit_app::domain::id::CaptionId;
use tacit_app::domain::parse::Invalid;
use tacit_app::domain::words::{grouped, plural};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub added: usize,
    pub already_there: usize,
}

impl Summary {
    pub fn describe(self, noun: &str) -> String {
        if self == Self::default() {
            return format!("No row has a {noun}, so nothing was imported.");
        }
        format!(
            "Imported {}; {} were already there.",
            plural(self.added, noun),
            grouped(self.already_there)
        )
    }
}

fn caption_id(typed: &str) -> Result<CaptionId, Invalid> {
    let id = typed.strip_suffix(".0").unwrap_or(typed).parse();
    id.map(CaptionId).map_err(|_| Invalid::value(typed, "is not a caption’s id"))
}
