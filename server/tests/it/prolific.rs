//! Paying through the API, against a stand-in for Prolific.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tacit::formats::pay::prolific::paid_lines;
use tacit::service::Actor;
use tacit::service::pay::{self, api, statuses};
use tacit_domain::accounts::Role::Researcher;
use tacit_domain::id::SubmissionId;
use tacit_domain::pay::ledger::{IdKind, Outcome, PaymentState};

use crate::support::prolific::{Fault, STUDY_ID, StandIn, TOKEN};
use crate::support::{Browser, CODE, Page, Process, Site, ids, study_file};

pub const PAY: &str = "/admin/studies/pilot/pay";
pub const WAITING: &str = "AWAITING REVIEW";

/// A site with a token, whose workers have each earned a bonus of $1.00 and await review.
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

/// The confirmation page of a new payment, and its address.
pub async fn quote(staff: &Browser) -> (String, Page) {
    let path = staff
        .post(PAY, &[("action", "quote")])
        .await
        .location()
        .to_owned();
    (path.clone(), staff.get(&path).await)
}

pub async fn confirm(staff: &Browser, (path, page): &(String, Page)) -> Page {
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

    let [draft] = &prolific.books().drafts[..] else {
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
    prolific.books().show_approvals();
    let statuses: Vec<_> = prolific
        .books()
        .submissions
        .values()
        .map(|own| own.status)
        .collect();
    assert_eq!(statuses, ["APPROVED", "ACTIVE", "TIMED-OUT"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_people_pressing_pay_pay_once_and_a_long_list_goes_in_parts() {
    let (site, prolific) = with_finishers(201, "").await;
    let staff = site.staff(Researcher).await;
    let quoted = quote(&staff).await;
    quoted.1.assert_says(200, "Pay $266.67 now");
    staff
        .post(&quoted.0, &[("action", "confirm"), ("total", "1.00")])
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
    prolific.books().misreads_units = true;
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "does not add up");
    prolific.books().misreads_units = false;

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
        format!("{},1.00\n", ids(1).1)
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
        .post(&quoted.0, &[("action", "cancelled")])
        .await
        .assert_says(422, "may still be paying");
    assert_eq!(site.workers("bonus_paid").await, ["0.00"]);

    prolific.books().show_bonuses();
    staff.post(PAY, &[("action", "sync")]).await;
    staff
        .get(&quoted.0)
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

/// The people in it are careless about order, but say truly whether a payment was made.
#[tokio::test(flavor = "multi_thread")]
async fn no_order_of_record_pay_crash_and_sync_pays_more_than_was_due() {
    let (site, prolific) = with_finishers(3, "").await;
    let (core, study, actor) = (&site.core, &site.study().await, &Actor::command_line());
    let mut rng = StdRng::seed_from_u64(6);
    let (mut owed, mut really_paid) = ([100; 3], Vec::new());
    for _ in 0..600 {
        let payroll = pay::payroll(core, study).await.unwrap();
        let recent = payroll.payments.get(rng.random_range(0..2));
        let quoted = recent.and_then(|payment| Some((payment.id, payment.quote.as_ref()?.total)));
        match (rng.random_range(0..13), recent, quoted) {
            (0 | 1, ..) => {
                let worker = rng.random_range(0..3u8);
                owed[usize::from(worker)] += 100;
                let (id, amount) = (
                    SubmissionId(i64::from(worker) + 1),
                    (owed[usize::from(worker)] / 100).to_string(),
                );
                pay::set_bonus(core, actor, study, id, &amount, "more")
                    .await
                    .unwrap();
            }
            (2, ..) => {
                let lines = payroll.due_lines(IdKind::Submission);
                prolific.books().paste(&lines);
                let paid = paid_lines(lines.as_bytes(), study.settings.terms.currency).unwrap();
                pay::record(core, actor, study, &paid, true).await.unwrap();
                assert!(
                    lines.is_empty() || pay::record(core, actor, study, &paid, true).await.is_err()
                );
            }
            (3, ..) => {
                if let Ok(payment) = pay::reserve(core, actor, study).await
                    && rng.random()
                {
                    prolific
                        .books()
                        .paste(&payroll.lines_of(&payment, IdKind::Submission));
                    really_paid.push(payment.id);
                }
            }
            (4 | 5, ..) => drop(api::quote(core, actor, study).await),
            (6 | 7, _, Some((id, total))) => {
                let fault = [
                    None,
                    Some(Fault::ActAndFail),
                    Some(Fault::Refuse(500)),
                    Some(Fault::Refuse(429)),
                ][rng.random_range(0..4)];
                prolific.books().faults = fault.map(|fault| ("/pay/", fault)).into_iter().collect();
                if api::pay(core, actor, study, id, total).await.is_ok()
                    && !matches!(fault, Some(Fault::Refuse(_)))
                {
                    really_paid.push(id);
                }
            }
            // A crash, before the call or before its answer is recorded.
            (8, _, Some((id, total))) => {
                prolific.books().faults.clear();
                if let Ok(quote) = api::commit_to(core, actor, study, id, total).await
                    && rng.random()
                {
                    core.prolific().unwrap().pay(&quote).await.unwrap();
                    really_paid.push(id);
                }
            }
            (9, ..) => {
                site.wait(5 * 60);
                for payment in payroll
                    .payments
                    .iter()
                    .filter(|payment| payment.state().is_open())
                {
                    let outcome = if really_paid.contains(&payment.id) {
                        Outcome::Paid
                    } else {
                        Outcome::Cancelled
                    };
                    pay::settle(core, actor, study, payment.id, outcome, "")
                        .await
                        .unwrap();
                }
            }
            (10, ..) => prolific.books().show_bonuses(),
            // Part of a bonus is paid on Prolific, and only a sync tells of it.
            (11, ..) if payroll.submissions[0].balance().due().0 >= 10 => {
                prolific.books().paste(&format!("{},0.10", ids(1).1));
                prolific.books().show_bonuses();
                statuses::sync(core, actor, study).await.unwrap();
            }
            _ => drop(statuses::sync(core, actor, study).await.unwrap()),
        }

        for (at, submission) in pay::payroll(core, study)
            .await
            .unwrap()
            .submissions
            .iter()
            .enumerate()
        {
            let (paid, balance) = (prolific.paid(at + 1), submission.balance());
            assert!(paid <= owed[at], "paid {paid} of {}", owed[at]);
            assert!(
                balance.held.0 > 0 || paid + balance.due().0 == owed[at],
                "what is unpaid stays due"
            );
        }
    }
    let payments = pay::payroll(core, study).await.unwrap().payments;
    let was_uncertain = payments.iter().filter(|payment| {
        payment
            .events
            .iter()
            .any(|event| event.state == PaymentState::Uncertain)
    });
    assert!(
        was_uncertain.count() >= 10,
        "the run must reach the hard cases"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_payment_that_prolific_never_shows_is_named_and_can_be_made_due_again() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("/pay/", Fault::Refuse(503));
    let quoted = quote(&staff).await;
    confirm(&staff, &quoted).await;
    staff.post(&quoted.0, &[("action", "paid")]).await;

    site.wait(31 * 60);
    staff
        .follow(staff.post(PAY, &[("action", "sync")]).await)
        .await
        .assert_says(200, "still does not show");
    staff.post(&quoted.0, &[("action", "mistaken")]).await;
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
    prolific.books().omits_bonuses = true;
    staff
        .post(PAY, &[("action", "quote")])
        .await
        .assert_says(422, "does not say which bonuses");

    prolific.books().omits_bonuses = false;
    prolific.books().paste(&format!("{},1.00", ids(1).1));
    prolific.books().show_bonuses();
    let quoted = quote(&staff).await;
    prolific.books().omits_bonuses = true;
    confirm(&staff, &quoted)
        .await
        .assert_says(422, "does not say which bonuses");
    prolific.books().omits_bonuses = false;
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
    prolific.books().show_approvals();
    staff
        .follow(staff.post(PAY, &[("action", "sync")]).await)
        .await
        .assert_says(200, "Nobody is waiting");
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
