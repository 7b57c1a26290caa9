//! A job that was under way at an upgrade. The releases' fixtures have none, so each test adds the rows
//! that the release would have written.

use itertools::Itertools;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tacit_domain::study::lexicon::Lexicon;

use crate::released::{as_left_by, assert_whole, releases};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, Rows, assert_has, column, ids, rows};

/// A job of release 0.2.0 whose process has died.
struct Interrupted {
    kind: &'static str,
    /// This is SQL.
    study: &'static str,
    can_cancel: bool,
    checkpoint: Value,
    inputs: Vec<Value>,
    /// The SQL for whatever else was stored by then.
    done: String,
}

impl Interrupted {
    fn new(kind: &'static str, checkpoint: Value) -> Self {
        Self {
            kind,
            study: "1",
            can_cancel: true,
            checkpoint,
            inputs: Vec::new(),
            done: String::new(),
        }
    }

    /// Describes a job that prepares the study's next version.
    fn changing(kind: &'static str, phase: &str, change: &Value) -> Self {
        Self::new(kind, json!({ "change": change, "phase": phase }))
    }

    /// Adds the job to the release's data, upgrades that, and has the job taken over.
    async fn resumed(self) -> Install {
        let install = as_left_by(&releases().join("0.2.0")).await;
        let inputs = self.inputs.iter().enumerate().map(|(position, input)| {
            format!(
                "INSERT INTO job_inputs VALUES (50, {position}, {});",
                quoted(input)
            )
        });
        let sql = format!(
            "{} INSERT INTO jobs (id, kind, study_id, subject, actor, state, can_cancel, checkpoint, lease_until)
             VALUES (50, '{}', {}, 'pilot', 'admin', 'running', {}, {}, '2000-01-01T00:00:00+00:00'); {}",
            self.done,
            self.kind,
            self.study,
            self.can_cancel,
            quoted(&self.checkpoint),
            inputs.format(" ")
        );
        install.execute(&sql).await;
        install.run("jobs resume");
        install
    }

    async fn finished(self) -> Install {
        let install = self.resumed().await;
        let is_done = count(&install, "jobs WHERE id = 50 AND state = 'done'").await == 1;
        assert!(is_done, "{}", install.run("jobs list").0);
        assert_eq!(count(&install, "job_inputs").await, 0);
        install
    }
}

fn quoted(json: &Value) -> String {
    format!("'{}'", json.to_string().replace('\'', "''"))
}

async fn count(install: &Install, rows: &str) -> i64 {
    let query = || AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}"));
    if let Some(url) = &install.database_url {
        let conn = &mut PgConnection::connect(url).await.unwrap();
        return sqlx::query_scalar(query()).fetch_one(conn).await.unwrap();
    }
    let url = format!("sqlite:{}", install.path("data/tacit.db").display());
    let conn = &mut SqliteConnection::connect(&url).await.unwrap();
    sqlx::query_scalar(query()).fetch_one(conn).await.unwrap()
}

fn export(install: &Install, what: &str) -> Rows {
    rows(
        install
            .run(&format!("export {what} --format csv"))
            .0
            .as_bytes(),
    )
}

/// Returns the number of captions that the results count in the condition at this place.
fn counted(install: &Install, condition: usize) -> Value {
    let results: Value = serde_json::from_str(&install.run("results pilot --json").0).unwrap();
    results["conditions"][condition]["captions"].clone()
}

fn rules(types: &Value) -> Value {
    json!({ "types": types, "double_label_percent": 0, "miss_sample_percent": 0 })
}

fn open_next_version(types: &Value) -> String {
    format!("UPDATE studies SET next_rules = {};", quoted(&rules(types)))
}

/// Adds the study `copy`, with one condition. Both have the id 50.
fn second_study(state: &str) -> String {
    let columns = "title, image_set, images_per_worker, captions_per_image, abandon_after_seconds, idle_after_seconds,
        estimate_seconds, hourly_rate, currency, bonus_cap, fee, completion_code, exclude_participants_of,
        double_label_percent, miss_sample_percent, verify_arrivals, created_at";
    format!(
        "INSERT INTO studies (id, slug, state, {columns}) SELECT 50, 'copy', '{state}', {columns} FROM studies;
         INSERT INTO reasoning_types SELECT 50, position, name, keywords, guide FROM reasoning_types;
         INSERT INTO conditions (id, study_id, position, name, instructions, min_words, has_workers)
         VALUES (50, 50, 0, 'only', 'Describe it.', 1, TRUE);"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_of_captions_goes_on_after_the_caption_that_it_had_stored() {
    let change = json!({
        "new_conditions": [], "new_condition_ids": [], "inputs": 2, "inputs_done": 1,
        "summary": { "added": 2, "already_there": 0, "superseded": 0, "has_replaced": false },
    });
    let origin = json!({ "condition": { "Stored": 1 }, "author": { "Stored": 4 }, "image": 2 });
    let install = Interrupted {
        inputs: vec![json!({ "Add": { "origin": origin, "text": "five generated owls" } })],
        done: open_next_version(&json!(Lexicon::paper().types))
            + r#"INSERT INTO captions (id, condition_id, author_id, image_id, text, words, imported_at, since)
                 SELECT 50, 1, 4, 1, 'a generated zebra', 3, imported_at, 3 FROM captions WHERE id = 7;
                 INSERT INTO caption_counts (id, study_id, condition_id, author_id, since, inclusion, counts)
                 VALUES (50, 1, 1, 4, 3, 'counted', '{"work":null,"images":3439722301264460078,"words":[[3,1]],"hits":[]}');"#,
        ..Interrupted::changing("import_captions", "Preparing", &change)
    }
    .finished()
    .await;
    let captions = column(&export(&install, "captions pilot"), "caption");
    for text in ["a generated zebra", "five generated owls"] {
        assert_eq!(captions.iter().filter(|found| *found == text).count(), 1);
    }
    assert!(column(&export(&install, "hits pilot"), "keywords").contains(&"five".into()));
    assert_eq!(counted(&install, 0), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removal_of_captions_is_finished() {
    let removed = json!({ "condition": "named-ours", "captions": 1, "labels": 0 });
    let change = json!({ "condition": 2, "removed": removed, "captions_done": 0 });
    let install = Interrupted::changing("remove_captions", "Preparing", &change)
        .finished()
        .await;
    assert_eq!(count(&install, "captions WHERE id = 7").await, 0);
    assert_eq!(counted(&install, 1), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_of_keywords_is_finished() {
    let types = json!([{ "name": "counting", "keywords": ["two", "cats"], "guide": "" }]);
    let change = json!({
        "rules": rules(&types), "log_entry": "Changed the keywords", "after": 0, "last": 11,
        "searched": 0, "captions": 9, "labels": { "lapsed": 0, "revived": 0 },
    });
    let install = Interrupted {
        done: open_next_version(&types),
        ..Interrupted::changing("change_review_rules", "Preparing", &change)
    }
    .finished()
    .await;
    let hits = export(&install, "hits pilot");
    let keywords = column(&hits, "keywords").into_iter().sorted().collect_vec();
    assert_eq!(keywords, ["cats", "two", "two", "two", "two", "two"]);
    assert_eq!(hits.iter().filter(|hit| hit["label"] == "true").count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_of_labels_and_a_removal_of_one_are_finished() {
    let labels = |install: &Install| {
        let mut labels = column(&export(install, "hits pilot"), "label");
        labels.retain(|label| !label.is_empty());
        labels
    };
    let summary =
        json!({ "added": 0, "already_there": 0, "lapsed": 0, "skipped": 0, "unnamed": 0 });
    let change = json!({ "import": null, "rows": 1, "rows_done": 0, "summary": summary });
    let label = json!({
        "reviewer": "generated", "verdict": "false", "reason": null, "note": null, "is_ruling": false, "keywords": ["3"],
    });
    let install = Interrupted {
        inputs: vec![json!({ "hit": 3, "label": label, "is_last_ruling": false })],
        ..Interrupted::changing("import_labels", "Preparing", &change)
    }
    .finished()
    .await;
    assert!(labels(&install).contains(&"true".into()));
    assert!(labels(&install).contains(&"false".into()));

    let change = json!({ "import": 1, "description": "2 labels", "labels": 2, "labels_done": 0, "after": 0 });
    let install = Interrupted::changing("remove_labels", "Waiting", &change)
        .finished()
        .await;
    assert_eq!(labels(&install), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_merge_of_reviewers_is_finished() {
    let renaming = json!({ "from": "Generated", "to": "generated" });
    let merge = json!({ "kept_names": ["generated"], "renamings": [renaming] });
    let install = Interrupted {
        can_cancel: false,
        done: "INSERT INTO reviewers (id, study_id, name) VALUES (50, 1, 'Generated');
               UPDATE labels SET reviewer_id = 50 WHERE id = 2; UPDATE hit_states SET labelled_by = '50' WHERE hit_id = 2;"
            .into(),
        ..Interrupted::new("merge_reviewers", merge)
    }
    .finished()
    .await;
    assert_eq!(
        column(&export(&install, "labels pilot"), "reviewer"),
        ["generated"; 2]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_load_of_a_report_is_finished() {
    let caption = json!({
        "caption_id": 9, "condition": "only", "image": "scene-001.png", "caption": "two generated owls", "words": 3,
        "worker": "w0001", "model": null, "breaks_length_rule": false, "batch": 1, "sample_seed": 9,
    });
    let hit = json!({ "caption_id": 9, "type": "counting", "keywords": "two", "label": "true", "queue_place": 5, "draw": 7 });
    let label = json!({
        "caption_id": 9, "type": "counting", "reviewer": "r1", "label": "true", "reason": null, "keywords": "two", "ruling": false,
    });
    let change = json!({ "label_import": null, "inputs": 1, "inputs_done": 0 });
    let install = Interrupted {
        study: "50",
        inputs: vec![json!({
            "condition": 50, "image": 1, "caption": caption, "hits": [hit], "labels": [label], "requests": [],
        })],
        done: second_study("draft"),
        ..Interrupted::changing("load_report", "Preparing", &change)
    }
    .finished()
    .await;
    let hits = export(&install, "hits copy");
    assert_eq!(column(&hits, "caption"), ["two generated owls"]);
    assert_eq!(column(&hits, "label"), ["true"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_layout_is_finished() {
    let layout = json!({ "stage": { "AddBatches": { "added": 4 } }, "groups": 1, "rounds": 3, "conditions": [1, 2] });
    let install = Interrupted {
        can_cancel: false,
        inputs: vec![json!([])],
        done: "UPDATE studies SET captions_per_image = 3;".into(),
        ..Interrupted::new("make_batches", layout)
    }
    .finished()
    .await;
    assert_has(&install.run("study list").0, "2 of 6");

    let layout = json!({ "stage": { "AddImages": { "added": 1 } }, "groups": 1, "rounds": 2, "conditions": [50] });
    let install = Interrupted {
        study: "50",
        can_cancel: false,
        inputs: vec![json!([1, 2])],
        done: second_study("open") + "INSERT INTO study_images VALUES (50, 0, 1);",
        ..Interrupted::new("assign_images", layout)
    }
    .finished()
    .await;
    assert_has(&install.run("study list").0, "0 of 2");
    assert_eq!(count(&install, "study_items WHERE study_id = 50").await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_is_finished() {
    let id = ids(1).participant;
    let install = Interrupted {
        can_cancel: false,
        done: format!(
            "UPDATE studies SET state = 'closed', is_purged = TRUE;
             UPDATE submissions SET comment = 'I am {id}' WHERE id = 1;
             UPDATE captions SET text = 'so far, says {id}' WHERE id = 5;"
        ),
        ..Interrupted::new("purge_ids", json!({ "column": "Caption", "after": 0 }))
    }
    .finished()
    .await;
    let with_id = format!("submissions WHERE participant_id IS NOT NULL OR comment LIKE '%{id}%'");
    assert_eq!(count(&install, &with_id).await, 0);
    assert_eq!(
        count(&install, &format!("items WHERE text LIKE '%{id}%'")).await,
        0
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_deletion_of_a_study_is_finished() {
    let install = Interrupted {
        study: "NULL",
        can_cancel: false,
        done: "UPDATE studies SET is_deleted = TRUE, slug = 'deleted 1'; DELETE FROM model_requests WHERE id < 4;".into(),
        ..Interrupted::new("delete_study", json!({ "study": 1 }))
    }
    .finished()
    .await;
    for table in [
        "studies",
        "submissions",
        "captions",
        "model_requests",
        "hit_requests",
    ] {
        assert_eq!(count(&install, table).await, 0, "{table}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_deletion_of_an_image_set_removes_the_file_that_it_had_yet_to_remove() {
    /// Only an item of the benchmark has this photo.
    const PHOTO: &str = "79d8b29ae76498bd8489822d0e8d0e46696de9ece775ca954a63515ca6b49e0c";
    let deletion = json!({ "set": 50, "images": 1, "images_done": 1, "photos": [PHOTO] });
    let install = Interrupted {
        study: "NULL",
        can_cancel: false,
        done: "DELETE FROM benchmarks; INSERT INTO image_sets (id, name, is_deleted) VALUES (50, 'deleted 50', TRUE);".into(),
        ..Interrupted::new("delete_image_set", deletion)
    }
    .finished()
    .await;
    assert_eq!(count(&install, "image_sets").await, 1);
    let removed = format!("removed_files WHERE digest = '{PHOTO}' AND is_deleted");
    assert_eq!(count(&install, &removed).await, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_run_is_stopped_and_the_next_asks_only_for_the_rest() {
    let endpoint = Endpoint::start(|_| Answer::text("A generated shape")).await;
    // In the second condition one photo's reply was cut off, and the other had yet to be asked about.
    let install = Interrupted {
        done: format!(
            "UPDATE models SET url = '{}';
             UPDATE model_requests SET caption_id = NULL, outcome = 'cut_off', raw_reply = '' WHERE id = 4;
             DELETE FROM captions WHERE id IN (10, 11); DELETE FROM caption_counts WHERE id = 8;",
            endpoint.url
        ),
        ..Interrupted::new("caption_with_model", json!({}))
    }
    .resumed()
    .await;
    assert_has(&install.run("jobs list").0, "an upgrade interrupted it");
    assert_eq!(
        count(&install, "model_requests WHERE prompt_tokens = 100").await,
        8
    );
    install.run("models caption pilot --model vlm");
    assert_eq!(endpoint.received().len(), 1);
    let judging = install.run("models judge pilot --model vlm").1;
    assert_has(&judging, "There is nothing to ask");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_whose_input_is_gone_says_what_to_do() {
    for (kind, study, advice) in [
        ("import_images", "NULL", "Import the same files again"),
        ("import_benchmark", "NULL", "Start it again"),
        ("sync_prolific", "1", "Sync or import again"),
    ] {
        let job = Interrupted {
            study,
            ..Interrupted::new(kind, json!({}))
        };
        assert_has(&job.resumed().await.run("jobs list").0, advice);
    }
}

/// Release 0.1.0 had no jobs, and only an import of images outlasted its transaction.
#[tokio::test(flavor = "multi_thread")]
async fn the_first_releases_data_opens_whole_with_an_import_of_images_under_way() {
    let release = releases().join("0.1.0");
    let install = as_left_by(&release).await;
    install
        .execute(
            "INSERT INTO image_imports (id, image_set, total, added, heard_at)
             VALUES (50, 'set', 9, 2, '2000-01-01T00:00:00+00:00')",
        )
        .await;
    assert_whole(&install, &release).await;
}
