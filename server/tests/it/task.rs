//! The task form and the last page, without scripts.

use futures_util::future::join_all;
use reqwest::Method;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_domain::study::InstructionPreset;

use crate::support::{CODE, EIGHT_WORDS, PRESETS, Page, Site, column, link};

#[tokio::test(flavor = "multi_thread")]
async fn seven_words_are_refused_with_all_the_text_in_place() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let texts = [EIGHT_WORDS, "A dog  runs along the sandy beach - ..."];

    let refusal = worker.submit("finish", &texts, &[]).await;
    refusal.assert_says(422, "Write at least 8 words. This has 7.");
    assert_eq!(refusal.texts("textarea"), texts);
    assert_eq!(refusal.attributes("[autofocus]", "name"), ["caption-2"]);
    assert_eq!(worker.texts().await, texts);
    assert_eq!(
        worker
            .browser
            .get(&format!("{}/done", worker.path))
            .await
            .location(),
        worker.path
    );
    assert!(
        site.export(Table::Captions, false).await.is_empty(),
        "a draft is not a caption"
    );

    let links = worker.finish().await.attributes("main a", "href");
    assert_eq!(
        links,
        [format!(
            "https://app.prolific.com/submissions/complete?cc={CODE}"
        )]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_gives_away_the_bonus_the_conditions_or_an_early_code() {
    let site = Site::with_study(2, &PRESETS, "").await;
    let last_lines = PRESETS.map(|name| {
        let instructions = name.parse::<InstructionPreset>().unwrap().instructions();
        instructions.lines().last().unwrap()[3..].replace("**", "")
    });
    for number in 1..=4 {
        let consent = site.stranger().get(&link("pilot", number)).await;
        let worker = site.worker(number).await;
        let task = worker.page().await;
        let refusal = worker.submit("finish", &["short"], &[]).await;
        let done = worker.finish().await;

        assert_eq!(
            last_lines
                .iter()
                .filter(|line| task.text().contains(*line))
                .count(),
            1
        );
        assert_eq!(task.attributes("img", "alt"), ["Photo 1", "Photo 2"]);
        for page in [&consent, &task, &refusal, &done] {
            let source = page.body.to_lowercase();
            assert!(
                !["bonus", "named-", "15.00"]
                    .iter()
                    .any(|secret| source.contains(secret))
            );
            assert_eq!(
                page.body.contains(CODE),
                std::ptr::eq(page, &raw const done)
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn markup_stays_text_and_what_is_not_text_is_cleaned() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let markup = "</textarea><script>alert(1)</script> &amp; \"quoted\" <!-- x";
    worker.submit("save", &[markup], &[]).await;
    let page = worker.page().await;
    assert_eq!(page.texts("textarea"), [markup; 2]);
    assert!(page.texts("body script").is_empty());

    let words = EIGHT_WORDS.replace(' ', "+");
    let body = format!(
        "caption-1=+{words}%00%0D%0Aend+&caption-2={words}+%ED%A0%BD%zz&report=%7B&action=finish"
    );
    assert_eq!(
        worker.browser.post_raw(&worker.path, body).await.status,
        303
    );
    let captions = column(&site.export(Table::Captions, false).await, "caption");
    assert_eq!(
        captions,
        [
            format!("{EIGHT_WORDS}\nend"),
            format!("{EIGHT_WORDS} \u{fffd}\u{fffd}\u{fffd}%zz")
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_enormous_caption_is_named_and_costs_no_other() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let long = "word ".repeat(10_000) + "end";
    let refusal = worker.submit("finish", &[&long, EIGHT_WORDS], &[]).await;
    refusal.assert_says(422, "Shorten it to 10,000 characters");
    assert_eq!(refusal.texts("textarea"), [&long, EIGHT_WORDS]);

    let enormous = "x".repeat(3_000_000);
    worker
        .submit("save", &[&enormous, "kept all the same"], &[])
        .await
        .assert_says(422, "kept all the same");
    assert_eq!(worker.texts().await[1], "kept all the same");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_malformed_request_gets_its_reason_and_changes_nothing() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.submit("save", &["kept"], &[]).await;
    worker
        .save_raw(r#"{"edits": [{"draft": {"text": "\ud83d"}}]}"#.into())
        .await
        .assert_says(400, "malformed");
    worker
        .browser
        .post(&worker.path, &[("action", "finish")])
        .await
        .assert_says(422, "Write at least 8 words");
    let not_a_form = worker
        .browser
        .request(Method::POST, &worker.path)
        .body("caption-1=lost");
    Page::of(not_a_form)
        .await
        .assert_says(415, "was not a form");
    assert_eq!(worker.texts().await, ["kept"; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fault_in_the_database_gives_no_code_and_hands_the_text_back() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let text = format!("Two lines:\n\"{EIGHT_WORDS}\"");
    site.install
        .execute("ALTER TABLE hits RENAME TO hidden")
        .await;
    let failure = worker.submit("finish", &[&text], &[]).await;
    failure.assert_says(503, "Not saved yet");
    assert_eq!(site.workers("status").await, ["unfinished"]);

    site.install
        .execute("ALTER TABLE hidden RENAME TO hits")
        .await;
    let [names, values] = ["name", "value"].map(|attribute| failure.attributes("input", attribute));
    let fields: Vec<_> = names
        .iter()
        .zip(&values)
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .collect();
    worker
        .browser
        .follow(worker.browser.post(&worker.path, &fields).await)
        .await
        .assert_says(200, CODE);
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [text.as_str(); 2]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn finishes_at_once_make_one_finish() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(14 * 60);
    let text = format!("{EIGHT_WORDS} with two sticks");
    for answer in join_all((0..6).map(async |_| worker.submit("finish", &[&text], &[]).await)).await
    {
        assert_eq!(answer.location(), format!("{}/done", worker.path));
    }
    assert_eq!(site.workers("bonus").await, ["1.00"]);
    assert_eq!(site.export(Table::Captions, true).await.len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_submission_with_a_gap_gets_its_code_and_counts_once_accepted() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker
        .submit(
            "finish",
            &[EIGHT_WORDS, "not this"],
            &[("problem-2", "upsetting")],
        )
        .await;
    worker.page().await.assert_says(200, CODE);
    assert_eq!(site.workers("status").await, ["pending"]);
    assert!(site.export(Table::Captions, false).await.is_empty());

    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/submissions/1";
    staff
        .get(path)
        .await
        .assert_says(200, "The photo is upsetting");
    staff.post(path, &[("decision", "accept")]).await;
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [EIGHT_WORDS]
    );
    site.stranger()
        .get(&link("pilot", 2))
        .await
        .assert_says(200, "is full");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_comment_reaches_the_researcher() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.finish().await;
    let done = format!("{}/done", worker.path);
    let long = "x".repeat(5_001);
    let refusal = worker.browser.post(&done, &[("comment", &long)]).await;
    refusal.assert_says(422, "longer than 5,000 characters");
    assert_eq!(refusal.texts("textarea"), [long]);

    worker
        .browser
        .post(&done, &[("comment", "Photo 2 was <dark>")])
        .await;
    let list = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/submissions?show=comments")
        .await;
    list.assert_says(200, "Photo 2 was <dark>");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_task_page_is_compressed_for_a_browser_that_takes_it() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let request = worker
        .browser
        .request(Method::GET, &worker.path)
        .header("accept-encoding", "gzip");
    let body = request.send().await.unwrap().bytes().await.unwrap();
    assert!(
        std::io::read_to_string(flate2::read::GzDecoder::new(&body[..]))
            .unwrap()
            .contains("Describe photo 2")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_note_beside_a_report_is_no_caption_even_if_every_photo_is_reported() {
    let site = Site::small().await;
    let note = "This photo does not load for me at all";
    let reports = [("problem-1", "not_loading"), ("problem-2", "upsetting")];
    site.worker(1)
        .await
        .submit("finish", &[note], &reports)
        .await;
    assert_eq!(site.workers("status").await, ["pending"]);
    assert!(site.export(Table::Captions, true).await.is_empty());

    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/submissions/1";
    let page = staff.get(path).await;
    page.assert_says(200, note);
    page.assert_says(200, "the batch is done with no caption at all");
    staff.post(path, &[("decision", "accept")]).await;
    assert_eq!(site.results("")["conditions"][0]["captions"], 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_comment_is_kept_on_the_page_when_it_is_too_long_or_cannot_be_stored() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    assert_eq!(
        worker.finish().await.attributes("textarea", "maxlength"),
        ["5000"]
    );
    let path = format!("{}/done", worker.path);
    let long = "é".repeat(5_001);
    let refused = worker.browser.post(&path, &[("comment", &long)]).await;
    assert_eq!(
        (refused.status, refused.texts("textarea")),
        (422, vec![long])
    );

    site.install
        .execute("ALTER TABLE submissions RENAME COLUMN comment TO lost")
        .await;
    let failed = worker
        .browser
        .post(&path, &[("comment", "Thank you")])
        .await;
    failed.assert_says(503, "holds all your text");
    site.install
        .execute("ALTER TABLE submissions RENAME COLUMN lost TO comment")
        .await;
    worker.browser.submit(&path, &failed, &[]).await;
    assert_eq!(site.workers("comment").await, ["Thank you"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_form_is_read_up_to_sixteen_million_bytes() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let post = |text: &str, bytes: usize| {
        let start = format!("caption-1={text}&padding=");
        let padding = "x".repeat(bytes - start.len());
        worker.browser.post_raw(&worker.path, start + &padding)
    };
    assert_eq!(post("kept", 16_000_000).await.status, 303);
    post("refused", 16_000_001)
        .await
        .assert_says(413, "far too much text");
    assert_eq!(worker.texts().await[0], "kept");
}
