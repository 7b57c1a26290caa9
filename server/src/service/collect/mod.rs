//! Collecting captions, from workers or from a file, and deciding which of them count.

pub mod arrival;
pub mod caption_import;
pub mod erasure;
pub mod group_commit;
pub mod locked_submission;
pub mod submissions;
pub mod task;
