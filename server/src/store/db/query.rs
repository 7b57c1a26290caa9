//! A query with its parameters, and the rows that it returns.

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, ColumnIndex};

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
        $query.params.into_iter().fold(sqlx::query(AssertSqlSafe($query.text)), |query, param| {
            match param {
                Param::Integer(value) => query.bind(value),
                Param::Text(value) => query.bind(value),
                Param::Boolean(value) => query.bind(value),
                Param::Time(value) => query.bind(value),
                Param::Uuid(value) => query.bind(value),
            }
        })
    };
}

#[must_use]
pub struct Query {
    text: String,
    params: Vec<Param>,
}

impl Query {
    pub fn new(text: String, params: Vec<Param>) -> Self {
        Self { text, params }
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
        if self.run(tx).await? == 1 { Ok(()) } else { Err(sqlx::Error::RowNotFound) }
    }

    pub async fn all<T>(self, conn: &mut Conn, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.rows(conn).await?.iter().map(read).collect()
    }

    pub async fn optional<T>(
        self,
        conn: &mut Conn,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.rows(conn).await?.first().map(read).transpose()
    }

    pub async fn one<T>(self, conn: &mut Conn, read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.optional(conn, read).await?.ok_or(sqlx::Error::RowNotFound)
    }

    /// The first column of the only row.
    pub async fn value<T: FromColumn>(self, conn: &mut Conn) -> Result<T> {
        self.one(conn, Row::first).await
    }

    async fn rows(self, conn: &mut Conn) -> Result<Vec<Row>> {
        Ok(match conn {
            Conn::Sqlite(db) => bound!(self)
                .fetch_all(db.connection())
                .await?
                .into_iter()
                .map(Row::Sqlite)
                .collect(),
            Conn::Postgres(db) => bound!(self)
                .fetch_all(db.connection())
                .await?
                .into_iter()
                .map(Row::Postgres)
                .collect(),
        })
    }
}

/// Inserts many rows with few statements. `into` is the table and its columns, and `ending`
/// whatever follows the values.
pub async fn insert_rows(
    tx: &mut Tx,
    into: &'static str,
    ending: &'static str,
    rows: Vec<Vec<Param>>,
) -> Result<()> {
    const ROWS_AT_ONCE: usize = 100;
    for chunk in rows.chunks(ROWS_AT_ONCE) {
        let mut numbers = 1..;
        let tuple = |row: &Vec<Param>| {
            let marks: Vec<_> = numbers.by_ref().take(row.len()).map(|n| format!("${n}")).collect();
            format!("({})", marks.join(", "))
        };
        let values = chunk.iter().map(tuple).collect::<Vec<_>>().join(", ");
        let text = format!("INSERT INTO {into} VALUES {values} {ending}");
        Query::new(text, chunk.concat()).run(tx).await?;
    }
    Ok(())
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// A column's name or number.
pub trait Index: ColumnIndex<SqliteRow> + ColumnIndex<PgRow> + Copy {}
impl Index for &str {}
impl Index for usize {}

impl Row {
    pub fn get<T: FromColumn>(&self, column: &str) -> Result<T> {
        T::from_column(self, column)
    }

    pub fn first<T: FromColumn>(&self) -> Result<T> {
        T::from_column(self, 0)
    }
}
