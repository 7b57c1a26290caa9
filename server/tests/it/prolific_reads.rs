//! Reading statuses and arrivals from a stand-in for Prolific.

use tacit_domain::accounts::Role::Researcher;
use tacit_service::pay::statuses;
use tacit_service::{Actor, Clock};

use crate::prolific::{PAY, WAITING, with_finishers};
use crate::support::prolific::Fault;
use crate::support::{CODE, ids, link};

#[tokio::test(flavor = "multi_thread")]
async fn a_sync_reads_every_page_and_backs_off_but_not_for_ever() {
    let (site, prolific) = with_finishers(1, "").await;
    let study = site.study().await;
    let actor = Actor::command_line();
    for count in [20, 21, 40] {
        (2..=count).for_each(|number| prolific.set(number, WAITING));
        prolific.fail("GET submissions", Fault::Refuse(429));
        prolific.fail("GET submissions", Fault::ActAndFail);
        assert_eq!(
            statuses::sync(&site.core, &actor, &study)
                .await
                .unwrap()
                .read,
            count
        );
    }

    let before = prolific.calls("GET submissions");
    (0..4).for_each(|_| prolific.fail("GET submissions", Fault::Refuse(503)));
    // Two servers' timers take one turn between them.
    let (first, second) = tokio::join!(
        statuses::sync_due(&site.core),
        statuses::sync_due(&site.core)
    );
    assert!(first.is_ok() && second.is_ok());
    assert_eq!(prolific.calls("GET submissions") - before, 4);
    let staff = site.staff(Researcher).await;
    staff
        .get(PAY)
        .await
        .assert_says(200, "The last sync failed: Prolific answered 503");

    prolific.set(1, "RETURNED");
    site.wait(5 * 60);
    statuses::sync_due(&site.core).await.unwrap();
    assert_eq!(site.workers("status").await, ["returned"]);
    let page = staff.get(PAY).await;
    assert_eq!(page.status, 200);
    assert!(!page.text().contains("sync failed"));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_real_participants_are_admitted_but_an_outage_stops_nobody() {
    let (site, prolific) = with_finishers(0, "verify_arrivals = true").await;
    prolific.set(1, "ACTIVE");
    let borrowed = link("pilot", 1).replace(&ids(1).participant, &ids(2).participant);
    for link in [
        link("pilot", 2),
        borrowed,
        "/s/pilot?PROLIFIC_PID=x&SESSION_ID=preview".into(),
    ] {
        site.stranger()
            .get(&link)
            .await
            .assert_says(200, "Prolific does not know");
        site.stranger()
            .post(&link, &[("consent", "yes")])
            .await
            .assert_says(200, "Prolific does not know");
    }

    let real = site.worker(1).await;
    prolific.fail("GET", Fault::Refuse(500));
    site.worker(3).await;
    let calls = prolific.calls("GET");
    assert!(calls > 0);
    site.stranger().get(&link("pilot", 1)).await.location();
    real.finish().await.assert_says(200, CODE);
    assert_eq!(prolific.calls("GET"), calls);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sync_that_was_overtaken_undoes_nothing() {
    let (site, prolific) = with_finishers(1, "").await;
    let study = site.study().await;
    let actor = Actor::command_line();
    let mut slow = site.core.clone();
    slow.clock = Clock::stopped_at(site.core.clock.now());
    site.wait(10);
    prolific.set(1, "RETURNED");
    statuses::sync(&site.core, &actor, &study).await.unwrap();

    prolific.set(1, WAITING);
    assert_eq!(
        statuses::sync(&slow, &actor, &study).await.unwrap().older,
        1
    );
    assert_eq!(site.workers("prolific_status").await, ["returned"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sync_that_makes_no_call_is_no_success() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    staff
        .post(PAY, &[("action", "sync")])
        .await
        .assert_says(422, "Prolific was not asked");
    statuses::sync_due(&site.core).await.unwrap();
    staff.get(PAY).await.assert_says(200, "Not synced yet");
    assert_eq!(prolific.calls("GET"), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_status_that_is_not_understood_overwrites_nothing() {
    let (site, prolific) = with_finishers(1, "").await;
    for status in ["RETURNED", "PROCESSING", "UNKNOWN"] {
        prolific.set(1, status);
        statuses::sync(&site.core, &Actor::command_line(), &site.study().await)
            .await
            .unwrap();
        assert_eq!(site.workers("status").await, ["returned"], "{status}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_without_links_is_read_to_its_end() {
    let (site, prolific) = with_finishers(1, "").await;
    prolific.account().omits_links = true;
    for count in [1, 20, 45] {
        (2..=count).for_each(|number| prolific.set(number, WAITING));
        let summary = statuses::sync(&site.core, &Actor::command_line(), &site.study().await).await;
        assert_eq!(summary.unwrap().read, count);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_of_a_quota_is_admitted_and_one_whose_id_prolific_refuses_is_not() {
    let (site, prolific) = with_finishers(0, "verify_arrivals = true").await;
    prolific.set(1, "ACTIVE");
    prolific
        .account()
        .submissions
        .get_mut(&ids(1).submission)
        .unwrap()
        .child_study = Some("d00000000000000000000000");
    site.worker(1).await.finish().await.assert_says(200, CODE);

    prolific.fail("GET submissions", Fault::Refuse(400));
    let refused = site
        .stranger()
        .post(&link("pilot", 2), &[("consent", "yes")])
        .await;
    refused.assert_says(200, "Prolific does not know");
}
