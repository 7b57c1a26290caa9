//! Captions and photos in the layout that Hugging Face's `datasets` opens.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;
use tacit_domain::id::{CaptionId, ImageId};
use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::study::Study;
use tacit_formats::bundle::Bundle;
use tacit_formats::results::data_card::DataCard;
use tacit_store::collect::submissions;
use tacit_store::results::finished::CaptionWithHits;

use super::captions::ExportedCaptions;
use super::options::check_label_options;
use crate::images::{self, Size};
use crate::results::outgoing::columns::status;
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
    labels: BTreeMap<&'a str, &'a str>,
    #[serde(flatten)]
    tags: BTreeMap<String, &'a str>,
}

/// Writes the photos, a row for each caption, and a data card.
pub async fn imagefolder(
    core: &Core,
    study: &Study,
    options: &Options,
    mut bundle: Bundle<impl Write + Send>,
) -> Result<Exported> {
    study.settings.require_captions()?;
    check_label_options(Table::Captions, options)?;
    let spec = study::spec(core, study).await?;
    let captions = ExportedCaptions::open(core, study, options).await?;
    let terms = submissions::terms_used(&mut *captions.reader.conn().await, study.id).await?;
    let mut card = DataCard::new(spec, terms, &captions.reader.redactor);
    let photos = captions.images().await?;
    if photos.is_empty() {
        return Err(Error::conflict("there is no caption to export"));
    }
    let mut workers = HashSet::new();
    let mut add = |caption: CaptionWithHits| {
        let row = &caption.caption;
        let image = &photos[&row.image_id];
        let metadata = MetadataRow {
            caption: &row.text,
            caption_id: row.id,
            condition: &row.condition,
            file_name: &file_name(row.image_id),
            image_name: &image.name,
            licence: image.licence.as_deref().unwrap_or_default(),
            model: row.model.as_deref().unwrap_or_default(),
            source: &images::public_source(image).unwrap_or_default(),
            status: status(row),
            worker: &row.author.pseudonym().unwrap_or_default(),
            labels: captions.labels(&caption),
            tags: captions.tags.by_column(row.image_id),
        };
        let line = serde_json::to_string(&metadata).map_err(io::Error::from)?;
        writeln!(bundle.file("train/metadata.jsonl")?, "{line}")?;
        card.add(&row.condition, row.status.is_some(), row.model.is_some());
        workers.extend(row.status.map(|_| row.author));
        Ok(())
    };
    let exported = captions.each(&mut add).await?;
    drop(captions);

    for image in photos.values() {
        *card.licences.entry(image.licence.clone()).or_default() += 1;
    }
    card.workers = workers.len();
    card.has_uncounted = options.all;
    card.verification = exported.verification;
    card.checks = exported.checks;
    write!(bundle.file("README.md")?, "{card}")?;
    for (id, image) in photos {
        let jpeg = images::photo(core, &image.photo.digest, Size::Full).await?;
        bundle
            .file(&format!("train/{}", file_name(id)))?
            .write_all(&jpeg)?;
    }
    bundle.finish()?;
    Ok(exported)
}

/// Gives a photo a new name, since `datasets` might find the name of a split in its own.
fn file_name(image: ImageId) -> String {
    format!("{:08}.jpg", image.0)
}
