//! Image sets: their list and upload, and the pages of one.

pub mod set;
pub mod upload;
