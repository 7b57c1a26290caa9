//! Whole tables as JSON values, in a form that either database takes back.

use std::io::{self, Write};
use std::str::FromStr;

use serde_json::Value;
use sqlx::error::BoxDynError;
use sqlx::sqlite::SqlitePoolOptions;
use tacit_domain::Timestamp;
use uuid::Uuid;

use super::migrations::{HISTORY, SchemaChange};
use super::value::Param;
use super::writers::Writers;
use super::{Conn, Db, Result, Row, SCHEMA_VERSION, Tx, bulk, from_row, insert_rows, sql};

/// These mean nothing on another install. Only earlier releases have the last.
const NOT_BACKED_UP: [&str; 5] = [
    "sessions",
    "setup_links",
    "file_holds",
    "removed_files",
    "image_imports",
];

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
        writers: Writers::default(),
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
    .all(&mut empty.tx)
    .await
}

/// What a column holds.
#[derive(Clone, Copy)]
enum Kind {
    Integer,
    Text,
    Boolean,
    Time,
    Uuid,
}

/// A column as the database's catalogue describes it.
struct CatalogueEntry {
    name: String,
    type_name: String,
}
from_row!(CatalogueEntry { name, type_name = "type" });

struct TableColumn {
    name: String,
    kind: Kind,
}

impl TableColumn {
    fn new(entry: CatalogueEntry) -> Self {
        let kind = match entry.type_name.to_lowercase().as_str() {
            "integer" | "bigint" => Kind::Integer,
            "boolean" => Kind::Boolean,
            "datetime" | "timestamp with time zone" => Kind::Time,
            "blob" | "uuid" => Kind::Uuid,
            _ => Kind::Text,
        };
        Self {
            name: entry.name,
            kind,
        }
    }

    fn read(&self, row: &Row) -> Result<Value> {
        let name = &self.name;
        Ok(match self.kind {
            Kind::Integer => row.get::<Option<i64>>(name)?.into(),
            Kind::Text => row.get::<Option<String>>(name)?.into(),
            Kind::Boolean => row.get::<Option<bool>>(name)?.into(),
            Kind::Time => row
                .get::<Option<Timestamp>>(name)?
                .map(|time| time.to_rfc3339())
                .into(),
            Kind::Uuid => row
                .get::<Option<Uuid>>(name)?
                .map(|id| id.to_string())
                .into(),
        })
    }

    /// Returns the SQL for what [`Self::read`] gives, in SQLite, whose times are stored as that text.
    fn as_json_in_sqlite(&self) -> String {
        let name = &self.name;
        match self.kind {
            Kind::Integer | Kind::Text | Kind::Time => name.clone(),
            Kind::Boolean => {
                format!("CASE WHEN {name} THEN json('true') WHEN NOT {name} THEN json('false') END")
            }
            Kind::Uuid => {
                let groups = ["1, 4", "5, 2", "7, 2", "9, 2", "11, 6"]
                    .map(|bytes| format!("hex(substr({name}, {bytes}))"))
                    .join(", ");
                format!("CASE WHEN {name} IS NOT NULL THEN lower(concat_ws('-', {groups})) END")
            }
        }
    }

    fn to_param(&self, value: &Value) -> Result<Param> {
        Ok(match self.kind {
            Kind::Integer => Param::Integer(value.as_i64()),
            Kind::Text => Param::Text(parse_text(value)?),
            Kind::Boolean => Param::Boolean(value.as_bool()),
            Kind::Time => Param::Time(parse_text(value)?),
            Kind::Uuid => Param::Uuid(parse_text(value)?),
        })
    }
}

fn parse_text<T: FromStr<Err: Into<BoxDynError>>>(value: &Value) -> Result<Option<T>> {
    let parsed = value.as_str().map(str::parse::<T>).transpose();
    parsed.map_err(|error| sqlx::Error::Encode(error.into()))
}

pub struct Table {
    name: String,
    columns: Vec<TableColumn>,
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
        let entries = query.all(conn).await?;
        Ok(Self {
            name: name.to_owned(),
            columns: entries.into_iter().map(TableColumn::new).collect(),
        })
    }

    pub fn column_names(&self) -> Vec<&str> {
        self.columns
            .iter()
            .map(|column| column.name.as_str())
            .collect()
    }

    pub async fn is_empty(&self, conn: &mut Conn) -> Result<bool> {
        let name = &self.name;
        sql!("SELECT NOT EXISTS (SELECT 1 FROM {name})")
            .one(conn)
            .await
    }

    /// Writes each row as a line of JSON, and returns their number. They never have to fit in memory.
    pub async fn write_rows(&self, conn: &mut Conn, out: &mut (dyn Write + Send)) -> Result<usize> {
        match conn {
            Conn::Sqlite(_) => self.write_pages(conn, out).await,
            Conn::Postgres(_) => self.write_each_row(conn, out).await,
        }
    }

    async fn write_each_row(&self, conn: &mut Conn, out: &mut (dyn Write + Send)) -> Result<usize> {
        let mut count = 0;
        let mut line = Vec::new();
        let mut write_row = |row: &Row| {
            let values = self.columns.iter().map(|column| column.read(row));
            let values: Vec<_> = values.collect::<Result<_>>()?;
            line.clear();
            serde_json::to_writer(&mut line, &values).map_err(io::Error::from)?;
            line.push(b'\n');
            count += 1;
            Ok(out.write_all(&line)?)
        };
        let name = &self.name;
        sql!("SELECT * FROM {name}")
            .each(conn, &mut write_row)
            .await?;
        Ok(count)
    }

    /// Has SQLite write the lines, which is several times quicker than to take its rows.
    async fn write_pages(&self, conn: &mut Conn, out: &mut (dyn Write + Send)) -> Result<usize> {
        struct Page {
            lines: String,
            rows: usize,
            last: Option<i64>,
        }
        from_row!(Page { lines, rows = "row_count", last });

        let name = &self.name;
        let columns: Vec<_> = self
            .columns
            .iter()
            .map(TableColumn::as_json_in_sqlite)
            .collect();
        let lines = bulk::lines_of(&columns);
        let mut count = 0;
        let mut after = i64::MIN;
        loop {
            let query = sql!(
                "SELECT {lines} AS lines, COUNT(*) AS row_count, MAX(row_id) AS last
                 FROM (SELECT rowid AS row_id, * FROM {name} WHERE rowid > $1 ORDER BY rowid LIMIT 500)",
                after
            );
            let page: Page = query.one(conn).await?;
            let Some(last) = page.last else {
                return Ok(count);
            };
            writeln!(out, "{}", page.lines)?;
            count += page.rows;
            after = last;
        }
    }

    /// Adds rows whose values are in the order of [`Self::column_names`].
    pub async fn insert(&self, tx: &mut Tx, rows: Vec<Vec<Value>>) -> Result<()> {
        let to_params = |row: &Vec<Value>| {
            let cells = self.columns.iter().zip(row);
            cells
                .map(|(column, value)| column.to_param(value))
                .collect()
        };
        let rows = rows.iter().map(to_params).collect::<Result<_>>()?;
        let into = format!("{} ({})", self.name, self.column_names().join(", "));
        insert_rows(tx, &into, "", rows).await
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
