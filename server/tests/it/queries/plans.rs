//! The queries of workers, reviewers and jobs find their rows by an index.

use std::collections::HashSet;
use std::path::Path;

use regex::Regex;
use tacit_domain::accounts::Role;

use super::database::Database;
use super::{assert_none, log, source};
use crate::support::{PASSWORD, Process, Site, Worker, link, study_file};

/// A condition on these alone leaves all of a study's rows, or a fixed share of them.
const BROAD_COLUMNS: [&str; 4] = ["study_id", "condition_id", "image_set_id", "kind"];

/// Has a server and commands do the frequent things, and the work of jobs.
async fn work(site: &Site) {
    let install = &site.install;
    let server = Process::serve(install, "server", "").await;
    server.browser().get(&link("pilot", 1)).await;
    let worker = Worker::consent(server.browser(), &link("pilot", 1)).await;
    for text in ["so far", "something else"] {
        assert_eq!(worker.submit("save", &[text], &[]).await.status, 303);
    }
    let caption = "Two cats and a dog sit under no tree at all";
    assert_eq!(worker.submit("finish", &[caption], &[]).await.status, 303);
    worker.page().await;
    server.browser().get(&link("pilot", 1)).await;

    let staff = server.browser().sign_in("researcher", PASSWORD).await;
    let review = "/admin/studies/pilot/review";
    for queue in ["counted", "uncounted", "disputed"] {
        assert_eq!(
            staff.get(&format!("{review}?queue={queue}")).await.status,
            200
        );
    }
    for (hit, verdict) in [("1", "true"), ("1", "undo"), ("2", "skip"), ("3", "false")] {
        let answer = staff
            .post(review, &[("hit", hit), ("last", hit), ("verdict", verdict)])
            .await;
        assert_eq!(answer.status, 303, "{}", answer.text());
    }
    drop(server);

    let keywords = "images_per_worker = 2\n[[types]]\nname = 'counting'\nkeywords = ['two', 'dog']";
    install.write("study.toml", study_file("pilot", &["coco"], keywords));
    install.write(
        "captions.csv",
        "condition,image,caption,worker\nother,scene-001.png,Two dogs,Ann",
    );
    install.write(
        "labels.csv",
        "caption_id,type,label,reviewer\n1,counting,true,Bo",
    );
    for command in [
        "study apply study.toml",
        "captions import pilot captions.csv --add-conditions",
        "labels import pilot labels.csv",
        "captions remove pilot other --confirm pilot",
        "study close pilot",
        "pay set pilot w0001 0 --reason generated",
        "study purge pilot --confirm pilot --despite-unapproved",
        "study delete pilot --confirm pilot --despite-unapproved",
    ] {
        install.run(command);
    }
}

/// One table's part in a plan.
struct Read {
    table: String,
    index: Option<String>,
    is_narrowed: bool,
}

/// SQLite names a table by its alias, and gives the columns by which it searches.
fn reads_in_sqlite(text: &str, plan: &[String], tables: &[String]) -> Vec<Read> {
    let step = Regex::new(r"^(?:SCAN|SEARCH) (\w+)(?:.* INDEX (\w+))?[^(]*(?:\((.*)\))?").unwrap();
    let words: Vec<_> = text
        .split([' ', '\n', ',', '(', ')'])
        .filter(|word| !word.is_empty())
        .collect();
    let mut reads = Vec::new();
    for (line, found) in plan
        .iter()
        .filter_map(|line| Some((line, step.captures(line)?)))
    {
        let aliased = words
            .windows(2)
            .filter(|pair| pair[1] == &found[1])
            .map(|pair| pair[0]);
        let mut conditions = found
            .get(3)
            .into_iter()
            .flat_map(|list| list.as_str().split(" AND "));
        // An automatic index is built from the whole table, each time.
        let is_narrowed = !line.contains("AUTOMATIC")
            && conditions.any(|condition| {
                !BROAD_COLUMNS
                    .iter()
                    .any(|broad| condition.starts_with(broad))
            });
        let names = aliased
            .chain([&found[1]])
            .filter(|name| tables.iter().any(|table| table == name));
        reads.extend(names.map(|table| Read {
            table: table.to_owned(),
            index: found.get(2).map(|index| index.as_str().to_owned()),
            is_narrowed,
        }));
    }
    reads
}

/// PostgreSQL chooses among indexes by its statistics, which a test lacks. So this finds only the
/// tables that are read whole, directly or through an index.
fn reads_in_postgres(plan: &[String]) -> Vec<Read> {
    let step = Regex::new(r"(?:Seq|Index|Index Only) Scan(?: Backward)?(?: using (\w+))? on (\w+)")
        .unwrap();
    let read = |(number, line): (usize, &String)| {
        let found = step.captures(line).filter(|_| !line.contains("Bitmap"))?;
        Some(Read {
            table: found[2].to_owned(),
            index: found.get(1).map(|index| index.as_str().to_owned()),
            is_narrowed: plan
                .get(number + 1)
                .is_some_and(|next| next.contains("Index Cond")),
        })
    };
    plan.iter().enumerate().filter_map(read).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn arrivals_saves_finishes_verdicts_and_the_steps_of_jobs_use_an_index() {
    let mut site = Site::with_study(4, &["coco"], "images_per_worker = 2").await;
    site.staff(Role::Researcher).await;
    site.install
        .set_up_shell("mkdir -p queries; export TACIT_QUERY_LOG=queries");
    work(&site).await;

    let list = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/queries/broad_reads.txt");
    let list = std::fs::read_to_string(list).unwrap();
    let allowed: HashSet<_> = list.lines().collect();
    let mut database = Database::of(&site.install).await;
    let tables = database.tables().await;
    let partial_indexes = database.partial_indexes().await;
    let sites = source::sites();
    let logged = log::read(&site.install.path("queries"), &database);
    assert!(logged.len() > 100, "only {} queries were run", logged.len());

    let mut broad = Vec::new();
    for query in logged {
        let source::Site { file, function, .. } = query.site_among(&sites);
        let plan = database.explain(&query.text, &query.types).await;
        let reads = if database.is_postgres() {
            reads_in_postgres(&plan)
        } else {
            reads_in_sqlite(&query.text, &plan, &tables)
        };
        for Read {
            table,
            index,
            is_narrowed,
        } in reads
        {
            let is_partial = index
                .as_ref()
                .is_some_and(|index| partial_indexes.contains(index));
            if !is_narrowed && !is_partial && !allowed.contains(table.as_str()) {
                let index = index.as_deref().unwrap_or("no index");
                broad.push(format!("{file} {function} reads {table} by {index}"));
            }
        }
    }
    broad.retain(|read| !allowed.contains(read.as_str()));
    assert_none(
        "these may read all of a study's rows, and are not in broad_reads.txt",
        broad,
    );
}
