//! All SQL, written once for SQLite and PostgreSQL, and the storage of photos.
//!
//! A function that takes a [`Tx`] writes or locks; one that takes a [`Conn`] only reads.

pub mod accounts;
pub mod audit;
pub mod benchmarks;
pub mod changes;
pub mod checks;
pub mod collect;
mod db;
pub mod files;
pub mod guesses;
pub mod images;
pub mod jobs;
pub mod lookalikes;
pub mod models;
mod pages;
pub mod pay;
pub mod results;
pub mod review;
pub mod speech;
pub mod study;
pub mod versions;

pub use db::{
    Conn, Db, Error, Location, Result, SCHEMA_VERSION, Tx, Upgrade, dump, upgrade_copies,
};
pub use pages::{Paged, Pages};
