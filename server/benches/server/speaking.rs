//! Many workers speak at once, and save text as they do.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::{try_join, try_join_all};
use reqwest::{Client, redirect};
use tacit_domain::speech::SAMPLES_PER_SECOND;
use tokio::time::{interval, sleep};
use uuid::Uuid;

use crate::support::{Install, Server, Waits, Worker, answer, form};

const WORKERS: u32 = 200;
/// A browser sends its sound this often.
const PART_SECONDS: u32 = 2;
const PARTS: u32 = 30;
const LONGEST_SAVE: Duration = Duration::from_millis(500);
const WAV_HEADER_BYTES: usize = 44;

pub async fn run(client: &Client, database_url: Option<String>) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let mut install = Install::new()?;
    install.database_url = database_url;
    install.draw("photos", 10)?;
    install.run("images import set photos")?;
    let study = format!(
        "slug = 'bench'\ntitle = 'Bench'\nimage_set = 'set'\nestimate = '10m'\nhourly_rate = 15\ncompletion_code = 'C1'\n\
         captions_per_image = {WORKERS}\n[[conditions]]\nname = 'spoken'\npreset = 'pixmo'\ninput = 'speech'"
    );
    std::fs::write(install.folder().join("study.toml"), study)?;
    install.run("study apply study.toml")?;
    install.run("study open bench")?;
    let server = install.serve(client).await?;
    let mut workers = Vec::new();
    for number in 0..WORKERS {
        workers.push(admit(&server, number).await?);
    }

    let (sounds, saves) = (Waits::default(), Waits::default());
    try_join_all((0..).zip(&workers).map(|(number, (client, worker))| {
        try_join(
            speak(client, worker, number, &sounds),
            type_text(worker, number, &saves),
        )
    }))
    .await?;
    for (number, (client, worker)) in (0..).zip(&workers) {
        let wav = answer(client.get(format!("{}/sound/0", worker.page))).await?;
        let sent: Vec<_> = (0..PARTS).flat_map(|part| sound(number, part)).collect();
        ensure!(
            wav[WAV_HEADER_BYTES..] == sent,
            "worker {number} has lost sound"
        );
    }
    println!(
        "{WORKERS} workers spoke for {} s, and every sample came back",
        PARTS * PART_SECONDS
    );
    println!(
        "{} parts of sound: {sounds}\n{} saves: {saves}",
        sounds.count(),
        saves.count()
    );
    ensure!(
        saves.percentile(100) <= LONGEST_SAVE,
        "a save was held too long"
    );
    Ok(())
}

/// Returns bursts at a loudness that differs from part to part and from worker to worker.
fn sound(worker: u32, part: u32) -> Vec<u8> {
    let loudness = i16::try_from(1_000 + worker * PARTS + part).unwrap_or(i16::MAX);
    let sample = |at: usize| {
        if at % 4_000 < 1_200 || at % 80 < 40 {
            0
        } else {
            loudness
        }
    };
    (0..PART_SECONDS as usize * SAMPLES_PER_SECOND)
        .flat_map(|at| sample(at).to_le_bytes())
        .collect()
}

/// Takes a worker through consent and the microphone check, on a connection of their own.
async fn admit(server: &Server, number: u32) -> Result<(Client, Worker)> {
    let client = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .tls_certs_only([])
        .build()?;
    let page = answer(form(&client, &server.link(number as usize), "consent=yes")).await?;
    let page = String::from_utf8_lossy(&page);
    let check = page
        .split('"')
        .find(|part| part.contains("/microphone/"))
        .context("there is no check")?;
    answer(
        client
            .post(format!("{}{check}", server.url))
            .body(sound(number, 0)),
    )
    .await?;
    let worker = server.consent(&client, number as usize).await?;
    Ok((client, worker))
}

fn head_start(number: u32) -> Duration {
    Duration::from_secs(PART_SECONDS.into()) * number / WORKERS
}

async fn speak(client: &Client, worker: &Worker, number: u32, waits: &Waits) -> Result<()> {
    sleep(head_start(number)).await;
    let mut ticks = interval(Duration::from_secs(PART_SECONDS.into()));
    for part in 0..PARTS {
        ticks.tick().await;
        let start = (part * PART_SECONDS) as usize * SAMPLES_PER_SECOND;
        let url = format!(
            "{}/sound/0?take={}&start={start}&began=0",
            worker.page,
            Uuid::from_u128(1)
        );
        waits
            .time(answer(client.post(url).body(sound(number, part))))
            .await?;
    }
    Ok(())
}

async fn type_text(worker: &Worker, number: u32, waits: &Waits) -> Result<()> {
    sleep(head_start(WORKERS - number)).await;
    let mut ticks = interval(Duration::from_secs(PART_SECONDS.into()));
    for turn in 1..=PARTS {
        ticks.tick().await;
        waits.time(answer(worker.save(turn))).await?;
    }
    Ok(())
}
