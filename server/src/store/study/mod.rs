//! Studies, with their conditions and lexicons.

pub mod conditions;
pub mod lexicons;
pub mod listings;
pub mod studies;
