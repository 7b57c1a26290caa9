//! Managing staff accounts.

use tacit_domain::accounts::Role::{Admin, Reviewer};
use tacit_service::accounts::setup;

use crate::support::{PASSWORD, Site};

#[tokio::test(flavor = "multi_thread")]
async fn the_setup_link_makes_one_admin_however_many_try_it() {
    let site = Site::start().await;
    let new_link = async || {
        format!(
            "/setup/{}",
            setup::new_link(&site.core).await.unwrap().unwrap()
        )
    };
    let old = new_link().await;
    site.wait(24 * 60 * 60);
    site.stranger()
        .get(&old)
        .await
        .assert_says(404, "more than a day old");

    let link = new_link().await;
    let other = new_link().await;
    let make = async |link, name, password| {
        site.stranger()
            .post(link, &[("name", name), ("password", password)])
            .await
    };
    make(&link, "first", "short")
        .await
        .assert_says(422, "from 8 to");
    let (first, second) = tokio::join!(
        make(&link, "first", PASSWORD),
        make(&other, "second", PASSWORD)
    );
    assert_eq!(
        [
            first.status.min(second.status),
            first.status.max(second.status)
        ],
        [303, 404]
    );
    assert_eq!(site.install.run("user list").0.matches("admin").count(), 1);
    assert_eq!(setup::new_link(&site.core).await.unwrap(), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn disabling_and_resetting_end_sessions_and_a_new_role_holds_at_once() {
    let site = Site::start().await;
    let admin = site.staff(Admin).await;
    let new = [
        ("name", "Second"),
        ("role", "reviewer"),
        ("password", PASSWORD),
    ];
    assert_eq!(admin.post("/admin/users", &new).await.status, 303);
    admin
        .post("/admin/users", &new)
        .await
        .assert_says(422, "already a user");
    let change = async |fields: &[(&str, &str)]| {
        assert_eq!(admin.post("/admin/users/2", fields).await.status, 303);
    };

    let user = site.stranger().sign_in("second", PASSWORD).await;
    assert_eq!(user.get("/admin/images").await.status, 403);
    change(&[("action", "role"), ("role", "researcher")]).await;
    assert_eq!(user.get("/admin/images").await.status, 200);

    change(&[("action", "disable")]).await;
    site.stranger()
        .post("/login", &new)
        .await
        .assert_says(422, "name or the password is wrong");
    change(&[("action", "enable")]).await;
    assert_eq!(user.get("/admin").await.location(), "/login");

    let user = site.stranger().sign_in("second", PASSWORD).await;
    change(&[("action", "password"), ("password", "another one")]).await;
    assert_eq!(user.get("/admin").await.location(), "/login");
    site.stranger().sign_in("second", "another one").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn there_is_always_an_admin() {
    let site = Site::start().await;
    let admin = site.staff(Admin).await;
    admin
        .post("/admin/users/1", &[("action", "disable")])
        .await
        .assert_says(422, "the only admin");
    assert!(
        site.install
            .fail("user role admin reviewer")
            .contains("the only admin")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn changing_ones_password_takes_the_old_one_and_ends_the_other_sessions() {
    let site = Site::start().await;
    let here = site.staff(Reviewer).await;
    let elsewhere = site.stranger().sign_in("reviewer", PASSWORD).await;
    let change = async |current| {
        here.post(
            "/admin/account",
            &[("current", current), ("password", "another one")],
        )
        .await
    };
    change("a guess")
        .await
        .assert_says(422, "current password is wrong");
    let changed = change(PASSWORD).await;
    site.stranger()
        .with_cookie_of(&changed)
        .follow(changed)
        .await
        .assert_says(200, "is changed");
    assert_eq!(elsewhere.get("/admin").await.location(), "/login");
}
