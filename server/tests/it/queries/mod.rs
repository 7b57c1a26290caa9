//! Every query of the store is valid on the database, and the frequent ones read few rows.
//!
//! The queries are listed from the store's source. One whose text is whole there is prepared from it.
//! The others are put together as the program runs, so they come from a debug build's log.

mod database;
mod log;
mod plans;
mod source;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::database::Database;
use crate::support::Install;

#[track_caller]
fn assert_none(what: &str, faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(BTreeSet::from_iter(faults));
    assert!(faults.is_empty(), "{what}:\n{}", faults.join("\n"));
}

async fn new_database() -> (Install, Database) {
    let install = Install::new().await;
    install.run("study list");
    let database = Database::of(&install).await;
    (install, database)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_query_that_is_whole_in_the_source_can_be_prepared() {
    let (_install, mut database) = new_database().await;
    let mut prepared = 0;
    let mut faults = Vec::new();
    for site in source::sites() {
        if let Some(text) = site.text.as_ref().filter(|_| database.runs(&site)) {
            prepared += 1;
            let refusal = database.prepare_untyped(text).await.err();
            faults.extend(refusal.map(|error| format!("{site}: {error}")));
        }
    }
    assert_none("these queries are refused", faults);
    assert!(prepared > 200, "only {prepared} queries were found");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it reads what the other tests have left in TACIT_QUERY_LOG, so scripts/test runs it after them"]
async fn every_other_query_is_in_the_query_log_and_can_be_prepared() {
    let folder = PathBuf::from(std::env::var_os("TACIT_QUERY_LOG").unwrap());
    let (_install, mut database) = new_database().await;
    let sites = source::sites();
    let logged = log::read(&folder, &database);
    let mut faults = Vec::new();
    for query in &logged {
        let site = query.site_among(&sites);
        let refusal = database.prepare(&query.text, &query.types).await.err();
        faults.extend(refusal.map(|error| format!("{site}: {error}")));
    }
    assert_none("these queries are refused", faults);

    let never_run = sites.iter().filter(|site| {
        site.text.is_none() && database.runs(site) && !logged.iter().any(|query| query.is_at(site))
    });
    assert_none(
        "no test runs these queries",
        never_run.map(ToString::to_string),
    );
}
