//! Captions in the layout of COCO's annotations. Each struct's fields are in the order in which they
//! are written.

use std::collections::BTreeMap;
use std::io::Write;

use itertools::Itertools;
use serde::Serialize;
use tacit_domain::id::{CaptionId, ImageId};
use tacit_domain::images::{Dimensions, Image, coco_id};
use tacit_domain::results::export::Exported;
use tacit_domain::study::Study;
use tacit_formats::json_list::JsonObject;
use tacit_store::results::finished::CaptionWithHits;

use super::captions::ExportedCaptions;
use crate::Result;
use crate::images::public_source;
use crate::results::outgoing::columns::status;

#[derive(Serialize)]
struct Info<'a> {
    description: &'a str,
}

#[derive(Serialize)]
struct Licence<'a> {
    id: usize,
    name: &'a str,
}

#[derive(Serialize)]
struct CocoImage<'a> {
    file_name: &'a str,
    height: u32,
    id: i64,
    license: Option<usize>,
    /// The original's size is not known, so the size is that of Tacit's copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    size_may_be_scaled: bool,
    source: Option<&'a str>,
    width: u32,
    #[serde(flatten)]
    tags: BTreeMap<String, &'a str>,
}

#[derive(Serialize)]
struct Annotation<'a> {
    caption: &'a str,
    condition: &'a str,
    id: CaptionId,
    image_id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    status: &'a str,
    worker: Option<String>,
    #[serde(flatten)]
    labels: BTreeMap<&'a str, &'a str>,
}

/// Writes the captions. It reads them twice, since the images come first.
pub(super) async fn write(
    study: &Study,
    captions: ExportedCaptions,
    out: impl Write + Send,
) -> Result<Exported> {
    let images = captions.images().await?;
    let ids = coco_ids(&images);
    let licence_names = images.values().filter_map(|image| image.licence.as_deref());
    let licences: Vec<_> = licence_names
        .unique()
        .zip(1..)
        .map(|(name, id)| Licence { id, name })
        .collect();

    let mut file = JsonObject::begin(out)?;
    let description = &study.settings.title;
    file.member("info", &Info { description })?;
    file.member("licenses", &licences)?;

    let mut list = file.list("images")?;
    for (id, image) in &images {
        let licence = licences
            .iter()
            .find(|licence| Some(licence.name) == image.licence.as_deref());
        let Dimensions { width, height } = image.original_size.unwrap_or(Dimensions {
            width: image.photo.width,
            height: image.photo.height,
        });
        list.push(&CocoImage {
            file_name: &image.name,
            height,
            id: ids[id],
            license: licence.map(|licence| licence.id),
            size_may_be_scaled: image.original_size.is_none(),
            source: public_source(image).as_deref(),
            width,
            tags: captions.tags.by_column(*id),
        })?;
    }
    list.end()?;

    let mut list = file.list("annotations")?;
    let mut add = |caption: CaptionWithHits| {
        let row = &caption.caption;
        Ok(list.push(&Annotation {
            caption: &row.text,
            condition: &row.condition,
            id: row.id,
            image_id: ids[&row.image_id],
            model: row.model.as_deref(),
            status: status(row),
            worker: row.author.pseudonym(),
            labels: captions.labels(&caption),
        })?)
    };
    let exported = captions.each(&mut add).await?;
    list.end()?;
    file.end()?;
    Ok(exported)
}

/// Chooses each image's id in the export. If every file is named by an id of COCO's, it is that id,
/// so that the captions join COCO's annotations.
fn coco_ids(images: &BTreeMap<ImageId, Image>) -> BTreeMap<ImageId, i64> {
    let named: Option<BTreeMap<_, _>> = images
        .iter()
        .map(|(id, image)| Some((*id, i64::from(coco_id(&image.name)?))))
        .collect();
    named
        .filter(|ids| ids.values().all_unique())
        .unwrap_or_else(|| images.keys().map(|id| (*id, id.0)).collect())
}
