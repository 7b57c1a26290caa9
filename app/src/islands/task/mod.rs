//! What improves the worker's form: word counts, progress, saving as they type, and timing.
//!
//! The server alone renders the form, and this island finds its parts by their ids. Hydration would
//! need the page to be node for node as it was sent, and workers use translators and writing aids
//! that change it.

mod controls;
mod photos;
mod saver;
pub mod status;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use tacit_domain::collect::draft::Stored;
use tacit_domain::words::LengthRule;

use self::saver::Saver;

/// The form's field for the browser's [`Report`](tacit_domain::collect::activity::Report), as JSON.
pub const REPORT_FIELD: &str = "report";

/// The body of the refusal of a save whose submission no longer exists. A proxy's 404 has another.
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

/// A field's name is also its id.
pub fn caption_field(position: usize) -> String {
    format!("caption-{}", position + 1)
}

pub fn problem_field(position: usize) -> String {
    format!("problem-{}", position + 1)
}

pub fn photo_id(position: usize) -> String {
    format!("photo-{}", position + 1)
}

pub fn notes_id(position: usize) -> String {
    format!("notes-{}", position + 1)
}

pub fn conflict_id(position: usize) -> String {
    format!("conflict-{}", position + 1)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub url: String,
    pub save_url: String,
    pub rule: LengthRule,
    pub idle_after_millis: u32,
    /// The time since consent when the page was sent.
    pub elapsed_millis: u32,
    /// The page answers a finish that was refused.
    pub refused: bool,
    pub items: Vec<Item>,
}

/// What has been entered for one photo.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub stored: Stored,
    pub pasted: usize,
}

#[island]
pub fn TaskScript(task: Task) -> impl IntoView {
    Effect::new(move || {
        photos::watch(task.items.len());
        Saver::start(task.clone());
    });
}
