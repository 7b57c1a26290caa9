//! Whole tables as JSON values, in a form that either database takes back.

use serde_json::{Value, json};
use sqlx::sqlite::SqlitePoolOptions;
use tacit_domain::Timestamp;
use uuid::Uuid;

use super::migrations::HISTORY;
use super::query::Row;
use super::value::Param;
use super::{Conn, Db, SCHEMA_VERSION, SchemaChange, Tx, insert_rows, sql};
use crate::store::Result;

/// They mean nothing on another install.
const NOT_BACKED_UP: [&str; 3] = ["sessions", "setup_links", "image_imports"];

/// Lists the tables that a backup of this schema version holds, each after those that it refers to.
pub async fn backed_up_tables(version: usize) -> Result<Vec<String>> {
    let mut names = tables(version).await?;
    names.retain(|name| !NOT_BACKED_UP.contains(&name.as_str()));
    Ok(names)
}

/// Removes today's schema, so that an earlier one can be built in its place.
pub async fn drop_tables(change: &mut SchemaChange) -> Result<()> {
    let names = tables(SCHEMA_VERSION).await?;
    for name in names.iter().rev().map(String::as_str).chain([HISTORY]) {
        sql!("DROP TABLE {name}").run(&mut change.tx).await?;
    }
    Ok(())
}

/// Reads the catalogue of an empty database that is built for the purpose. The install's own
/// database may also hold another program's tables, which are not ours to copy or to drop.
async fn tables(version: usize) -> Result<Vec<String>> {
    let writer = SqlitePoolOptions::new()
        .max_connections(1)
        .connect("sqlite::memory:")
        .await?;
    let mut empty = Db::Sqlite {
        readers: writer.clone(),
        writer,
    }
    .change_schema()
    .await?;
    empty.migrate_to(version).await?;
    // A table's depth is the length of its longest chain of references.
    sql!(
        "WITH RECURSIVE depths (name, depth) AS (
             SELECT name, 0 FROM sqlite_schema
             WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1
             UNION
             SELECT child.name, parent.depth + 1
             FROM depths parent, sqlite_schema child, pragma_foreign_key_list(child.name) reference
             WHERE reference.\"table\" = parent.name AND child.name <> parent.name
         )
         SELECT name FROM depths GROUP BY name ORDER BY MAX(depth), name",
        HISTORY,
    )
    .all(&mut empty.tx, Row::first)
    .await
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
    name: String,
    columns: Vec<(String, Kind)>,
}

impl Table {
    pub async fn describe(conn: &mut Conn, name: &str) -> Result<Self> {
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
        Ok(Self {
            name: name.to_owned(),
            columns: query.all(conn, column).await?,
        })
    }

    pub fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub async fn is_empty(&self, conn: &mut Conn) -> Result<bool> {
        let name = &self.name;
        sql!("SELECT NOT EXISTS (SELECT 1 FROM {name})")
            .value(conn)
            .await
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
                    json!(
                        row.get::<Option<Timestamp>>(column)?
                            .map(|time| time.to_rfc3339())
                    )
                }
                Kind::Uuid => json!(row.get::<Option<Uuid>>(column)?.map(|id| id.to_string())),
            })
        };
        let name = &self.name;
        sql!("SELECT * FROM {name}")
            .each(conn, |row| {
                Ok(give(
                    self.columns
                        .iter()
                        .map(|column| value(row, column))
                        .collect::<Result<_>>()?,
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
        insert_rows(
            tx,
            &format!("{} ({})", self.name, self.column_names().join(", ")),
            "",
            rows,
        )
        .await
    }

    /// Has new rows numbered after those that were inserted. SQLite does so by itself.
    pub async fn resume_ids(&self, tx: &mut Tx) -> Result<()> {
        if matches!(**tx, Conn::Postgres(_)) && self.column_names().contains(&"id") {
            let name = &self.name;
            sql!(
                "SELECT setval(pg_get_serial_sequence($1, 'id'), MAX(id)) FROM {name}",
                name
            )
            .run(tx)
            .await?;
        }
        Ok(())
    }
}
