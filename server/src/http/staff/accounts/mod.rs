//! Requests about staff accounts.

pub mod log;
pub mod login;
pub(super) mod tokens;
pub mod users;
