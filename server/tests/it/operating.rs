//! Running a server: faults, logs, metrics and the doctor.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::{join_all, select_all};
use reqwest::Method;
use sqlx::{Connection, Executor, PgConnection};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{
    Browser, EIGHT_WORDS, Install, Process, Site, Worker, column, frequencies, ids, link, rows,
    study_file,
};

const FORM: &str = "Content-Type: application/x-www-form-urlencoded";

/// Reads all that the server sends until it closes the connection.
async fn answer(mut socket: TcpStream) -> String {
    let mut text = String::new();
    tokio::time::timeout(Duration::from_secs(20), socket.read_to_string(&mut text))
        .await
        .unwrap()
        .ok();
    text
}

/// Opens a connection, and sends the start of a request.
async fn send(address: &str, start: &str) -> TcpStream {
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(start.as_bytes()).await.unwrap();
    socket
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_under_load_loses_nothing_that_was_acknowledged() {
    let site = Site::with_study(16, &["coco"], "images_per_worker = 1").await;
    let server = Process::serve(&site.install, "first", "").await;
    let saves = Arc::new(AtomicUsize::new(0));
    let mut typists = Vec::new();
    for number in 0..16 {
        let worker = Worker::consent(server.browser(), &link("pilot", number)).await;
        let saves = Arc::clone(&saves);
        typists.push(tokio::spawn(async move {
            let mut acknowledged = 0;
            loop {
                let save = worker
                    .browser
                    .request(Method::POST, &worker.path)
                    .header("content-type", "application/x-www-form-urlencoded");
                let Ok(answer) = save
                    .body(format!("caption-1={}&action=save", acknowledged + 1))
                    .send()
                    .await
                else {
                    return acknowledged;
                };
                assert_eq!(answer.status(), 303);
                acknowledged += 1;
                saves.fetch_add(1, Ordering::Relaxed);
            }
        }));
    }
    while saves.load(Ordering::Relaxed) < 400
        && !typists.iter().any(tokio::task::JoinHandle::is_finished)
    {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    drop(server);
    assert!(
        saves.load(Ordering::Relaxed) >= 400,
        "a save failed before the kill"
    );

    let stored = column(&site.export(Table::Captions, true).await, "caption");
    assert_eq!(stored.len(), 16);
    for (stored, acknowledged) in stored.iter().zip(join_all(typists).await) {
        assert!(stored.parse::<usize>().unwrap() >= acknowledged.unwrap());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_design_is_exact_though_one_of_two_servers_dies() {
    let install = Install::new().await.with_bucket();
    for number in 1..=6 {
        install.write(&format!("photos/{number}.png"), draw(number));
    }
    install.write(
        "study.toml",
        study_file("pilot", &["coco", "ours"], "images_per_worker = 1"),
    );
    for command in [
        "images import set photos",
        "study apply study.toml",
        "study open pilot",
    ] {
        install.run(command);
    }
    assert_ne!(install.has_bucket(), install.path("data/photos").exists());
    let servers = [
        Process::serve(&install, "first", "").await,
        Process::serve(&install, "second", "").await,
    ];
    let links: Vec<_> = (0..12).map(|number| link("pilot", number)).collect();
    let arrivals = links
        .iter()
        .enumerate()
        .map(|(at, link)| Worker::consent(servers[at % 2].browser(), link));
    let mut workers = join_all(arrivals).await;

    // It dies with finishes under way, each of which is then sent again.
    let [dying, living] = servers;
    let finish = |worker: &Worker| {
        let request = worker
            .browser
            .request(Method::POST, &worker.path)
            .header("content-type", "application/x-www-form-urlencoded");
        tokio::spawn(
            request
                .body(format!(
                    "action=finish&caption-1={}",
                    EIGHT_WORDS.replace(' ', "+")
                ))
                .send(),
        )
    };
    let (_, _, under_way) = select_all(workers[..8].iter().map(finish)).await;
    drop(dying);
    join_all(under_way).await;
    for worker in &mut workers {
        worker.browser = living.browser();
    }
    let photo = workers[10].page().await.attributes("img", "src").remove(0);
    assert_eq!(living.browser().get(&photo).await.status, 200);
    join_all(workers.iter().map(Worker::finish)).await;

    let captions = rows(install.run("export captions pilot --all").0.as_bytes());
    assert_eq!(
        frequencies(
            captions
                .iter()
                .map(|row| (&row["condition"], &row["image"]))
        ),
        [1; 12]
    );
    assert_eq!(column(&captions, "status"), ["counted"; 12]);
    assert!(install.run("backup all.zip").1.contains("6 photos"));
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_lets_a_request_in_flight_finish() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let mut server = Process::serve(&site.install, "server", "").await;
    let body = "caption-1=half+and+half";
    let start = format!(
        "POST {} HTTP/1.1\r\nHost: x\r\n{FORM}\r\nContent-Length: {}\r\nExpect: 100-continue\r\n\r\n",
        worker.path,
        body.len()
    );
    let mut socket = send(&server.address, &start).await;
    // The go-ahead shows that the request has begun.
    socket.read_exact(&mut [0; 25]).await.unwrap();
    server.terminate();
    while TcpStream::connect(&server.address).await.is_ok() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }

    socket.write_all(body.as_bytes()).await.unwrap();
    assert!(answer(socket).await.starts_with("HTTP/1.1 303") && server.ends_well());
    assert_eq!(worker.texts().await[0], "half and half");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_or_oversized_request_is_cut_off() {
    let site = Site::start_with(|config| config.client_timeout = Duration::from_millis(300)).await;
    let address = site.url.trim_start_matches("http://");
    assert_eq!(
        answer(send(address, "GET /healthz HTTP/1.1\r\nHos").await).await,
        ""
    );
    let stalled =
        format!("POST /login HTTP/1.1\r\nHost: x\r\n{FORM}\r\nContent-Length: 99\r\n\r\nname=");
    assert!(
        answer(send(address, &stalled).await)
            .await
            .starts_with("HTTP/1.1 400")
    );

    let site = Site::start().await;
    let cookie = site
        .staff(Role::Admin)
        .await
        .request(Method::GET, "/")
        .build()
        .unwrap()
        .headers()["cookie"]
        .clone();
    let huge = format!(
        "POST /admin/images HTTP/1.1\r\nHost: x\r\nConnection: close\r\nCookie: {}\r\nContent-Length: 9000000000\r\n\r\n",
        cookie.to_str().unwrap()
    );
    assert!(
        answer(send(site.url.trim_start_matches("http://"), &huge).await)
            .await
            .contains("limit of 5 GB")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn logs_and_metrics_name_routes_and_nothing_of_a_worker() {
    let site = Site::small().await;
    let mut server = Process::serve(
        &site.install,
        "server",
        "--log-format json --log-level debug --metrics-listen 127.0.0.1:0",
    )
    .await;
    let worker = Worker::consent(
        server.browser().with_header("x-forwarded-for", "192.0.2.7"),
        &link("pilot", 1),
    )
    .await;
    worker.finish().await;
    assert_eq!(server.browser().get("/metrics").await.status, 404);

    let metrics = Browser::new(&server.logged_after("Metrics at ").await)
        .get("")
        .await
        .body;
    assert!(
        metrics
            .contains(r#"tacit_requests_total{method="POST",route="/w/{token}",status="303"} 1"#),
        "{metrics}"
    );
    let log = server.log();
    let mut events = log
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert!(
        events.any(|event| event["route"] == "/s/{slug}" && event["status"] == 303),
        "{log}"
    );
    for secret in [
        &ids(1).participant,
        &ids(1).submission,
        &worker.path[3..],
        "sandy",
        "192.0.2.7",
    ] {
        assert!(
            !log.contains(secret) && !metrics.contains(secret),
            "{secret}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_doctor_finds_lost_photos() {
    let site = Site::small().await;
    assert!(site.install.run("doctor").0.contains("2 photos checked"));
    std::fs::remove_dir_all(site.install.path("data/photos")).unwrap();
    let examined = site.install.command("doctor").output().unwrap();
    assert!(
        !examined.status.success()
            && String::from_utf8_lossy(&examined.stdout).contains("2 of 2 are missing")
    );
    assert!(
        site.install
            .run("completions zsh")
            .0
            .contains("#compdef tacit")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistaken_s3_endpoint_is_named() {
    let install = Install::new().await;
    for (endpoint, advice) in [
        ("127.0.0.1:1", "must start with"),
        ("http://127.0.0.1:1", "AWS_ALLOW_HTTP"),
    ] {
        let mut command = install.command("images list --images-url s3://bucket");
        let output = command
            .env("AWS_ENDPOINT", endpoint)
            .env_remove("AWS_ALLOW_HTTP")
            .output()
            .unwrap();
        assert!(
            String::from_utf8(output.stderr).unwrap().contains(advice),
            "{endpoint}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a PostgreSQL server, in TACIT_TEST_POSTGRES"]
async fn on_postgres_saves_go_on_while_many_consents_wait_for_a_study() {
    let site = Site::with_study(1, &["coco"], "captions_per_image = 40").await;
    // SQLite has one writer, for which everything waits.
    let url = site.install.postgres_url();
    let worker = site.worker(0).await;
    let mut other = PgConnection::connect(url).await.unwrap();
    other
        .execute("BEGIN; SELECT 1 FROM studies FOR NO KEY UPDATE")
        .await
        .unwrap();
    let meanwhile = async {
        let waiting = "SELECT COUNT(*) >= 8 FROM pg_locks WHERE NOT granted AND pid IN (SELECT pid FROM pg_locks
            WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()))";
        while !sqlx::query_scalar::<_, bool>(waiting)
            .fetch_one(&mut other)
            .await
            .unwrap()
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        assert_eq!(worker.submit("save", &["so far"], &[]).await.status, 303);
        assert_eq!(site.stranger().get("/healthz").await.status, 200);
        other.execute("COMMIT").await.unwrap();
    };
    tokio::join!(
        join_all((1..=30).map(|number| site.worker(number))),
        meanwhile
    );
    assert_eq!(site.workers("status").await.len(), 31);
}
