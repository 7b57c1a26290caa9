//! What a sync or an export must point out, and what it must not.

use std::time::{Duration, Instant};

use tacit_domain::accounts::Role::Researcher;

use crate::prolific::{PAY, WAITING, confirm, quote, with_finishers};
use crate::prolific_terms::{act, change};
use crate::support::prolific::{Fault, TOKEN};
use crate::support::{Site, assert_has, ids};

#[tokio::test(flavor = "multi_thread")]
async fn a_new_code_brings_a_reminder_and_does_not_flag_earlier_finishers() {
    let (site, _prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    let saved = change(&staff, &[("completion_code", "NEW1")]).await;
    let synced = act(&staff, "sync").await;
    assert!(!synced.text().contains("another code"));
    saved.assert_says(200, "Add the code NEW1 to the study on Prolific now");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finisher_whom_a_sync_does_not_list_is_named_until_it_does() {
    let (site, prolific) = with_finishers(1, "").await;
    site.finish_after(1, [2]).await;
    site.worker(3).await;
    let staff = site.staff(Researcher).await;
    let synced = act(&staff, "sync").await;
    synced.assert_says(200, "Prolific does not list it");
    assert_eq!(synced.texts("tbody code"), [ids(2).submission]);
    prolific.set(2, WAITING);
    assert!(act(&staff, "sync").await.texts("tbody code").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finisher_whom_the_export_does_not_list_is_named() {
    let site = Site::small().await;
    site.finish_after(1, [1, 2]).await;
    let row = format!("{},{},APPROVED", ids(1).submission, ids(1).participant);
    site.install.write(
        "export.csv",
        format!("Submission id,Participant id,Status\n{row}"),
    );
    let mismatches = site.install.run("prolific import pilot export.csv").0;
    assert_has(&mismatches, &ids(2).submission);
    assert_eq!(mismatches.lines().count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn amounts_in_another_currency_are_not_compared_with_the_studys() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.account().currency = "GBP";
    prolific.account().study["reward"] = 200.into();
    prolific.fail("balance", Fault::Refuse(403));
    act(&staff, "sync").await;
    let line = |amount| format!("{},{amount}", ids(1).submission);
    prolific.account().paste(&line("0.80"));
    prolific.account().show_bonuses();

    let synced = act(&staff, "sync").await;
    assert_eq!(site.workers("base").await, ["2.50"]);
    assert_eq!(site.workers("bonus").await, ["1.00"]);
    assert_eq!(site.workers("bonus_paid").await, ["0.00"]);
    synced.assert_says(200, "has paid a bonus in another currency");

    let record = [("action", "record"), ("lines", &line("1.00"))];
    staff.post(PAY, &record).await;
    site.wait(3600);
    let synced = act(&staff, "sync").await;
    synced.assert_says(200, "Nothing is due");
    assert!(!synced.text().contains("Mismatches with Prolific"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_reply_is_refused_at_once_and_a_payment_that_was_taken_counts() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("GET submissions", Fault::ActAndNeverEnd);
    let began = Instant::now();
    let refused = act(&staff, "sync").await;
    refused.assert_says(422, "Prolific’s answer is over 8 MB");
    assert!(began.elapsed() < Duration::from_secs(10));
    assert_eq!(prolific.calls("GET submissions"), 1);

    prolific.fail("/pay/", Fault::ActAndNeverEnd);
    confirm(&staff, &quote(&staff).await).await;
    assert_eq!(site.workers("bonus_paid").await, ["1.00"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_printed_lines_leave_out_what_was_paid_on_prolific_by_hand() {
    let (site, prolific) = with_finishers(2, "").await;
    let line = |number| format!("{},1.00\n", ids(number).submission);
    prolific.account().paste(&line(1));
    prolific.account().show_bonuses();
    site.install.write("token", TOKEN);
    let command = format!(
        "pay due pilot --prolific-url {} --prolific-token-file token",
        prolific.url
    );
    assert_eq!(site.install.run(&command), (line(2), String::new()));

    prolific.account().omits_bonuses = true;
    site.install
        .execute("UPDATE submissions SET bonus_read_at = NULL")
        .await;
    let warning = site.install.run(&command).1;
    assert_has(&warning, "did not say what it has already paid to 1 worker");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_draft_has_the_screen_out_code_and_whoever_enters_it_is_named_as_screened_out() {
    let settings = "screen_out_code = 'OUT77'
        survey = [{ name = 'age', question = 'Age?', options = [17, 18], admit = [18] }]";
    let (site, prolific) = with_finishers(0, settings).await;
    let staff = site.staff(Researcher).await;
    staff.post(PAY, &[("action", "create")]).await;
    assert_eq!(
        prolific.account().drafts[0]["completion_codes"][1]["code"],
        "OUT77"
    );

    let worker = site.worker(1).await;
    let fields = [("action", "answer"), ("survey-age", "17")];
    worker
        .browser
        .post(&format!("{}/questions", worker.path), &fields)
        .await;
    prolific.set(1, WAITING);
    act(&staff, "sync")
        .await
        .assert_says(200, "Screened out by the survey");
}
