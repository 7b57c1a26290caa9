//! The minute in which a study is published, while staff import and export.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use itertools::Itertools;
use reqwest::{Client, redirect};
use tokio::time::sleep;

use crate::support::{Install, Server, Waits, answer};

const WORKERS: u32 = 2_000;
const ARRIVING: Duration = Duration::from_mins(1);
/// With this many saves, the first worker is still at work when the last arrives.
const SAVES: u32 = 21;
const BETWEEN_SAVES: Duration = Duration::from_secs(3);
const IMPORTED: usize = 1_000;

#[derive(Default)]
struct WaitsByStep {
    consents: Waits,
    saves: Waits,
    finishes: Waits,
}

pub async fn run(client: &Client) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let install = Arc::new(Install::new()?);
    install.draw("photos", 100)?;
    install.run("images import set photos")?;
    install.open_study("captions_per_image = 50")?;
    let server = install.serve(client).await?;

    let waits = WaitsByStep::default();
    let is_over = Arc::new(AtomicBool::new(false));
    let staff = std::thread::spawn({
        let install = Arc::clone(&install);
        let is_over = Arc::clone(&is_over);
        move || import_and_export(&install, &is_over)
    });
    let outcome = try_join_all((0..WORKERS).map(|number| work(&server, number, &waits))).await;
    is_over.store(true, Ordering::Relaxed);
    let rounds = staff
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    outcome?;

    let counted = install.run("export captions bench")?.lines().count() - 1;
    ensure!(
        counted == 10 * WORKERS as usize + rounds * IMPORTED,
        "{counted} captions count"
    );
    println!("{WORKERS} workers finished with no error, beside {rounds} imports and exports");
    for (name, waits) in [
        ("consents", waits.consents),
        ("saves", waits.saves),
        ("finishes", waits.finishes),
    ] {
        println!("{} {name}: {waits}", waits.count());
    }
    Ok(())
}

/// Each round imports a hundred photos into a new set, and a thousand captions into the study, and
/// exports it all. Returns the number of rounds.
fn import_and_export(install: &Install, is_over: &AtomicBool) -> Result<usize> {
    let mut rounds = 0;
    while !is_over.load(Ordering::Relaxed) {
        rounds += 1;
        install.run(&format!("images import set-{rounds} photos"))?;
        let row = |at: usize| {
            format!(
                "model,{}.png,Two generated dogs {rounds} {at}",
                at % 100 + 1
            )
        };
        let rows = (0..IMPORTED).map(row).join("\n");
        std::fs::write(
            install.folder().join("captions.csv"),
            format!("condition,image,caption\n{rows}"),
        )?;
        install.run("captions import bench captions.csv --add-conditions")?;
        install.run("export captions bench --all")?;
    }
    Ok(rounds)
}

/// Takes one worker from their link to the finish, and times each step.
async fn work(
    server: &Server,
    number: u32,
    WaitsByStep {
        consents,
        saves,
        finishes,
    }: &WaitsByStep,
) -> Result<()> {
    sleep(ARRIVING * number / WORKERS).await;
    // Each worker has a separate connection, and no certificates to load.
    let client = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .tls_certs_only([])
        .build()?;
    answer(client.get(server.link(number as usize))).await?;
    let worker = consents
        .time(server.consent(&client, number as usize))
        .await?;
    answer(client.get(&worker.page)).await?;
    for turn in 1..=SAVES {
        sleep(BETWEEN_SAVES).await;
        saves.time(answer(worker.save(turn))).await?;
    }
    finishes.time(answer(worker.finish())).await.map(drop)
}
