//! Improves the worker's form with word counts, progress, saving as they type, and timing.
//!
//! The server alone renders the form, and this island finds its parts by their ids. Hydration would
//! need the page to be node for node as it was sent, and workers use translators and writing aids
//! that change it.

mod controls;
mod form;
mod photos;
mod saver;
mod state;
pub mod status;

use leptos::prelude::*;

pub use self::form::{
    Item, REPORT_FIELD, SENT_AT_FIELD, Task, WORK_IS_GONE, caption_field, choice_field,
    conflict_id, error_id, ids, item_id, notes_id, photo_id, problem_field, shown_field,
};
use self::saver::Saver;

/// Starts the task page's behaviour in the browser. It renders nothing.
#[island]
pub fn TaskScript(task: Task) -> impl IntoView {
    Effect::new(move || {
        photos::watch(task.items.len(), task.wording.clone());
        Saver::start(task.clone());
    });
}
