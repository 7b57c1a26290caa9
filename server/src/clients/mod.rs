//! Clients for outside services.

pub mod prolific;
