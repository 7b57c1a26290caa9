//! Image sets: choosing what to import, importing it, serving the photos and deleting them.

pub mod browse;
pub(super) mod deletion;
mod download;
pub mod files;
pub(super) mod import;
mod index;
mod lookup;
pub mod objects;
mod plan;
mod prepare;
mod removal;
mod source;
pub mod tags;

pub use deletion::delete;
pub(super) use import::is_importing;
pub use import::{Import, last_import};
pub(super) use index::ImageIndex;
pub use lookup::{lost_names, photo, set, sets};
pub use plan::{Candidate, Selection, plan, plan_restoring};
pub(super) use prepare::store_photo;
pub use removal::remove;
pub(super) use source::public_source;
pub use tacit_store::images::photos::Size;
