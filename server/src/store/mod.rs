//! All SQL, written once for SQLite and PostgreSQL, and the storage of photos.
//!
//! A function that takes a [`Tx`] writes or locks; one that takes a [`Conn`] only reads.

pub mod audits;
pub mod batches;
pub mod captions;
pub mod changes;
pub mod conditions;
mod db;
pub mod erasure;
pub mod finished;
pub mod hits;
pub mod image_imports;
pub mod images;
pub mod imported;
pub mod label_imports;
pub mod labels;
pub mod ledger;
pub mod lexicons;
pub mod listings;
pub mod mismatches;
pub mod photos;
pub mod prolific;
pub mod queue;
pub mod results;
pub mod sessions;
pub mod studies;
pub mod submissions;
pub mod summaries;
pub mod users;
pub mod work;

pub use db::{Conn, Db, Location, SCHEMA_VERSION, Tx, Upgrade, dump, upgrade_copies};

pub type Error = sqlx::Error;
pub type Result<T, E = Error> = std::result::Result<T, E>;
