//! Studies that recruit through a panel or from anyone, and how their workers are paid.

use tacit_domain::accounts::Role::{Admin, Researcher};
use tacit_domain::results::export::Table;

use crate::support::{EIGHT_WORDS, Site, Worker, agree, column, link, pilot_file, study_file};

const CONDITION: &str = "[[conditions]]\nname = 'only'\npreset = 'coco'";
const PAY: &str = "/admin/studies/pilot/pay";

/// Starts a study of six batches with one photo each.
pub async fn recruiting(recruitment: &str, settings: &str) -> Site {
    let file =
        format!("recruitment = '{recruitment}'\nimages_per_worker = 1\n{settings}\n{CONDITION}");
    Site::with_file(6, &file).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panels_id_resumes_the_work_and_goes_back_escaped() {
    let settings =
        "hourly_rate = 0\nparticipant_parameter = 'participantId'\ncompletion_code = 'C1'
        return_url = 'https://panel.example/{code}/done?who={participant}&x=1'";
    let site = recruiting("panel", settings).await;
    let address = "/s/pilot?participantId=a%26b%3Dc+%22%C3%A9&assignmentId=7";

    let worker = Worker::consent(site.stranger(), address).await;
    worker.submit("save", &["so far"], &[]).await;
    assert_eq!(worker.browser.get(address).await.location(), worker.path);

    let done = worker.finish().await;
    assert_eq!(
        done.attributes("a.primary", "href"),
        ["https://panel.example/C1/done?who=a%26b%3Dc%20%22%C3%A9&x=1"]
    );
    assert_eq!(site.workers("participant_id").await, ["a&b=c \"é"]);
    assert_eq!(
        Worker::consent(worker.browser.clone(), address).await.path,
        worker.path,
        "one batch each"
    );

    for query in [
        "",
        "?participantId=",
        "?id=7",
        "?participantId=%SURVEY_CODE%",
        "?participantId=THEIR_ID",
    ] {
        site.stranger()
            .get(&format!("/s/pilot{query}"))
            .await
            .assert_says(400, "This link does not work");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_consent_form_of_an_open_study_starts_one_submission() {
    let site = recruiting("open", "hourly_rate = 0").await;
    let browser = site.stranger();
    let form = browser.get("/s/pilot").await;
    assert!(
        !form.headers.contains_key("set-cookie"),
        "nothing is stored before consent"
    );

    let (first, second) = tokio::join!(agree(&browser, &form), agree(&browser, &form));
    assert_eq!(first.location(), second.location());
    let worker = Worker::at(browser.clone(), first.location().into()).await;
    worker
        .page()
        .await
        .assert_says(200, &format!("{}{}", site.url, worker.path));

    worker
        .finish()
        .await
        .assert_says(200, "say that you are w0001");
    assert_eq!(agree(&browser, &form).await.location(), worker.path);
    assert_eq!(site.workers("worker").await, ["w0001"]);

    let staff = site.staff(Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "one person can do so twice");
    let found = staff
        .get(&format!(
            "/admin/studies/pilot/submissions?find={}{}/done",
            site.url, worker.path
        ))
        .await;
    assert_eq!(found.location(), "/admin/studies/pilot/submissions/1");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_of_another_study_mentions_prolific() {
    for (recruitment, query) in [("panel", "?id=ana"), ("open", "")] {
        let site = recruiting(
            recruitment,
            "hourly_rate = 12\ncurrency = 'EUR'\nsubmissions_per_participant = 2",
        )
        .await;
        let staff = site.staff(Researcher).await;
        let address = format!("/s/pilot{query}");
        let mut pages = vec![site.stranger().get(&address).await];
        let worker = Worker::consent(site.stranger(), &address).await;
        pages.push(worker.page().await);
        site.wait(14 * 60);
        pages.push(worker.finish().await);
        pages.push(staff.get(PAY).await);
        pages.push(
            staff
                .follow(staff.post(PAY, &[("action", "reserve")]).await)
                .await,
        );
        pages.push(staff.post(PAY, &[("action", "sync")]).await);
        pages.push(
            staff
                .get("/admin/studies/pilot/submissions?find=nobody")
                .await,
        );
        site.install.run("study close pilot");
        for tab in [
            "",
            "/settings",
            "/wording",
            "/conditions",
            "/conditions/new",
            "/submissions",
            "/submissions/1",
            "/review",
            "/captions",
            "/results",
            "/pay",
            "/export",
            "/manage",
            "/log",
            "/file",
        ] {
            let page = staff.get(&format!("/admin/studies/pilot{tab}")).await;
            assert_eq!(page.status, 200, "{tab}");
            pages.push(page);
        }
        for path in [
            "/",
            "/s/pilot?id=new",
            "/s/pilot/declined",
            "/w/cut-short",
            "/nowhere",
        ] {
            pages.push(site.stranger().get(path).await);
        }
        for page in pages {
            let mention = page
                .body
                .lines()
                .find(|line| line.to_lowercase().contains("prolific"));
            assert_eq!(mention, None, "{recruitment}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_lab_pays_base_and_bonus_once_for_each_person_in_any_currency() {
    let settings =
        "hourly_rate = 1200\ncurrency = 'jpy'\nbonus_cap = 500\nsubmissions_per_participant = 3";
    let site = recruiting("panel", settings).await;
    for (id, minutes) in [("ana", 10), ("=ben,", 11), ("ana", 14)] {
        let worker = site.panelist(id).await;
        site.wait(minutes * 60);
        worker.finish().await;
    }
    assert_eq!(site.workers("base").await, ["200"; 3]);
    assert_eq!(site.workers("bonus").await, ["0", "20", "80"]);
    let staff = site.staff(Researcher).await;
    let page = staff.get(PAY).await;
    page.assert_says(200, "Pay is due to 2 workers");
    page.assert_says(200, "480 JPY");

    let (due, warnings) = site.install.run("pay due pilot");
    assert_eq!(
        due, "ana,480\n(w0002),220\n",
        "an id that is not plain gives way to the pseudonym"
    );
    assert!(
        warnings.contains("A bonus tells them that time is paid"),
        "{warnings}"
    );
    site.install.write("paid.csv", "ana,481");
    assert!(
        site.install
            .fail("pay record pilot paid.csv")
            .contains("481 is more than the 480 that is due")
    );
    site.install.write("paid.csv", "id;amount\r\nana;230\r\n");
    site.install.run("pay record pilot paid.csv");
    assert_eq!(site.workers("base_paid").await, ["200", "0", "30"]);
    assert!(
        site.install
            .fail("pay record pilot paid.csv")
            .contains("already records 230")
    );

    let reserved = staff
        .follow(staff.post(PAY, &[("action", "reserve")]).await)
        .await;
    assert_eq!(reserved.texts("pre"), ["(w0002),220\nana,250\n"]);
    site.install.write("paid.csv", &reserved.texts("pre")[0]);
    site.install.run("pay record pilot paid.csv");
    assert_eq!(site.workers("bonus_paid").await, ["0", "20", "80"]);
    assert_eq!(
        site.install.run("pay due pilot"),
        (String::new(), String::new())
    );
    assert!(
        site.install
            .fail("pay set pilot ana 90 --reason kind")
            .contains("w0001/1 to w0001/2")
    );
    site.install.run("pay set pilot w0001/2 90 --reason kind");
    assert_eq!(site.install.run("pay due pilot").0, "ana,10\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_id_that_is_someone_elses_pseudonym_is_paid_apart_from_them() {
    let site = recruiting(
        "panel",
        "hourly_rate = 1200\ncurrency = 'jpy'\nbonus_cap = 500",
    )
    .await;
    for (id, minutes) in [("dé, e", 11), ("w0001", 12), ("(w0001)", 13)] {
        let worker = site.panelist(id).await;
        site.wait(minutes * 60);
        worker.finish().await;
    }
    let due = site.install.run("pay due pilot").0;
    assert_eq!(due, "(w0001),220\nw0001,240\n(w0003),260\n");
    site.install.write("paid.csv", due);
    site.install.run("pay record pilot paid.csv");
    assert_eq!(site.workers("bonus_paid").await, ["20", "40", "60"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paid_open_study_warns_that_nobody_can_be_reached() {
    for (rate, is_warned) in [(12, true), (0, false)] {
        let site = recruiting("open", &format!("hourly_rate = {rate}")).await;
        let overview = site
            .staff(Researcher)
            .await
            .get("/admin/studies/pilot")
            .await;
        assert_eq!(overview.body.contains("cannot reach them"), is_warned);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_without_workers_can_go_back_to_prolific() {
    let site = recruiting("open", "hourly_rate = 12").await;
    let staff = site.staff(Researcher).await;
    let settings = "/admin/studies/pilot/settings";
    staff
        .get(settings)
        .await
        .assert_says(200, "Show every way to recruit");
    let every_way = staff.get(&format!("{settings}?every_way=true")).await;
    assert!(every_way.texts("option").contains(&"Prolific".to_owned()));
}

#[tokio::test(flavor = "multi_thread")]
async fn equal_pay_for_a_new_batch_is_recorded_but_an_old_or_reserved_line_is_not() {
    let site = recruiting("panel", "hourly_rate = 12\nsubmissions_per_participant = 6").await;
    let finish = async |ids: &[&str]| {
        for id in ids {
            site.panelist(id).await.finish().await;
        }
    };
    let record = |lines: &str| {
        site.install.write("paid.csv", lines);
        "pay record pilot paid.csv"
    };
    finish(&["ana", "ben"]).await;
    site.install.run(record("ana,2.00\nben,2.00"));
    finish(&["ana", "ben"]).await;
    assert!(
        site.install
            .fail(record("ana,2.00\nben,2.00"))
            .contains("already records")
    );
    site.install.run(record("ana,2.00"));

    finish(&["cem"]).await;
    site.staff(Researcher)
        .await
        .post(PAY, &[("action", "reserve")])
        .await;
    finish(&["cem"]).await;
    assert!(
        site.install
            .fail(record("cem,2.00"))
            .contains("in an open payment")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unpaid_study_owes_nothing_and_its_ids_can_be_purged() {
    let site = recruiting("panel", "hourly_rate = '0'").await;
    let worker = site.panelist("S1234567").await;
    site.wait(3600);
    worker
        .submit("finish", &[&format!("{EIGHT_WORDS}, says s1234567.")], &[])
        .await;
    site.staff(Researcher)
        .await
        .get(PAY)
        .await
        .assert_says(200, "This study is unpaid");

    site.install.run("study close pilot");
    site.install.run("study purge pilot --confirm pilot");
    assert_eq!(site.workers("participant_id").await, [""]);
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [format!("{EIGHT_WORDS}, says [id].")]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_way_of_recruiting_is_chosen_on_the_pages_until_a_worker_comes() {
    let site = Site::on_a_network().await;
    site.import(2).await;
    let staff = site.staff(Researcher).await;
    let fields = [
        ("start", "paper"),
        ("slug", "pilot"),
        ("title", "T"),
        ("image_set", "set"),
        ("recruitment", "panel"),
    ];
    staff
        .follow(staff.post("/admin/new-study", &fields).await)
        .await
        .assert_says(200, "/s/pilot?id=THEIR_ID");
    let settings = "/admin/studies/pilot/settings";
    let changes = [
        ("currency", "KWD"),
        ("hourly_rate", "4.5"),
        ("return_url", "https://x.example/{cod}"),
    ];
    staff
        .submit(settings, &staff.get(settings).await, &changes)
        .await
        .assert_says(422, "did you mean “{code}”");
    staff
        .submit(settings, &staff.get(settings).await, &changes[..2])
        .await;
    assert!(
        site.install
            .run("study show pilot")
            .0
            .contains("hourly_rate = \"4.500\"")
    );

    site.install.run("study open pilot");
    site.panelist("ana").await;
    let refused = staff
        .submit(
            settings,
            &staff.get(settings).await,
            &[("recruitment", "open")],
        )
        .await;
    refused.assert_says(422, "cannot change once workers have begun");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_is_told_of_keys_that_do_not_suit_its_recruitment() {
    let site = Site::start().await;
    site.install.write(
        "study.toml",
        study_file("pilot", &["coco"], "return_url = 'https://x.example'"),
    );
    assert!(
        site.install
            .run("study apply study.toml")
            .1
            .contains("these keys are left out: return_url")
    );
    site.install.write(
        "study.toml",
        study_file("pilot", &["coco"], "currency = 'EUR'"),
    );
    assert!(
        site.install
            .fail("study apply study.toml")
            .contains("not a currency that Prolific pays in")
    );

    site.import(2).await;
    site.open(&pilot_file(&format!(
        "recruitment = 'panel'\nhourly_rate = 9\n{CONDITION}"
    )))
    .await;
    site.stranger()
        .get(&link("pilot", 1))
        .await
        .assert_says(400, "This link does not work");
    assert!(
        site.install
            .fail("pay approvals pilot")
            .contains("does not apply")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_pay_is_stated_and_a_returning_worker_agrees_to_any_change_of_it() {
    let settings = |rate| format!("hourly_rate = {rate}\nsubmissions_per_participant = 3");
    let site = recruiting("panel", &settings(15)).await;
    let address = "/s/pilot?id=ana";
    site.stranger()
        .get(address)
        .await
        .assert_says(200, "You are paid $2.50");
    let worker = site.panelist("ana").await;
    let last_page = worker.finish().await;
    let welcome = worker.browser.get(address).await;
    welcome.assert_says(200, "the terms that you agreed to before");

    let cut = format!(
        "recruitment = 'panel'\nimages_per_worker = 1\n{}\n{CONDITION}",
        settings(9)
    );
    site.apply(&pilot_file(&cut)).await.unwrap();
    let asked = worker.browser.get(address).await;
    assert!(!asked.text().contains("agreed to before"));
    for words in [
        "the pay has changed",
        "You are paid $1.50",
        "I do not agree",
    ] {
        asked.assert_says(200, words);
        for stale in [&welcome, &last_page] {
            agree(&worker.browser, stale).await.assert_says(422, words);
        }
    }
    assert_eq!(site.workers("worker").await.len(), 1);

    let unpaid = recruiting("open", "hourly_rate = 0").await;
    unpaid
        .stranger()
        .get("/s/pilot")
        .await
        .assert_says(200, "It is unpaid.");
}

#[tokio::test(flavor = "multi_thread")]
async fn whoever_is_turned_away_gets_the_panels_address_for_that() {
    let file = |screen_out: &str| {
        format!(
            "recruitment = 'panel'\nhourly_rate = 0\nreturn_url = 'https://panel.example/done'
            screen_out_url = '{screen_out}'\n{CONDITION}\nquestions = \"Q\\n- [x] Yes\\n- [ ] No\""
        )
    };
    let site = Site::with_file(1, &file("https://panel.example/out?who={participant}")).await;
    let worker = site.panelist("ana").await;
    for _ in 0..2 {
        let questions = format!("{}/questions", worker.path);
        worker.browser.post(&questions, &[("answer-1", "1")]).await;
    }
    assert_eq!(
        worker.page().await.attributes("main a", "href"),
        ["https://panel.example/out?who=ana"]
    );
    let declined = site.stranger().get("/s/pilot/declined").await;
    assert!(!declined.body.contains("panel.example"));

    site.import_table(
        "captions",
        "condition,image,caption",
        ["only,scene-001.png,A dog".into()],
    );
    site.install.run("report pilot --output report");
    let published = std::fs::read_to_string(site.install.path("report/data/study.toml")).unwrap();
    assert!(!published.contains("panel.example"), "{published}");

    site.install.run("study close pilot");
    assert_eq!(
        site.stranger()
            .get("/s/pilot?id=ben")
            .await
            .attributes("main a", "href"),
        ["https://panel.example/out?who=ben"]
    );
    site.install.write(
        "study.toml",
        pilot_file(&file("https://panel.example/done")),
    );
    assert!(
        site.install
            .fail("study apply study.toml")
            .contains("credit for no work")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_that_is_not_yet_accepted_on_mturk_starts_nothing() {
    let site = recruiting(
        "panel",
        "hourly_rate = 0\nparticipant_parameter = 'assignmentId'",
    )
    .await;
    site.stranger()
        .post(
            "/s/pilot?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=3X",
            &[("consent", "yes")],
        )
        .await
        .assert_says(400, "accept the task first");
    assert!(site.workers("worker").await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deleted_panel_study_sends_nobody_to_prolific() {
    let site = recruiting("panel", "hourly_rate = 0").await;
    site.open(&study_file("other", &["coco"], "")).await;
    let worker = site.panelist("ana").await;
    worker.finish().await;
    site.install.run("study close pilot");
    let fields = [("action", "delete"), ("confirm_delete", "pilot")];
    let staff = site.staff(Admin).await;
    staff.post("/admin/studies/pilot/manage", &fields).await;

    for path in ["/s/pilot?id=ana", &worker.path] {
        let page = worker.browser.get(path).await;
        page.assert_says(404, "This link does not work");
        assert!(!page.body.contains("Prolific"));
    }
}
