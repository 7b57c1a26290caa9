//! Image sets: choosing what to import, importing it, serving the photos and deleting them.

pub(super) mod deletion;
mod download;
pub mod files;
pub(super) mod import;
mod lookup;
mod plan;
mod prepare;

pub use deletion::delete;
pub(super) use import::is_importing;
pub use import::{Import, last_import};
pub use lookup::{images, photo, set, sets};
pub use plan::{Candidate, Selection, plan};
pub(super) use prepare::store_photo;

pub use crate::store::images::photos::Size;
