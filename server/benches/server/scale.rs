//! The same requests with a thousand captions and with a million.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Client;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, Executor, SqliteConnection};
use tacit_domain::review::console::{Action, Card, Exchange, HAND, Step};

use crate::support::{Install, Server, Waits, answer, form, mib};

const PAGES: [&str; 14] = [
    "/admin",
    "/admin/images",
    "/admin/images/set",
    "/admin/images/set?page=2000",
    "/admin/studies/bench",
    "/admin/studies/bench/submissions",
    "/admin/studies/bench/review",
    "/admin/studies/bench/captions",
    "/admin/studies/bench/captions?text=kite",
    "/admin/studies/bench/captions?type=counting",
    "/admin/studies/bench/captions?type=negation&label=true",
    "/admin/studies/bench/results",
    "/admin/studies/bench/export",
    "/admin/studies/bench/pay",
];

pub async fn run(client: &Client) -> Result<()> {
    for images in [130, 125_000] {
        let install = Install::new()?;
        fill(&install, images).await?;
        let server = install.serve(client).await?;
        println!("With {} captions:", 8 * images);
        workers(client, &server).await?;
        staff(client, &server).await?;
        for format in ["csv", "coco"] {
            export(&install, format).await?;
        }
    }
    Ok(())
}

/// By SQL, since a hundred thousand workers would take long. Tacit itself finds the hits, and one in
/// fifty gets a label.
async fn fill(install: &Install, images: usize) -> Result<()> {
    install.draw("photos", 1)?;
    install.run("images import set photos")?;
    let mut adding = install
        .command("user add admin --role admin --password-stdin")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    adding
        .stdin
        .take()
        .context("no input")?
        .write_all(b"for a benchmark")?;
    ensure!(adding.wait()?.success(), "cannot add the admin");

    let mut db = SqliteConnection::connect(&format!(
        "sqlite:{}/tacit-data/tacit.db",
        install.folder().display()
    ))
    .await?;
    let script = include_str!("fill.sql").replace("$images", &images.to_string());
    let mut parts = script
        .split("\n\n\n")
        .map(|part| AssertSqlSafe(part.to_owned()));
    db.execute(parts.next().context("no images")?).await?;
    install.open_study("captions_per_image = 4\nmiss_sample_percent = 1")?;
    db.execute(parts.next().context("no captions")?).await?;
    let start = Instant::now();
    install.open_study("captions_per_image = 4")?;
    println!("Found the hits again in {:.1?}", start.elapsed());
    db.close().await?;

    let hits = install.run("export hits bench")?;
    let mut labels = String::from("caption_id,type,label\n");
    for hit in csv::Reader::from_reader(hits.as_bytes())
        .deserialize()
        .step_by(50)
    {
        let hit: HashMap<String, String> = hit?;
        writeln!(
            labels,
            "{},{},{}",
            hit["caption_id"],
            hit["type"],
            !hit["caption_id"].ends_with('0')
        )?;
    }
    std::fs::write(install.folder().join("labels.csv"), labels)?;
    install
        .run("labels import bench labels.csv --reviewer generated")
        .map(drop)
}

async fn workers(client: &Client, server: &Server) -> Result<()> {
    let [consents, saves, finishes] = <[Waits; 3]>::default();
    for number in 0..50 {
        let worker = consents.time(server.consent(client, number)).await?;
        saves.time(answer(worker.save(1))).await?;
        finishes.time(answer(worker.finish())).await?;
    }
    println!("  consent: {consents}\n  save: {saves}\n  finish: {finishes}");
    Ok(())
}

async fn staff(client: &Client, server: &Server) -> Result<()> {
    let signed_in = form(
        client,
        &format!("{}/login", server.url),
        "name=admin&password=for a benchmark",
    )
    .send()
    .await?;
    let cookie = signed_in
        .headers()
        .get(SET_COOKIE)
        .context("cannot sign in")?
        .to_str()?;
    let cookie = cookie.split(';').next().unwrap_or_default();

    let (waits, mut exchange) = (
        Waits::default(),
        Exchange {
            wanted: HAND,
            ..Exchange::default()
        },
    );
    for _ in 0..50 {
        let request = client
            .post(format!(
                "{}/admin/studies/bench/review/exchange",
                server.url
            ))
            .header(COOKIE, cookie);
        let dealt: Vec<Card> = serde_json::from_slice(
            &waits
                .time(answer(request.body(json!(exchange).to_string())))
                .await?,
        )?;
        exchange.held.extend(dealt.iter().map(|card| card.id));
        exchange.steps = vec![Step {
            hit: exchange.held.remove(0),
            action: Action::True,
            note: String::new(),
            version: None,
        }];
        exchange.wanted = 1;
    }
    println!("  next hit: {waits}");

    for page in PAGES {
        let waits = Waits::default();
        for _ in 0..3 {
            waits
                .time(answer(
                    client
                        .get(format!("{}{page}", server.url))
                        .header(COOKIE, cookie),
                ))
                .await?;
        }
        println!("  {page}: {:.2?}", waits.percentile(50));
    }
    Ok(())
}

async fn export(install: &Install, format: &str) -> Result<()> {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut command = install.command(&format!("export captions bench --format {format}"));
    let mut process = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    while let Some(so_far) = mib(&process, "VmHWM:") {
        peak = so_far;
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    ensure!(process.wait()?.success(), "the export failed");
    println!(
        "  export as {format}: {:.1?} in {peak:.0} MiB",
        start.elapsed()
    );
    Ok(())
}
