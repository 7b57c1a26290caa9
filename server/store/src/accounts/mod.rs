//! Staff accounts and their sessions.

pub mod sessions;
pub mod tokens;
pub mod users;
