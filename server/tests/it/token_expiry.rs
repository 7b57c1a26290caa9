//! An API token ends with time, and with its owner's password.

use tacit_domain::accounts::Role;

use crate::released::{as_left_by, releases};
use crate::support::{PASSWORD, Page, Site, assert_has};

const DAY: u64 = 24 * 60 * 60;

async fn call(site: &Site, token: &str) -> Page {
    let bearer = format!("Bearer {}", token.trim());
    let caller = site.stranger().with_header("authorization", &bearer);
    caller.get("/api/v1/studies").await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_expires_after_90_days_and_says_so() {
    let site = Site::start().await;
    let owner = site.staff(Role::Researcher).await;
    let made = owner.post("/admin/account/tokens", &[]).await;
    let token = made.texts("code.copy").remove(0);
    site.wait(90 * DAY - 1);
    assert_eq!(call(&site, &token).await.status, 200);
    site.wait(1);
    let refusal = call(&site, &token).await;
    assert_eq!(refusal.status, 401);
    assert_has(&refusal.body, "this token expired on 2026-05-31");

    assert_has(&made.body, "2026-05-31");
    assert_has(&site.install.run("user token list").0, "2026-05-31");
    let owner = site.stranger().sign_in("researcher", PASSWORD).await;
    let page = owner.get("/admin/account").await;
    assert_eq!(page.texts("table .badge"), ["expired"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_password_ends_its_owners_tokens_and_nobody_elses() {
    let site = Site::start().await;
    let owner = site.staff(Role::Researcher).await;
    let admin = site.staff(Role::Admin).await;
    let of_admin = site.install.run("user token add admin").0;
    let own = [("current", PASSWORD), ("password", "another horse")];
    let reset = [("action", "password"), ("password", "a third horse")];
    for (browser, path, form) in [
        (owner, "/admin/account", own),
        (admin, "/admin/users/1", reset),
    ] {
        let token = site.install.run("user token add researcher").0;
        assert_eq!(browser.post(path, &form).await.status, 303);
        assert_eq!(call(&site, &token).await.status, 401, "{path}");
    }
    assert_eq!(call(&site, &of_admin).await.status, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_from_before_the_upgrade_gets_as_long_as_a_new_one() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    install
        .execute("UPDATE api_tokens SET created_at = '2020-01-01T00:00:00+00:00'")
        .await;
    install.run("user token add admin");
    let list = install.run("user token list").0;
    let expiries: Vec<chrono::NaiveDate> = (list.lines().skip(1))
        .map(|line| line.rsplit(' ').next().unwrap().parse().unwrap())
        .collect();
    // Midnight may fall between the two.
    assert!((0..=1).contains(&(expiries[1] - expiries[0]).num_days()));
}
