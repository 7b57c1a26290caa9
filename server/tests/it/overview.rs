//! Finding one's way: the overview's link, pace and money, the list of studies, and errors.

use tacit_domain::accounts::Role;
use tacit_domain::money::Money;
use tacit_service::{pay, study};

use crate::support::{Site, pilot_file};

const OVERVIEW: &str = "/admin/studies/pilot";

#[tokio::test(flavor = "multi_thread")]
async fn a_link_is_offered_only_if_someone_else_could_open_it() {
    let open = pilot_file(
        "hourly_rate = 0\nrecruitment = 'open'\n[[conditions]]\nname = 'a'\npreset = 'coco'",
    );
    for (address, offered, advice) in [
        (
            "http://localhost:9000",
            "--listen 0.0.0.0:9000",
            "no link to share yet",
        ),
        (
            "http://10.0.0.7:9000",
            "http://10.0.0.7:9000/s/pilot",
            "only on the network",
        ),
        (
            "http://tacit.example.org",
            "http://tacit.example.org/s/pilot",
            "is not https",
        ),
    ] {
        let site = Site::start_with(|config| config.public_url = address.parse().unwrap()).await;
        site.import(2).await;
        site.open(&open).await;
        let page = site.staff(Role::Researcher).await.get(OVERVIEW).await;
        page.assert_says(200, advice);
        assert_eq!(page.texts(".copy"), [offered]);
        assert_eq!(
            page.texts(".qr-code").len(),
            usize::from(offered.starts_with("http"))
        );
        assert!(!page.body.contains("localhost"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_overview_forecasts_the_finish_and_its_spending_is_the_payrolls() {
    let site = Site::with_study(2, &["coco"], "captions_per_image = 10\nbonus_cap = 2000").await;
    let staff = site.staff(Role::Researcher).await;
    site.finish_after(10, [1, 2]).await;
    staff
        .get(OVERVIEW)
        .await
        .assert_says(200, "Too few have finished");
    site.finish_after(14, [3, 4, 5]).await;
    site.worker(6).await;
    site.install
        .run("pay set pilot w0004 1500 --reason generated --confirm 1500");
    let page = staff.get(OVERVIEW).await;
    page.assert_says(
        200,
        "Likely to finish in about 24 minutes, at the pace of the last 5.",
    );
    page.assert_says(200, "$1,514.50 earned");

    let study = site.study().await;
    let payroll = pay::payroll(&site.core, &study).await.unwrap();
    let earned: Money = payroll
        .submissions
        .iter()
        .map(|one| one.base() + one.bonus())
        .sum();
    assert_eq!(
        study::budget::finances(&site.core, &study)
            .await
            .unwrap()
            .spending
            .earned,
        earned
    );
    let list = staff.get("/admin").await;
    list.assert_says(200, "Waiting for 5 more submissions");
    assert_eq!(list.texts(".covers img").len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_pay_tab_stays_once_anyone_was_offered_pay() {
    let file = |rate| {
        format!(
            "hourly_rate = {rate}\nrecruitment = 'panel'\n[[conditions]]\nname = 'a'\npreset = 'coco'"
        )
    };
    let site = Site::with_file(2, &file(15)).await;
    site.panelist("p1").await.finish().await;
    site.apply(&pilot_file(&file(0))).await.unwrap();
    let page = site
        .staff(Role::Researcher)
        .await
        .get(&format!("{OVERVIEW}/submissions"))
        .await;
    assert_eq!(page.texts(".sub-tabs a"), ["Submissions", "Pay"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_keeps_the_navigation_of_whoever_is_signed_in() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    for (path, status, tabs) in [
        ("/admin/nowhere", 404, 0),
        ("/admin/users", 403, 0),
        ("/admin/studies/pilot/submissions/99", 404, 6),
        ("/admin/studies/pilot/submissions/x", 400, 6),
        ("/admin/studies/pilot/nowhere", 404, 6),
    ] {
        let page = staff.get(path).await;
        page.assert_says(status, "Sign out");
        assert_eq!(page.texts(".tabs a").len(), tabs, "{path}");
    }
    let stranger = site.stranger().get("/admin/studies/pilot/nowhere").await;
    assert!(stranger.status == 404 && !stranger.body.contains("Describe photos"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_checkbox_turns_a_setting_on_and_off() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let path = format!("{OVERVIEW}/settings");
    for (posted, is_on) in [
        ("was-no_ai_notice=false&no_ai_notice=true", true),
        ("was-no_ai_notice=true", false),
    ] {
        staff
            .post_raw(&path, format!("{posted}&no_ai_notice=false"))
            .await;
        assert_eq!(site.study().await.settings.no_ai_notice, is_on);
        let ticked = staff.get(&path).await.texts("[name=no_ai_notice][checked]");
        assert_eq!(ticked.len(), usize::from(is_on));
    }
}
