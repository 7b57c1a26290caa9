//! Bringing in captions and labels from files. One bad row stops the whole file.

mod captions;
mod labels;

pub use captions::{CaptionOptions, captions, imported_captions, remove_captions};
pub use labels::{Unnamed, label_imports, labels, remove_labels};
use tacit_app::domain::id::CaptionId;
use tacit_app::domain::parse::Invalid;

fn caption_id(typed: &str) -> Result<CaptionId, Invalid> {
    let id = typed.strip_suffix(".0").unwrap_or(typed).parse();
    id.map(CaptionId).map_err(|_| Invalid::value(typed, "is not a caption’s id"))
}
