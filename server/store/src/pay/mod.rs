//! The ledger, and what Prolific has said.

pub mod ledger;
pub mod mismatches;
pub mod payroll;
pub mod prolific;
