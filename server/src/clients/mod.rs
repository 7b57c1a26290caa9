//! Clients for outside services.

pub mod models;
pub mod photo_host;
pub mod prolific;
pub mod retry;
