//! Many wide rows from SQLite. Its driver allocates for every value, so each row crosses as one JSON array.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Column, Executor, SqlSafeStr, Statement};

use super::Conn;
use super::query::{Index, Query, Row};
use crate::store::Result;

pub struct Packed {
    names: Arc<HashMap<String, usize>>,
    values: Vec<Value>,
}

impl Packed {
    pub(super) fn get<T>(
        &self,
        column: impl Index,
        read: fn(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let name = || format!("{column:?}");
        match column
            .position(&self.names)
            .and_then(|at| self.values.get(at))
        {
            None => Err(sqlx::Error::ColumnNotFound(name())),
            Some(Value::Null) => Ok(None),
            Some(value) => read(value)
                .map(Some)
                .ok_or_else(|| sqlx::Error::ColumnDecode {
                    index: name(),
                    source: "it has another type".into(),
                }),
        }
    }
}

impl Query {
    /// As [`Self::all`]. No column may be a blob.
    pub async fn all_packed<T>(
        self,
        conn: &mut Conn,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Conn::Sqlite(db) = conn else {
            return self.all(conn, read).await;
        };
        let statement = db
            .connection()
            .prepare(AssertSqlSafe(self.text.clone()).into_sql_str())
            .await?;
        let columns = statement
            .columns()
            .iter()
            .map(|column| column.name().to_owned())
            .collect_vec();
        let text = format!(
            "SELECT json_array({}) FROM ({})",
            columns.join(", "),
            self.text
        );
        let names = Arc::new(columns.into_iter().zip(0..).collect());
        let unpack = |row: &Row| {
            let values = serde_json::from_str(&row.first::<String>()?)
                .map_err(|error| sqlx::Error::Decode(error.into()))?;
            read(&Row::Packed(Packed {
                names: Arc::clone(&names),
                values,
            }))
        };
        Self { text, ..self }.all(conn, unpack).await
    }
}
