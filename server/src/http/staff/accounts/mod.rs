//! Requests about staff accounts.

pub mod log;
pub mod login;
pub mod users;
