//! Quality signals, comprehension questions, and taking work out of the results.

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;
use tacit_domain::results::export::Table;

use crate::support::{CODE, EIGHT_WORDS, Page, Site, Worker, column, link};

const SUBMISSIONS: &str = "/admin/studies/pilot/submissions";
const HONEST: [&str; 3] = [
    "Two cats sleep under a red sofa by the window",
    "A man carries his ladder down the empty street",
    "One plate of rice and beans stands on some table",
];

type Fields<'a> = &'a [(&'a str, &'a str)];

#[tokio::test(flavor = "multi_thread")]
async fn each_kind_of_bad_work_gets_its_signal_and_still_counts() {
    let site = Site::with_study(3, &["coco"], "captions_per_image = 6").await;
    let template =
        ["cat", "man", "plate"].map(|thing| format!("This is a nice photo of a {thing}"));
    let other = "The bus has stopped in front of a church";
    let typed_in = [
        other,
        "Golden light bathes a tranquil harbour full of boats",
        "Children chase their kite across the windy green park",
    ];
    let left =
        json!({ "spans": [], "pasted": [], "begun_after_leaving": [0, 1, 2, 99] }).to_string();
    let batches: [(&[&str], Fields); 6] = [
        (&HONEST, &[]),
        (&template.each_ref().map(String::as_str), &[]),
        (
            &[
                "asdf jkl qwer sdfg hjkl zxcv uiop lkjh",
                "Snow covers the roof of an old wooden barn",
                EIGHT_WORDS,
            ],
            &[],
        ),
        (&typed_in, &[("report", &left)]),
        (
            &[
                other,
                "A grey horse grazes beside the muddy river bank",
                "Somebody has left an umbrella on this park bench",
            ],
            &[],
        ),
        (
            &[
                &HONEST[0].to_uppercase(),
                HONEST[1],
                "Three sheep stand far apart on a steep hill",
            ],
            &[],
        ),
    ];
    for (number, (texts, more)) in batches.into_iter().enumerate() {
        let worker = site.worker(number).await;
        site.wait(300);
        worker.submit("finish", texts, more).await;
    }
    assert_eq!(
        site.workers("signals").await,
        [
            "shared_text",
            "near_identical",
            "gibberish",
            "left_page",
            "",
            "shared_text"
        ]
    );
    assert_eq!(site.workers("status").await, ["counted"; 6]);
    assert_eq!(site.workers("base").await, ["2.50"; 6]);
}

async fn with_questions(settings: &str) -> Site {
    let file = format!(
        "hourly_rate = 15\ncompletion_code = '{CODE}'\nno_ai_notice = true\n{settings}
        [[conditions]]\nname = 'asked'\ninstructions = 'Count the animals.'
        questions = \"\"\"\nWhat do you count?\n- [ ] Cars\n- [x] Animals\n\nIs that all?\n- [x] Yes\n- [ ] No\"\"\""
    );
    Site::with_file(2, &file).await
}

async fn answer(worker: &Worker, after_tries: &str, first: &str) -> Page {
    let fields = [
        ("after_tries", after_tries),
        ("answer-1", first),
        ("answer-2", "0"),
    ];
    worker
        .browser
        .follow(
            worker
                .browser
                .post(&format!("{}/questions", worker.path), &fields)
                .await,
        )
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn failing_the_questions_twice_takes_no_batch_and_shows_by_condition() {
    let site = with_questions("").await;
    let worker = site.worker(1).await;
    let page = worker.page().await;
    page.assert_says(200, "Count the animals.");
    assert!(page.texts("img, textarea").is_empty() && !page.body.contains("[x]"));

    answer(&worker, "0", "")
        .await
        .assert_says(422, "not counted as a try");
    for _double_click in 0..2 {
        answer(&worker, "0", "0")
            .await
            .assert_says(200, "one more try");
    }
    answer(&worker, "1", "0")
        .await
        .assert_says(200, "return the study");
    answer(&worker, "2", "1")
        .await
        .assert_says(200, "You cannot take part");
    let forced = [
        ("caption-1", EIGHT_WORDS),
        ("caption-2", EIGHT_WORDS),
        ("action", "finish"),
    ];
    assert!(
        !worker
            .browser
            .follow(worker.browser.post(&worker.path, &forced).await)
            .await
            .body
            .contains(CODE)
    );
    assert_eq!(
        site.stranger().get(&link("pilot", 1)).await.location(),
        worker.path
    );

    let next = site.worker(2).await;
    answer(&next, "0", "0").await;
    answer(&next, "1", "1")
        .await
        .assert_says(200, "without ChatGPT");
    Worker::at(site.stranger(), next.path)
        .await
        .finish()
        .await
        .assert_says(200, CODE);
    assert_eq!(
        site.workers("status").await,
        ["failed_questions", "counted"]
    );
    assert_eq!(site.workers("placement").await, ["free", "free"]);
    assert_eq!(site.results("")["conditions"][0]["failed_questions"], 1);
    assert!(
        site.install
            .run("results pilot --table workers")
            .0
            .contains("Failed the questions")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_who_has_passed_is_not_asked_again_and_answering_is_paid_time() {
    let site = with_questions(
        "recruitment = 'panel'\nimages_per_worker = 1\nsubmissions_per_participant = 2",
    )
    .await;
    let worker = site.panelist("ana").await;
    site.wait(3600);
    answer(&worker, "0", "1").await;
    site.wait(30);
    let report =
        json!({ "spans": [{ "start": 3_600_000, "end": 3_630_000, "position": 0 }], "pasted": [] })
            .to_string();
    Worker::at(site.stranger(), worker.path)
        .await
        .submit("finish", &[EIGHT_WORDS], &[("report", &report)])
        .await;
    assert_eq!(
        site.workers("seconds").await,
        ["150"],
        "the hour on the questions counts until idle_after"
    );
    assert_eq!(site.panelist("ana").await.texts().await, [""]);
}

#[tokio::test(flavor = "multi_thread")]
async fn many_submissions_are_excluded_and_restored_at_once() {
    let site = Site::with_study(2, &["coco"], "captions_per_image = 3").await;
    site.finish_after(14, 1..=3).await;
    let staff = site.staff(Researcher).await;
    let post =
        async |fields: &[(&str, &str)]| staff.follow(staff.post(SUBMISSIONS, fields).await).await;
    let exclude = |reason, second| {
        [
            ("decision", "exclude"),
            ("reason", reason),
            ("chosen", "1"),
            ("chosen", second),
        ]
    };

    post(&exclude("", "3"))
        .await
        .assert_says(422, "Give a reason");
    assert_eq!(post(&exclude("bots", "9")).await.status, 404);
    assert_eq!(site.workers("status").await, ["counted"; 3]);
    post(&exclude("bots", "3"))
        .await
        .assert_says(200, "Excluded 2 submissions.");
    assert_eq!(site.workers("exclusion_reason").await, ["bots", "", "bots"]);
    assert_eq!(site.workers("bonus").await, ["1.00"; 3]);

    let whole_page = staff
        .get(SUBMISSIONS)
        .await
        .attributes("[name=whole_page]", "value")
        .remove(0);
    post(&[("decision", "restore"), ("whole_page", &whole_page)])
        .await
        .assert_says(200, "Restored 2 submissions.");
    assert!(
        site.install
            .run("study exclude pilot w0002 w0003 --reason late")
            .1
            .contains("Excluded 2 submissions.")
    );
    assert_eq!(
        site.workers("status").await,
        ["counted", "excluded", "excluded"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caption_that_is_set_aside_leaves_the_results_and_comes_back_with_its_label() {
    let site = Site::with_study(3, &["coco"], "").await;
    site.worker(1).await.submit("finish", &HONEST, &[]).await;
    site.import_table(
        "labels",
        "caption_id,type,label",
        ["1,counting,true".into()],
    );
    let before = site.results("");
    let staff = site.staff(Researcher).await;
    let page = format!("{SUBMISSIONS}/1");

    for _double_click in 0..2 {
        staff
            .post(
                &page,
                &[
                    ("decision", "set_aside"),
                    ("caption", "1"),
                    ("reason", "wrong photo"),
                ],
            )
            .await;
    }
    let condition = &site.results("")["conditions"][0];
    assert_eq!(
        [
            &condition["captions"],
            &condition["set_aside_captions"],
            &condition["types"]["counting"]["hits"]
        ],
        [2, 1, 0]
    );
    assert!(
        site.install
            .run("results pilot")
            .0
            .contains("1 caption that a researcher set aside")
    );
    assert_eq!(site.export(Table::Captions, false).await.len(), 2);
    assert!(site.export(Table::Hits, true).await.is_empty());
    assert_eq!(
        column(&site.export(Table::Captions, true).await, "status"),
        ["set_aside", "counted", "counted"]
    );
    site.stranger()
        .get(&link("pilot", 2))
        .await
        .assert_says(200, "This study is full");

    staff.get(&page).await.assert_says(200, "wrong photo");
    staff
        .post(&page, &[("decision", "take_back"), ("caption", "1")])
        .await;
    assert_eq!(site.results(""), before);
    assert_eq!(before["conditions"][0]["types"]["counting"]["true"], 1);
}
