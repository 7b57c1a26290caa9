//! Tacit against Potato, on the same work in one run.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use itertools::Itertools;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE, COOKIE, SET_COOKIE};
use reqwest::{Client, RequestBuilder};
use scraper::{Html, Selector};
use serde_json::json;
use tacit_domain::stats::real;

use crate::support::{Install, Server, Waits, answer, form, text};

const WORKERS: usize = 64;
const DURATION: Duration = Duration::from_secs(8);

/// What came of one run of saves.
struct Load {
    /// The rate is in saves a second.
    rate: f64,
    last_texts: Vec<String>,
}

/// Tacit's saves a second, by each way of saving.
struct SaveRates {
    background: f64,
    by_form: f64,
}

pub async fn run(client: &Client) -> Result<()> {
    let install = Install::new()?;
    let theirs = potato(client, install.folder()).await?;
    tacit_at_rest(client).await?;
    let rates = tacit(client, &install).await?;
    for (way, ours) in [
        ("background save", rates.background),
        ("form POST", rates.by_form),
    ] {
        println!("by {way}, Tacit saves {:.1} times as fast", ours / theirs);
    }
    Ok(())
}

/// Prints a server's start time, its idle memory, and the compressed size of a page with the
/// scripts and styles that it names.
async fn report(server: &Server, name: &str, client: &Client, page: RequestBuilder) -> Result<()> {
    let compressed = |request: RequestBuilder| answer(request.header(ACCEPT_ENCODING, "br, gzip"));
    let mut bytes = compressed(page.try_clone().context("a page has no body")?)
        .await?
        .len();
    let html = page.send().await?.error_for_status()?.text().await?;
    let selector =
        Selector::parse("script[src], link[href]").map_err(|error| anyhow::anyhow!("{error}"))?;
    let document = Html::parse_document(&html);
    let paths = document
        .select(&selector)
        .filter_map(|element| element.attr("src").or(element.attr("href")));

    for path in paths
        .filter(|path| path.starts_with('/') && !path.starts_with("//"))
        .unique()
    {
        bytes += compressed(client.get(format!("{}{path}", server.url)))
            .await?
            .len();
    }
    println!(
        "{name}: first page after {:.2?}, {:.0} MiB when idle, task page {} kB",
        server.started_in,
        server.idle_mib,
        bytes / 1_000
    );
    Ok(())
}

/// Has each worker save again as soon as it is answered.
async fn load(name: &str, save: impl Fn(usize, u32) -> RequestBuilder) -> Result<Load> {
    let start = Instant::now();
    let save = &save;
    let waits = &Waits::default();
    let work = |worker| async move {
        let mut turn = 0;
        while start.elapsed() < DURATION {
            turn += 1;
            waits.time(answer(save(worker, turn))).await?;
        }
        anyhow::Ok(text(worker, turn))
    };
    let last = try_join_all((0..WORKERS).map(work)).await?;
    let rate = real(waits.count()) / start.elapsed().as_secs_f64();
    println!("{name}: {rate:.0} saves a second, {waits}");
    Ok(Load {
        rate,
        last_texts: last,
    })
}

/// Reports on an idle Tacit, with the paper's ten photos on the page.
async fn tacit_at_rest(client: &Client) -> Result<()> {
    let install = Install::new()?;
    install.draw("photos", 10)?;
    install.run("images import set photos")?;
    install.open_study("")?;
    let server = install.serve(client).await?;
    report(
        &server,
        "Tacit",
        client,
        client.get(server.consent(client, 0).await?.page),
    )
    .await
}

/// Measures Tacit's saves, and checks that none was lost.
async fn tacit(client: &Client, install: &Install) -> Result<SaveRates> {
    install.draw("photos", 1)?;
    install.run("images import set photos")?;
    install.open_study("captions_per_image = 100")?;
    let server = install.serve(client).await?;
    let mut workers = Vec::new();
    for number in 0..2 * WORKERS {
        workers.push(server.consent(client, number).await?);
    }

    let background = load("Tacit, background saves", |worker, turn| {
        workers[worker].save(turn)
    })
    .await?;
    let by_form = load("Tacit, form POSTs", |worker, turn| {
        form(
            client,
            &workers[WORKERS + worker].page,
            &format!("action=save&caption-1={}", text(worker, turn)),
        )
    })
    .await?;
    let last = [background.last_texts, by_form.last_texts].concat();

    drop(server);
    let stored = install.run("export captions bench --all")?;
    ensure!(
        last.iter()
            .counts()
            .iter()
            .all(|(text, &times)| stored.matches(*text).count() == times),
        "Tacit lost a save"
    );
    Ok(SaveRates {
        background: background.rate,
        by_form: by_form.rate,
    })
}

/// Measures Potato's saves a second, and checks that none was lost.
async fn potato(client: &Client, folder: &Path) -> Result<f64> {
    // JSON is YAML too.
    let config = json!({
        "annotation_task_name": "Bench",
        "task_dir": ".",
        "output_annotation_dir": "out/",
        "data_files": ["data.jsonl"],
        "item_properties": { "id_key": "id", "text_key": "text" },
        "login": { "type": "url_direct", "url_argument": "PROLIFIC_PID" },
        "secret_key": "for-a-benchmark-on-loopback-and-nothing-else",
        "persist_sessions": true,
        "crowdsourcing": { "provider": "prolific" },
        "completion_code": "C1",
        "annotation_schemes": [{ "annotation_type": "text", "name": "caption", "description": "Describe it", "multiline": true }],
    });
    fs::write(folder.join("config.yaml"), config.to_string())?;
    fs::write(
        folder.join("data.jsonl"),
        json!({ "id": "img0", "text": "photo" }).to_string(),
    )?;
    let server = Server::start(client, |port| {
        let mut command = Command::new("potato");
        command
            .args([
                "start",
                "config.yaml",
                "--host",
                "127.0.0.1",
                "-p",
                &port.to_string(),
            ])
            .current_dir(folder);
        command
    })
    .await?;
    let link = |number| {
        format!(
            "{}/?PROLIFIC_PID=w{number}&STUDY_ID=s&SESSION_ID=x{number}",
            server.url
        )
    };
    let mut cookies = Vec::new();
    for number in 0..WORKERS {
        let answer = client.get(link(number)).send().await?;
        let cookie = answer
            .headers()
            .get(SET_COOKIE)
            .context("Potato set no cookie")?
            .to_str()?;
        cookies.push(cookie.split(';').next().unwrap_or_default().to_owned());
    }
    report(
        &server,
        "Potato",
        client,
        client
            .get(format!("{}/annotate", server.url))
            .header(COOKIE, &cookies[0]),
    )
    .await?;

    let Load { rate, last_texts } = load("Potato", |worker, turn| {
        let body = json!({ "instance_id": "img0", "annotations": { "caption:text_box": text(worker, turn) } });
        let request = client.post(format!("{}/updateinstance", server.url)).header(COOKIE, &cookies[worker]);
        request.header(CONTENT_TYPE, "application/json").body(body.to_string())
    })
    .await?;
    for (number, text) in last_texts.iter().enumerate() {
        ensure!(
            fs::read_to_string(folder.join(format!("out/w{number}/user_state.json")))?
                .contains(text),
            "Potato lost a save"
        );
    }
    Ok(rate)
}
