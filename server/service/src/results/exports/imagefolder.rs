//! Captions and photos in the layout that Hugging Face's `datasets` opens.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;
use tacit_domain::id::CaptionId;
use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::study::Study;
use tacit_formats::bundle::Bundle;
use tacit_formats::results::data_card::DataCard;
use tacit_store::collect::submissions;

use super::columns::status;
use super::options::check_label_options;
use super::snapshot::{ExportedCaption, Snapshot};
use crate::images::{self, Size};
use crate::{Core, Error, Result, study};

/// One line of `metadata.jsonl`, with its fields in the order in which they are written. What is
/// unknown is an empty string, because a column that began with nulls would have no type.
#[derive(Serialize)]
struct MetadataRow<'a> {
    caption: &'a str,
    caption_id: CaptionId,
    condition: &'a str,
    file_name: &'a str,
    image_name: &'a str,
    licence: &'a str,
    model: &'a str,
    source: &'a str,
    status: &'a str,
    worker: &'a str,
    #[serde(flatten)]
    labels: BTreeMap<String, &'a str>,
}

/// Writes the photos, a row for each caption, and a data card.
pub async fn imagefolder(
    core: &Core,
    study: &Study,
    options: &Options,
    mut bundle: Bundle<impl Write>,
) -> Result<Exported> {
    study.settings.require_captions()?;
    check_label_options(Table::Captions, options)?;
    let spec = study::spec(core, study).await?;
    let mut snapshot = Snapshot::open(core, study, options).await?;
    let mut card = DataCard::new(
        spec,
        submissions::terms_used(&mut snapshot.conn, study.id).await?,
    );
    let mut photos = BTreeMap::new();
    let mut workers = HashSet::new();

    while let Some(page) = snapshot.next_captions().await? {
        let out = bundle.file("train/metadata.jsonl")?;
        for ExportedCaption { row, labels } in page {
            // The photo gets a new name, since `datasets` might find the name of a split in its own.
            let file_name = format!("{:08}.jpg", row.image_id.0);
            let metadata = MetadataRow {
                caption: &row.text,
                caption_id: row.id,
                condition: &row.condition,
                file_name: &file_name,
                image_name: &row.image.name,
                licence: row.image.licence.as_deref().unwrap_or_default(),
                model: row.model.as_deref().unwrap_or_default(),
                source: &images::public_source(&row.image).unwrap_or_default(),
                status: status(&row),
                worker: &row.author.pseudonym().unwrap_or_default(),
                labels,
            };
            writeln!(
                out,
                "{}",
                serde_json::to_string(&metadata).map_err(io::Error::from)?
            )?;
            let counts = card.counts_of(&row.condition);
            match row.status {
                Some(_) => counts.written += 1,
                None if row.model.is_some() => counts.by_model += 1,
                None => counts.imported += 1,
            }
            if photos.insert(file_name, row.image.photo.digest).is_none() {
                *card.licences.entry(row.image.licence).or_default() += 1;
            }
            workers.extend(row.status.map(|_| row.author));
        }
    }
    let exported = snapshot.finish(card.captions());
    if photos.is_empty() {
        return Err(Error::conflict("there is no caption to export"));
    }

    card.workers = workers.len();
    card.has_uncounted = options.all;
    card.verification = exported.verification;
    write!(bundle.file("README.md")?, "{card}")?;
    for (name, digest) in photos {
        let jpeg = images::photo(core, &digest, Size::Full).await?;
        bundle.file(&format!("train/{name}"))?.write_all(&jpeg)?;
    }
    bundle.finish()?;
    Ok(exported)
}
