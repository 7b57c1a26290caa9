//! Tacit's server and commands. `docs/architecture.md` walks through them.
//!
//! Both parse what they are given, call `tacit_service`, and present the result. Neither can reach the store.

pub mod cli;
pub mod http;
