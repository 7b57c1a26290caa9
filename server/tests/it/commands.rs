//! The commands, run as the real binary beside a running server.

use std::io::Write;
use std::process::Stdio;

use tacit_domain::accounts::Role;

use crate::support::{
    EIGHT_WORDS, Install, PASSWORD, Site, Worker, column, link, rows, study_file,
};

#[tokio::test(flavor = "multi_thread")]
async fn both_presets_go_from_init_to_workers() {
    let site = Site::start().await;
    site.import(60).await;
    for (preset, workers, minimum) in [
        ("paper", "24 workers", "at least 8 words"),
        ("length", "5 workers", "at least 50 words"),
    ] {
        let (file, _) = site
            .install
            .run(&format!("study init --preset {preset} --image-set set"));
        site.install.write("study.toml", &file);
        assert!(
            site.install
                .run("study apply study.toml")
                .1
                .contains(workers)
        );
        site.stranger()
            .get(&link(preset, 1))
            .await
            .assert_says(200, "not open yet");

        site.install.run(&format!("study open {preset}"));
        let page = Worker::consent(site.stranger(), &link(preset, 1))
            .await
            .page()
            .await;
        page.assert_says(200, minimum);
        assert_eq!(page.texts("textarea").len(), 10);
        let (shown, _) = site.install.run(&format!("study show {preset}"));
        assert!(
            shown.contains("is open") && shown.ends_with(&file.replace("# bonus_cap", "bonus_cap")),
            "{shown}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_names_its_cause_and_changes_nothing() {
    let site = Site::small().await;
    let install = &site.install;
    let file = study_file("second", &["coco"], "");
    for (file, cause) in [
        (
            file.replace("'set'", "'sett'"),
            "line 3, image_set: “sett” is not an imported image set; did you mean “set”?",
        ),
        (
            study_file("second", &["coco"], "first_images = 3"),
            "line 7, first_images: the set has only 2 images",
        ),
        (
            study_file("second", &["coco"], "exclude_participants_of = 'pilto'"),
            "did you mean “pilot”?",
        ),
    ] {
        install.write("study.toml", file);
        let error = install.fail("study apply study.toml");
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        install
            .fail("results second")
            .contains("“second” is not a study")
    );
    assert!(
        install
            .fail("study apply missing.toml")
            .contains("cannot read missing.toml")
    );

    install.write("study.toml", file.replace("completion_code", "#"));
    install.run("study apply study.toml");
    assert!(
        install
            .fail("study open second")
            .contains("completion_code")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_file_applies_to_an_empty_install_and_opens_once_it_has_images() {
    let site = Site::start().await;
    site.install
        .write("study.toml", study_file("pilot", &["coco"], ""));
    assert!(
        site.install
            .run("study apply study.toml")
            .1
            .contains("no images yet")
    );
    assert!(
        site.install
            .fail("study open pilot")
            .contains("import images into “set” first")
    );
    site.import(3).await;
    site.install.run("study open pilot");
    assert_eq!(site.worker(1).await.texts().await.len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_is_the_same_by_page_and_by_command_and_safe_unless_raw() {
    let site = Site::small().await;
    let texts = [
        format!("=1+1, \"{EIGHT_WORDS}\"\n🐕"),
        format!("- {EIGHT_WORDS}"),
    ];
    site.worker(1)
        .await
        .submit("finish", &[&texts[0], &texts[1]], &[])
        .await;

    let (raw, _) = site.install.run("export captions pilot --raw");
    assert!(raw.starts_with(
        "caption_id,study,condition,image,caption,words,worker,status,active_seconds,submitted_at"
    ));
    assert_eq!(column(&rows(raw.as_bytes()), "caption"), texts);
    assert!(site.install.run("export workers pilot").0.contains("a0000"));
    assert!(!raw.contains("a0000"), "Prolific ids stay out of it");

    site.install.run("export captions pilot --output out.csv");
    let safe = std::fs::read_to_string(site.install.path("out.csv")).unwrap();
    assert!(safe.starts_with('\u{feff}'));
    assert_eq!(
        column(&rows(safe.as_bytes()), "caption"),
        texts.map(|text| format!("'{text}"))
    );
    assert_eq!(
        site.staff(Role::Researcher)
            .await
            .get("/admin/studies/pilot/export/captions")
            .await
            .body,
        safe
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_password_signs_in_and_ends_older_sessions() {
    let site = Site::start().await;
    let with_password = |arguments: &str, password: &str| {
        let mut command = site
            .install
            .command(&format!("user {arguments} --password-stdin"));
        let mut child = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        write!(child.stdin.take().unwrap(), "{password}\r\n").unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
    };
    assert!(with_password("add first --role admin", "short").contains("from 8 to"));
    assert!(with_password("add first --role admin", PASSWORD).contains("Added"));
    assert!(with_password("add FIRST --role reviewer", PASSWORD).contains("already a user"));
    let session = site.stranger().sign_in("first", PASSWORD).await;

    with_password("password first", "another password");
    assert_eq!(session.get("/admin").await.status, 303);
    site.stranger()
        .sign_in("first", "another password")
        .await
        .get("/admin")
        .await
        .assert_says(200, "No studies yet");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_database_from_a_newer_release_is_refused() {
    let install = Install::new().await;
    install.run("study list");
    let newer = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 SELECT 9999, description, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1";
    install.execute(newer).await;
    assert!(install.fail("study list").contains("newer release"));
}
