//! What time is credited, what it earns, and the signals beside it.

use tacit_domain::collect::activity::{Report, Span};
use tacit_domain::collect::draft::SaveRequest;
use tacit_domain::results::export::Table;

use crate::support::{EIGHT_WORDS, Site, Worker, column, study_file};

/// Makes a report from each span's start and end in seconds, and its caption.
fn report(spans: &[(u32, u32, Option<usize>)]) -> Report {
    let span = |&(start, end, position)| Span {
        start: start * 1000,
        end: end * 1000,
        position,
    };
    Report {
        spans: spans.iter().map(span).collect(),
        pasted: Vec::new(),
        ..Report::default()
    }
}

async fn send(worker: &Worker, report: Report) {
    worker
        .save(&SaveRequest {
            report,
            ..SaveRequest::default()
        })
        .await;
}

async fn finish(worker: &Worker, report: &Report) {
    let report = serde_json::to_string(report).unwrap();
    worker
        .submit("finish", &[EIGHT_WORDS], &[("report", &report)])
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_tabs_count_once_and_idle_time_not_at_all() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(100);
    send(&worker, report(&[(0, 5, None), (5, 30, Some(0))])).await;
    send(&worker, report(&[(20, 40, Some(0))])).await;
    finish(&worker, &report(&[(90, 100, Some(1))])).await;

    assert_eq!(site.workers("seconds").await, ["50"]);
    assert_eq!(site.workers("time_source").await, ["browser"]);
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "active_seconds"),
        ["35", "10"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_a_forged_report_nor_lingering_gains_anything() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(601);
    finish(&worker, &report(&[(0, 9_000, None)])).await;
    site.wait(15 * 60);
    send(&worker, report(&[(0, 9_000, None)])).await;
    worker.finish().await;

    assert_eq!(site.workers("seconds").await, ["601"]);
    assert_eq!(site.workers("bonus").await, ["0.01"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_last_report_the_servers_clock_stands_in_on_the_terms_at_consent() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(5);
    send(&worker, report(&[(0, 5, None)])).await;
    site.wait(14 * 60 - 5);
    site.apply(&study_file("pilot", &["coco"], "").replace("15.00", "9.00"))
        .await
        .unwrap();
    worker.finish().await;

    let row = &site.export(Table::Workers, false).await[0];
    let fields = [
        "seconds",
        "time_source",
        "base",
        "bonus",
        "currency",
        "finished_at",
    ]
    .map(|name| &row[name]);
    assert_eq!(
        fields,
        [
            "840",
            "server",
            "2.50",
            "1.00",
            "USD",
            "2026-03-02T12:14:00Z"
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn work_done_while_no_script_ran_counts_though_the_finish_has_a_report() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(100);
    send(&worker, report(&[(0, 20, None)])).await;
    site.wait(600);
    worker.submit("save", &["written by hand"], &[]).await;
    site.wait(50);
    finish(&worker, &report(&[(740, 750, None)])).await;

    assert_eq!(site.workers("seconds").await, ["630"]);
    assert_eq!(site.workers("time_source").await, ["mixed"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn signals_are_shown_and_reject_nothing() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(2);
    finish(
        &worker,
        &Report {
            pasted: vec![500, 0],
            ..report(&[(0, 2, None)])
        },
    )
    .await;

    assert_eq!(site.workers("signals").await, ["pasted fast same_caption"]);
    assert_eq!(site.workers("pasted_percent").await, ["50"]);
    assert_eq!(site.workers("status").await, ["counted"]);
}

const NIGHT: u64 = 8 * 60 * 60;

#[tokio::test(flavor = "multi_thread")]
async fn a_break_that_ends_in_a_fresh_page_is_not_work() {
    for sends_hidden_fields in [true, false] {
        let site = Site::small().await;
        let worker = site.worker(1).await;
        site.wait(6);
        send(&worker, report(&[(0, 6, Some(0))])).await;
        site.wait(75);
        let page = worker.page().await;
        site.wait(1);
        if sends_hidden_fields {
            let typed = [("caption-1", EIGHT_WORDS), ("action", "save")];
            worker.browser.submit(&worker.path, &page, &typed).await;
        } else {
            worker.submit("save", &[EIGHT_WORDS], &[]).await;
        }
        finish(&worker, &report(&[])).await;
        assert_eq!(site.workers("seconds").await, ["7"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn without_scripts_a_night_counts_for_no_more_than_was_written_in_it() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(300);
    worker.submit("save", &[EIGHT_WORDS], &[]).await;
    site.wait(NIGHT);
    let longer = format!("{EIGHT_WORDS} at dawn");
    worker.submit("finish", &[EIGHT_WORDS, &longer], &[]).await;

    // After the five minutes come `idle_after`, and three seconds for each new word.
    assert_eq!(site.workers("seconds").await, ["426"]);
    assert_eq!(site.workers("bonus").await, ["0.00"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_with_no_time_in_it_does_not_earn_the_night() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.submit("save", &[EIGHT_WORDS], &[]).await;
    site.wait(NIGHT);
    finish(&worker, &report(&[])).await;
    assert_eq!(site.workers("seconds").await, ["120"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_writer_without_scripts_is_paid_in_full_whatever_other_tabs_do() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let page = worker.page().await;
    site.wait(20 * 60);
    worker.page().await;
    site.wait(10 * 60);
    let long = [EIGHT_WORDS; 12].join(". ");
    let typed = [
        ("caption-1", &*long),
        ("caption-2", &long),
        ("action", "finish"),
    ];
    worker.browser.submit(&worker.path, &page, &typed).await;

    assert_eq!(site.workers("seconds").await, ["1800"]);
    assert_eq!(site.workers("bonus").await, ["5.00"]);
}
