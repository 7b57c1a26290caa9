//! How long workers' saves wait while staff change a study of a million captions.

use std::cell::Cell;
use std::fmt::Write as _;
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use reqwest::Client;
use reqwest::header::{COOKIE, LOCATION};

use crate::large_study::{SETTINGS, fill, sign_in, write_labels};
use crate::support::{Install, Server, Waits, Worker, answer, form};

const IMAGES: usize = 125_000;
const IMPORTED_CAPTIONS: usize = 100_000;
const LONGEST_ALLOWED: Duration = Duration::from_millis(500);

/// This changes the keywords of a third of the hits, takes some away and adds others.
const NEW_KEYWORDS: &str = "[[types]]\nname = 'spatial'\nkeywords = ['under', 'kite']\n\
    [[types]]\nname = 'counting'\nkeywords = ['two', 'dogs']\n\
    [[types]]\nname = 'negation'\nkeywords = ['not']\n";

pub async fn run(client: &Client, database_url: Option<String>) -> Result<()> {
    let mut install = Install::new()?;
    install.database_url = database_url;
    fill(&install, IMAGES).await?;
    write_labels(&install)?;
    write_captions(&install)?;
    // The workers of a second study go on saving while the large one is closed and deleted.
    install.write_study("other", "first_images = 100")?;
    install.run("study apply study.toml")?;
    install.run("study open other")?;

    let server = install.serve(client).await?;
    let mut workers = Vec::new();
    for number in 0..4 {
        let slug = if number < 2 { "/s/other" } else { "/s/bench" };
        let link = server.link(number).replace("/s/bench", slug);
        workers.push(SavingWorker {
            worker: server.consent_at(client, &link, number).await?,
            saves: Cell::new(0),
        });
    }
    let mut bench = Bench {
        install,
        client,
        cookie: sign_in(client, &server).await?,
        server,
        workers,
        longest: Duration::ZERO,
    };
    change_the_open_study(&mut bench).await?;
    for finisher in bench.workers.split_off(2) {
        answer(finisher.worker.finish()).await?;
    }
    pay_and_delete(&mut bench).await?;
    ensure!(
        bench.longest <= LONGEST_ALLOWED,
        "a save waited {:.0?}",
        bench.longest
    );
    Ok(())
}

async fn change_the_open_study(bench: &mut Bench<'_>) -> Result<()> {
    bench
        .command(
            "import labels",
            "labels import bench labels.csv --reviewer generated",
        )
        .await?;
    bench
        .install
        .write_study("bench", &format!("{SETTINGS}\n{NEW_KEYWORDS}"))?;
    bench
        .command("change the keywords", "study apply study.toml")
        .await?;
    bench
        .install
        .write_study("bench", &format!("captions_per_image = 5\n{NEW_KEYWORDS}"))?;
    bench
        .command("add a round of batches", "study apply study.toml")
        .await?;
    bench
        .command(
            "import captions",
            "captions import bench captions.csv --add-conditions",
        )
        .await?;
    bench
        .form(
            "remove them",
            "remove-imported",
            "condition=imported&confirm=bench",
        )
        .await?;
    bench
        .form(
            "take the labels back",
            "remove-imported",
            "label_import=1&confirm=bench",
        )
        .await?;
    bench
        .form(
            "exclude a submission",
            "submissions/500",
            "decision=exclude&reason=generated",
        )
        .await?;
    bench
        .command(
            "erase a participant",
            "study erase bench w0600 --confirm w0600",
        )
        .await?;
    bench.command("back up", "backup backup.zip").await
}

async fn pay_and_delete(bench: &mut Bench<'_>) -> Result<()> {
    bench.install.run("study close bench")?;
    write_prolific_export(&bench.install)?;
    bench
        .command(
            "import Prolific’s export",
            "prolific import bench prolific.csv",
        )
        .await?;
    bench
        .form("reserve the bonuses", "pay", "action=reserve")
        .await?;
    bench
        .form("cancel that payment", "payments/1", "action=cancelled")
        .await?;
    fs::write(
        bench.install.folder().join("paid.txt"),
        bench.install.run("pay due bench")?,
    )?;
    bench
        .command("record the bonuses as paid", "pay record bench paid.txt")
        .await?;
    bench
        .command("purge the ids", "study purge bench --confirm bench")
        .await?;
    bench
        .form(
            "delete the study",
            "manage",
            "action=delete&confirm_delete=bench",
        )
        .await
}

struct SavingWorker {
    worker: Worker,
    saves: Cell<u32>,
}

struct Bench<'a> {
    install: Install,
    client: &'a Client,
    server: Server,
    cookie: String,
    workers: Vec<SavingWorker>,
    longest: Duration,
}

impl Bench<'_> {
    /// Runs a command beside the server.
    async fn command(&mut self, action: &str, arguments: &str) -> Result<()> {
        let mut command = self.install.command(arguments);
        let running = async {
            let output = tokio::task::spawn_blocking(move || command.output()).await??;
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            Ok(())
        };
        self.longest = self.longest.max(self.save_during(action, running).await?);
        Ok(())
    }

    /// Posts one of the study's forms, and waits for any job that it leaves running.
    async fn form(&mut self, action: &str, page: &str, fields: &str) -> Result<()> {
        let url = format!("{}/admin/studies/bench/{page}", self.server.url);
        let running = async {
            let posted = form(self.client, &url, fields)
                .header(COOKIE, &self.cookie)
                .send()
                .await?;
            ensure!(
                posted.headers().contains_key(LOCATION),
                "{action}: {}",
                posted.text().await?
            );
            loop {
                let request = self.client.get(format!("{}/admin/jobs", self.server.url));
                let jobs =
                    String::from_utf8(answer(request.header(COOKIE, &self.cookie)).await?.into())?;
                ensure!(
                    !jobs.contains("not done") && !jobs.contains("it failed"),
                    "{action}: {jobs}"
                );
                if jobs.contains("Nothing is running") {
                    return Ok(());
                }
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        };
        self.longest = self.longest.max(self.save_during(action, running).await?);
        Ok(())
    }

    /// Has each worker save every 20 ms until the action is over, and returns the longest wait.
    async fn save_during(
        &self,
        action: &str,
        running: impl Future<Output = Result<()>>,
    ) -> Result<Duration> {
        let start = Instant::now();
        let waits = Waits::default();
        let is_over = Cell::new(false);
        let keep_saving = async |SavingWorker { worker, saves }: &SavingWorker| {
            while !is_over.get() {
                saves.set(saves.get() + 1);
                waits.time(answer(worker.save(saves.get()))).await?;
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            anyhow::Ok(())
        };
        let running = async {
            let result = running.await;
            is_over.set(true);
            result
        };
        tokio::try_join!(running, try_join_all(self.workers.iter().map(keep_saving)))?;
        println!(
            "{action}, {:.1?}: {} saves, {waits}",
            start.elapsed(),
            waits.count()
        );
        Ok(waits.percentile(100))
    }
}

fn write_captions(install: &Install) -> Result<()> {
    let mut table = String::from("condition,image,caption,worker\n");
    for number in 0..IMPORTED_CAPTIONS {
        let image = number + 2;
        let worker = number / 10;
        writeln!(
            table,
            "imported,{image:012}.jpg,Two dogs under tree {number},worker {worker}"
        )?;
    }
    Ok(fs::write(install.folder().join("captions.csv"), table)?)
}

/// Writes an export in which every finisher is approved.
fn write_prolific_export(install: &Install) -> Result<()> {
    let mut table = String::from("Participant id,Submission id,Status\n");
    for finisher in
        csv::Reader::from_reader(install.run("export workers bench")?.as_bytes()).records()
    {
        let finisher = finisher?;
        writeln!(table, "{},{},APPROVED", &finisher[0], &finisher[1])?;
    }
    Ok(fs::write(install.folder().join("prolific.csv"), table)?)
}
