//! One interface over both databases: connections, queries and typed rows.

mod bulk;
mod connection;
pub mod dump;
mod error;
mod migrations;
mod pool;
mod pooler;
mod query;
#[cfg(debug_assertions)]
mod query_log;
mod row;
mod sqlite_file;
mod value;
mod writers;

pub(super) use connection::containing;
pub use connection::{Conn, Tx};
pub use error::{Error, Result};
pub use migrations::{SCHEMA_VERSION, Upgrade};
pub use pool::{Db, Location};
pub(super) use query::{Query, ROWS_AT_ONCE, insert_rows, params, sql, with_rows};
pub(super) use row::{Column, FromRow, Row, from_row};
pub use sqlite_file::upgrade_copies;
pub(super) use value::{IdList, Json, Loaded, Param, ToParam, Value, stored_as_json, to_json};
