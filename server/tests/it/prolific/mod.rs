//! Paying through the API, against a stand-in for Prolific.

mod any_order;

use std::time::Duration;

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use crate::support::prolific::{Fault, STUDY_ID, StandIn, TOKEN};
use crate::support::{Browser, CODE, Page, Process, Site, ids, study_file};

pub const PAY: &str = "/admin/studies/pilot/pay";
pub const WAITING: &str = "AWAITING REVIEW";

/// Starts a site with a token, whose workers have each earned a bonus of $1.00 and await review.
pub async fn with_finishers(count: usize, settings: &str) -> (Site, StandIn) {
    let prolific = StandIn::start().await;
    let site = Site::start_calling(Some(prolific.client()), |_| {}).await;
    site.import(1).await;
    site.open(&study_file(
        "pilot",
        &["coco"],
        &format!("captions_per_image = 300\n{settings}"),
    ))
    .await;
    for number in 1..=count {
        prolific.set(number, WAITING);
    }
    site.finish_after(14, 1..=count).await;
    (site, prolific)
}

/// The page on which a new payment is confirmed.
pub struct Quoted {
    path: String,
    page: Page,
}

/// Has Prolific quote what is due, and opens the new payment's page.
pub async fn quote(staff: &Browser) -> Quoted {
    let path = staff
        .post(PAY, &[("action", "quote")])
        .await
        .location()
        .to_owned();
    let page = staff.get(&path).await;
    Quoted { path, page }
}

pub async fn confirm(staff: &Browser, Quoted { path, page }: &Quoted) -> Page {
    staff
        .follow(staff.submit(path, page, &[("action", "confirm")]).await)
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_draft_has_the_studys_terms_in_prolifics_units() {
    let (site, prolific) = with_finishers(0, "no_consent_code = 'NO1'").await;
    let staff = site.staff(Researcher).await;
    staff.post(PAY, &[("action", "create")]).await;
    staff
        .post(PAY, &[("action", "create")])
        .await
        .assert_says(422, STUDY_ID);

    let [draft] = &prolific.account().drafts[..] else {
        panic!("there must be one draft")
    };
    let figures = [
        "reward",
        "estimated_completion_time",
        "total_available_places",
        "maximum_allowed_time",
    ];
    assert_eq!(
        figures.map(|name| &draft[name]),
        [&json!(250), &json!(10), &json!(300), &json!(50)]
    );
    assert!(
        draft["external_study_url"]
            .as_str()
            .unwrap()
            .starts_with(&format!("{}/s/pilot?PROLIFIC_PID={{{{%", site.url))
    );
    assert_eq!(
        [0, 1].map(|at| &draft["completion_codes"][at]["code"]),
        [CODE, "NO1"]
    );
    assert!(!draft.to_string().contains("bonus"));
}

#[tokio::test(flavor = "multi_thread")]
async fn approving_takes_the_total_and_leaves_the_active_and_the_timed_out() {
    let (site, prolific) = with_finishers(3, "").await;
    prolific.set(2, "ACTIVE");
    prolific.set(3, "TIMED-OUT");
    let staff = site.staff(Researcher).await;
    let approve = async |total| {
        staff
            .follow(
                staff
                    .post(&format!("{PAY}/approve"), &[("total", total)])
                    .await,
            )
            .await
    };
    approve("3.33")
        .await
        .assert_says(422, "Approving 1 submission costs $3.34");
    let page = approve("3.34").await;
    page.assert_says(200, "left for later");
    page.assert_says(200, "Decide there whether to approve");
    prolific.account().show_approvals();
    let statuses: Vec<_> = prolific
        .account()
        .submissions
        .values()
        .map(|submission| submission.status)
        .collect();
    assert_eq!(statuses, ["APPROVED", "ACTIVE", "TIMED-OUT"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_people_pressing_pay_pay_once_and_a_long_list_goes_in_parts() {
    let (site, prolific) = with_finishers(201, "").await;
    let staff = site.staff(Researcher).await;
    let quoted = quote(&staff).await;
    quoted.page.assert_says(200, "Pay $266.67 now");
    staff
        .post(&quoted.path, &[("action", "confirm"), ("total", "1.00")])
        .await
        .assert_says(422, "266.67");
    assert_eq!(prolific.calls("/pay/"), 0);

    let (first, second) = tokio::join!(confirm(&staff, &quoted), confirm(&staff, &quoted));
    assert_eq!(
        (first.status + second.status, prolific.calls("/pay/")),
        (200 + 422, 1)
    );
    confirm(&staff, &quote(&staff).await).await;
    assert!((1..=201).all(|number| prolific.paid(number) == 100));
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "No bonus is due");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_or_overtaken_quote_and_a_refused_call_pay_nothing() {
    let (site, prolific) = with_finishers(2, "").await;
    let staff = site.staff(Researcher).await;
    prolific.account().misreads_units = true;
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "does not add up");
    prolific.account().misreads_units = false;

    let quoted = quote(&staff).await;
    prolific.set(2, "RETURNED");
    confirm(&staff, &quoted)
        .await
        .assert_says(422, "no longer due");
    prolific.fail("/pay/", Fault::Refuse(429));
    let refused = confirm(&staff, &quote(&staff).await).await;
    refused.assert_says(200, "cancelled");
    assert!(
        refused
            .texts("[role=alert]")
            .concat()
            .starts_with("Nothing was paid (Prolific answered 429")
    );
    assert_eq!((prolific.calls("/pay/"), prolific.paid(1)), (1, 0));
    assert_eq!(
        site.install.run("pay due pilot").0,
        format!("{},1.00\n", ids(1).submission)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_timeout_the_payment_is_uncertain_until_prolific_shows_it() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("/pay/", Fault::ActAndHang);
    let quoted = quote(&staff).await;
    confirm(&staff, &quoted)
        .await
        .assert_says(200, "not known whether Prolific paid");

    confirm(&staff, &quoted)
        .await
        .assert_says(422, "was not sent again");
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "No bonus is due");
    staff
        .post(&quoted.path, &[("action", "cancelled")])
        .await
        .assert_says(422, "may still be paying");
    assert_eq!(site.workers("bonus_paid").await, ["0.00"]);

    prolific.account().show_bonuses();
    staff.post(PAY, &[("action", "sync")]).await;
    staff
        .get(&quoted.path)
        .await
        .assert_says(200, "Prolific shows these bonuses");
    assert_eq!(
        (prolific.calls("/pay/"), site.workers("bonus_paid").await),
        (1, vec!["1.00".into()])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_spends_only_a_confirmed_total_and_never_shows_the_token() {
    let (site, prolific) = with_finishers(1, "").await;
    let command = |arguments| {
        format!(
            "prolific {arguments} --prolific-url {} --prolific-token-file token",
            prolific.url
        )
    };
    assert!(
        site.install
            .fail("prolific sync pilot")
            .contains("needs a Prolific API token")
    );
    site.install.write("token", "wrong-token");
    let refusal = site.install.fail(&command("check"));
    assert!(
        refusal.contains("401") && !refusal.contains("wrong-token"),
        "{refusal}"
    );

    site.install.write("token", format!("{TOKEN}\r\n"));
    assert!(
        site.install
            .fail(&command("pay pilot"))
            .contains("add --confirm 1.33")
    );
    assert_eq!(prolific.paid(1), 0);
    site.install.run(&command("pay pilot --confirm 1.33"));
    assert_eq!(prolific.paid(1), 100);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_payment_that_prolific_never_shows_is_named_and_can_be_made_due_again() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("/pay/", Fault::Refuse(503));
    let quoted = quote(&staff).await;
    confirm(&staff, &quoted).await;
    staff.post(&quoted.path, &[("action", "paid")]).await;

    site.wait(31 * 60);
    staff
        .follow(staff.post(PAY, &[("action", "sync")]).await)
        .await
        .assert_says(200, "still does not show");
    staff.post(&quoted.path, &[("action", "mistaken")]).await;
    confirm(&staff, &quote(&staff).await).await;
    assert_eq!(prolific.paid(1), 100);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fault_after_a_call_to_prolific_says_what_was_done() {
    let (site, _prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    site.install.execute("DROP TABLE changes").await;
    staff
        .post(PAY, &[("action", "create")])
        .await
        .assert_says(500, "was made on Prolific, but");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bonus_that_was_paid_by_hand_is_not_paid_again_and_an_unknown_one_is_not_paid() {
    let (site, prolific) = with_finishers(2, "").await;
    let staff = site.staff(Researcher).await;
    prolific.account().omits_bonuses = true;
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "does not say which bonuses");

    prolific.account().omits_bonuses = false;
    prolific
        .account()
        .paste(&format!("{},1.00", ids(1).submission));
    prolific.account().show_bonuses();
    let quoted = quote(&staff).await;
    prolific.account().omits_bonuses = true;
    confirm(&staff, &quoted)
        .await
        .assert_says(422, "does not say which bonuses");
    prolific.account().omits_bonuses = false;
    confirm(&staff, &quoted).await;
    assert_eq!([1, 2].map(|number| prolific.paid(number)), [100, 100]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_is_asked_for_once_and_only_a_sync_calls_it_done() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    let approve = async || {
        staff
            .follow(
                staff
                    .post(&format!("{PAY}/approve"), &[("total", "3.34")])
                    .await,
            )
            .await
    };
    tokio::join!(approve(), approve());
    approve().await.assert_says(200, "asked for nothing");
    assert_eq!(prolific.calls("bulk-approve"), 1);
    staff
        .get("/admin/studies/pilot/log")
        .await
        .assert_says(200, "Asked Prolific to approve 1 submission");

    site.wait(31 * 60);
    let synced = staff
        .follow(staff.post(PAY, &[("action", "sync")]).await)
        .await;
    synced.assert_says(200, "was asked to approve it, and has not");
    approve()
        .await
        .assert_says(200, "Asked Prolific to approve 1 submission");
    prolific.account().show_approvals();
    staff
        .follow(staff.post(PAY, &[("action", "sync")]).await)
        .await
        .assert_says(200, "Nobody is waiting");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_that_prolific_refuses_can_be_asked_for_again_at_once() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    let path = format!("{PAY}/approve");
    prolific.fail("bulk-approve", Fault::Refuse(400));
    let refused = staff.post(&path, &[("total", "3.34")]).await;
    let said = staff.follow(refused).await.text();
    assert!(said.contains("for 0 of 1 submission"), "{said}");
    staff
        .follow(staff.post(&path, &[("total", "3.34")]).await)
        .await
        .assert_says(200, "Asked Prolific to approve 1 submission");
}

#[tokio::test(flavor = "multi_thread")]
async fn reserving_does_not_wait_for_a_slow_prolific_and_says_what_was_not_checked() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    (0..4).for_each(|_| prolific.fail("GET submissions", Fault::ActAndHang));
    let reserved = staff
        .follow(staff.post(PAY, &[("action", "reserve")]).await)
        .await;
    reserved.assert_says(
        200,
        "Prolific did not say what it has already paid to 1 worker",
    );
    assert!(prolific.calls("GET") > 0, "Prolific was never asked");
    assert!(prolific.calls("GET submissions") <= 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn reserving_right_after_a_sync_needs_no_warning() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    staff.post(PAY, &[("action", "sync")]).await;
    prolific.fail("GET submissions/b", Fault::ActAndHang);
    let reserved = staff
        .follow(staff.post(PAY, &[("action", "reserve")]).await)
        .await;
    reserved.assert_says(200, "Paste these");
    assert!(!reserved.text().contains("did not say"));
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_waits_for_a_payment_whose_page_was_closed() {
    let (site, prolific) = with_finishers(1, "").await;
    site.staff(Researcher).await;
    site.install.write("token", TOKEN);
    let arguments = format!(
        "--prolific-url {} --prolific-token-file token",
        prolific.url
    );
    let mut server = Process::serve(&site.install, "server", &arguments).await;
    let staff = server
        .browser()
        .sign_in("researcher", crate::support::PASSWORD)
        .await;
    let quoted = quote(&staff).await;

    prolific.fail("/pay/", Fault::ActAndDelay(Duration::from_secs(2)));
    let is_sent = async {
        while prolific.calls("/pay/") == 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        page = confirm(&staff, &quoted) => panic!("it was answered too soon: {}", page.text()),
        () = is_sent => server.terminate(),
    }
    assert!(server.ends_well());
    assert_eq!(site.workers("bonus_paid").await, ["1.00"]);
}
