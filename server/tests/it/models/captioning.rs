//! A model as annotator.

use std::process::Stdio;
use std::time::Duration;

use itertools::Itertools;
use tacit_domain::accounts::Role::{Admin, Researcher, Reviewer};
use tacit_domain::results::export::Table;

use super::{CAPTION, MODELS, WHOLE, assert_has, requests};
use crate::support::endpoint::{Answer, Endpoint, Received};
use crate::support::{Install, Site, column, frequencies, rows};

const NEVER: Duration = Duration::from_hours(1);

/// Answers the first three requests, and keeps the others waiting.
fn hanging(request: &Received) -> Answer {
    Answer::text(WHOLE).after(if request.number < 3 {
        Duration::ZERO
    } else {
        NEVER
    })
}

async fn wait_for_stored(site: &Site, count: usize) {
    while site.export(Table::Captions, false).await.len() < count {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_gets_what_workers_get_and_its_captions_are_marked() {
    let site = Site::with_file(
        7,
        "hourly_rate = 15\ncompletion_code = 'C1'\nfirst_images = 6\n\
         [[conditions]]\nname = 'count'\ninstructions = 'Count the things.'\nmin_words = 5\n\
         [[conditions]]\nname = 'long'\ninstructions = 'Say more.'\nmin_words = 20",
    )
    .await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 3", |_| {
        Answer::text(WHOLE).after(Duration::from_millis(100))
    })
    .await;
    let plan = site.install.run(&format!("{CAPTION} --dry-run")).1;
    assert_has(
        &plan,
        "This makes 12 requests. Photos and instructions will go to 127.0.0.1:",
    );
    assert!(endpoint.received().is_empty());

    let said = site.install.run(CAPTION).1;
    assert_has(&said, "Tokens: 1,200 in and 120 out");
    assert_has(&said, "outside the length rule: 6 captions");
    let received = endpoint.received();
    assert!(endpoint.most_at_once() <= 3);
    assert_eq!(
        frequencies(received.iter().map(|request| &request.jpeg)),
        [2; 6]
    );
    assert!(received[0].prompt.starts_with("Count the things."));
    let (_, rule) = received[0].prompt.split_once("\n\n").unwrap();
    assert_has(rule, "5 words");
    assert_eq!(requests(&site)[0]["prompt"], received[0].prompt);

    let captions = site.export(Table::Captions, false).await;
    let marks = captions
        .iter()
        .map(|row| ["condition", "model", "breaks_length_rule"].map(|name| row[name].as_str()));
    assert_eq!(
        marks.unique().collect_vec(),
        [["count-vlm", "vlm", "false"], ["long-vlm", "vlm", "true"]]
    );
    let results = site.results("");
    let of_model = &results["conditions"][2];
    assert_eq!(
        (&of_model["model"], &of_model["workers"]),
        (&"vlm".into(), &0.into())
    );
    assert!(results["conditions"][0].get("model").is_none());
    for format in ["coco", "llava", "jsonl"] {
        let exported = site
            .install
            .run(&format!("export captions pilot --format {format}"))
            .0;
        assert_has(&exported.replace(": ", ":"), r#""model":"vlm""#);
    }

    let table = rows(
        site.install
            .run("results pilot --format csv")
            .0
            .trim_start_matches('\u{feff}')
            .as_bytes(),
    );
    assert_eq!(
        column(&table, "model").into_iter().dedup().collect_vec(),
        ["", "vlm"]
    );

    let review = site
        .staff(Reviewer)
        .await
        .get("/admin/studies/pilot/review")
        .await;
    review.assert_says(200, WHOLE);
    assert!(!review.body.contains("vlm"));
    let mut workers = Vec::new();
    for number in 1..=3 {
        workers.push(site.worker(number).await);
    }
    assert!(
        site.workers("condition")
            .await
            .iter()
            .all(|name| !name.ends_with("vlm"))
    );
    let pages = [workers[0].page().await, workers[1].page().await];
    assert!(
        pages.iter().any(|page| page.text().contains(rule)),
        "{rule}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_pages_offer_models_once_one_is_added_and_send_nothing_unconfirmed() {
    let site = Site::with_study(3, &["coco", "ours"], "").await;
    let staff = site.staff(Researcher).await;
    assert!(
        !staff
            .get("/admin/studies/pilot/captions")
            .await
            .body
            .contains(MODELS)
    );
    let endpoint = Endpoint::added(&site.install, "", |_| Answer::text(WHOLE)).await;
    assert!(
        staff
            .get("/admin/studies/pilot/captions")
            .await
            .body
            .contains(MODELS)
    );

    staff
        .get(&format!(
            "{MODELS}?task=caption&model=vlm&condition=named-ours"
        ))
        .await
        .assert_says(200, "This makes 3 requests");
    site.install.run(&format!(
        "models add another --url {} --model m",
        endpoint.url
    ));
    let chosen = format!("{MODELS}?task=caption&model=vlm&condition=named-ours");
    staff.get(&chosen).await.assert_says(
        200,
        "The model “vlm” (the-model, at temperature 0) is to caption the photos of “pilot” under “named-ours”.",
    );
    let form = staff.get(&format!("{chosen}&back=true")).await;
    assert_eq!(
        form.attributes("#caption-model [selected]", "value"),
        ["vlm"]
    );
    assert_eq!(
        form.attributes("[name=condition][checked]", "value"),
        ["named-ours"]
    );
    let fields = |model, requests| {
        [
            ("task", "caption"),
            ("model", model),
            ("condition", "named-ours"),
            ("requests", requests),
        ]
    };
    assert_ne!(
        staff.post(MODELS, &fields(&endpoint.url, "3")).await.status,
        303
    );
    assert_eq!(staff.post(MODELS, &fields("vlm", "")).await.status, 422);
    assert!(endpoint.received().is_empty());

    // The study may have grown since the researcher was shown a number.
    staff.post(MODELS, &fields("vlm", "2")).await;
    wait_for_stored(&site, 2).await;
    site.install.run(CAPTION);
    assert_eq!(
        frequencies(column(
            &site.export(Table::Captions, false).await,
            "condition"
        )),
        [3, 3]
    );
    let models_first = requests(&site)
        .iter()
        .take(3)
        .map(|request| request["condition"].clone())
        .collect_vec();
    assert_eq!(
        models_first,
        ["named-ours-vlm", "named-ours-vlm", "named-coco-vlm"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_run_goes_on_and_stores_nothing_twice() {
    let site = Site::with_study(8, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 2", hanging).await;
    let mut run = site
        .install
        .command(CAPTION)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    endpoint.wait_for_requests(5).await;
    wait_for_stored(&site, 3).await;
    run.kill().unwrap();
    run.wait().unwrap();

    endpoint.answer_with(|_| Answer::text(WHOLE));
    site.install.run("jobs resume");
    site.install.run(CAPTION);
    assert_eq!(
        frequencies(column(&site.export(Table::Captions, true).await, "image")),
        [1; 8]
    );
    assert_eq!(requests(&site).len(), 8);
    // Only the two that were under way at the kill are asked again.
    assert_eq!(endpoint.received().len(), 10);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_run_keeps_its_replies_while_workers_go_on() {
    let site = Site::with_study(8, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 2", hanging).await;
    let run = site
        .install
        .command(CAPTION)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    endpoint.wait_for_requests(5).await;
    wait_for_stored(&site, 3).await;
    site.worker(1).await.submit("save", &["so far"], &[]).await;
    assert!(
        column(&site.export(Table::Captions, true).await, "caption").contains(&"so far".into())
    );

    let staff = site.staff(Researcher).await;
    let page = staff.get(MODELS).await;
    staff
        .post(
            &page.attributes(".job form", "action")[0],
            &[("action", "cancel")],
        )
        .await;
    let output = run.wait_with_output().unwrap();
    assert!(!output.status.success());
    assert_has(
        &String::from_utf8(output.stderr).unwrap(),
        "it was cancelled. Stored 3 captions",
    );
    assert_eq!(endpoint.received().len(), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_work_outlives_it_and_a_backup_but_is_not_mixed_with_anothers() {
    let site = Site::small().await;
    let endpoint = Endpoint::added(&site.install, "", |_| Answer::text(WHOLE)).await;
    site.install.run(CAPTION);
    site.install.run("models remove vlm");
    site.install.run(&format!(
        "models add vlm --url {} --model another",
        endpoint.url
    ));
    assert_has(&site.install.fail(CAPTION), "stood for the-model");

    site.install
        .write("shown.toml", site.install.run("study show pilot").0);
    site.install.run("study apply shown.toml");
    site.install.run("backup all.zip");
    let restored = Install::new().await;
    restored.run(&format!(
        "restore {}",
        site.install.path("all.zip").display()
    ));
    for command in [
        "models requests pilot",
        "export captions pilot",
        "models list",
    ] {
        assert_eq!(restored.run(command).0, site.install.run(command).0);
    }
    assert_eq!(requests(&site).len(), 2);

    let staff = site.staff(Admin).await;
    let removal = [("condition", "named-coco-vlm"), ("confirm", "pilot")];
    staff
        .post("/admin/studies/pilot/remove-imported", &removal)
        .await;
    assert!(site.export(Table::Captions, true).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_condition_keeps_its_instructions_and_holds_no_other_captions() {
    let site = Site::with_study(3, &["coco"], "").await;
    Endpoint::added(&site.install, "", |_| Answer::text(WHOLE)).await;
    site.install.run(CAPTION);
    let file = site.install.run("study show pilot").0;
    site.install.write(
        "edited.toml",
        file.replace("workers = false", "workers = true"),
    );
    assert_has(
        &site.install.fail("study apply edited.toml"),
        "a model has written captions",
    );
    site.install
        .write("fewer.toml", format!("first_images = 2\n{file}"));
    assert_has(
        &site.install.run("study apply fewer.toml").1,
        "earlier photos",
    );

    site.install.write(
        "other.csv",
        "condition,image,caption\nnamed-coco-vlm,scene-001.png,A cat",
    );
    assert_has(
        &site.install.fail("captions import pilot other.csv"),
        "takes no other captions",
    );
    let staff = site.staff(Admin).await;
    staff
        .post(
            "/admin/studies/pilot/remove-imported",
            &[("condition", "named-coco-vlm"), ("confirm", "pilot")],
        )
        .await;
    site.install.run("captions import pilot other.csv");
    assert_has(&site.install.fail(CAPTION), "that this model did not write");
}
