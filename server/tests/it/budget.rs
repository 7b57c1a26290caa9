//! A budget is a ceiling, and is kept by admitting nobody, never by paying less.

use std::time::Duration;

use futures_util::future::join_all;
use tacit_domain::accounts::Role::Researcher;

use crate::support::prolific::StandIn;
use crate::support::{Process, Site, Worker, assert_has, column, link, study_file};

/// A worker costs $2.50 to $4.50, which with the fee is $3.00 to $5.40.
fn file(budget: &str) -> String {
    let settings = format!(
        "captions_per_image = 100\nbonus_cap = '2.00'\nfee_percent = '20'\nbudget = '{budget}'"
    );
    study_file("pilot", &["coco"], &settings)
}

async fn site(budget: &str) -> Site {
    let site = Site::start().await;
    site.import(1).await;
    site.open(&file(budget)).await;
    site
}

async fn is_admitted(site: &Site, number: usize) -> bool {
    site.stranger()
        .post(&link("pilot", number), &[("consent", "yes")])
        .await
        .status
        == 303
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_at_two_servers_is_admitted_only_as_far_as_its_highest_pay_fits() {
    let site = site("59.39").await;
    let servers = [
        Process::serve(&site.install, "first", "").await,
        Process::serve(&site.install, "second", "").await,
    ];
    let consent = async |number: usize| {
        servers[number % 2]
            .browser()
            .post(&link("pilot", number), &[("consent", "yes")])
            .await
    };
    let answers = join_all((0..40).map(consent)).await;
    let (admitted, refused): (Vec<_>, Vec<_>) =
        answers.iter().partition(|answer| answer.status == 303);
    assert_eq!(admitted.len(), 10);
    for answer in refused {
        answer.assert_says(200, "This study is full");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_not_earned_is_free_again_and_someone_who_left_is_still_covered_and_paid_in_full() {
    let site = site("14.00").await;
    let [quick, slow] = [site.worker(1).await, site.worker(2).await];
    assert!(!is_admitted(&site, 3).await);
    quick.finish().await;
    assert!(is_admitted(&site, 3).await);
    site.wait(3 * 60 * 60);
    assert!(!is_admitted(&site, 4).await);

    let overview = site
        .staff(Researcher)
        .await
        .get("/admin/studies/pilot")
        .await;
    overview.assert_says(
        200,
        "One more worker takes a budget of $19.20. $10.80 is held for 2 submissions",
    );
    site.apply(&file("1.00")).await.unwrap();
    slow.finish_without_a_break().await;
    assert_eq!(
        column(&site.exported("workers pilot"), "bonus"),
        ["0.00", "2.00"]
    );
    assert_has(
        &site.install.run("study show pilot").0,
        "The budget of $1.00 is reached",
    );
    site.apply(&file("19.20")).await.unwrap();
    assert!(is_admitted(&site, 4).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_plan_has_the_likely_and_the_highest_total_and_the_overview_goes_by_real_times() {
    let site = site("1,000.00").await;
    site.install.write("study.toml", file("300"));
    let told = site.install.run("study apply study.toml").1;
    assert_has(&told, "who cost $300.00 with the fee and before bonuses");
    assert_has(&told, "and the highest $540.00");
    assert_has(&told, "The budget of $300.00 is likely to be reached");

    site.finish_after(14, 1..=5).await;
    let overview = site
        .staff(Researcher)
        .await
        .get("/admin/studies/pilot")
        .await;
    overview.assert_says(200, "Projected total$420.00");
    overview.assert_says(200, "Each usable caption$4.20");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_listing_is_paused_once_the_budget_is_reached() {
    let prolific = StandIn::start().await;
    let site = Site::start_calling(Some(prolific.client()), |_| {}).await;
    site.import(1).await;
    site.open(&file("14.00")).await;
    let first: Worker = site.worker(1).await;
    site.worker(2).await;
    let staff = site.staff(Researcher).await;
    let overview = async || staff.get("/admin/studies/pilot").await;
    for _ in 0..500 {
        if overview()
            .await
            .text()
            .contains("Tacit has paused the listing")
        {
            break;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(prolific.account().study["status"], "PAUSED");
    first.finish().await;
    overview()
        .await
        .assert_says(200, "There is room again, so start it there");
}

#[tokio::test(flavor = "multi_thread")]
async fn outside_prolific_someone_is_asked_back_while_unfinished_work_holds_the_money() {
    let settings =
        "recruitment = 'panel'\ncaptions_per_image = 9\nbonus_cap = '2.00'\nbudget = '7.00'";
    let site = Site::with_study(1, &["coco"], settings).await;
    let first = site.panelist("ann").await;
    let come = async |id| site.stranger().get(&format!("/s/pilot?id={id}")).await;
    come("bo").await.assert_says(200, "come back later");
    first.finish().await;
    site.panelist("bo").await.finish().await;
    come("cy").await.assert_says(200, "This study is full");
}
