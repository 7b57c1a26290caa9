//! Finding keyword hits, and judging them.

pub(super) mod after_migration;
pub(super) mod hits;
pub(super) mod label_change;
mod label_check;
pub mod label_import;
pub mod label_removal;
pub(super) mod next_version;
pub mod queue;
pub mod reviewers;
pub(super) mod rules_change;
pub(super) mod subject;
