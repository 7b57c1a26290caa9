//! Prepares and explains queries, without running them.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, Row, SqlSafeStr, SqliteConnection};

use super::source::Site;
use crate::support::Install;

pub enum Database {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Database {
    pub async fn of(install: &Install) -> Self {
        if let Some(url) = &install.database_url {
            let mut connection = PgConnection::connect(url).await.unwrap();
            // The tables are so small that reading them whole would always be best.
            let settings =
                "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
                SET jit = off; SET plan_cache_mode = force_generic_plan";
            connection.execute(settings).await.unwrap();
            return Self::Postgres(connection);
        }
        let url = format!("sqlite:{}", install.path("data/tacit.db").display());
        Self::Sqlite(SqliteConnection::connect(&url).await.unwrap())
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Only PostgreSQL is asked to call its own functions.
    pub fn runs(&self, site: &Site) -> bool {
        self.is_postgres() || !site.text.as_ref().is_some_and(|text| text.contains(" pg_"))
    }

    pub async fn prepare(&mut self, text: &str, types: &[String]) -> sqlx::Result<()> {
        match self {
            Self::Sqlite(connection) => connection
                .prepare(AssertSqlSafe(text).into_sql_str())
                .await
                .map(drop),
            Self::Postgres(connection) => {
                connection.execute("DEALLOCATE ALL").await?;
                let prepare = format!("PREPARE query {} AS {text}", bracketed(types));
                connection.execute(AssertSqlSafe(prepare)).await.map(drop)
            }
        }
    }

    /// Does as [`Self::prepare`], and forgives PostgreSQL for not working out a parameter's type.
    pub async fn prepare_untyped(&mut self, text: &str) -> sqlx::Result<()> {
        const UNKNOWN_TYPE: [&str; 2] = ["42P08", "42P18"];
        match self.prepare(text, &[]).await {
            Err(sqlx::Error::Database(error))
                if error
                    .code()
                    .is_some_and(|code| UNKNOWN_TYPE.contains(&&*code)) =>
            {
                Ok(())
            }
            prepared => prepared,
        }
    }

    /// Returns the lines of the query's plan.
    pub async fn explain(&mut self, text: &str, types: &[String]) -> Vec<String> {
        self.prepare(text, types).await.unwrap();
        let nulls = vec!["NULL".to_owned(); types.len()];
        match self {
            Self::Sqlite(_) => self.column(format!("EXPLAIN QUERY PLAN {text}"), 3).await,
            Self::Postgres(_) => {
                let explain = format!("EXPLAIN (COSTS OFF) EXECUTE query {}", bracketed(&nulls));
                self.column(explain, 0).await
            }
        }
    }

    pub async fn tables(&mut self) -> Vec<String> {
        let query = match self {
            Self::Sqlite(_) => "SELECT name FROM sqlite_schema WHERE type = 'table'",
            Self::Postgres(_) => "SELECT CAST(tablename AS TEXT) FROM pg_tables",
        };
        self.column(query.into(), 0).await
    }

    pub async fn partial_indexes(&mut self) -> Vec<String> {
        let query = match self {
            Self::Sqlite(_) => {
                "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '%WHERE%'"
            }
            Self::Postgres(_) => {
                "SELECT CAST(indexname AS TEXT) FROM pg_indexes WHERE indexdef LIKE '%WHERE%'"
            }
        };
        self.column(query.into(), 0).await
    }

    async fn column(&mut self, query: String, position: usize) -> Vec<String> {
        match self {
            Self::Sqlite(connection) => {
                let rows = connection.fetch_all(AssertSqlSafe(query)).await.unwrap();
                rows.iter().map(|row| row.get(position)).collect()
            }
            Self::Postgres(connection) => {
                let rows = connection.fetch_all(AssertSqlSafe(query)).await.unwrap();
                rows.iter().map(|row| row.get(position)).collect()
            }
        }
    }
}

fn bracketed(list: &[String]) -> String {
    if list.is_empty() {
        String::new()
    } else {
        format!("({})", list.join(", "))
    }
}
