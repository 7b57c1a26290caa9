//! Jobs: the one mechanism for long work.
//!
//! A job is a row with a lease. Its process works in short transactions, and stores with each a
//! checkpoint from which any other process can go on once the lease has run out.

mod job;
mod oversight;
mod pace;
mod waiting;
mod work;

pub(super) use job::{Job, Step};
pub use oversight::{all, cancel, detach, dismiss, finish, finish_all, run_unattended};
pub(super) use oversight::{resume_abandoned, wait_for};
pub(super) use tacit_store::jobs::NewJob;
pub(super) use waiting::Meter;
pub(super) use work::Work;
