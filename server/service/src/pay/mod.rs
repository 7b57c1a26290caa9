//! Bonuses and their ledger. Whatever changes a balance holds the study's lock, so that two people
//! or two servers never set the same money aside.

pub mod api;
pub mod approvals;
mod bonuses;
mod by_hand;
mod held_work;
mod locked_payroll;
pub mod mismatches;
mod paid_lines;
mod reading;
pub mod statuses;

pub use bonuses::{TypedBonus, set_bonus};
pub use by_hand::{ask_what_is_paid, reserve, settle, unchecked_warning};
pub use held_work::{HoldDecision, decide_on_hold};
pub use paid_lines::record;
pub use reading::{payment, payroll};
