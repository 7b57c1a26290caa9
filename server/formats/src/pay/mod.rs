//! Files about pay.

mod columns;
pub mod paid_lines;
pub mod prolific;
