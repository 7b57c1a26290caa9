//! A query with its parameters.

use std::fmt::Write as _;
use std::io;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use itertools::Itertools;
use sqlx::AssertSqlSafe;
use tokio::task::spawn_blocking;

use super::bulk::{self, Lines};
use super::value::Param;
use super::{Column, Conn, FromRow, Result, Row, Tx};

/// Makes a [`Query`] from a literal and the values of its `$1`, `$2`, ….
///
/// The literal may take in fragments of SQL by `{name}`. Anything that came from outside the
/// program goes in as a parameter.
macro_rules! sql {
    ($text:literal $(, $param:expr)* $(,)?) => {
        $crate::db::Query::new(format!($text), $crate::db::params![$($param),*])
    };
}
pub(crate) use sql;

/// Makes a list of parameters from values of any stored types.
macro_rules! params {
    ($($param:expr),* $(,)?) => {
        vec![$({
            use $crate::db::ToParam as _;
            $param.to_param()
        }),*]
    };
}
pub(crate) use params;

/// Gives the query as sqlx takes it, for whichever database it is then run on.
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

/// A statement that has yet to run.
///
/// Only `run` and `each` reach sqlx. They are not generic and their futures are boxed, so that its
/// code is compiled once and not for every query.
#[must_use]
pub struct Query {
    text: String,
    params: Vec<Param>,
    #[cfg(debug_assertions)]
    site: &'static std::panic::Location<'static>,
}

impl Query {
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn new(text: String, params: Vec<Param>) -> Self {
        Self {
            text,
            params,
            #[cfg(debug_assertions)]
            site: std::panic::Location::caller(),
        }
    }

    /// Makes a statement with a `VALUES` list in its middle. There must be at least one row.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn with_values(conn: &Conn, before: &str, rows: &[Vec<Param>], after: &str) -> Self {
        let mut number = 0;
        let mut text = format!("{before} VALUES ");
        for row in rows {
            text.push_str(if number == 0 { "(" } else { ", (" });
            for position in 0..row.len() {
                number += 1;
                text.push_str(if position == 0 { "" } else { ", " });
                match conn {
                    // SQLite searches a list for each `$1`, which takes quadratic time.
                    Conn::Sqlite(_) => text.push('?'),
                    Conn::Postgres(_) => {
                        write!(text, "${number}").expect("a string takes any text");
                    }
                }
            }
            text.push(')');
        }
        text.extend([" ", after]);
        Self::new(text, rows.concat())
    }

    /// Runs the statement, and returns the number of rows that it changed.
    pub fn run(self, conn: &mut Conn) -> BoxFuture<'_, Result<u64>> {
        #[cfg(debug_assertions)]
        super::query_log::record(conn, self.site, &self.text, &self.params);
        async move {
            Ok(match conn {
                Conn::Sqlite(db) => bound!(self).execute(db.connection()).await?.rows_affected(),
                Conn::Postgres(db) => bound!(self).execute(db.connection()).await?.rows_affected(),
            })
        }
        .boxed()
    }

    /// Does as [`Self::run`], for a caller that compares the number with a limit.
    pub async fn count_changed(self, tx: &mut Tx) -> Result<usize> {
        Ok(usize::try_from(self.run(tx).await?).unwrap_or(usize::MAX))
    }

    /// Runs the statement, however many rows it changes.
    pub async fn change_any(self, tx: &mut Tx) -> Result<()> {
        self.run(tx).await.map(drop)
    }

    /// Runs the statement, and fails unless it changed exactly one row.
    pub async fn change_one(self, tx: &mut Tx) -> Result<()> {
        if self.run(tx).await? == 1 {
            Ok(())
        } else {
            Err(sqlx::Error::RowNotFound)
        }
    }

    /// Passes each row to `take` as it arrives, so that the rows need not fit in memory.
    pub fn each<'a>(
        self,
        conn: &'a mut Conn,
        take: &'a mut (dyn FnMut(&Row) -> Result<()> + Send),
    ) -> BoxFuture<'a, Result<()>> {
        #[cfg(debug_assertions)]
        super::query_log::record(conn, self.site, &self.text, &self.params);
        async move {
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
            while let Some(row) = rows.try_next().await? {
                take(&row)?;
            }
            Ok(())
        }
        .boxed()
    }

    pub async fn all<T: FromRow>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(conn, &mut collect_into(&mut all)).await?;
        Ok(all)
    }

    /// Returns the first row, if there is one.
    pub async fn optional<T: FromRow>(self, conn: &mut Conn) -> Result<Option<T>> {
        Ok(self.all(conn).await?.into_iter().next())
    }

    /// Returns the first row, and fails if there is none.
    pub async fn one<T: FromRow>(self, conn: &mut Conn) -> Result<T> {
        self.optional(conn).await?.ok_or(sqlx::Error::RowNotFound)
    }

    /// Does as [`Self::all`], and is quicker for many thousands of rows. No column may be a blob.
    pub async fn all_in_bulk<T: FromRow>(self, conn: &mut Conn) -> Result<Vec<T>> {
        match conn {
            Conn::Sqlite(_) => decode(&self.lines(conn).await?),
            Conn::Postgres(_) => self.all(conn).await,
        }
    }

    /// Does as [`Self::all_in_bulk`] for each query in turn. While SQLite runs one, another thread decodes
    /// the rows of the last.
    pub async fn all_of_each<T: FromRow + 'static>(
        queries: Vec<Self>,
        conn: &mut Conn,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut decoding = None;
        for query in queries {
            if let Conn::Postgres(_) = conn {
                query.each(conn, &mut collect_into(&mut all)).await?;
                continue;
            }
            let lines = query.lines(conn).await?;
            let next = spawn_blocking(move || decode(&lines));
            if let Some(last) = decoding.replace(next) {
                all.extend(last.await.map_err(io::Error::from)??);
            }
        }
        if let Some(last) = decoding {
            all.extend(last.await.map_err(io::Error::from)??);
        }
        Ok(all)
    }

    /// Has SQLite send all the rows as one text.
    fn lines(self, conn: &mut Conn) -> BoxFuture<'_, Result<Lines>> {
        async move {
            let names = conn.column_names(&self.text).await?;
            let text = format!("SELECT {} FROM ({})", bulk::lines_of(&names), self.text);
            let text = Self { text, ..self }.one(conn).await?;
            Ok(Lines { names, text })
        }
        .boxed()
    }
}

fn decode<T: FromRow>(lines: &Lines) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for row in lines.rows() {
        all.push(T::from_row(&Row::Bulk(row?), Column::First)?);
    }
    Ok(all)
}

fn collect_into<T: FromRow>(all: &mut Vec<T>) -> impl FnMut(&Row) -> Result<()> + Send {
    |row| {
        all.push(T::from_row(row, Column::First)?);
        Ok(())
    }
}

/// Inserts many rows with few statements. `into` is the table and its columns, and `ending`
/// whatever follows the values.
#[cfg_attr(debug_assertions, track_caller)]
pub fn insert_rows<'a>(
    tx: &'a mut Tx,
    into: &str,
    ending: &str,
    rows: Vec<Vec<Param>>,
) -> BoxFuture<'a, Result<()>> {
    with_rows(tx, &format!("INSERT INTO {into}"), ending, rows)
}

/// Runs a statement that has many rows as a `VALUES` list between `before` and `after`.
#[cfg_attr(debug_assertions, track_caller)]
pub fn with_rows<'a>(
    tx: &'a mut Tx,
    before: &str,
    after: &str,
    rows: Vec<Vec<Param>>,
) -> BoxFuture<'a, Result<()>> {
    let mut rows = rows.into_iter();
    let mut queries = Vec::new();
    while rows.len() > 0 {
        let chunk = rows.by_ref().take(ROWS_AT_ONCE).collect_vec();
        queries.push(Query::with_values(tx, before, &chunk, after));
    }
    async move {
        for query in queries {
            query.run(tx).await?;
        }
        Ok(())
    }
    .boxed()
}

#[cfg(test)]
mod tests {
    use crate::db::pool::{Db, Location};

    #[tokio::test]
    async fn rows_that_are_read_in_bulk_keep_their_order() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::connect(&Location::Sqlite(folder.path().join("test.db")))
            .await
            .unwrap();
        let query = sql!("SELECT value AS number FROM json_each('[2, 3, 1]') ORDER BY value DESC");
        let numbers: Vec<i64> = query
            .all_in_bulk(&mut db.read().await.unwrap())
            .await
            .unwrap();
        assert_eq!(numbers, [3, 2, 1]);
    }

    #[tokio::test]
    async fn cells_that_are_read_in_bulk_keep_their_values() {
        #[derive(Debug, PartialEq)]
        struct Cells {
            text: String,
            least: i64,
            most: i64,
            absent: Option<String>,
        }
        crate::db::from_row!(Cells {
            most,
            absent,
            text,
            least
        });

        let folder = tempfile::tempdir().unwrap();
        let db = Db::connect(&Location::Sqlite(folder.path().join("test.db")))
            .await
            .unwrap();
        let conn = &mut db.read().await.unwrap();
        for text in ["", "plain", "[1]", "\"é\"\n\\ \0 🐈"] {
            let query = || {
                sql!(
                    "SELECT $1 AS text, $2 AS least, $3 AS most, NULL AS absent",
                    text,
                    i64::MIN,
                    i64::MAX
                )
            };
            let in_bulk: Vec<Cells> = query().all_in_bulk(conn).await.unwrap();
            assert_eq!(in_bulk, query().all(conn).await.unwrap());
        }
    }
}
