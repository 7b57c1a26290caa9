//! All SQL, written once for SQLite and PostgreSQL, and the storage of photos.
//!
//! A function that takes a [`Tx`] writes or locks; one that takes a [`Conn`] only reads.

pub mod accounts;
pub mod audit;
pub mod changes;
pub mod collect;
mod db;
pub mod images;
pub mod pay;
pub mod results;
pub mod review;
pub mod study;

pub use db::{Conn, Db, Location, SCHEMA_VERSION, Tx, Upgrade, dump, upgrade_copies};

pub type Error = sqlx::Error;
pub type Result<T, E = Error> = std::result::Result<T, E>;
