//! Looking after an install as a whole.

pub mod backup;
pub mod demo;
pub mod doctor;
pub mod health;
