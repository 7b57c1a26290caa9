//! Studies: making and changing them, following them, and opening, closing and deleting them.

mod apply;
pub mod budget;
mod change_warnings;
pub(super) mod deletion;
pub mod draft;
mod editing;
pub mod exploratory;
pub mod growth;
mod guards;
pub(super) mod layout;
mod list;
pub mod listings;
mod lookup;
mod manage;
mod needs;
mod overview;
pub mod plan;
pub(super) mod purge;
pub mod simple;
mod state;
mod survey;
mod unneeded_ids;

pub use apply::{Applied, FromReport, apply, create, edit, rules_are_being_changed};
pub use deletion::delete;
pub use editing::{
    condition_names, conditions, conditions_elsewhere, remove_condition, save_condition,
    set_given_out, set_presentation,
};
pub use list::list;
pub use lookup::{all, find, get, spec};
pub(super) use lookup::{condition_named, selection, stored_spec};
pub use manage::{Start, set_archived, start};
pub(crate) use overview::plan_checklist;
pub use overview::{checklist, differences, outline, pace, photos, progress};
pub use purge::purge_ids;
pub use state::set_state;
pub(super) use state::{require_names, require_not_loaded};
pub use survey::answered_questions;
pub use unneeded_ids::Confirmation;
