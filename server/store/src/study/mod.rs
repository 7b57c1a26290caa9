//! Studies, with their conditions, lexicons and layout.

pub mod codes;
pub mod conditions;
pub mod deletion;
pub mod layout;
pub mod lexicons;
pub mod listings;
pub mod plans;
pub mod purge;
pub mod studies;
