//! The draft on Prolific, and what happens when Prolific's terms and the study's differ.

use std::time::Duration;

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use crate::prolific::{PAY, WAITING, confirm, quote, with_finishers};
use crate::support::prolific::{Fault, TOKEN};
use crate::support::{Browser, Page, Site, study_file};

const SETTINGS: &str = "/admin/studies/pilot/settings";

pub async fn change(staff: &Browser, changes: &[(&str, &str)]) -> Page {
    staff
        .follow(
            staff
                .submit(SETTINGS, &staff.get(SETTINGS).await, changes)
                .await,
        )
        .await
}

pub async fn act(staff: &Browser, action: &str) -> Page {
    staff
        .follow(staff.post(PAY, &[("action", action)]).await)
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_double_click_makes_one_draft_and_a_refused_one_can_be_tried_again() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("POST studies", Fault::Refuse(400));
    act(&staff, "create")
        .await
        .assert_says(422, "Prolific answered 400");

    prolific.fail(
        "POST studies",
        Fault::ActAndDelay(Duration::from_millis(500)),
    );
    tokio::join!(act(&staff, "create"), act(&staff, "create"));
    assert_eq!(prolific.account().drafts.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_follows_the_studys_terms_at_once_or_at_the_next_sync() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    let figures = || {
        [
            "reward",
            "estimated_completion_time",
            "total_available_places",
        ]
        .map(|name| prolific.account().study[name].as_u64().unwrap())
    };
    act(&staff, "create").await;
    change(&staff, &[("estimate", "20m"), ("completion_code", "NEW1")]).await;
    assert_eq!(figures(), [500, 20, 300]);
    assert_eq!(
        prolific.account().study["completion_codes"][0]["code"],
        "NEW1"
    );

    // This command has no token.
    site.install.write(
        "study.toml",
        study_file("pilot", &["coco"], "captions_per_image = 7"),
    );
    assert!(
        site.install
            .run("study apply study.toml")
            .1
            .contains("Prolific has 300 places, and the study needs 7")
    );
    site.install.write("token", TOKEN);
    site.install.run(&format!(
        "prolific sync pilot --prolific-url {} --prolific-token-file token",
        prolific.url
    ));
    assert_eq!(figures(), [250, 10, 7]);

    prolific.account().study["total_available_places"] = 2.into();
    act(&staff, "sync")
        .await
        .assert_says(200, "Prolific has 2 places");
    change(&staff, &[("estimate", "12m")]).await;
    assert_eq!(
        figures(),
        [300, 12, 2],
        "what the researcher changed there stays"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_published_reward_below_the_base_is_made_up_through_the_bonus() {
    let (site, prolific) = with_finishers(1, "bonus_cap = '1.00'").await;
    let staff = site.staff(Researcher).await;
    let saved = change(&staff, &[("estimate", "20m")]).await;
    prolific.set(2, WAITING);
    let worker = site.worker(2).await;
    site.wait(22 * 60);
    worker.finish_without_a_break().await;

    let synced = act(&staff, "sync").await;
    assert_eq!(site.workers("base").await, ["2.50", "2.50"]);
    assert_eq!(site.workers("bonus").await, ["1.00", "3.00"]);
    for page in [saved, synced] {
        page.assert_says(
            200,
            "Prolific’s reward is $2.50, and the base here is $5.00",
        );
    }

    prolific.set(2, "APPROVED");
    prolific.account().study["reward"] = 500.into();
    act(&staff, "sync")
        .await
        .assert_says(200, "has risen, perhaps before this was approved");
    confirm(&staff, &quote(&staff).await).await;
    assert_eq!(
        prolific.paid(2),
        300,
        "a later reward does not reach one who was approved"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn no_money_goes_through_a_workspace_in_another_currency() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.account().currency = "GBP";
    act(&staff, "quote").await.assert_says(422, "pays in GBP");
    staff
        .post(&format!("{PAY}/approve"), &[("total", "3.34")])
        .await
        .assert_says(422, "pays in GBP");
    assert_eq!(prolific.calls("POST"), 0);
    act(&staff, "reserve")
        .await
        .assert_says(200, "Convert these amounts");

    act(&staff, "sync").await.assert_says(200, "GBP");
    prolific.fail("GET studies", Fault::Refuse(404));
    let synced = act(&staff, "sync").await;
    assert_eq!(synced.status, 200);
    assert!(
        !synced.text().contains("GBP"),
        "a deleted study is forgotten"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn statuses_are_read_even_if_the_terms_cannot_be() {
    let (site, prolific) = with_finishers(1, "").await;
    prolific.set(1, "RETURNED");
    (0..4).for_each(|_| prolific.fail("GET studies", Fault::Refuse(500)));
    act(&site.staff(Researcher).await, "sync")
        .await
        .assert_says(200, "terms on Prolific may differ");
    assert_eq!(site.workers("status").await, ["returned"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_token_a_new_base_and_a_rounded_estimate_are_warned_of() {
    let site = Site::small().await;
    let saved = change(&site.staff(Researcher).await, &[("estimate", "90s")]).await;
    saved.assert_says(200, "the estimate as 2 min, and the pay as $11.40 an hour");
    saved.assert_says(200, "the base is now $0.38, and no longer $2.50");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_takes_a_new_title_and_code_and_keeps_the_researchers_own_codes() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    change(&staff, &[])
        .await
        .assert_says(200, "let Tacit create the draft");
    act(&staff, "create").await;
    let screen_out = json!({ "code": "OUT", "code_type": "SCREENED_OUT", "actions": [] });
    prolific.account().study["completion_codes"]
        .as_array_mut()
        .unwrap()
        .push(screen_out.clone());

    let saved = change(
        &staff,
        &[("title", "New title"), ("completion_code", "NEW1")],
    )
    .await;
    saved.assert_says(200, "The draft on Prolific is updated too");
    assert!(!saved.text().contains("let Tacit create the draft"));
    let draft = prolific.account().study.clone();
    let [ours, theirs] = &draft["completion_codes"].as_array().unwrap()[..] else {
        panic!("{draft}")
    };
    assert_eq!([&draft["name"], &ours["code"]], ["New title", "NEW1"]);
    assert_eq!(*theirs, screen_out);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_can_be_made_again_only_once_it_is_gone() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    act(&staff, "create").await;
    act(&staff, "create")
        .await
        .assert_says(422, "duplicate that there");

    (0..2).for_each(|_| prolific.fail("GET studies", Fault::Refuse(404)));
    act(&staff, "sync")
        .await
        .assert_says(200, "Create the draft again");
    act(&staff, "create")
        .await
        .assert_says(200, "The draft is on Prolific");
    assert_eq!(prolific.account().drafts.len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reward_that_prolific_does_not_show_is_not_taken_for_checked() {
    let (site, prolific) = with_finishers(1, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("GET studies", Fault::Refuse(403));
    act(&staff, "sync")
        .await
        .assert_says(200, "reward, places and currency were not checked");
    let warning = "has not said what reward it pays to 1 finisher";
    staff
        .get(&format!("{PAY}/approve"))
        .await
        .assert_says(200, warning);
    assert!(!act(&staff, "sync").await.text().contains(warning));
    let approvals = staff.get(&format!("{PAY}/approve")).await;
    assert_eq!(approvals.status, 200);
    assert!(!approvals.text().contains(warning));
}
