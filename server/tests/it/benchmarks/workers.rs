//! Studies whose paid workers answer a benchmark.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Value, json};
use tacit_domain::accounts::Role;

use super::{PLACES, import_places, printed_json};
use crate::support::{CODE, Page, Site, Worker, assert_has, link, rows};

const FILE: &str = r#"slug = "people"
title = "Choose a caption"
task = "benchmark"
benchmark = "places"
estimate = "2m"
hourly_rate = "15.00"
completion_code = "C1A2B3C4"
"#;

async fn site(items: usize, more: &str) -> Site {
    let site = Site::start().await;
    import_places(&site.install, items);
    site.open(&format!("{FILE}{more}")).await;
    site
}

async fn worker(site: &Site, number: usize) -> Worker {
    Worker::consent(site.stranger(), &link("people", number)).await
}

/// Returns the field and the value that choose the option with this text, for each item.
fn choosing(page: &Page, text: &str) -> Vec<(String, String)> {
    let [names, values] =
        ["name", "value"].map(|name| page.attributes("fieldset label input[type=radio]", name));
    itertools::izip!(page.texts("fieldset label"), names, values)
        .filter(|(label, ..)| label.trim() == text)
        .map(|(_, name, value)| (name, value))
        .collect()
}

async fn send(worker: &Worker, action: &str, fields: &[(String, String)]) -> Page {
    let fields = (fields.iter())
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .collect_vec();
    worker.submit(action, &[""], &fields).await
}

async fn finish_choosing(worker: &Worker, text: &str) -> Page {
    let answer = send(worker, "finish", &choosing(&worker.page().await, text)).await;
    worker.browser.follow(answer).await
}

fn exported(site: &Site, arguments: &str) -> crate::support::Rows {
    rows(
        site.install
            .run(&format!("export {arguments}"))
            .0
            .as_bytes(),
    )
}

fn people(site: &Site) -> Value {
    let table = site.install.run("benchmarks table --format csv").0;
    let mut table = rows(table.as_bytes()).into_iter();
    let people = table.find(|row| row.values().any(|cell| cell == "People"));
    people.map_or(Value::Null, |row| {
        json!([row["answered"], row["accuracy_pct"].parse::<f64>().unwrap()])
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn workers_answer_every_item_once_and_are_paid_and_give_the_human_estimate() {
    let site = site(8, "items_per_worker = 4").await;
    let consent = site.stranger().get(&link("people", 1)).await;
    consent.assert_says(200, "answer questions about photos");

    let first = worker(&site, 1).await;
    let page = first.page().await;
    assert_eq!(page.attributes("fieldset img", "src").len(), 4);
    assert!(page.texts("textarea").is_empty());
    assert!(!page.body.contains("photos/0.png") && !page.text().contains("word"));
    assert_eq!(
        page.attributes("#item-1 [type=radio]", "value"),
        ["A", "B", "C", "D"]
    );

    site.wait(60);
    let finished = send(&first, "finish", &choosing(&page, PLACES[0])).await;
    first.browser.follow(finished).await.assert_says(200, CODE);
    finish_choosing(&worker(&site, 2).await, PLACES[0]).await;

    let answers = exported(&site, "answers people");
    let items: HashSet<_> = answers.iter().map(|row| row["item"].clone()).collect();
    assert_eq!((answers.len(), items.len()), (8, 8));
    for row in &answers {
        let is_right = row["item"].parse::<usize>().unwrap() % 4 == 0;
        assert_eq!(row["answer"], PLACES[0]);
        assert_eq!(row["correct"], is_right.to_string());
    }
    assert_eq!(people(&site), json!(["8", 25.0]));

    let workers = exported(&site, "workers people");
    let columns = ["worker", "status", "seconds", "base", "signals"];
    let cells = |row: usize| columns.map(|column| workers[row][column].as_str());
    assert_eq!(cells(0), ["w0001", "counted", "60", "0.50", ""]);
    assert_eq!(cells(1), ["w0002", "counted", "0", "0.50", "quick_choices"]);

    let results = site.install.run("results people --json").0;
    let results: Value = serde_json::from_str(&results).unwrap();
    let pooled = printed_json(&site.install, "table");
    assert_eq!(results["people"], pooled["benchmarks"]["places"]["people"]);
    let right_of_first = (answers.iter())
        .filter(|row| row["worker"] == "w0001" && row["correct"] == "true")
        .count();
    assert_eq!(results["workers"][0]["correct"], right_of_first);
    assert_has(
        &site.install.run("results people").0,
        "2 workers were 25.0% right",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn choices_are_saved_and_a_finish_needs_one_that_is_offered_for_every_item() {
    let site = site(2, "").await;
    let worker = worker(&site, 1).await;
    let chosen = choosing(&worker.page().await, PLACES[1]);
    send(&worker, "save", &chosen[..1]).await;
    let checked = async || {
        worker
            .page()
            .await
            .attributes("[type=radio][checked]", "value")
    };
    assert_eq!(checked().await, [chosen[0].1.clone()]);

    let made_up = [(chosen[1].0.clone(), "Z".to_owned())];
    let refused = send(&worker, "finish", &made_up).await;
    refused.assert_says(422, "1 photo has no answer");
    assert_eq!(refused.texts(".error").len(), 1);
    assert!(exported(&site, "answers people --all").is_empty());

    let edit = json!({ "position": 1, "draft": { "text": "", "choice": chosen[1].1 }, "base": 1,
        "stamp": { "tab": 1, "typed_at": 1 }, "ancestors": [], "overrules": false });
    let save = json!({ "edits": [edit], "seen": [], "report": { "spans": [], "pasted": [] } });
    assert_eq!(worker.save_raw(save.to_string()).await.status, 200);
    send(&worker, "finish", &[]).await;
    let answers = exported(&site, "answers people");
    assert_eq!(
        answers.iter().map(|row| &row["answer"]).collect_vec(),
        [PLACES[1]; 2]
    );

    // A finished answer stands.
    send(&worker, "finish", &choosing(&refused, PLACES[2])).await;
    assert_eq!(exported(&site, "answers people"), answers);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_counted_answers_are_in_the_estimate_and_erasure_and_deletion_take_them() {
    let site = site(4, "answers_per_item = 2").await;
    finish_choosing(&worker(&site, 1).await, PLACES[0]).await;
    finish_choosing(&worker(&site, 2).await, PLACES[1]).await;
    let preview_link = format!(
        "/s/people?PROLIFIC_PID=a{:023x}&STUDY_ID=x&SESSION_ID=0k3xq9zr7mwt",
        9
    );
    let preview = Worker::consent(site.stranger(), &preview_link).await;
    finish_choosing(&preview, PLACES[2]).await;
    assert_eq!(exported(&site, "answers people --all").len(), 8);

    let install = &site.install;
    install.run("study exclude people w0001 w0002 --reason guessed");
    assert_eq!(people(&site), Value::Null);
    assert!(exported(&site, "answers people").is_empty());
    install.run("study restore people w0001 w0002");
    assert_eq!(people(&site), json!(["4", 25.0]));

    install.run("study erase people w0001 --confirm w0001");
    let left = exported(&site, "answers people --all");
    assert_eq!(
        left.iter().map(|row| &row["worker"]).collect_vec(),
        ["w0002"; 4]
    );

    let remove = "benchmarks remove places --confirm places";
    assert!(
        install
            .fail(remove)
            .contains("the study “people” uses this benchmark")
    );
    install.run("study close people");
    install.run("study delete people --confirm people --despite-unapproved");
    assert_eq!(people(&site), Value::Null);
    install.run(remove);
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_who_works_in_two_studies_is_one_person_who_says_nothing_of_others() {
    let site = site(4, "").await;
    finish_choosing(&worker(&site, 1).await, PLACES[0]).await;
    site.open(&FILE.replace("people", "again")).await;
    let again = Worker::consent(site.stranger(), &link("again", 1)).await;
    finish_choosing(&again, PLACES[1]).await;

    assert_has(&site.install.run("benchmarks table").0, "1 person");
    let people = &printed_json(&site.install, "table")["benchmarks"]["places"]["people"];
    assert_eq!(people["ci95_pct"], json!([0.0, 100.0]));
    let disputed = site
        .install
        .run("benchmarks disagreements places --format csv");
    assert_eq!(rows(disputed.0.as_bytes()).len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn its_survey_is_asked_and_summed_up_with_its_results() {
    let survey =
        "[[survey]]\nname = 'eyes'\nquestion = 'Do you wear glasses?'\noptions = ['Yes', 'No']";
    let site = site(2, survey).await;
    let worker = worker(&site, 1).await;
    let answer = [("action", "answer"), ("survey-eyes", "No")];
    let questions = format!("{}/questions", worker.path);
    worker.browser.post(&questions, &answer).await;
    finish_choosing(&worker, PLACES[0]).await;

    assert_eq!(exported(&site, "workers people")[0]["survey_eyes"], "No");
    let staff = site.staff(Role::Researcher).await;
    let results = staff.get("/admin/studies/people/results").await;
    results.assert_says(200, "1 worker was 50.0% right");
    results.assert_says(200, "“Yes” (0) and “No” (1)");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reported_photo_has_no_answer_and_a_pattern_of_choices_has_a_signal() {
    let site = site(9, "").await;
    let worker = worker(&site, 1).await;
    let mut fields = (1..=9)
        .map(|number| (format!("choice-{number}"), "A".to_owned()))
        .collect_vec();
    fields.push(("problem-9".into(), "upsetting".into()));
    site.wait(60);
    send(&worker, "finish", &fields).await;

    let row = &exported(&site, "workers people")[0];
    assert_eq!([&row["status"], &row["reported_photos"]], ["pending", "1"]);
    assert!(row["signals"].contains("same_choice"), "{row:?}");
    let answers = exported(&site, "answers people --all");
    assert_eq!(answers.len(), 8);
    let right = answers
        .iter()
        .filter(|row| row["correct"] == "true")
        .count();
    assert_eq!(row["signals"].contains("at_chance"), right <= 2);

    let staff = site.staff(Role::Researcher).await;
    let page = staff.get("/admin/studies/people/submissions/1").await;
    let marks = page.texts(".captions .badge");
    assert_eq!(marks.iter().filter(|mark| *mark == "right").count(), right);
    assert_eq!(
        marks.iter().filter(|mark| *mark == "wrong").count(),
        8 - right
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn its_file_reads_back_and_what_needs_captions_is_refused() {
    let site = site(4, "").await;
    let install = &site.install;
    let shown = install.run("study show people").0;
    assert!(
        !shown.contains("image_set") && !shown.contains("min_words"),
        "{shown}"
    );
    worker(&site, 1).await;
    install.write("again.toml", shown);
    install.run("study apply again.toml");

    install.write(
        "captions.csv",
        "condition,image,caption\nusual,0.png,A cat\n",
    );
    for command in [
        "results people --everyone",
        "report people --output report",
        "export captions people --all",
        "export captions people --format imagefolder --output folder",
        "export hits people",
        "captions import people captions.csv",
    ] {
        assert!(
            install.fail(command).contains("has no captions"),
            "{command}"
        );
    }
    for (from, to, problem) in [
        (
            "task = \"benchmark\"",
            "",
            "benchmark: this goes with task = \"benchmark\"",
        ),
        (
            "\"places\"",
            "\"place\"",
            "is not an imported benchmark; did you mean",
        ),
        (
            "estimate",
            "items_per_worker = 3\nestimate",
            "cannot change once workers have begun",
        ),
        (
            "C4\"",
            "C4\"\n[[conditions]]\nname = \"a\"\npreset = \"coco\"",
            "which are for captions",
        ),
    ] {
        install.write("wrong.toml", FILE.replace(from, to));
        let error = install.fail("study apply wrong.toml");
        assert!(error.contains(problem), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researcher_makes_one_in_the_browser_and_every_tab_of_it_opens() {
    let site = Site::start().await;
    import_places(&site.install, 4);
    let staff = site.staff(Role::Researcher).await;
    let fields = [
        ("start", "answers-to-places"),
        ("slug", "people"),
        ("title", "Describe ten photos"),
    ];
    let made = staff.post("/admin/new-study", &fields).await;
    let overview = staff.follow(made).await;
    overview.assert_says(200, "4 items");
    assert_eq!(
        overview.texts(".study-heading bdi"),
        ["Answer questions about photos"]
    );

    let mut tabs = Vec::new();
    for group in overview.attributes(".tabs a", "href") {
        let pages = staff.get(&group).await.attributes(".sub-tabs a", "href");
        tabs.extend(if pages.is_empty() { vec![group] } else { pages });
    }
    assert_eq!(tabs.len(), 8, "{tabs:?}");
    for tab in &tabs {
        let page = staff.get(tab).await;
        assert_eq!(page.status, 200, "{tab}");
        assert!(!page.text().contains("hits"), "{tab}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_survey_comes_before_and_after_this_task_too() {
    let survey = "[[survey]]\nname = 'a'\nquestion = 'First?'\n[[survey]]\nname = 'b'\nwhen = 'after'\nquestion = 'Last?'";
    let site = site(2, survey).await;
    let worker = worker(&site, 1).await;
    let answer = async |page: &str, field| {
        let address = format!("{}/{page}", worker.path);
        let fields = [("action", "answer"), (field, "yes")];
        worker.browser.post(&address, &fields).await;
    };
    worker.page().await.assert_says(200, "First?");
    answer("questions", "survey-a").await;
    finish_choosing(&worker, PLACES[0])
        .await
        .assert_says(200, "Last?");
    answer("done", "survey-b").await;
    worker.page().await.assert_says(200, CODE);
    let row = &exported(&site, "workers people")[0];
    assert_eq!([&row["survey_a"], &row["survey_b"]], ["yes"; 2]);
}
