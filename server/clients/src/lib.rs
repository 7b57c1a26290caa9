//! Clients for outside services.

mod http;
pub mod models;
pub mod photo_host;
pub mod prolific;
pub mod retry;
pub mod tls;
