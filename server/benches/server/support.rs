//! An install, its server and its workers, and a stopwatch.

use std::cell::RefCell;
use std::ffi::OsString;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Client, RequestBuilder};
use serde_json::json;
use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Draft, Edit, SaveRequest, Stamp};
use tempfile::TempDir;

/// `TACIT_BIN` names another build to measure, such as an earlier release.
fn binary() -> OsString {
    env::var_os("TACIT_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_tacit").into())
}

pub struct Install {
    folder: TempDir,
    /// Without one, the database is SQLite.
    pub database_url: Option<String>,
}

impl Install {
    pub fn new() -> Result<Self> {
        // The system's temporary folder may be in memory, which would hide the cost of writing.
        fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
        Ok(Self {
            folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?,
            database_url: None,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command
            .args(arguments.split(' '))
            .current_dir(self.folder())
            .env_clear()
            .envs(
                self.database_url
                    .iter()
                    .map(|url| ("TACIT_DATABASE_URL", url)),
            );
        command
    }

    /// Runs a command, and returns what it printed.
    pub fn run(&self, arguments: &str) -> Result<String> {
        let output = self.command(arguments).output()?;
        ensure!(
            output.status.success(),
            "tacit {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Writes this many generated photos into a new folder.
    pub fn draw(&self, folder: &str, scenes: u64) -> Result<()> {
        let folder = self.folder().join(folder);
        fs::create_dir(&folder)?;
        Ok((1..=scenes).try_for_each(|number| {
            fs::write(
                folder.join(format!("{number}.png")),
                tacit_imaging::scenes::draw(number),
            )
        })?)
    }

    /// Makes or changes the study `bench`, and opens it.
    pub fn open_study(&self, settings: &str) -> Result<()> {
        self.write_study("bench", settings)?;
        self.run("study apply study.toml")?;
        self.run("study open bench").map(drop)
    }

    /// Writes `study.toml`, with the paper's four conditions.
    pub fn write_study(&self, slug: &str, settings: &str) -> Result<()> {
        let conditions = ["coco", "llava", "pixmo", "ours"]
            .map(|name| format!("[[conditions]]\nname = '{name}'\npreset = '{name}'\n"));
        let study = "title = 'Bench'\nimage_set = 'set'\nestimate = '10m'\nhourly_rate = 15\ncompletion_code = 'C1'";
        fs::write(
            self.folder().join("study.toml"),
            format!(
                "slug = '{slug}'\n{study}\n{settings}\n{}",
                conditions.concat()
            ),
        )?;
        Ok(())
    }

    pub async fn serve(&self, client: &Client) -> Result<Server> {
        Server::start(client, |port| {
            // A simulated crowd comes from one address, and faster than any real one.
            self.command(&format!(
                "serve --listen 127.0.0.1:{port} --consents-per-minute 1000000"
            ))
        })
        .await
    }
}

pub struct Server {
    process: Child,
    pub url: String,
    pub started_in: Duration,
    pub idle_mib: f64,
}

impl Server {
    /// Starts a server, and waits until it answers. `command` is given a free port.
    pub async fn start(client: &Client, command: impl FnOnce(u16) -> Command) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let start = Instant::now();
        let process = command(port)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start a server")?;
        let mut server = Self {
            process,
            url: format!("http://127.0.0.1:{port}"),
            started_in: Duration::ZERO,
            idle_mib: 0.0,
        };
        while client
            .get(format!("{}/login", server.url))
            .send()
            .await
            .is_err()
        {
            ensure!(
                server.process.try_wait()?.is_none(),
                "a server ended as it started"
            );
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        server.started_in = start.elapsed();
        server.idle_mib = mib(&server.process, "VmRSS:").context("no resident size")?;
        Ok(server)
    }

    pub fn link(&self, number: usize) -> String {
        format!(
            "{}/s/bench?PROLIFIC_PID={number:024x}&SESSION_ID={number:024x}",
            self.url
        )
    }

    pub async fn consent(&self, client: &Client, number: usize) -> Result<Worker> {
        self.consent_at(client, &self.link(number), number).await
    }

    pub async fn consent_at(&self, client: &Client, link: &str, number: usize) -> Result<Worker> {
        let answer = form(client, link, "consent=yes").send().await?;
        let path = answer
            .headers()
            .get(LOCATION)
            .with_context(|| format!("consent gave {}", answer.status()))?;
        Ok(Worker {
            client: client.clone(),
            number,
            page: format!("{}{}", self.url, path.to_str()?),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Reads one of Linux's figures for a running process's memory, in MiB.
pub fn mib(process: &Child, figure: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix(figure)?.split_whitespace().next())?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

pub struct Worker {
    client: Client,
    number: usize,
    pub page: String,
}

impl Worker {
    /// Builds the request with which the page saves its first box in the background, for the
    /// `turn`th time.
    pub fn save(&self, turn: u32) -> RequestBuilder {
        let draft = Draft {
            text: text(self.number, turn),
            ..Draft::default()
        };
        let edit = Edit {
            draft,
            base: turn - 1,
            stamp: Stamp {
                tab: 1,
                typed_at: turn.into(),
            },
            ..Edit::default()
        };
        let mut seen = vec![0; 10];
        seen[0] = turn - 1;
        let request = SaveRequest {
            edits: vec![edit],
            seen,
            report: Report::default(),
        };
        self.client
            .post(format!("{}/save", self.page))
            .body(json!(request).to_string())
    }

    pub fn finish(&self) -> RequestBuilder {
        let captions = (1..=10)
            .map(|turn| format!("caption-{turn}={}", text(self.number, turn)))
            .join("&");
        form(
            &self.client,
            &self.page,
            &format!("action=finish&{captions}"),
        )
    }
}

/// Returns what a worker types at a turn. No text holds the one before it, so a form also has to
/// keep what it replaces.
pub fn text(worker: usize, turn: u32) -> String {
    format!("A small dog runs along a sandy beach {worker} {turn} times")
}

pub fn form(client: &Client, url: &str, fields: &str) -> RequestBuilder {
    client
        .post(url)
        .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
        .body(fields.replace(' ', "+"))
}

/// Sends a request, and returns the whole body. An error status is an error.
pub async fn answer(request: RequestBuilder) -> Result<bytes::Bytes> {
    Ok(request.send().await?.error_for_status()?.bytes().await?)
}

/// How long each of many requests took.
#[derive(Default)]
pub struct Waits(RefCell<Vec<Duration>>);

impl Waits {
    pub async fn time<T>(&self, work: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let outcome = work.await;
        self.0.borrow_mut().push(start.elapsed());
        outcome
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn percentile(&self, percent: usize) -> Duration {
        let waits = self.0.borrow();
        waits
            .iter()
            .copied()
            .sorted()
            .nth((waits.len() - 1) * percent / 100)
            .unwrap_or_default()
    }
}

impl fmt::Display for Waits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, p99, most] = [50, 99, 100].map(|percent| self.percentile(percent));
        write!(f, "median {median:.1?}, p99 {p99:.1?}, at most {most:.1?}")
    }
}
