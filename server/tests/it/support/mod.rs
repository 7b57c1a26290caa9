//! A fresh install with a running server, and the people who use it.

mod browser;
pub mod bucket;
pub mod endpoint;
mod photo_host;
mod process;
pub mod prolific;
pub mod transcriber;
mod worker;

use std::collections::HashMap;
use std::fmt::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

pub use browser::{Browser, Page};
pub use photo_host::PhotoHost;
pub use process::Process;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, SqliteConnection};
use tacit::http::{self, Config};
use tacit_clients::prolific::Client;
use tacit_domain::accounts::Role;
use tacit_domain::id::SubmissionId;
use tacit_domain::results::export::{Options, Table};
use tacit_domain::study::{Study, StudyState};
use tacit_formats::study::study_file;
use tacit_service::collect::decisions::{self, Decision};
use tacit_service::images::{self, Candidate};
use tacit_service::results::exports;
use tacit_service::{Actor, Clock, Core, Random, accounts, study};
use tempfile::TempDir;
use tokio::net::TcpListener;
pub use worker::{ProlificIds, Worker, agree, ids, link};

pub const CODE: &str = "C1A2B3C4";
pub const PASSWORD: &str = "correct horse";
pub const EIGHT_WORDS: &str = "A small dog runs along a sandy beach";
pub const PRESETS: [&str; 4] = ["coco", "llava", "pixmo", "ours"];

pub type Rows = Vec<HashMap<String, String>>;

/// An empty data folder and database.
pub struct Install {
    folder: TempDir,
    pub database_url: Option<String>,
    images_url: String,
    shell_setup: Option<String>,
}

impl Install {
    pub async fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("tacit_")
            .rand_bytes(12)
            .tempdir()
            .unwrap();
        let Ok(server) = std::env::var("TACIT_TEST_POSTGRES") else {
            return Self {
                folder,
                database_url: None,
                images_url: String::new(),
                shell_setup: None,
            };
        };
        let name = folder
            .path()
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .to_lowercase();
        let mut admin = PgConnection::connect(&server).await.unwrap();
        admin
            .execute(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .await
            .unwrap();
        let mut url = url::Url::parse(&server).unwrap();
        url.set_path(&name);
        Self {
            folder,
            database_url: Some(url.into()),
            images_url: String::new(),
            shell_setup: None,
        }
    }

    /// Has its commands keep their images in S3, if the tests have been given a bucket.
    pub fn with_bucket(self) -> Self {
        let prefix = self
            .folder
            .path()
            .file_name()
            .unwrap()
            .display()
            .to_string();
        let url = std::env::var("TACIT_TEST_BUCKET").map(|bucket| format!("{bucket}/{prefix}"));
        Self {
            images_url: url.unwrap_or_default(),
            ..self
        }
    }

    /// Has a shell run this before each command, to set its variables or its limits.
    pub fn set_up_shell(&mut self, script: &str) {
        self.shell_setup = Some(script.to_owned());
    }

    /// Returns the database's URL, for a test that cannot run on SQLite.
    pub fn postgres_url(&self) -> &str {
        self.database_url
            .as_deref()
            .expect("TACIT_TEST_POSTGRES is not set")
    }

    pub fn has_bucket(&self) -> bool {
        !self.images_url.is_empty()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap_or(Path::new("."))).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Prepares the binary to run in this install's folder.
    pub fn command(&self, arguments: &str) -> Command {
        let binary = env!("CARGO_BIN_EXE_tacit");
        let mut command = Command::new(binary);
        if let Some(script) = &self.shell_setup {
            command = Command::new("sh");
            command.args(["-ec", &format!("{script}\nexec \"$0\" \"$@\""), binary]);
        }
        command
            .args(arguments.split(' '))
            .current_dir(self.folder.path());
        command
            .env("TACIT_DATA", "data")
            .env("NO_PROXY", "127.0.0.1");
        // A developer's own token must never take a test to Prolific.
        command
            .env_remove("TACIT_PROLIFIC_TOKEN")
            .env_remove("TACIT_PROLIFIC_TOKEN_FILE")
            .env("TACIT_IMAGES_URL", &self.images_url);
        command.env(
            "TACIT_DATABASE_URL",
            self.database_url.as_deref().unwrap_or_default(),
        );
        command
    }

    /// Runs a command that must succeed, and returns its standard output and standard error.
    pub fn run(&self, arguments: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "tacit {arguments}: {stderr}");
        (stdout, stderr)
    }

    /// Runs a command that must fail, and returns its standard error.
    pub fn fail(&self, arguments: &str) -> String {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        assert!(
            !status.success() && stdout.is_empty(),
            "tacit {arguments} did not fail cleanly"
        );
        String::from_utf8(stderr).unwrap()
    }

    /// Starts a command, and ends it after this long as `kill -9` does. Returns whether it had finished.
    pub fn kill_after(&self, arguments: &str, delay: Duration) -> bool {
        let mut child = self
            .command(arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap().success()
    }

    /// Lets the leases of all jobs run out, as they do ten seconds after a kill.
    pub async fn end_leases(&self) {
        self.execute("UPDATE jobs SET lease_until = '2000-01-01T00:00:00+00:00'")
            .await;
    }

    /// Has the database fail each write of this kind to the table, as a full disk would. `condition` is
    /// SQL about the `OLD` or the `NEW` row.
    pub async fn fail_writes(&self, kind: &str, table: &str, condition: &str) {
        let trigger = format!(
            "CREATE TRIGGER fault_in_{table} BEFORE {kind} ON {table} FOR EACH ROW WHEN ({condition})"
        );
        self.execute(&match self.database_url {
            Some(_) => format!(
                "CREATE OR REPLACE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql
                 AS 'BEGIN RAISE disk_full; END'; {trigger} EXECUTE FUNCTION fault()"
            ),
            None => format!("{trigger} BEGIN SELECT RAISE(ABORT, 'disk_full'); END"),
        })
        .await;
    }

    pub async fn allow_writes(&self, table: &str) {
        self.execute(&match self.database_url {
            Some(_) => format!("DROP TRIGGER fault_in_{table} ON {table}"),
            None => format!("DROP TRIGGER fault_in_{table}"),
        })
        .await;
    }

    /// Runs SQL directly on the database, to cause a fault.
    pub async fn execute(&self, sql: &str) {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql.to_owned()));
        if let Some(url) = &self.database_url {
            PgConnection::connect(url)
                .await
                .unwrap()
                .execute(sql)
                .await
                .unwrap();
        } else {
            let url = format!("sqlite:{}", self.path("data/tacit.db").display());
            SqliteConnection::connect(&url)
                .await
                .unwrap()
                .execute(sql)
                .await
                .unwrap();
        }
    }
}

/// An install with a server whose clock stands still until it is advanced.
pub struct Site {
    pub install: Install,
    pub core: Core,
    pub url: String,
}

impl Site {
    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    /// Starts a site whose links have an address that others could open.
    pub async fn on_a_network() -> Self {
        Self::start_with(|config| config.public_url = "http://192.168.1.5:8080".parse().unwrap())
            .await
    }

    pub async fn start_with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::start_calling(None, configure).await
    }

    /// Starts a site that calls this client in place of Prolific.
    pub async fn start_calling(
        prolific: Option<Client>,
        configure: impl FnOnce(&mut Config),
    ) -> Self {
        let install = Install::new().await;
        let clock = Clock::stopped_at("2026-03-02T12:00:00Z".parse().unwrap());
        let data = install.path("data");
        let database = install.database_url.as_deref();
        let core = Core::open(&data, database, clock, Random::seeded(7))
            .await
            .unwrap()
            .with_prolific(prolific);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut config = Config {
            tls: None,
            public_url: listener.local_addr().unwrap().into(),
            behind_proxy: false,
            consents_per_minute: NonZero::<u32>::MAX,
            is_demo: false,
            client_timeout: Duration::from_secs(30),
            wait_for_jobs: Duration::from_mins(5),
            metrics: http::Metrics::default(),
        };
        let url = config.public_url.to_string();
        configure(&mut config);
        tokio::spawn(http::serve(
            listener,
            core.clone(),
            config,
            std::future::pending(),
        ));
        Self { install, core, url }
    }

    /// Starts a site with the open study `pilot`. `settings` are further lines of its file.
    pub async fn with_study(images: u64, conditions: &[&str], settings: &str) -> Self {
        let site = Self::start().await;
        site.import(images).await;
        site.open(&study_file("pilot", conditions, settings)).await;
        site
    }

    /// Starts a site whose open study `pilot` has this file, after its slug, title, images and estimate.
    pub async fn with_file(images: u64, rest: &str) -> Self {
        let site = Self::start().await;
        site.import(images).await;
        site.open(&pilot_file(rest)).await;
        site
    }

    /// Starts a site with two photos for one worker in one condition.
    pub async fn small() -> Self {
        Self::with_study(2, &["coco"], "").await
    }

    pub async fn import(&self, images: u64) {
        let scenes = (1..=images).map(Candidate::scene).collect();
        let set = "set".parse().unwrap();
        let import = images::Import::begin(&self.core, &Actor::command_line(), &set, scenes)
            .await
            .unwrap();
        import.run(drop).await.unwrap();
    }

    pub async fn apply(&self, file: &str) -> tacit_service::Result<Study> {
        let spec = study_file::read(file.as_bytes()).unwrap().spec;
        let applied = Box::pin(study::apply(&self.core, &Actor::command_line(), spec)).await?;
        Ok(applied.study)
    }

    pub async fn open(&self, file: &str) {
        let study = self.apply(file).await.unwrap();
        study::set_state(&self.core, &Actor::command_line(), &study, StudyState::Open)
            .await
            .unwrap();
    }

    pub async fn study(&self) -> Study {
        study::get(&self.core, "pilot").await.unwrap()
    }

    /// Advances the server's clock.
    pub fn wait(&self, seconds: u64) {
        self.core.clock.advance(Duration::from_secs(seconds));
    }

    /// Returns a browser that is not signed in.
    pub fn stranger(&self) -> Browser {
        Browser::new(&self.url)
    }

    /// Consents as the participant with this number.
    pub async fn worker(&self, number: usize) -> Worker {
        Worker::consent(self.stranger(), &link("pilot", number)).await
    }

    /// Consents as the person whom a panel gives this id.
    pub async fn panelist(&self, id: &str) -> Worker {
        Worker::consent(self.stranger(), &format!("/s/pilot?id={id}")).await
    }

    /// Has the participants with these numbers consent together, and finish after `minutes`.
    pub async fn finish_after(&self, minutes: u64, numbers: impl IntoIterator<Item = usize>) {
        let mut workers = Vec::new();
        for number in numbers {
            workers.push(self.worker(number).await);
        }
        self.wait(60 * minutes);
        for worker in workers {
            worker.finish().await;
        }
    }

    /// Signs in under the role's own name.
    pub async fn staff(&self, role: Role) -> Browser {
        let name = role.to_string();
        let user = name.parse().unwrap();
        let password = PASSWORD.parse().unwrap();
        accounts::add(&self.core, &Actor::command_line(), &user, role, password)
            .await
            .unwrap();
        self.stranger().sign_in(&name, PASSWORD).await
    }

    /// Excludes or restores the submission with this id.
    pub async fn decide(&self, slug: &str, submission: i64, decision: Decision<'_>) {
        let study = study::get(&self.core, slug).await.unwrap();
        let chosen = [SubmissionId(submission)];
        decisions::decide_for_many(
            &self.core,
            &Actor::command_line(),
            &study,
            &chosen,
            decision,
        )
        .await
        .unwrap();
    }

    pub async fn export(&self, table: Table, all: bool) -> Rows {
        let mut csv = Vec::new();
        let options = Options {
            all,
            raw: true,
            ..Options::default()
        };
        exports::write(&self.core, &self.study().await, table, &options, &mut csv)
            .await
            .unwrap();
        rows(&csv)
    }

    /// Runs `export` with these arguments, and parses its output.
    pub fn exported(&self, arguments: &str) -> Rows {
        rows(
            self.install
                .run(&format!("export {arguments}"))
                .0
                .as_bytes(),
        )
    }

    /// Runs `results --json` with further arguments, and parses its output.
    pub fn results(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(
            &self
                .install
                .run(format!("results pilot --json {arguments}").trim())
                .0,
        )
        .unwrap()
    }

    /// Imports the rows under this header, as `captions` or as `labels`.
    pub fn import_table(
        &self,
        what: &str,
        header: &str,
        rows: impl IntoIterator<Item = String>,
    ) -> String {
        self.install.write(
            "table.csv",
            format!("{header}\n{}", Vec::from_iter(rows).join("\n")),
        );
        self.install
            .run(&format!("{what} import pilot table.csv"))
            .1
    }

    /// Returns one column of `export workers --all`, in order of consent.
    pub async fn workers(&self, name: &str) -> Vec<String> {
        column(&self.export(Table::Workers, true).await, name)
    }
}

/// Returns a study file with a condition for each preset. `settings` are further lines of it.
pub fn study_file(slug: &str, presets: &[&str], settings: &str) -> String {
    let mut file = format!(
        "slug = '{slug}'\ntitle = 'Describe photos'\nimage_set = 'set'\nestimate = '10m'\n\
         hourly_rate = '15.00'\ncompletion_code = '{CODE}'\n{settings}\n"
    );
    for preset in presets {
        writeln!(
            file,
            "[[conditions]]\nname = 'named-{preset}'\npreset = '{preset}'"
        )
        .unwrap();
    }
    file
}

pub fn pilot_file(rest: &str) -> String {
    format!(
        "slug = 'pilot'\ntitle = 'Describe photos'\nimage_set = 'set'\nestimate = '10m'\n{rest}"
    )
}

/// Returns delays that grow by half each time, so that kills fall all through a command on any
/// machine.
pub fn growing_delays() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(Duration::from_millis(5)), |delay| Some(*delay * 3 / 2))
}

pub fn rows(csv: &[u8]) -> Rows {
    csv::Reader::from_reader(csv)
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub fn column(rows: &Rows, name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// Counts how often each value occurs, and returns the counts, smallest first.
pub fn frequencies<T: Eq + std::hash::Hash>(values: impl IntoIterator<Item = T>) -> Vec<usize> {
    let mut counts = HashMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_unstable();
    counts
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "wanted {words:?} in {text}");
}
