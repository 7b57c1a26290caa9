//! Who may call what, and how staff sign in.

mod routes;

use std::collections::BTreeSet;

use reqwest::Method;
use tacit_domain::accounts::Role::{Admin, Researcher, Reviewer};

use self::routes::{API_ROUTES, ROUTES};
use crate::benchmarks;
use crate::support::{PASSWORD, Page, Site, study_file};

#[tokio::test(flavor = "multi_thread")]
async fn the_api_admits_tokens_by_their_owners_role_and_no_cookie() {
    let site = Site::small().await;
    let mut callers = vec![
        (None, site.stranger()),
        (
            None,
            site.stranger()
                .with_header("authorization", "Bearer tacit_unknown"),
        ),
    ];
    for role in [Reviewer, Researcher, Admin] {
        callers.push((None, site.staff(role).await));
        let token = site.install.run(&format!("user token add {role}")).0;
        callers.push((
            Some(role),
            site.stranger()
                .with_header("authorization", &format!("Bearer {}", token.trim())),
        ));
    }
    for (role, browser) in &callers {
        for &(pattern, least) in API_ROUTES {
            let path = pattern
                .replace("{slug}", "pilot")
                .replace("{file}", "workers.csv");
            let expected = role.map_or(401, |role| if role < least { 403 } else { 200 });
            assert_eq!(
                browser.get(&path).await.status,
                expected,
                "{path} as {role:?}"
            );
            assert_eq!(browser.post(&path, &[]).await.status, 405);
        }
        if role.is_some() {
            assert!(
                browser.get("/admin").await.location().starts_with("/login"),
                "a token opens no page"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_route_admits_its_roles_and_no_others() {
    let served = tacit::http::route_table();
    let served: BTreeSet<_> = served
        .iter()
        .map(|(method, path)| (method.as_str(), *path))
        .collect();
    assert_eq!(
        served,
        ROUTES
            .iter()
            .map(|&(method, path, _)| (method, path))
            .chain(API_ROUTES.iter().map(|&(path, _)| ("GET", path)))
            .collect()
    );

    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(14 * 60);
    worker.finish().await;
    let mut callers = vec![(None, site.stranger()), (None, worker.browser.clone())];
    for role in [Reviewer, Researcher, Admin] {
        callers.push((Some(role), site.staff(role).await));
    }
    callers[4]
        .1
        .post("/admin/studies/pilot/pay", &[("action", "reserve")])
        .await;
    let release = [("name", "data"), ("version", "1"), ("licence", "mit")];
    callers[4]
        .1
        .post("/admin/studies/pilot/release", &release)
        .await;
    crate::audit_objects::write_files(&site.install);
    site.install
        .run("audit captions.csv --objects instances.json --save corpus");
    site.install.run("audit captions.csv --save other");
    let planned =
        study_file("planned", &["coco", "ours"], "") + "[plan]\nprimary = ['named-ours:counting']";
    site.apply(&planned).await.unwrap();
    benchmarks::import_places(&site.install, 2);
    benchmarks::add_model(&site.install, "m", 2, |_| true);
    let recording = crate::speech::recorded_elsewhere(&site).await;
    let parameters = [
        ("{slug}/recordings/{id}", recording.as_str()),
        ("{slug}/plan/file", "planned/plan/file"),
        ("audit-words", "audit-words?first=corpus&second=other"),
        ("{slug}", "pilot"),
        ("{id}", "1"),
        ("audits/{audit}/export/{table}", "audits/corpus/export/hits"),
        ("{table}", "workers"),
        ("{set}", "set"),
        ("{audit}", "corpus"),
        ("{benchmark}", "places"),
        ("benchmark-tables/{file}", "benchmark-tables/accuracy.csv"),
        ("files/{file}", "files/comparison.csv"),
        ("release/{file}", "release/data-1.0.0.zip"),
        ("{file}", "workers.csv"),
        ("{token}", worker.path.trim_start_matches("/w/")),
    ];
    for &(method, pattern, least) in ROUTES {
        let path = parameters
            .iter()
            .fold(pattern.to_owned(), |path, (name, value)| {
                path.replace(name, value)
            });
        for (role, browser) in &callers {
            let page = Page::of(browser.request(method.parse().unwrap(), &path)).await;
            let context = format!("{method} {path} as {role:?} gave {}", page.status);
            let is_sent_to_sign_in = page.status == 303 && page.location().starts_with("/login");
            match (role, least) {
                (None, Some(_)) => assert!(is_sent_to_sign_in, "{context}"),
                (Some(role), Some(least)) if *role < least => {
                    assert_eq!(page.status, 403, "{context}");
                }
                (_, Some(_)) if method == "GET" => assert_eq!(page.status, 200, "{context}"),
                (_, Some(_)) => assert!(!is_sent_to_sign_in && page.status != 403, "{context}"),
                (_, None) => assert_ne!(page.status, 403, "{context}"),
            }
            assert!(page.status < 500, "{context}");
            let policy = page.header("content-security-policy");
            assert!(
                policy.starts_with("default-src 'none'") && !policy.contains("unsafe-inline"),
                "{context}"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_staff_post_is_taken_from_another_site() {
    let site = Site::small().await;
    let admin = site.staff(Admin).await;
    let is_staff_post =
        |route: &&(&str, &str, _)| route.0 == "POST" && !["/s/", "/w/"].contains(&&route.1[..3]);
    for (_, pattern, _) in ROUTES.iter().filter(is_staff_post) {
        for (name, value) in [
            ("origin", "https://example.org"),
            ("origin", "null"),
            ("sec-fetch-site", "same-site"),
        ] {
            let request = admin.request(Method::POST, &pattern.replace("{slug}", "pilot"));
            Page::of(request.header(name, value))
                .await
                .assert_says(403, "another site");
        }
    }
    let same_site = admin.with_header("origin", &site.url);
    assert_eq!(
        same_site
            .post("/admin/studies/pilot/state", &[("state", "paused")])
            .await
            .status,
        303
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn sign_in_reveals_no_names_and_is_throttled() {
    let site = Site::start().await;
    site.staff(Admin).await;
    let attempt = async |name, password| {
        site.stranger()
            .post("/login", &[("name", name), ("password", password)])
            .await
    };
    for name in ["admin", "nobody"] {
        for _ in 0..6 {
            attempt(name, "wrong")
                .await
                .assert_says(422, "The name or the password is wrong");
        }
        attempt(name, PASSWORD)
            .await
            .assert_says(429, "Too many attempts");
    }
    site.wait(60);
    for _ in 0..8 {
        assert_eq!(
            attempt(" Admin", PASSWORD).await.location(),
            "/admin",
            "right ones are not counted"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_cookie_suits_the_public_url_and_sign_in_leads_only_to_our_own_pages() {
    for (url, is_secure) in [
        ("http://lab.example.org", false),
        ("https://lab.example.org", true),
    ] {
        let site = Site::start_with(|config| config.public_url = url.parse().unwrap()).await;
        site.staff(Admin).await;
        let credentials = [("name", "admin"), ("password", PASSWORD)];
        let login = site.stranger().get("/admin/studies/x/results").await;
        let answer = site.stranger().post(login.location(), &credentials).await;
        assert_eq!(answer.location(), "/admin/studies/x/results");
        let cookie = answer.header("set-cookie");
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"));
        assert_eq!(cookie.contains("Secure"), is_secure);
        assert_eq!(
            site.stranger()
                .post("/login?next=//example.org", &credentials)
                .await
                .location(),
            "/admin"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_ends_with_signing_out_and_with_age() {
    let site = Site::start().await;
    let first = site.staff(Admin).await;
    let second = site.staff(Reviewer).await;
    first.post("/logout", &[]).await;
    assert_eq!(
        (
            first.get("/admin").await.status,
            second.get("/admin").await.status
        ),
        (303, 200)
    );
    site.wait(14 * 24 * 60 * 60);
    assert_eq!(second.get("/admin").await.location(), "/login");
}
