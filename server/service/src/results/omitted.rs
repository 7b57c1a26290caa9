//! The photos behind one bar of a chart of omissions.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use tacit_domain::audit::SavedAudit;
use tacit_domain::images::comparable_name;
use tacit_domain::objects::{OutlinedCaption, OutlinedPhoto, Unnamed};
use tacit_domain::results::Choices;
use tacit_domain::results::texts::Reading;
use tacit_domain::study::Study;
use tacit_store::{audit, images};

use super::evidence;
use crate::support::blocking;
use crate::{Core, Result};

/// Returns some of the study's photos that show the category. `rows` is told how many there are, and says which.
pub async fn in_study(
    core: &Core,
    study: &Study,
    choices: &Choices,
    category: String,
    by_model: bool,
    rows: impl FnOnce(usize) -> Range<usize>,
) -> Result<Vec<OutlinedPhoto>> {
    let conn = &mut core.db.snapshot().await?;
    let evidence =
        evidence::read_stored(conn, study, choices, Reading::OBJECTS, core.clock.now()).await?;
    let names = evidence
        .conditions
        .iter()
        .map(|condition| condition.spec.name.clone())
        .collect_vec();
    let found = blocking(move || evidence.texts.photos_with(&category, by_model)).await?;
    let rows = rows(found.len());
    let shown = found
        .into_iter()
        .skip(rows.start)
        .take(rows.len())
        .collect_vec();
    let ids = images::ids_by_name(conn, &study.settings.source).await?;
    let ids: HashMap<_, _> = ids
        .into_iter()
        .map(|(name, id)| (comparable_name(&name), id))
        .collect();
    let stored = images::by_ids(
        conn,
        &shown
            .iter()
            .filter_map(|one| ids.get(&one.photo).copied())
            .collect_vec(),
    )
    .await?;
    let outlined = shown.into_iter().map(|one| {
        let image = ids.get(&one.photo).copied();
        let caption = |(condition, text, is_named): (usize, String, bool)| OutlinedCaption {
            condition: Some(names[condition].clone()),
            text,
            is_named,
        };
        OutlinedPhoto {
            digest: image.and_then(|id| Some(stored.get(&id)?.photo.digest.clone())),
            image,
            name: one.photo,
            boxes: one.boxes,
            captions: one.captions.into_iter().map(caption).collect(),
        }
    });
    Ok(outlined.collect())
}

/// Returns the audit's sample of the captions that leave the category out.
pub async fn in_audit(
    core: &Core,
    saved: &SavedAudit,
    category: &str,
) -> Result<Vec<OutlinedPhoto>> {
    let stored = audit::photos(&mut core.db.read().await?, saved.id).await?;
    let sample = saved
        .audit
        .objects
        .as_ref()
        .and_then(|objects| objects.examples.get(category));
    let outlined = |Unnamed { caption, boxes }: &Unnamed| OutlinedPhoto {
        name: caption.image.clone(),
        digest: stored
            .iter()
            .find(|photo| photo.image == caption.image)
            .map(|photo| photo.photo.clone()),
        image: None,
        boxes: boxes.clone(),
        captions: vec![OutlinedCaption {
            condition: None,
            text: caption.text.clone(),
            is_named: false,
        }],
    };
    Ok(sample
        .iter()
        .flat_map(|sample| sample.items())
        .map(outlined)
        .collect())
}
