//! Personal tokens, and what the API gives for them. `access` has who may call what.

use serde_json::Value;
use tacit_domain::accounts::Role;

use crate::support::{Browser, EIGHT_WORDS, Site, assert_has, rows};

const TOKENS: &str = "/admin/account/tokens";

fn bearer(site: &Site, token: &str) -> Browser {
    site.stranger()
        .with_header("authorization", &format!("Bearer {}", token.trim()))
}

#[tokio::test(flavor = "multi_thread")]
async fn the_api_gives_what_the_commands_print() {
    let site = Site::small().await;
    site.worker(1)
        .await
        .submit("finish", &[&format!("=two {EIGHT_WORDS}")], &[])
        .await;
    site.staff(Role::Researcher).await;
    let api = bearer(&site, &site.install.run("user token add researcher").0);
    let get = async |path: &str| api.get(&format!("/api/v1/studies{path}")).await;

    assert_eq!(
        serde_json::from_str::<Value>(&get("").await.body).unwrap()["studies"][0]["slug"],
        "pilot"
    );
    assert_eq!(
        serde_json::from_str::<Value>(&get("/pilot/results").await.body).unwrap(),
        site.results("")
    );
    for table in ["captions", "workers", "hits", "labels"] {
        for format in ["csv", "jsonl"] {
            assert_eq!(
                get(&format!("/pilot/{table}.{format}")).await.body,
                site.install
                    .run(&format!("export {table} pilot --raw --format {format}"))
                    .0
            );
        }
    }
    assert!(
        rows(get("/pilot/captions.csv").await.body.as_bytes())[0]["caption"].starts_with("=two")
    );
    for (path, status, words) in [
        ("/pilot/captions.csv?verifed=true", 400, "verifed"),
        ("/pilot/results?basline=x", 400, "basline"),
        ("/pilot/captions.xml", 404, "no such table"),
        ("/pilo/results", 404, "pilot"),
    ] {
        let answer = get(path).await;
        assert_eq!(
            (answer.status, answer.header("content-type")),
            (status, "application/json")
        );
        assert_has(&answer.body, words);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_is_shown_once_is_stored_as_a_digest_and_ends_when_revoked() {
    let site = Site::small().await;
    let owner = site.staff(Role::Researcher).await;
    let token = owner
        .post(TOKENS, &[("note", "<b>notebook</b>")])
        .await
        .texts("code.copy")
        .remove(0);
    let status = async || {
        bearer(&site, &token)
            .get("/api/v1/studies/pilot/results")
            .await
            .status
    };
    assert_eq!(status().await, 200);

    let page = owner.get("/admin/account").await;
    page.assert_says(200, "<b>notebook</b>");
    assert!(!page.body.contains(&token) && !site.install.run("user token list").0.contains(&token));
    site.install.run("backup backup.zip");
    let mut backup =
        zip::ZipArchive::new(std::fs::File::open(site.install.path("backup.zip")).unwrap())
            .unwrap();
    let mut stored = Vec::new();
    for index in 0..backup.len() {
        std::io::copy(&mut backup.by_index(index).unwrap(), &mut stored).unwrap();
    }
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("notebook") && !stored.contains(&token));

    let colleague = site.staff(Role::Reviewer).await;
    assert_eq!(colleague.post(TOKENS, &[("revoke", "1")]).await.status, 404);
    let admin = site.staff(Role::Admin).await;
    for (fields, expected) in [
        ([("action", "role"), ("role", "reviewer")], 403),
        ([("action", "role"), ("role", "researcher")], 200),
    ] {
        admin.post("/admin/users/1", &fields).await;
        assert_eq!(status().await, expected, "{fields:?}");
    }
    site.install.run("user token revoke 1");
    assert_eq!(status().await, 401);

    let next = bearer(&site, &site.install.run("user token add researcher").0);
    assert_eq!(next.get("/api/v1/studies").await.status, 200);
    for command in ["user disable researcher", "user enable researcher"] {
        site.install.run(command);
        assert_eq!(next.get("/api/v1/studies").await.status, 401, "{command}");
    }
}
