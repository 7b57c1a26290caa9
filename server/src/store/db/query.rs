//! A query with its parameters, and the rows that it returns.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, TryStreamExt};
use itertools::Itertools;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, ColumnIndex};

use super::packed::Packed;
use super::value::{FromColumn, Param};
use super::{Conn, Tx};
use crate::store::Result;

/// A [`Query`] from a literal and the values of its `$1`, `$2`, ….
///
/// The literal may take in fragments of SQL by `{name}`. Anything that came from outside the
/// program goes in as a parameter.
macro_rules! sql {
    ($text:literal $(, $param:expr)* $(,)?) => {
        $crate::store::db::Query::new(format!($text), $crate::store::db::params![$($param),*])
    };
}
pub(in crate::store) use sql;

macro_rules! params {
    ($($param:expr),* $(,)?) => {
        vec![$({
            use $crate::store::db::ToParam as _;
            $param.to_param()
        }),*]
    };
}
pub(in crate::store) use params;

/// The query as sqlx takes it, for whichever database it is then run on.
macro_rules! bound {
    ($query:expr) => {
        $query
            .params
            .into_iter()
            .fold(
                sqlx::query(AssertSqlSafe($query.text)),
                |query, param| match param {
                    Param::Integer(value) => query.bind(value),
                    Param::Text(value) => query.bind(value),
                    Param::Boolean(value) => query.bind(value),
                    Param::Time(value) => query.bind(value),
                    Param::Uuid(value) => query.bind(value),
                },
            )
    };
}

/// The most rows in one `VALUES` list.
pub const ROWS_AT_ONCE: usize = 100;

/// Past this many, a reader that has caught up lets rows gather. Being woken for each one costs more than
/// reading it.
pub(super) const MANY_ROWS: usize = 1_000;

#[must_use]
pub struct Query {
    pub(super) text: String,
    pub(super) params: Vec<Param>,
}

impl Query {
    pub fn new(text: String, params: Vec<Param>) -> Self {
        Self { text, params }
    }

    /// With the rows, of which there is at least one, as a `VALUES` list in the middle.
    pub fn around(before: &str, rows: &[Vec<Param>], after: &str) -> Self {
        let mut numbers = 1..;
        let tuple =
            |row: &Vec<Param>| format!("(${})", numbers.by_ref().take(row.len()).join(", $"));
        Self::new(
            format!(
                "{before} VALUES {} {after}",
                rows.iter().map(tuple).join(", ")
            ),
            rows.concat(),
        )
    }

    /// Returns the number of rows that it changed.
    pub async fn run(self, conn: &mut Conn) -> Result<u64> {
        Ok(match conn {
            Conn::Sqlite(db) => bound!(self).execute(db.connection()).await?.rows_affected(),
            Conn::Postgres(db) => bound!(self).execute(db.connection()).await?.rows_affected(),
        })
    }

    /// Fails unless it changed exactly one row.
    pub async fn change_one(self, tx: &mut Tx) -> Result<()> {
        if self.run(tx).await? == 1 {
            Ok(())
        } else {
            Err(sqlx::Error::RowNotFound)
        }
    }

    pub async fn all<T>(self, conn: &mut Conn, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(conn, |row| read(row).map(|own| all.push(own)))
            .await?;
        Ok(all)
    }

    pub async fn optional<T>(
        self,
        conn: &mut Conn,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(conn, read).await?.into_iter().next())
    }

    pub async fn one<T>(self, conn: &mut Conn, read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.optional(conn, read)
            .await?
            .ok_or(sqlx::Error::RowNotFound)
    }

    /// The first column of the only row.
    pub async fn value<T: FromColumn>(self, conn: &mut Conn) -> Result<T> {
        self.one(conn, Row::first).await
    }

    /// Gives the rows as they arrive.
    pub async fn each(
        self,
        conn: &mut Conn,
        mut give: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut rows = match conn {
            Conn::Sqlite(db) => bound!(self)
                .fetch(db.connection())
                .map_ok(Row::Sqlite)
                .left_stream(),
            Conn::Postgres(db) => bound!(self)
                .fetch(db.connection())
                .map_ok(Row::Postgres)
                .right_stream(),
        };
        for given in 0.. {
            let next = if given <= MANY_ROWS {
                rows.try_next().await
            } else if let Some(ready) = rows.try_next().now_or_never() {
                ready
            } else {
                tokio::time::sleep(Duration::from_millis(1)).await;
                rows.try_next().await
            };
            let Some(row) = next? else { break };
            give(&row)?;
        }
        Ok(())
    }
}

/// Inserts many rows with few statements. `into` is the table and its columns, and `ending`
/// whatever follows the values.
pub async fn insert_rows(
    tx: &mut Tx,
    into: &str,
    ending: &str,
    rows: Vec<Vec<Param>>,
) -> Result<()> {
    with_rows(tx, &format!("INSERT INTO {into}"), ending, rows).await
}

/// Runs a statement that has many rows as a `VALUES` list between `before` and `after`.
pub async fn with_rows(
    tx: &mut Tx,
    before: &str,
    after: &str,
    rows: Vec<Vec<Param>>,
) -> Result<()> {
    for chunk in rows.chunks(ROWS_AT_ONCE) {
        Query::around(before, chunk, after).run(tx).await?;
    }
    Ok(())
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
    Packed(Packed),
}

/// A column's name or number.
pub trait Index: ColumnIndex<SqliteRow> + ColumnIndex<PgRow> + Copy {
    fn position(self, names: &HashMap<String, usize>) -> Option<usize>;
}

impl Index for &str {
    fn position(self, names: &HashMap<String, usize>) -> Option<usize> {
        names.get(self).copied()
    }
}

impl Index for usize {
    fn position(self, _: &HashMap<String, usize>) -> Option<usize> {
        Some(self)
    }
}

impl Row {
    pub fn get<T: FromColumn>(&self, column: &str) -> Result<T> {
        T::from_column(self, column)
    }

    pub fn first<T: FromColumn>(&self) -> Result<T> {
        T::from_column(self, 0)
    }
}
