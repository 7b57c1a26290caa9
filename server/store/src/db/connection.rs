//! Connections and transactions.

use std::ops::{Deref, DerefMut};

use sqlx::pool::PoolConnection;
use sqlx::{
    AssertSqlSafe, Column, Database, Executor, Postgres, SqlSafeStr, Sqlite, Statement, Transaction,
};

use super::Result;
use super::writers::Presence;

/// A connection to either database.
pub enum Conn {
    Sqlite(Handle<Sqlite>),
    Postgres(Handle<Postgres>),
}

impl Conn {
    /// Names the columns that this query gives.
    pub(super) async fn column_names(&mut self, query: &str) -> Result<Vec<String>> {
        fn names(columns: &[impl Column]) -> Vec<String> {
            columns
                .iter()
                .map(|column| column.name().to_owned())
                .collect()
        }
        let query = AssertSqlSafe(query).into_sql_str();
        Ok(match self {
            Self::Sqlite(db) => names(db.connection().prepare(query).await?.columns()),
            Self::Postgres(db) => names(db.connection().prepare(query).await?.columns()),
        })
    }

    /// Returns a subquery over the [`IdList`](super::IdList) in this parameter, to follow `IN`.
    ///
    /// The statement's text is then the same for any number of ids, so it is prepared only once.
    pub(crate) fn ids_in(&self, parameter: &str) -> String {
        match self {
            Self::Sqlite(_) => format!("(SELECT value FROM json_each('[' || {parameter} || ']'))"),
            Self::Postgres(_) => {
                format!("(SELECT unnest(CAST(string_to_array({parameter}, ',') AS BIGINT[])))")
            }
        }
    }

    /// Returns the filter for the rows whose column may match the [`containing`] pattern in this parameter.
    ///
    /// The two databases do not fold letter case alike, and neither folds accents. So they compare only
    /// ASCII, and pass every other text on for the caller to compare.
    pub(crate) fn may_hold(&self, column: &str, pattern: &str) -> String {
        match self {
            Self::Sqlite(_) => format!(
                "({column} LIKE {pattern} ESCAPE '!' OR octet_length({column}) <> length({column}))"
            ),
            Self::Postgres(_) => {
                format!(r"({column} ILIKE {pattern} ESCAPE '!' OR {column} ~ '[^\x01-\x7f]')")
            }
        }
    }
}

/// Returns the `LIKE` pattern for whatever contains this text. Its escape character is `!`.
pub fn containing(text: &str) -> String {
    let escaped = text
        .replace('!', "!!")
        .replace('%', "!%")
        .replace('_', "!_");
    format!("%{escaped}%")
}

/// A connection, which may be inside a transaction.
pub enum Handle<DB: Database> {
    Pooled(PoolConnection<DB>),
    Transaction(Transaction<'static, DB>),
}

impl<DB: Database> Handle<DB> {
    pub(super) fn connection(&mut self) -> &mut DB::Connection {
        match self {
            Self::Pooled(connection) => connection,
            Self::Transaction(transaction) => transaction,
        }
    }

    async fn commit(self) -> Result<()> {
        match self {
            Self::Pooled(_) => Ok(()),
            Self::Transaction(transaction) => transaction.commit().await,
        }
    }
}

/// A write transaction. Dropping it rolls it back.
pub struct Tx {
    conn: Conn,
    _presence: Presence,
}

impl Tx {
    pub(super) fn new(conn: Conn, presence: Presence) -> Self {
        Self {
            conn,
            _presence: presence,
        }
    }

    pub async fn commit(self) -> Result<()> {
        match self.conn {
            Conn::Sqlite(handle) => handle.commit().await,
            Conn::Postgres(handle) => handle.commit().await,
        }
    }

    /// Ends a `SELECT` so that it locks its rows. SQLite's one writer needs no lock.
    pub(crate) fn locking(&self) -> &'static str {
        match self.conn {
            Conn::Sqlite(_) => "",
            Conn::Postgres(_) => "FOR NO KEY UPDATE",
        }
    }

    /// Ends a `SELECT` so that it locks its rows, and leaves out those that are locked already.
    pub(crate) fn locking_or_skipping(&self) -> &'static str {
        match self.conn {
            Conn::Sqlite(_) => "",
            Conn::Postgres(_) => "FOR NO KEY UPDATE SKIP LOCKED",
        }
    }
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.conn
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.conn
    }
}
