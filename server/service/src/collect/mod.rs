//! Collecting captions, from workers or from a file, and deciding which of them count.

pub mod arrival;
pub(crate) mod awaited_caption;
mod caption_authors;
mod caption_check;
pub mod caption_import;
mod caption_matching;
pub mod caption_removal;
pub mod decisions;
pub mod erasure;
mod finish;
mod group_commit;
pub mod invitations;
mod locked_submission;
pub mod microphone;
mod placement;
pub mod questions;
pub mod recollection;
pub mod set_aside;
pub mod submissions;
pub mod task;
