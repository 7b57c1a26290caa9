//! Collecting captions, from workers or from a file, and deciding which of them count.

pub mod arrival;
mod caption_check;
pub mod caption_import;
pub mod caption_removal;
pub mod erasure;
mod group_commit;
mod locked_submission;
pub mod submissions;
pub mod task;
