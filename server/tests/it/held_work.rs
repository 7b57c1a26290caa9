//! Work that earns nothing until a researcher has decided on it.

use tacit_domain::accounts::Role::Researcher;

use crate::support::{CODE, EIGHT_WORDS, Page, Site, Worker, assert_has, ids};

const FIRST: &str = "/admin/studies/pilot/submissions/1";
const CREDIT_URL: &str = "https://sona.example/credit";

/// Reports this many photos, describes the rest, and returns the last page.
async fn finish_reporting(worker: &Worker, photos: usize) -> Page {
    let names: Vec<_> = (1..=photos).map(|n| format!("problem-{n}")).collect();
    let reports: Vec<_> = names.iter().map(|name| (&**name, "not_loading")).collect();
    worker.submit("finish", &[EIGHT_WORDS], &reports).await;
    worker.page().await
}

async fn on_sona(settings: &str) -> Site {
    let file = format!(
        "recruitment = 'panel'\nreturn_url = '{CREDIT_URL}'\nimages_per_worker = 2\n{settings}
        [[conditions]]\nname = 'only'\npreset = 'coco'"
    );
    Site::with_file(4, &file).await
}

#[tokio::test(flavor = "multi_thread")]
async fn reporting_most_photos_gives_no_code_and_no_approval_until_a_researcher_decides() {
    let site = Site::with_study(10, &["coco"], "captions_per_image = 3").await;
    let mut workers = Vec::new();
    for (number, reported, gets_code) in [(1, 10, false), (2, 9, false), (3, 5, true)] {
        let worker = site.worker(number).await;
        let page = finish_reporting(&worker, reported).await;
        assert_eq!(page.body.contains(CODE), gets_code, "{reported}");
        assert_eq!(page.text().contains("with the code NOCODE"), !gets_code);
        workers.push(worker);
    }
    let line = |number| ids(number).submission + "\n";
    let (approvals, warning) = site.install.run("pay approvals pilot");
    assert_eq!(approvals, line(3));
    assert_has(&warning, "w0001 and w0002");
    assert_eq!(site.workers("base").await, ["0.00", "0.00", "2.50"]);
    assert_eq!(
        site.workers("pay_hold").await,
        ["mostly_reported", "mostly_reported", ""]
    );
    let staff = site.staff(Researcher).await;
    let pay_tab = staff.get("/admin/studies/pilot/pay").await;
    pay_tab.assert_says(200, "until you decide");

    staff.post(FIRST, &[("decision", "refuse_pay")]).await;
    site.install.run("pay allow pilot w0002");
    workers[0].page().await.assert_says(200, "was not accepted");
    workers[1].page().await.assert_says(200, CODE);
    assert_eq!(
        site.install.run("pay approvals pilot").0,
        line(2) + &line(3)
    );
    assert_has(&site.install.fail("pay refuse pilot w0003"), "is not held");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_on_prolific_ends_the_wait_but_undoes_no_refusal() {
    let site = Site::with_study(2, &["coco"], "captions_per_image = 3").await;
    let workers = [
        site.worker(1).await,
        site.worker(2).await,
        site.worker(3).await,
    ];
    site.wait(14 * 60);
    for worker in &workers {
        finish_reporting(worker, 2).await;
    }
    site.install.run("pay refuse pilot w0001");
    site.install.run("pay allow pilot w0003");
    let rows =
        [(1, "APPROVED"), (2, "APPROVED"), (3, "AWAITING REVIEW")].map(|(number, status)| {
            let ids = ids(number);
            format!("{},{},{status},NOCODE\n", ids.submission, ids.participant)
        });
    let header = "Submission id,Participant id,Status,Completion code";
    site.install
        .write("export.csv", format!("{header}\n{}", rows.concat()));
    let (mismatches, _) = site.install.run("prolific import pilot export.csv");

    assert!(!mismatches.contains(&ids(3).submission), "{mismatches}");
    assert_eq!(site.workers("base").await, ["2.50"; 3]);
    assert_eq!(site.workers("bonus").await, ["0.00", "1.00", "1.00"]);

    site.worker(4).await.finish().await;
    site.install.run("prolific import pilot export.csv");
    assert_has(
        &site.install.run("pay approvals pilot").1,
        "does not list w0004",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn allowing_it_never_pays_a_batch_twice_unawares() {
    let site = on_sona("hourly_rate = 12").await;
    let first = site.panelist("48213").await;
    let again = site.panelist("48213").await;
    finish_reporting(&first, 2).await;
    again.finish().await;

    let said = site.install.run("pay allow pilot w0001/1").1;
    assert_has(&said, "finished the same photos twice");
    assert_eq!(site.install.run("pay due pilot").0, "48213,2.00\n");
    site.install.run("pay allow pilot w0001/1");
    assert_eq!(site.install.run("pay due pilot").0, "48213,4.00\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panel_gives_no_credit_and_no_pay_for_it_until_it_is_accepted() {
    let site = on_sona("hourly_rate = 12").await;
    let worker = site.panelist("48213").await;
    let page = finish_reporting(&worker, 2).await;
    assert!(!page.body.contains(CREDIT_URL));
    page.assert_says(200, "Open your link again");
    assert_eq!(site.install.run("pay due pilot").0, "");
    site.install.run("study close pilot");
    assert_has(
        &site.install.fail("study purge pilot --confirm pilot"),
        "until you decide",
    );

    let staff = site.staff(Researcher).await;
    staff.post(FIRST, &[("decision", "accept")]).await;
    assert_eq!(
        worker.page().await.attributes("a.primary", "href"),
        [CREDIT_URL]
    );
    assert_eq!(site.install.run("pay due pilot").0, "48213,2.00\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn excluding_it_leaves_the_decision_open_and_listed() {
    let site = on_sona("hourly_rate = 0").await;
    let worker = site.panelist("48213").await;
    finish_reporting(&worker, 2).await;
    site.install.run("study exclude pilot w0001 --reason empty");

    assert!(!worker.page().await.body.contains(CREDIT_URL));
    let staff = site.staff(Researcher).await;
    let list = staff
        .get("/admin/studies/pilot/submissions?show=pending")
        .await;
    list.assert_says(200, "w0001");
    staff.get(FIRST).await.assert_says(200, "Give credit");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_earlier_batch_keeps_its_way_back() {
    let site = on_sona("hourly_rate = 0\nsubmissions_per_participant = 2").await;
    let first = site.panelist("48213").await;
    first.finish().await;
    let second = Worker::consent(first.browser, &format!("{}/more", first.path)).await;
    let page = finish_reporting(&second, 2).await;
    page.assert_says(200, "waits for the researcher");
    assert_eq!(page.attributes("a.primary", "href"), [CREDIT_URL]);
}
