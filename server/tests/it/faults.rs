//! Commands that are killed, and databases and storage that are not as they should be.

use std::time::Duration;

use sqlx::{Connection, Executor, PgConnection};
use tacit_domain::results::export::Table;
use tacit_service::pay::statuses;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::prolific::with_finishers;
use crate::support::{Install, Process, Site, growing_delays, link, study_file};

const CAPTIONS: usize = 1_000;

/// Kills the command later and later until it finishes. Each time, `state` must be `old` or `new`.
fn assert_old_or_new<T: PartialEq + std::fmt::Debug>(
    install: &Install,
    command: &str,
    state: impl Fn() -> T,
    new: &T,
) {
    let old = state();
    assert_ne!(old, *new);
    for delay in growing_delays() {
        install.kill_after(command, delay);
        let now = state();
        if now == *new {
            return;
        }
        assert_eq!(now, old, "{command}, killed after {delay:?}");
        assert!(
            delay < Duration::from_mins(1),
            "{command} never got through"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_command_leaves_the_old_state_or_the_new() {
    let site = Site::small().await;
    let install = &site.install;
    let rows: Vec<_> = (0..CAPTIONS)
        .map(|number| format!("named-coco,scene-001.png,no dog k{number}\n"))
        .collect();
    install.write(
        "captions.csv",
        format!("condition,image,caption\n{}", rows.concat()),
    );
    let count = |install: &Install, table: &str| {
        install
            .run(&format!("export {table} pilot"))
            .0
            .lines()
            .count()
            - 1
    };
    assert_old_or_new(
        install,
        "captions import pilot captions.csv",
        || count(install, "captions"),
        &CAPTIONS,
    );

    install.write(
        "study.toml",
        study_file("pilot", &["coco"], "") + "[[types]]\nname = 'negation'\nkeywords = ['no']",
    );
    let lexicon_and_hits = || {
        (
            install.run("study show pilot").0.contains("\"no\""),
            count(install, "hits"),
        )
    };
    assert_old_or_new(
        install,
        "study apply study.toml",
        lexicon_and_hits,
        &(true, CAPTIONS),
    );

    // Restoring the file below shows that it was whole as soon as it was there.
    assert_old_or_new(
        install,
        "backup all.zip",
        || install.path("all.zip").exists(),
        &true,
    );
    let copy = Install::new().await;
    copy.write("all.zip", std::fs::read(install.path("all.zip")).unwrap());
    let restored = || {
        copy.run("study list")
            .0
            .contains("pilot")
            .then(|| count(&copy, "hits"))
    };
    assert_old_or_new(&copy, "restore all.zip", restored, &Some(CAPTIONS));
    assert_eq!(site.export(Table::Hits, false).await.len(), CAPTIONS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_cannot_reach_its_photos_is_not_healthy() {
    let site = Site::small().await;
    assert_eq!(site.stranger().get("/healthz").await.status, 200);
    std::fs::remove_dir_all(site.install.path("data/photos")).unwrap();
    let server = Process::serve(&site.install, "server", "").await;
    server
        .browser()
        .get("/healthz")
        .await
        .assert_says(503, "--images-url");
    assert!(server.log().contains("the photos cannot be reached"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a PostgreSQL server, in TACIT_TEST_POSTGRES"]
async fn on_postgres_the_health_check_gives_up_on_a_database_that_does_not_answer() {
    let site = Site::small().await;
    // Nothing can keep SQLite's readers waiting.
    let url = site.install.postgres_url();
    let mut other = PgConnection::connect(url).await.unwrap();
    other.execute("BEGIN; LOCK TABLE images").await.unwrap();
    site.stranger()
        .get("/healthz")
        .await
        .assert_says(503, "the database cannot be reached");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a PostgreSQL server, in TACIT_TEST_POSTGRES"]
async fn on_postgres_a_write_gives_up_on_a_lock_that_is_never_released() {
    let site = Site::small().await;
    let url = site.install.postgres_url();
    let mut other = PgConnection::connect(url).await.unwrap();
    other
        .execute("BEGIN; SELECT 1 FROM studies FOR NO KEY UPDATE")
        .await
        .unwrap();
    site.stranger()
        .post(&link("pilot", 1), &[("consent", "yes")])
        .await
        .assert_says(500, "nothing was changed");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a PostgreSQL server, in TACIT_TEST_POSTGRES"]
async fn on_postgres_the_timed_sync_passes_over_a_locked_study() {
    let (site, prolific) = with_finishers(1, "").await;
    let url = site.install.postgres_url();
    let mut other = PgConnection::connect(url).await.unwrap();
    other
        .execute("BEGIN; SELECT 1 FROM studies FOR NO KEY UPDATE")
        .await
        .unwrap();
    statuses::sync_due(&site.core).await.unwrap();
    assert_eq!(prolific.calls("GET submissions"), 0);

    other.execute("COMMIT").await.unwrap();
    statuses::sync_due(&site.core).await.unwrap();
    assert_eq!(prolific.calls("GET submissions"), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_does_not_start_on_a_database_that_takes_no_writes() {
    let install = Install::new().await;
    install.run("study list");
    assert_eq!(
        install.path("data/tacit.db").exists(),
        install.database_url.is_none()
    );
    assert!(
        !install.path("data/tacit.db-wal").exists(),
        "a command leaves one whole file"
    );
    if let Some(url) = &install.database_url {
        let name = url::Url::parse(url).unwrap().path()[1..].to_owned();
        install
            .execute(&format!(
                "ALTER DATABASE {name} SET default_transaction_read_only = on"
            ))
            .await;
    } else {
        // Permissions would not hold root back. A file of a later write version is read-only to all.
        let path = install.path("data/tacit.db");
        let mut file = std::fs::read(&path).unwrap();
        file[18] = 3;
        std::fs::write(path, file).unwrap();
    }
    let mut server = Process::start(&install, "server", "");
    server.logged_after("the database takes no ").await;
    assert!(!server.ends_well());
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_new_database_is_private_even_in_a_folder_that_is_not() {
    use std::os::unix::fs::PermissionsExt;
    let install = Install::new().await;
    install.write("data/shared", "");
    install.run("study list --database-url=");
    assert_eq!(
        install
            .path("data/tacit.db")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connection_pooler_and_a_sub_path_are_named_at_start() {
    let install = Install::new().await;
    let refusal = install.fail("serve --public-url https://example.org/tacit");
    assert!(
        refusal.contains("cannot be served under a sub-path"),
        "{refusal}"
    );

    // This answers a client's first message as PgBouncer 1.18 does.
    let pooler = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!(
        "postgres://tacit@{}/tacit?sslmode=disable",
        pooler.local_addr().unwrap()
    );
    let refuse = tokio::spawn(async move {
        let (mut client, _) = pooler.accept().await.unwrap();
        let length = client.read_u32().await.unwrap();
        client
            .read_exact(&mut vec![0; length as usize - 4])
            .await
            .unwrap();
        let fields = b"SFATAL\0C08P01\0Munsupported startup parameter: extra_float_digits\0\0";
        let length = u32::try_from(4 + fields.len()).unwrap().to_be_bytes();
        client
            .write_all(&[b"E".as_slice(), &length, fields].concat())
            .await
            .unwrap();
    });
    assert!(
        install
            .fail(&format!("study list --database-url {url}"))
            .contains("such as PgBouncer")
    );
    refuse.await.unwrap();
}
