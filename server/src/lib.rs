//! Tacit's server and commands. `docs/architecture.md` walks through them.
//!
//! Imports run one way: `cli` and `http` call `service`, which uses `store`, `formats` and `prolific`.

pub mod cli;
pub mod clients;
pub mod formats;
pub mod http;
pub mod service;
mod store;
pub mod tls;
