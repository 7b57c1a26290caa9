//! The files that come from Prolific.

pub mod prolific;
