//! A whole install as one zip: a manifest, each table as lines of JSON, the photos and the recordings. It is the
//! same from either database, and goes back into either.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use anyhow::Context;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tacit_domain::images::Digest;
use tacit_store::dump::{self, Table};
use tacit_store::files::OwnedFile;
use tacit_store::images::photos::{Size, StoredFile};
use tacit_store::{self as store, Conn, SCHEMA_VERSION, Tx};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::images::files;
use crate::models::read_replies_again;
use crate::review::after_migration;
use crate::{Core, Error, Result, digest};

const MANIFEST: &str = "tacit-backup.json";

type Archive = ZipArchive<BufReader<File>>;

#[derive(Serialize, Deserialize)]
struct Manifest {
    schema_version: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub rows: usize,
    pub photos: usize,
    /// The database names them, and they are missing or damaged, or lack their thumbnail.
    pub missing_photos: usize,
    /// A recording is in many files.
    pub sound_files: usize,
    pub missing_sound_files: usize,
}

/// The undamaged files that have gone into a backup, or come out of one.
#[derive(Default)]
struct WholeFiles {
    /// Photos, and the files of recordings.
    originals: HashSet<Digest>,
    thumbnails: HashSet<Digest>,
}

impl WholeFiles {
    /// Notes a file if it is whole, and tells whether it is.
    fn admit(&mut self, file: &Digest, size: Size, content: &[u8]) -> bool {
        let (is_whole, admitted) = match size {
            Size::Full | Size::Sound => (digest(content) == *file, &mut self.originals),
            Size::Thumbnail => (!content.is_empty(), &mut self.thumbnails),
        };
        if is_whole {
            admitted.insert(file.clone());
        }
        is_whole
    }

    fn contents(&self, rows: usize, owned: &[OwnedFile]) -> Contents {
        let is_whole = |file: &&OwnedFile| {
            self.originals.contains(&file.digest)
                && (!file.needs_thumbnail || self.thumbnails.contains(&file.digest))
        };
        let [(photos, missing_photos), (sound_files, missing_sound_files)] =
            [Size::Full, Size::Sound].map(|size| {
                let all = owned.iter().filter(|file| file.size == size);
                let whole = all.clone().filter(is_whole).count();
                (whole, all.count() - whole)
            });
        Contents {
            rows,
            photos,
            missing_photos,
            sound_files,
            missing_sound_files,
        }
    }
}

/// Writes a backup. The tables come from one snapshot, so a server may be running.
pub async fn write(core: &Core, file: &mut File) -> Result<Contents> {
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let mut rows = 0;
    let packed = SimpleFileOptions::default()
        .large_file(true)
        .compression_level(Some(1));
    zip.start_file(MANIFEST, packed)?;
    let manifest = Manifest {
        schema_version: SCHEMA_VERSION,
    };
    serde_json::to_writer(&mut zip, &manifest).map_err(std::io::Error::from)?;

    let mut conn = core.db.snapshot().await?;
    for name in dump::backed_up_tables(SCHEMA_VERSION).await? {
        let table = Table::describe(&mut conn, &name).await?;
        zip.start_file(format!("tables/{name}.jsonl"), packed)?;
        let mut out = BufWriter::new(&mut zip);
        writeln!(out, "{}", serde_json::Value::from(table.column_names()))?;
        rows += table
            .write_rows(&mut conn, &mut out)
            .await
            .map_err(|error| match error {
                // The backup's disk is full, most likely, which is no fault of the database.
                store::Error::Io(error) => Error::from(error),
                error => error.into(),
            })?;
        out.flush()?;
    }
    if rows == 0 {
        return Err(Error::conflict(
            "this install is empty; are --data and --database-url the server’s?",
        ));
    }
    let owned = store::files::owned(&mut conn).await?;
    drop(conn);

    let mut whole = WholeFiles::default();
    for file in &owned {
        let thumbnail = (file.size == Size::Full).then_some(Size::Thumbnail);
        for size in [file.size].into_iter().chain(thumbnail) {
            let content = files::read(core, &file.digest, size)
                .await?
                .unwrap_or_default();
            if whole.admit(&file.digest, size, &content) {
                zip.start_file(
                    format!("{}/{}.{}", size.folder(), file.digest, size.extension()),
                    SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
                )?;
                zip.write_all(&content)?;
            }
        }
    }
    zip.finish()?
        .into_inner()
        .map_err(std::io::Error::from)?
        .sync_all()?;
    Ok(whole.contents(rows, &owned))
}

/// Tells whether this file is a backup, of any release.
pub fn is_backup(file: File) -> bool {
    open(file).is_some()
}

fn open(file: File) -> Option<(Archive, Manifest)> {
    let mut zip = ZipArchive::new(BufReader::new(file)).ok()?;
    let manifest = serde_json::from_reader(zip.by_name(MANIFEST).ok()?).ok()?;
    Some((zip, manifest))
}

/// Builds the schema that the backup was made with, loads it, and then migrates it like any other
/// database. Refuses an install that holds any data. If it fails, the database stays empty.
pub async fn restore(core: &Core, file: File) -> Result<Contents> {
    let (mut zip, Manifest { schema_version }) = open(file)
        .filter(|(_, manifest)| manifest.schema_version > 0)
        .ok_or_else(|| Error::invalid("it is not a whole backup of Tacit"))?;
    if schema_version > SCHEMA_VERSION {
        return Err(Error::invalid("it was made by a newer release of Tacit"));
    }
    require_empty(&mut core.db.read().await?).await?;
    // An install that holds nothing may still have removed files, whose paths must not be used again.
    files::remove_unowned(core).await?;
    let removed = store::files::removed(&mut core.db.read().await?).await?;
    let whole = restore_files(core, &mut zip, &removed).await?;

    let mut change = core.db.change_schema().await?;
    require_empty(&mut change.tx).await?;
    store::files::lock(&mut change.tx).await?;
    if store::files::removed(&mut change.tx).await? != removed {
        return Err(Error::conflict(
            "another process has removed photos from this install meanwhile; stop it, and try again",
        ));
    }
    dump::drop_tables(&mut change).await?;
    change.migrate_to(schema_version).await?;
    let mut rows = 0;
    for name in dump::backed_up_tables(schema_version).await? {
        rows += restore_table(&mut change.tx, &mut zip, &name).await?;
    }
    change.migrate_to(SCHEMA_VERSION).await?;
    store::files::set_deleted(&mut change.tx, &removed).await?;
    let owned = store::files::owned(&mut change.tx).await?;
    change.commit().await?;
    after_migration::finish(core)
        .await
        .map_err(Error::after("the backup is restored"))?;
    read_replies_again(core)
        .await
        .map_err(Error::after("the backup is restored"))?;
    Ok(whole.contents(rows, &owned))
}

/// Stores the backup's photos and recordings. A damaged one is left out, since the storage may still have it whole.
async fn restore_files(
    core: &Core,
    zip: &mut Archive,
    removed: &[StoredFile],
) -> Result<WholeFiles> {
    let generations = removed.iter().counts_by(|file| &file.digest);
    let mut whole = WholeFiles::default();
    for (index, &size) in itertools::iproduct!(0..zip.len(), Size::VARIANTS) {
        let mut entry = zip.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let digest = name
            .strip_prefix(&format!("{}/", size.folder()))
            .and_then(|name| {
                name.strip_suffix(size.extension())?
                    .strip_suffix('.')?
                    .parse::<Digest>()
                    .ok()
            });
        if let Some(digest) = digest {
            let mut content = Vec::new();
            entry
                .read_to_end(&mut content)
                .with_context(|| format!("{name} is damaged"))?;
            if !whole.admit(&digest, size, &content) {
                continue;
            }
            let generation = generations.get(&digest).copied().unwrap_or(0);
            let file = StoredFile { digest, generation };
            core.photos.put(&file, size, content).await?;
        }
    }
    Ok(whole)
}

/// Loads one table, and returns the number of its rows.
async fn restore_table(tx: &mut Tx, zip: &mut Archive, name: &str) -> Result<usize> {
    let table = Table::describe(tx, name).await?;
    let damaged = || format!("the table {name} is damaged");
    let entry = zip
        .by_name(&format!("tables/{name}.jsonl"))
        .with_context(damaged)?;
    let mut lines = BufReader::new(entry).lines();
    let header = lines
        .next()
        .transpose()
        .with_context(damaged)?
        .unwrap_or_default();
    if serde_json::from_str::<Vec<String>>(&header).with_context(damaged)? != table.column_names() {
        return Err(Error::invalid(format!(
            "its table {name} has other columns than its release’s"
        )));
    }
    let mut count = 0;
    loop {
        let rows = lines
            .by_ref()
            .take(1_000)
            .map(|line| anyhow::Ok(serde_json::from_str(&line?)?));
        let rows: Vec<_> = rows.try_collect().with_context(damaged)?;
        if rows.is_empty() {
            table.resume_ids(tx).await?;
            return Ok(count);
        }
        count += rows.len();
        table.insert(tx, rows).await?;
    }
}

async fn require_empty(conn: &mut Conn) -> Result<()> {
    for name in dump::backed_up_tables(SCHEMA_VERSION).await? {
        // The report of a failed import is nobody's data.
        if name != "jobs" && !Table::describe(conn, &name).await?.is_empty(conn).await? {
            return Err(Error::conflict(format!(
                "this install already has {name}; restore into an empty data folder or database"
            )));
        }
    }
    Ok(())
}
