//! Files about pay.

pub mod paid_lines;
pub mod prolific;
