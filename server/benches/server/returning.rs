//! A crowd of people who come back from 1 to 20 times, until it has written 50,000 captions.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use reqwest::Client;

use crate::support::{Install, Server, Waits, Worker, answer};

const IMAGES: usize = 500;
const ROUNDS: usize = 25;
const CONDITIONS: usize = 4;
const BATCHES: usize = IMAGES / 10 * ROUNDS * CONDITIONS;
const AT_WORK: usize = 30;
const DROPOUTS: f64 = 0.1;

struct Person {
    number: usize,
    visits_left: usize,
}

pub async fn run(client: &Client, database_url: Option<String>) -> Result<()> {
    let mut install = Install::new()?;
    install.database_url = database_url;
    install.draw("photos", IMAGES as u64)?;
    install.run("images import set photos")?;
    install.open_study(&format!(
        "captions_per_image = {ROUNDS}\nsubmissions_per_participant = 20\nabandon_after = '3s'"
    ))?;
    let server = install.serve(client).await?;

    let [first_consents, later_consents, last_consents] = work_until_full(client, &server).await?;
    let people = check(&install)?;
    println!(
        "{people} people wrote {} captions, with exact coverage",
        IMAGES * ROUNDS * CONDITIONS
    );
    println!(
        "{} first consents: {first_consents}",
        first_consents.count()
    );
    println!(
        "{} later consents: {later_consents}",
        later_consents.count()
    );
    println!(
        "{} consents in the last tenth: {last_consents}",
        last_consents.count()
    );
    let slowest = [first_consents, later_consents, last_consents].map(|waits| waits.percentile(90));
    ensure!(
        slowest.iter().all(|&wait| wait < Duration::from_millis(10)),
        "a tenth of the consents take {slowest:.1?}"
    );
    Ok(())
}

/// Keeps a number of people at work until a newcomer is turned away. Returns the waits for consent
/// of newcomers, of those who came back, and of both once nine tenths of the batches are finished.
async fn work_until_full(client: &Client, server: &Server) -> Result<[Waits; 3]> {
    let mut rng = StdRng::seed_from_u64(14);
    let waits: [Waits; 3] = Default::default();
    let mut finished = 0;
    let mut at_work: Vec<(Person, Worker)> = Vec::new();
    let mut coming_back = None;
    let mut is_full = false;
    let mut session = 0;
    while !(is_full && at_work.is_empty()) {
        if !is_full && at_work.len() < AT_WORK {
            session += 1;
            let is_back = coming_back.is_some();
            let person = coming_back.take().unwrap_or_else(|| Person {
                number: session,
                visits_left: rng.random_range(1..=20),
            });
            let link = format!(
                "{}/s/bench?PROLIFIC_PID={:024x}&SESSION_ID={session:024x}",
                server.url, person.number
            );
            let kind = if finished * 10 > BATCHES * 9 {
                2
            } else {
                usize::from(is_back)
            };
            match waits[kind]
                .time(server.consent_at(client, &link, session))
                .await
            {
                Ok(worker) => at_work.push((person, worker)),
                // Being throttled must not pass for a full study.
                Err(error) if error.to_string().contains("429") => return Err(error),
                Err(_) => is_full = !is_back,
            }
            continue;
        }
        let (mut person, worker) = at_work.swap_remove(rng.random_range(0..at_work.len()));
        if !rng.random_bool(DROPOUTS) {
            answer(worker.finish()).await?;
            finished += 1;
        }
        person.visits_left -= 1;
        coming_back = Some(person).filter(|person| person.visits_left > 0);
    }
    Ok(waits)
}

/// Fails unless the design came out exact. Returns the number of people.
fn check(install: &Install) -> Result<usize> {
    let export = |arguments: &str| -> Result<Vec<HashMap<String, String>>> {
        let csv = install.run(&format!("export {arguments} --raw"))?;
        Ok(csv::Reader::from_reader(csv.as_bytes())
            .deserialize()
            .try_collect()?)
    };
    let counted = export("captions bench")?;
    let coverage = counted
        .iter()
        .counts_by(|row| (&row["condition"], &row["image"]));
    ensure!(
        coverage.len() == IMAGES * CONDITIONS && coverage.values().all(|&count| count == ROUNDS),
        "the coverage is not exact"
    );
    let all = export("captions bench --all")?;
    ensure!(
        all.iter()
            .map(|row| (&row["worker"], &row["image"]))
            .all_unique(),
        "somebody had a photo twice"
    );
    let submissions = export("workers bench --all")?;
    let people = submissions
        .iter()
        .map(|row| (&row["worker"], &row["condition"]))
        .unique()
        .collect_vec();
    ensure!(
        people.iter().map(|(worker, _)| worker).all_unique(),
        "somebody was in two conditions"
    );
    Ok(people.len())
}
