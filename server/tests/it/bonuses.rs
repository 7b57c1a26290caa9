//! The bonus cap, a bonus that is set by hand, and what a payment's page says.

use tacit_domain::accounts::Role::{Admin, Researcher};

use crate::prolific::{PAY, with_finishers};
use crate::released::{as_left_by, releases};
use crate::support::{Browser, Page, Site, assert_has, column, rows};

const SUBMISSION: &str = "/admin/studies/pilot/submissions/1";
const SETTINGS: &str = "/admin/studies/pilot/settings";

async fn on_panel(terms: &str) -> Site {
    let condition = "[[conditions]]\nname = 'only'\npreset = 'coco'";
    Site::with_file(1, &format!("recruitment = 'panel'\n{terms}\n{condition}")).await
}

async fn cap(site: &Site) -> String {
    let terms = site.study().await.settings.terms;
    terms.currency.format(terms.bonus_cap)
}

/// Starts a site whose one worker has earned a bonus of $1.00.
async fn with_finisher() -> Site {
    let site = Site::small().await;
    site.finish_after(14, [1]).await;
    site
}

async fn set_bonus(staff: &Browser, form: &Page, fields: &[(&str, &str)]) -> Page {
    let fields = [&[("decision", "bonus")], fields].concat();
    staff.submit(SUBMISSION, form, &fields).await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_default_cap_suits_the_currency() {
    let site = on_panel("hourly_rate = 1500\ncurrency = 'JPY'").await;
    let worker = site.panelist("ana").await;
    site.wait(14 * 60);
    worker.finish().await;
    assert_eq!(site.workers("bonus").await, ["100"]);
    assert_eq!(cap(&site).await, "1,000 JPY");
    assert_eq!(cap(&on_panel("hourly_rate = 30").await).await, "$10.00");

    let edited = site
        .install
        .run("study init --image-set set")
        .0
        .replace("slug = \"paper\"", "slug = \"tokyo\"")
        .replace("\"prolific\"", "\"panel\"")
        .replace("\"USD\"", "\"JPY\"")
        .replace("\"15.00\"", "\"1200\"");
    let terms = site.apply(&edited).await.unwrap().settings.terms;
    assert_eq!(terms.currency.format(terms.bonus_cap), "800 JPY");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cap_that_is_left_alone_follows_a_change_of_currency() {
    let yen = ("currency", "JPY");
    let rate = ("hourly_rate", "1500");
    for (terms, saves, expected) in [
        ("", vec![vec![yen, rate]], "1,000 JPY"),
        ("", vec![vec![yen], vec![rate]], "1,000 JPY"),
        ("bonus_cap = '7.50'", vec![vec![yen, rate]], "750 JPY"),
        ("", vec![vec![yen, rate, ("bonus_cap", "30")]], "30 JPY"),
        ("", vec![vec![("hourly_rate", "30")]], "$10.00"),
    ] {
        let site = on_panel(&format!("hourly_rate = 15\n{terms}")).await;
        let staff = site.staff(Researcher).await;
        for changes in &saves {
            let form = staff.get(SETTINGS).await;
            assert_eq!(staff.submit(SETTINGS, &form, changes).await.status, 303);
        }
        assert_eq!(cap(&site).await, expected, "{terms} {saves:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shortfall_is_added_to_a_bonus_that_was_set_by_hand() {
    let (site, prolific) = with_finishers(1, "").await;
    site.install.run("pay set pilot w0001 1.20 --reason Thanks");
    prolific.account().study["reward"] = 200.into();
    let staff = site.staff(Researcher).await;
    staff.post(PAY, &[("action", "sync")]).await;
    assert_eq!(site.workers("bonus").await, ["1.70"]);
    staff
        .get(PAY)
        .await
        .assert_says(200, "$0.50 of it for the base");

    let said = site.install.run("pay set pilot w0001 3 --reason Slow").1;
    assert_has(&said, "is $3.50, of which $0.50 makes up their base");
    site.install
        .run("pay set pilot w0001 1 --reason Raised --without-shortfall");
    assert_eq!(site.workers("bonus").await, ["1.00"]);
    staff
        .get(PAY)
        .await
        .assert_says(200, "may not make up for it");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_adds_no_shortfall_to_a_bonus_that_was_set_to_cover_it() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    install
        .execute("UPDATE submissions SET prolific_reward = 100 WHERE id = 2")
        .await;
    let workers = rows(install.run("export workers pilot --all --raw").0.as_bytes());
    assert_eq!(column(&workers, "base")[1], "1.00");
    assert_eq!(column(&workers, "bonus")[1], "2.00");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_large_bonus_must_be_confirmed() {
    let site = with_finisher().await;
    let command = "pay set pilot w0001 250 --reason Slow";
    assert_has(&site.install.fail(command), "--confirm 250.00");
    site.install.fail(&format!("{command} --confirm 2.50"));

    let staff = site.staff(Researcher).await;
    let form = staff.get(SUBMISSION).await;
    let asked = set_bonus(&staff, &form, &[("amount", "250"), ("why", "Slow")]).await;
    asked.assert_says(422, "$250.00 is a large bonus");
    assert_eq!(site.workers("bonus").await, ["1.00"]);
    let offered = asked.attributes("[name=confirmed]", "value");
    let tick = ("confirmed", offered[0].as_str());
    let other = set_bonus(&staff, &asked, &[tick, ("amount", "2500")]).await;
    other.assert_says(422, "$2,500.00 is a large bonus");
    set_bonus(&staff, &asked, &[tick]).await;
    assert_eq!(site.workers("bonus").await, ["250.00"]);

    site.install
        .run("pay set pilot w0001 300 --reason Slow --confirm 300");
    assert_eq!(site.workers("bonus").await, ["300.00"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_form_does_not_undo_a_colleagues_bonus() {
    let site = with_finisher().await;
    let (first, second) = (site.staff(Researcher).await, site.staff(Admin).await);
    let old = second.get(SUBMISSION).await;
    let form = first.get(SUBMISSION).await;
    for _double_click in 0..2 {
        let set = set_bonus(&first, &form, &[("amount", "3"), ("why", "Slow line")]).await;
        assert_eq!(set.status, 303);
    }
    let refused = set_bonus(&second, &old, &[]).await;
    refused.assert_says(422, "has been changed since");
    refused.assert_says(422, "Slow line");
    assert_eq!(site.workers("bonus_reason").await, ["Slow line"]);

    set_bonus(&second, &refused, &[]).await;
    assert_eq!(site.workers("bonus").await, ["1.00"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_payments_page_says_what_became_of_it() {
    let site = with_finisher().await;
    let staff = site.staff(Researcher).await;
    let reserve = async || {
        let reserved = staff.post(PAY, &[("action", "reserve")]).await;
        reserved.location().to_owned()
    };
    let cancelled = reserve().await;
    staff.post(&cancelled, &[("action", "cancelled")]).await;
    staff.get(&cancelled).await.assert_says(200, "due again");

    let paid = reserve().await;
    staff.post(&paid, &[("action", "paid")]).await;
    let receipt = staff.get(&paid).await;
    receipt.assert_says(200, "Paid $1.00 on 2 March 2026.");
    receipt.assert_says(200, "Mark as not paid");
    assert!(!receipt.text().contains("never paid"));

    let refused = staff.post(&cancelled, &[("action", "paid")]).await;
    for page in [staff.get(&cancelled).await, refused] {
        let text = page.text();
        assert_has(&text, "Payment 2");
        assert!(!text.contains("due again") && !text.contains("paid after all"));
    }
}
