//! Whole tables as JSON values, in a form that either database takes back.

use serde_json::{Value, json};
use tacit_app::domain::Timestamp;
use uuid::Uuid;

use super::query::Row;
use super::value::Param;
use super::{Conn, MIGRATIONS, Tx, insert_rows, sql};
use crate::store::Result;

/// They mean nothing on another install.
const NOT_BACKED_UP: [&str; 3] = ["sessions", "setup_links", "image_imports"];

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

/// In the order in which they were made, so that each comes after those it refers to.
pub fn tables() -> impl Iterator<Item = &'static str> {
    let lines = MIGRATIONS.iter().flat_map(|(_, [sql, _])| sql.lines());
    lines
        .filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next())
        .filter(|table| !NOT_BACKED_UP.contains(table))
}

#[derive(Clone, Copy)]
enum Kind {
    Integer,
    Text,
    Boolean,
    Time,
    Uuid,
}

pub struct Table {
    name: &'static str,
    columns: Vec<(String, Kind)>,
}

impl Table {
    pub async fn describe(conn: &mut Conn, name: &'static str) -> Result<Self> {
        let query = match conn {
            Conn::Sqlite(_) => sql!("SELECT name, type FROM pragma_table_info($1) ORDER BY cid", name),
            Conn::Postgres(_) => sql!(
                "SELECT CAST(column_name AS TEXT) AS name, CAST(data_type AS TEXT) AS type
                 FROM information_schema.columns
                 WHERE table_name = $1 AND table_schema = current_schema() ORDER BY ordinal_position",
                name,
            ),
        };
        let column = |row: &Row| {
            let kind = match row.get::<String>("type")?.to_lowercase().as_str() {
                "integer" | "bigint" => Kind::Integer,
                "boolean" => Kind::Boolean,
                "datetime" | "timestamp with time zone" => Kind::Time,
                "blob" | "uuid" => Kind::Uuid,
                _ => Kind::Text,
            };
            Ok((row.get("name")?, kind))
        };
        Ok(Self { name, columns: query.all(conn, column).await? })
    }

    pub fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub async fn is_empty(&self, conn: &mut Conn) -> Result<bool> {
        let name = self.name;
        sql!("SELECT NOT EXISTS (SELECT 1 FROM {name})").value(conn).await
    }

    /// Gives the rows one by one, so that they never have to fit in memory.
    pub async fn each_row(
        &self,
        conn: &mut Conn,
        mut give: impl FnMut(Vec<Value>) -> std::io::Result<()>,
    ) -> Result<()> {
        let value = |row: &Row, (column, kind): &(String, Kind)| {
            Ok(match kind {
                Kind::Integer => json!(row.get::<Option<i64>>(column)?),
                Kind::Text => json!(row.get::<Option<String>>(column)?),
                Kind::Boolean => json!(row.get::<Option<bool>>(column)?),
                Kind::Time => {
                    json!(row.get::<Option<Timestamp>>(column)?.map(|time| time.to_rfc3339()))
                }
                Kind::Uuid => json!(row.get::<Option<Uuid>>(column)?.map(|id| id.to_string())),
            })
        };
        let name = self.name;
        sql!("SELECT * FROM {name}")
            .each(conn, |row| {
                Ok(give(
                    self.columns.iter().map(|column| value(row, column)).collect::<Result<_>>()?,
                )?)
            })
            .await
    }

    /// The values are in the order of [`Self::column_names`].
    pub async fn insert(&self, tx: &mut Tx, rows: Vec<Vec<Value>>) -> Result<()> {
        fn parsed<T: std::str::FromStr<Err: Into<sqlx::error::BoxDynError>>>(
            value: &Value,
        ) -> Result<Option<T>> {
            value
                .as_str()
                .map(str::parse)
                .transpose()
                .map_err(|error: T::Err| sqlx::Error::Encode(error.into()))
        }
        let param = |(value, (_, kind)): (&Value, &(String, Kind))| {
            Ok(match kind {
                Kind::Integer => Param::Integer(value.as_i64()),
                Kind::Text => Param::Text(parsed(value)?),
                Kind::Boolean => Param::Boolean(value.as_bool()),
                Kind::Time => Param::Time(parsed(value)?),
                Kind::Uuid => Param::Uuid(parsed(value)?),
            })
        };
        let rows = rows
            .iter()
            .map(|row| row.iter().zip(&self.columns).map(param).collect())
            .collect::<Result<_>>()?;
        insert_rows(tx, &format!("{} ({})", self.name, self.column_names().join(", ")), "", rows)
            .await
    }

    /// Has new rows numbered after those that were inserted. SQLite does so by itself.
    pub async fn resume_ids(&self, tx: &mut Tx) -> Result<()> {
        if matches!(**tx, Conn::Postgres(_)) && self.column_names().contains(&"id") {
            let name = self.name;
            sql!("SELECT setval(pg_get_serial_sequence($1, 'id'), MAX(id)) FROM {name}", name)
                .run(tx)
                .await?;
        }
        Ok(())
    }
}
