//! What workers are owed, and the payments that settle it.

mod earnings;
mod held_work;
pub mod ledger;
pub mod mismatch;
mod mismatch_kind;
pub mod payroll;
pub mod recording;
pub mod spending;
