//! Captions in the layouts that training code reads.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use itertools::Itertools;
use serde_json::json;
use tacit_domain::id::ImageId;
use tacit_domain::images::{Image, coco_id};
use tacit_domain::results::export::Options;
use tacit_domain::study::Study;

use super::Source;
use super::columns::status;
use crate::formats::bundle::Bundle;
use crate::formats::json_list::{DESCRIBE, JsonList, llava_exchange, llava_record, write_ascii};
use crate::formats::results::data_card::DataCard;
use crate::service::images::{self, Size};
use crate::service::{Core, Error, Result, study};
use crate::store::collect::submissions;

pub(crate) async fn llava(source: &mut Source<'_>, out: impl Write) -> Result<usize> {
    let mut records = JsonList::begin(out)?;
    while let Some(page) = source.next_captions().await? {
        for row in page {
            let mut record = llava_record(
                &row.id.to_string(),
                Some(&row.image.name),
                llava_exchange(true, DESCRIBE, &row.text),
            );
            record["condition"] = row.condition.into();
            records.push(&record)?;
        }
    }
    Ok(records.end()?)
}

pub(crate) async fn coco(source: &mut Source<'_>, mut out: impl Write) -> Result<usize> {
    let (start, mut images) = (source.after, BTreeMap::new());
    while let Some(page) = source.next_captions().await? {
        images.extend(page.into_iter().map(|row| (row.image_id, row.image)));
    }
    let ids = coco_ids(&images);
    let licences: Vec<_> = images
        .values()
        .filter_map(|image| image.licence.as_ref())
        .unique()
        .collect();
    let info = json!({ "description": source.study.settings.title });
    let numbered: Vec<_> = licences
        .iter()
        .zip(1..)
        .map(|(name, id)| json!({ "id": id, "name": name }))
        .collect();
    out.write_all(b"{\"info\":")?;
    write_ascii(&mut out, &info)?;
    out.write_all(b",\"licenses\":")?;
    write_ascii(&mut out, &numbered)?;
    out.write_all(b",\"images\":")?;

    let mut list = JsonList::begin(&mut out)?;
    for (
        id,
        Image {
            name,
            photo,
            original_size,
            licence,
            source,
        },
    ) in &images
    {
        let number = licences
            .iter()
            .position(|known| Some(*known) == licence.as_ref())
            .map(|at| at + 1);
        let (width, height) = original_size.unwrap_or((photo.width, photo.height));
        let mut image = json!({ "id": ids[id], "file_name": name, "width": width, "height": height, "license": number, "source": source });
        if original_size.is_none() {
            image["size_may_be_scaled"] = true.into();
        }
        list.push(&image)?;
    }
    list.end()?;

    out.write_all(b",\"annotations\":")?;
    let mut list = JsonList::begin(&mut out)?;
    source.after = start;
    while let Some(page) = source.next_captions().await? {
        for row in page {
            list.push(&json!({ "id": row.id, "image_id": ids[&row.image_id], "caption": row.text, "condition": row.condition, "worker": row.author.pseudonym(), "status": status(&row) }))?;
        }
    }
    let captions = list.end()?;
    out.write_all(b"}\n")?;
    Ok(captions)
}

/// COCO's own ids where every file is named by one, so that the captions join COCO's annotations.
fn coco_ids(images: &BTreeMap<ImageId, Image>) -> BTreeMap<ImageId, i64> {
    let named: Option<BTreeMap<_, _>> = images
        .iter()
        .map(|(id, image)| Some((*id, i64::from(coco_id(&image.name)?))))
        .collect();
    named
        .filter(|ids| ids.values().all_unique())
        .unwrap_or_else(|| images.keys().map(|id| (*id, id.0)).collect())
}

/// What Hugging Face's `datasets` opens: the photos, a row for each caption, and a data card.
pub async fn imagefolder(
    core: &Core,
    study: &Study,
    options: &Options,
    mut bundle: Bundle<impl Write>,
) -> Result<usize> {
    let spec = study::spec(core, study).await?;
    let mut source = Source::open(core, study, options).await?;
    let mut card = DataCard::new(
        spec,
        submissions::terms_used(&mut source.conn, study.id).await?,
    );
    let mut photos = BTreeMap::new();
    let mut workers = HashSet::new();

    while let Some(page) = source.next_captions().await? {
        let out = bundle.file("train/metadata.jsonl")?;
        for row in page {
            // Not its own name, in which `datasets` might find the name of a split.
            let file_name = format!("{:08}.jpg", row.image_id.0);
            let record = json!({
                "file_name": file_name,
                "caption": row.text,
                "caption_id": row.id,
                "condition": row.condition,
                // A column that began with nulls would have no type.
                "worker": row.author.pseudonym().unwrap_or_default(),
                "status": status(&row),
                "image_name": row.image.name,
                "licence": row.image.licence.as_deref().unwrap_or_default(),
                "source": row.image.source.as_deref().unwrap_or_default(),
            });
            writeln!(out, "{record}")?;
            card.add_caption(&row.condition, row.status.is_none());
            if photos.insert(file_name, row.image.photo.digest).is_none() {
                *card.licences.entry(row.image.licence).or_default() += 1;
            }
            workers.extend(row.status.map(|_| row.author));
        }
    }
    drop(source);
    if photos.is_empty() {
        return Err(Error::conflict("there is no caption to export"));
    }

    card.workers = workers.len();
    card.has_uncounted = options.all;
    write!(bundle.file("README.md")?, "{card}")?;
    for (name, digest) in photos {
        let jpeg = images::photo(core, &digest, Size::Full).await?;
        bundle.file(&format!("train/{name}"))?.write_all(&jpeg)?;
    }
    bundle.finish()?;
    Ok(card.captions())
}
