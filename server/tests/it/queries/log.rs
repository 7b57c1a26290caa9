//! Reads the queries that a debug build has logged.

use std::path::Path;

use serde::Deserialize;

use super::database::Database;
use super::source::{PLUMBING, Site};

#[derive(Deserialize)]
pub struct LoggedQuery {
    is_postgres: bool,
    file: String,
    line: usize,
    pub text: String,
    /// The parameters' types, as PostgreSQL names them.
    pub types: Vec<String>,
}

impl LoggedQuery {
    pub fn is_at(&self, site: &Site) -> bool {
        self.file == site.file && self.line == site.line
    }

    /// Fails if the query was made in a way that the search of the source does not know.
    pub fn site_among<'a>(&self, sites: &'a [Site]) -> &'a Site {
        let site = sites.iter().find(|site| self.is_at(site));
        site.unwrap_or_else(|| panic!("no query was found at {}:{}", self.file, self.line))
    }
}

/// Returns the queries that were run on this kind of database.
pub fn read(folder: &Path, database: &Database) -> Vec<LoggedQuery> {
    let mut queries = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            let mut query: LoggedQuery =
                serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            query.file = query.file.rsplit_once("store/src/").unwrap().1.into();
            if query.is_postgres == database.is_postgres() && !query.file.starts_with(PLUMBING) {
                queries.push(query);
            }
        }
    }
    queries
}
