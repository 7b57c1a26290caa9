//! The same requests with a thousand captions and with a million.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reqwest::Client;
use reqwest::header::COOKIE;
use serde_json::json;
use tacit_domain::review::console::{Action, Exchange, MAX_HELD_HITS, ReviewHit, Step};

use crate::large_study::{fill, sign_in, write_labels};
use crate::support::{Install, Server, Waits, answer, mib};

const PAGES: [&str; 25] = [
    "/admin",
    "/admin/images",
    "/admin/images/set",
    "/admin/images/set?page=2000",
    "/admin/images/set?text=99",
    "/admin/images/set?tag=scene%3D7",
    "/admin/images/set/photos/100",
    "/admin/studies/bench",
    "/admin/studies/bench/submissions",
    "/admin/studies/bench/review",
    "/admin/studies/bench/captions",
    "/admin/studies/bench/captions?text=kite",
    "/admin/studies/bench/captions?type=counting",
    "/admin/studies/bench/captions?type=negation&label=true",
    "/admin/studies/bench/captions?page=200",
    "/admin/studies/bench/captions?text=nowhere",
    "/admin/studies/bench/captions?order=longest",
    "/admin/studies/bench/captions?order=worker",
    "/admin/studies/bench/captions?min_words=500",
    "/admin/studies/bench/captions?signal=pasted",
    "/admin/studies/bench/captions?tag=scene%3D7",
    "/admin/studies/bench/photos/100",
    "/admin/studies/bench/results",
    "/admin/studies/bench/export",
    "/admin/studies/bench/pay",
];

pub async fn run(client: &Client) -> Result<()> {
    for images in [130, 125_000] {
        let install = Install::new()?;
        fill(&install, images).await?;
        write_labels(&install)?;
        install.run("labels import bench labels.csv --reviewer generated")?;
        tag_images(&install, images)?;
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

/// Gives each image one of twenty scenes.
fn tag_images(install: &Install, images: usize) -> Result<()> {
    let rows = (2..=images).map(|number| format!("{number:012}.jpg,{}\n", number % 20));
    let table = rows.fold(String::from("image,scene\n"), |table, row| table + &row);
    std::fs::write(install.folder().join("tags.csv"), table)?;
    install.run("images tag set tags.csv").map(drop)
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
    let cookie = &sign_in(client, server).await?;
    let waits = Waits::default();
    let mut exchange = Exchange {
        wanted: MAX_HELD_HITS,
        ..Exchange::default()
    };
    for _ in 0..50 {
        let request = client
            .post(format!(
                "{}/admin/studies/bench/review/exchange",
                server.url
            ))
            .header(COOKIE, cookie);
        let further: Vec<ReviewHit> = serde_json::from_slice(
            &waits
                .time(answer(request.body(json!(exchange).to_string())))
                .await?,
        )?;
        exchange.held.extend(further.iter().map(|hit| hit.id));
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
