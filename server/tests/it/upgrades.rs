//! Bringing an earlier release's database up to date.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sha2::{Digest, Sha384};
use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::released::{as_left_by, assert_whole, releases};
use crate::support::{Install, column, growing_delays, rows};

fn first_release() -> PathBuf {
    releases().join("0.1.0")
}

async fn sqlite(install: &Install, name: &str) -> SqliteConnection {
    SqliteConnection::connect(&format!("sqlite:{}", install.path(name).display()))
        .await
        .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_at_any_moment_of_an_upgrade_loses_nothing() {
    for delay in growing_delays() {
        let install = as_left_by(&first_release()).await;
        let has_finished = install.kill_after("study list", delay);
        assert_whole(&install, &first_release()).await;
        if has_finished {
            break;
        }
    }
}

/// Which connection answers is a matter of chance, so this takes many tries.
#[tokio::test(flavor = "multi_thread")]
async fn the_command_that_upgrades_reads_the_new_schema() {
    for _ in 0..20 {
        assert!(
            as_left_by(&first_release())
                .await
                .run("study list")
                .0
                .contains("pilot")
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn sqlite_is_copied_before_an_upgrade_and_the_copy_is_pointed_out() {
    let install = as_left_by(&first_release()).await;
    let said = install.run("study list --database-url=").1;
    assert!(
        said.contains("tacit.db.before-upgrade-1 holds the database as it was"),
        "{said}"
    );
    assert_eq!(install.run("study list --database-url=").1, "");
    assert!(install.run("doctor --database-url=").0.contains("old copy"));

    let mut copy = sqlite(&install, "data/tacit.db.before-upgrade-1").await;
    let counts = "SELECT (SELECT COUNT(*) FROM _sqlx_migrations), COUNT(*) FROM captions";
    assert_eq!(
        sqlx::query_as::<_, (i64, i64)>(counts)
            .fetch_one(&mut copy)
            .await
            .unwrap(),
        (1, 7)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_database_that_a_checkout_with_crlf_made_opens() {
    let install = as_left_by(&first_release()).await;
    let script = match install.database_url {
        Some(_) => include_str!("../../../migrations/postgres/0001_initial.sql"),
        None => include_str!("../../../migrations/sqlite/0001_initial.sql"),
    };
    let digest = Sha384::digest(script.replace('\n', "\r\n"));
    let hex = digest
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .concat();
    let checksum = if install.database_url.is_some() {
        format!("'\\x{hex}'")
    } else {
        format!("x'{hex}'")
    };
    install
        .execute(&format!(
            "UPDATE _sqlx_migrations SET checksum = {checksum}"
        ))
        .await;
    assert_whole(&install, &first_release()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_label_that_counted_again_under_a_lapsed_ruling_goes_to_adjudication() {
    let true_hits = |install: &Install| {
        let hits = rows(install.run("export hits pilot").0.as_bytes());
        hits.iter().filter(|hit| hit["label"] == "true").count()
    };
    assert_eq!(true_hits(&as_left_by(&first_release()).await), 1);

    let install = as_left_by(&first_release()).await;
    let lapsed_ruling = "INSERT INTO labels (hit_id, reviewer, verdict, is_ruling, keywords, holds, created_at)
        SELECT hit_id, 'admin', 'false', TRUE, 'three', FALSE, created_at FROM labels WHERE verdict = 'true'";
    install.execute(lapsed_ruling).await;
    assert_eq!(true_hits(&install), 0);
    // The release's data has one unsure hit already.
    assert!(
        install
            .run("results pilot")
            .1
            .contains("2 hits still to adjudicate")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gap_becomes_no_caption_and_new_captions_get_ids_that_no_draft_had() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    let gap = "UPDATE captions SET is_gap = TRUE, problem = 'upsetting' WHERE id = 4;
        DELETE FROM captions WHERE id = 11;";
    let references =
        "DELETE FROM model_requests; DELETE FROM labels; DELETE FROM hit_states; DELETE FROM hits;";
    install.execute(&format!("{references}{gap}")).await;

    let before = rows(install.run("export captions pilot --all").0.as_bytes());
    assert_eq!(
        column(&before, "caption_id"),
        ["1", "2", "3", "5", "6", "7", "8", "9", "10"]
    );
    assert_eq!(column(&before, "status")[3..5], ["unfinished"; 2]);

    let [condition, image] = ["condition", "image"].map(|name| &before[0][name]);
    install.write(
        "more.csv",
        format!("condition,image,caption\n{condition},{image},A new cat\n"),
    );
    install.run("captions import pilot more.csv");
    let after = rows(install.run("export captions pilot").0.as_bytes());
    assert_eq!(column(&after, "caption_id").last().unwrap(), "12");
}

/// Each of these lists a schema as lines: its columns, its references, and its indexes by their columns.
const SQLITE_SCHEMA: &str = "
    WITH tables AS (SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', '_sqlx_migrations'))
    SELECT t.name || '.' || c.name || ' '
        || CASE c.type WHEN 'INTEGER' THEN 'bigint' WHEN 'DATETIME' THEN 'timestamp with time zone'
                       WHEN 'BLOB' THEN 'uuid' ELSE lower(c.type) END
        || IIF(c.\"notnull\" OR c.pk, ' not null', '') || ' default ' || lower(COALESCE(c.dflt_value, 'none'))
        || ' at ' || (c.cid + 1)
    FROM tables t, pragma_table_info(t.name) c
    UNION SELECT t.name || '.' || k.\"from\" || ' refers to ' || k.\"table\" || IIF(k.on_delete = 'CASCADE', ' and cascades', '')
    FROM tables t, pragma_foreign_key_list(t.name) k
    UNION SELECT t.name || IIF(i.\"unique\", ' unique', '') || IIF(i.partial, ' partial', '') || ' index on '
        || (SELECT group_concat(name, ',' ORDER BY seqno) FROM pragma_index_info(i.name))
    FROM tables t, pragma_index_list(t.name) i WHERE i.origin <> 'pk'";
const POSTGRES_SCHEMA: &str = "
    WITH tables AS (SELECT oid, relname FROM pg_class
        WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname <> '_sqlx_migrations')
    SELECT table_name || '.' || column_name || ' ' || data_type || CASE is_nullable WHEN 'NO' THEN ' not null' ELSE '' END
        || ' default ' || replace(COALESCE(column_default, 'none'), '::text', '') 
        || ' at ' || rank() OVER (PARTITION BY table_name ORDER BY ordinal_position)
    FROM information_schema.columns WHERE table_schema = 'public' AND table_name IN (SELECT relname FROM tables)
    UNION SELECT t.relname || '.' || a.attname || ' refers to ' || k.confrelid::regclass
        || CASE k.confdeltype WHEN 'c' THEN ' and cascades' ELSE '' END
    FROM tables t JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'f'
    JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = ANY (k.conkey)
    UNION SELECT t.relname || CASE WHEN i.indisunique THEN ' unique' ELSE '' END
        || CASE WHEN i.indpred IS NULL THEN '' ELSE ' partial' END || ' index on '
        || (SELECT string_agg(a.attname, ',' ORDER BY key.place) FROM unnest(i.indkey) WITH ORDINALITY AS key (number, place)
            JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = key.number)
    FROM tables t JOIN pg_index i ON i.indrelid = t.oid WHERE NOT i.indisprimary";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a PostgreSQL server, in TACIT_TEST_POSTGRES"]
async fn on_postgres_the_schema_is_the_same_as_on_sqlite() {
    let install = Install::new().await;
    let url = install.postgres_url();
    install.run("study list");
    install.run("study list --database-url=");
    let mut postgres = PgConnection::connect(url).await.unwrap();
    let mut sqlite = sqlite(&install, "data/tacit.db").await;
    let of_postgres = sqlx::query_scalar::<_, String>(POSTGRES_SCHEMA)
        .fetch_all(&mut postgres)
        .await
        .unwrap();
    let of_sqlite = sqlx::query_scalar::<_, String>(SQLITE_SCHEMA)
        .fetch_all(&mut sqlite)
        .await
        .unwrap();
    let [of_postgres, of_sqlite] = [of_postgres, of_sqlite].map(BTreeSet::from_iter);
    assert!(of_sqlite.contains("labels.hit_id refers to hits and cascades"));
    let differences: Vec<_> = of_sqlite.symmetric_difference(&of_postgres).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_counts_every_occurrence_of_a_keyword() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    install
        .execute("UPDATE captions SET text = 'Two or two' WHERE text = 'Two generated shapes'")
        .await;
    let results: serde_json::Value =
        serde_json::from_str(&install.run("results pilot --json").0).unwrap();
    assert_eq!(
        results["conditions"][2]["types"]["counting"]["hits_per_100_words"],
        66.666_667
    );
}
