//! Lets the tests see which queries are run. Only a debug build has this module.
//!
//! If `TACIT_QUERY_LOG` names a folder, each distinct query gets a file of JSON in it.

use std::collections::HashSet;
use std::io;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::{Conn, Param};

static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("TACIT_QUERY_LOG").map(PathBuf::from));
static LOGGED: LazyLock<Mutex<HashSet<u64>>> = LazyLock::new(Mutex::default);

pub(super) fn record(conn: &Conn, site: &Location<'_>, text: &str, params: &[Param]) {
    let Some(folder) = &*FOLDER else {
        return;
    };
    let is_postgres = matches!(conn, Conn::Postgres(_));
    let hash = xxh3_64(format!("{is_postgres} {site} {text}").as_bytes());
    if !LOGGED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(hash)
    {
        return;
    }
    let entry = json!({
        "is_postgres": is_postgres,
        "file": site.file(),
        "line": site.line(),
        "text": text,
        "types": params.iter().map(type_in_postgres).collect::<Vec<_>>(),
    });
    // Some tests leave a process no room to write. A query that no other logs is reported as never run.
    write_whole(&folder.join(format!("{hash:x}.json")), &entry.to_string()).ok();
}

fn type_in_postgres(param: &Param) -> &'static str {
    match param {
        Param::Integer(_) => "BIGINT",
        Param::Text(_) => "TEXT",
        Param::Boolean(_) => "BOOLEAN",
        Param::Time(_) => "TIMESTAMPTZ",
        Param::Uuid(_) => "UUID",
    }
}

/// Other tests kill processes, so a file gets its name only once it is whole.
fn write_whole(path: &Path, content: &str) -> io::Result<()> {
    let partial = path.with_extension(std::process::id().to_string());
    std::fs::write(&partial, content)?;
    std::fs::rename(partial, path)
}
