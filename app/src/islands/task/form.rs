//! What the server's task page and its island agree on: the names and ids in the form, and the
//! data that the island starts from.

use serde::{Deserialize, Serialize};
use tacit_domain::collect::activity::Inserted;
use tacit_domain::collect::draft::Stored;
use tacit_domain::collect::form::Form;
use tacit_domain::collect::untimed::Pace;
use tacit_domain::wording::Wording;

/// This field holds the browser's [`Report`](tacit_domain::collect::activity::Report), as JSON.
pub const REPORT_FIELD: &str = "report";

/// The field that says when the page was sent, in milliseconds since consent.
pub const SENT_AT_FIELD: &str = "sent_at";

/// The server answers with this body when a save's submission no longer exists. A proxy's 404 has
/// another.
pub const WORK_IS_GONE: &str = "this work is gone";

/// The ids of the parts that stand once on the page.
pub mod ids {
    pub const WARNING: &str = "task-warning";
    pub const PROGRESS: &str = "task-progress";
    pub const SAVE_STATE: &str = "save-state";
    pub const QUIET_STATE: &str = "quiet-state";
    pub const ANNOUNCED_STATE: &str = "announced-state";
    pub const ENLARGED: &str = "enlarged";
    pub const ENLARGED_PHOTO: &str = "enlarged-photo";
}

/// Returns the id of an item's `<fieldset>`.
pub fn item_id(position: usize) -> String {
    format!("item-{}", position + 1)
}

/// Returns the name of an item's radio buttons.
pub fn choice_field(position: usize) -> String {
    format!("choice-{}", position + 1)
}

/// Returns the name of an item's text box, which is also its id.
pub fn caption_field(position: usize) -> String {
    format!("caption-{}", position + 1)
}

/// Returns the name of the menu for reporting the photo, which is also its id.
pub fn problem_field(position: usize) -> String {
    format!("problem-{}", position + 1)
}

/// Returns the name of the field that says what the box held when the page was sent.
pub fn shown_field(position: usize) -> String {
    format!("shown-{}", position + 1)
}

pub fn photo_id(position: usize) -> String {
    format!("photo-{}", position + 1)
}

/// Returns the id of the error above a box.
pub fn error_id(position: usize) -> String {
    format!("error-{}", position + 1)
}

/// Returns the id of the word count under a box.
pub fn notes_id(position: usize) -> String {
    format!("notes-{}", position + 1)
}

pub fn conflict_id(position: usize) -> String {
    format!("conflict-{}", position + 1)
}

/// The data that the island starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub url: String,
    pub save_url: String,
    /// This has only the phrases that change as the worker types.
    pub wording: Wording,
    pub pace: Pace,
    /// This much time had passed since consent when the page was sent.
    pub elapsed_millis: u32,
    /// The page answers a finish that was refused.
    pub refused: bool,
    pub blocks_pasting: bool,
    /// The number of its items that have been withdrawn.
    pub withdrawn: usize,
    pub items: Vec<Item>,
}

/// What one item asks, and what has been entered for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub form: Form,
    pub stored: Stored,
    pub inserted: Inserted,
}
