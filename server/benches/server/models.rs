//! A model's run against a stand-in that answers in 200 ms, while a worker saves.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use reqwest::Client;
use tacit_domain::stats::real;
use tokio::net::TcpListener;

use crate::large_study::add_images;
use crate::support::{Install, Waits, answer, mib};

const REPLY_TIME: Duration = Duration::from_millis(200);
const AT_ONCE: usize = 32;
const REPLY: &str = r#"{"choices": [{"finish_reason": "stop", "message": {"content": "Two dogs wait under a tree before the rain"}}]}"#;

pub async fn run(client: &Client) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    let complete = async |_: Bytes| {
        tokio::time::sleep(REPLY_TIME).await;
        REPLY
    };
    tokio::spawn(
        axum::serve(
            listener,
            Router::new().route("/v1/chat/completions", post(complete)),
        )
        .into_future(),
    );
    for photos in [1_000, 10_000] {
        caption(client, &url, photos).await?;
    }
    Ok(())
}

async fn caption(client: &Client, url: &str, photos: usize) -> Result<()> {
    let install = Install::new()?;
    add_images(&install, photos).await?;
    install.open_study("")?;
    install.run(&format!(
        "models add vlm --url {url} --model vlm --concurrency {AT_ONCE}"
    ))?;
    let server = install.serve(client).await?;
    let worker = server.consent(client, 0).await?;

    let start = Instant::now();
    let mut process = install
        .command("models caption bench --model vlm --condition coco")
        .stderr(Stdio::null())
        .spawn()?;
    let waits = Waits::default();
    let mut peak = 0.0;
    let mut turn = 0;
    while let Some(so_far) = mib(&process, "VmHWM:") {
        peak = so_far;
        turn += 1;
        waits.time(answer(worker.save(turn))).await?;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let took = start.elapsed();
    ensure!(process.wait()?.success(), "the run failed");
    ensure!(
        install.run("export captions bench")?.lines().count() == 1 + photos,
        "not every photo has one caption"
    );
    let ideal = REPLY_TIME.mul_f64(real(photos) / real(AT_ONCE));
    println!(
        "{photos} photos in {took:.1?}: {:.1}% of the ideal rate, in {peak:.0} MiB; saves: {waits}",
        100.0 * ideal.div_duration_f64(took)
    );
    Ok(())
}
