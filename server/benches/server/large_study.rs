//! A study of any size, with generated workers and captions.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::Write;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use reqwest::Client;
use reqwest::header::SET_COOKIE;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, SqliteConnection};

use crate::support::{Install, Server, form};

pub const SETTINGS: &str = "captions_per_image = 4";

/// Opens the study `bench` with eight captions for each image. They are written by SQL, since a
/// hundred thousand workers would take long, and Tacit itself then finds their hits.
pub async fn fill(install: &Install, images: usize) -> Result<()> {
    add_images(install, images).await?;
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

    // The generated captions have no hits, which is true under these keywords.
    install.open_study(&format!(
        "{SETTINGS}\n[[types]]\nname = 'none'\nkeywords = ['absent']"
    ))?;
    execute(install, script_parts()?.1).await?;
    let start = Instant::now();
    install.open_study(SETTINGS)?;
    println!("Found every hit in {:.1?}", start.elapsed());
    Ok(())
}

/// Makes the image set `set`, in which one photo has this many names.
pub async fn add_images(install: &Install, images: usize) -> Result<()> {
    install.draw("photos", 1)?;
    install.run("images import set photos")?;
    execute(
        install,
        &script_parts()?.0.replace("$images", &images.to_string()),
    )
    .await
}

/// Returns the SQL that adds the images, and that which adds the captions.
fn script_parts() -> Result<(&'static str, &'static str)> {
    include_str!("fill.sql")
        .split_once("\n\n\n")
        .context("fill.sql has one part")
}

async fn execute(install: &Install, sql: &str) -> Result<()> {
    if let Some(url) = &install.database_url {
        let sql = sql
            .replace("$random_token", "gen_random_uuid()")
            .replace("$random", "CAST(random() * 1e9 AS BIGINT)");
        let mut db = PgConnection::connect(url).await?;
        // Autovacuum would have analysed a database that grew by itself.
        for statement in sql
            .split(";\n")
            .chain(["SELECT setval(pg_get_serial_sequence('authors', 'id'), MAX(id)) FROM authors"])
        {
            db.execute(AssertSqlSafe(format!("{statement}; ANALYZE")))
                .await?;
        }
        return Ok(db.close().await?);
    }
    let sql = sql
        .replace("$random_token", "randomblob(16)")
        .replace("$random", "abs(random())");
    let file = install.folder().join("tacit-data/tacit.db");
    let mut db = SqliteConnection::connect(&format!("sqlite:{}", file.display())).await?;
    db.execute(AssertSqlSafe(sql)).await?;
    Ok(db.close().await?)
}

/// Writes `labels.csv`, with a label for one hit in fifty.
pub fn write_labels(install: &Install) -> Result<()> {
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
    Ok(std::fs::write(install.folder().join("labels.csv"), labels)?)
}

/// Signs the admin in, and returns the cookie.
pub async fn sign_in(client: &Client, server: &Server) -> Result<String> {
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
    Ok(cookie.split(';').next().unwrap_or_default().to_owned())
}
