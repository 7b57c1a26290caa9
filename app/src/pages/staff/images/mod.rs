//! Image sets: the list of them, one set's thumbnails, and one image.

pub mod image;
mod parts;
pub mod set;
pub mod sets;

pub(super) use parts::{photo_with_credit, tag_field};
