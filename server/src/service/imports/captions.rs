//! Captions that were collected elsewhere, or written by a model.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_app::domain::id::ImageId;
use tacit_app::domain::parse::{self, Invalid};
use tacit_app::domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_app::domain::words::{MAX_DRAFT_CHARS, plural};

use super::{Summary, caption_id};
use crate::formats::image_files::file_name;
use crate::formats::table_reader::{self, Column, Complaints, Row};
use crate::service::studies::condition_named;
use crate::service::{Actor, Core, Error, Result, blocking, changes, confirm, digest, hits};
use crate::store::imported::{self, Imported};
use crate::store::{Tx, conditions, finished, images, studies};

const CAPTION_COLUMNS: [Column; 5] = [
    Column::required(&["condition"]),
    Column::required(&["image", "image_name", "file_name", "image_id"]),
    Column::required(&["caption", "text"]),
    Column::optional(&["worker", "worker_id"]),
    Column::optional(&["caption_id"]),
];

/// Importing the same file again adds nothing.
pub async fn captions(
    core: &Core,
    actor: &Actor,
    study: &Study,
    file: Vec<u8>,
    add_conditions: bool,
) -> Result<Summary> {
    let rows = blocking(move || table_reader::read(&file, &CAPTION_COLUMNS)).await??;
    let names = rows.iter().map(|row| &row.cells[3]).filter(|name| !name.is_empty()).unique();
    let names: Vec<_> = names.map(|name| (name, digest(format!("{} {name}", study.id)))).collect();

    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if study.is_purged && !names.is_empty() {
        // It has forgotten their names, and would take each for a new worker.
        return Err(Error::refused(
            "the study’s ids have been purged, so it takes no file that names workers",
        ));
    }
    let conditions =
        conditions_for(&mut tx, &study, if add_conditions { &rows } else { &[] }).await?;
    let images = images::ids_by_name(&mut tx, &study.settings.image_set).await?;
    let mut workers = HashMap::new();
    for (name, digest) in names {
        workers.insert(name, imported::worker(&mut tx, study.id, &digest).await?);
    }

    let mut complaints = Complaints::default();
    let read = |[condition, image, text, worker, _]: &[String; 5]| {
        let advice =
            |error| Invalid(format!("{error} (to add it, ask for new conditions to be added)"));
        let condition = condition_named(&conditions, condition).map_err(advice)?.id;
        let missing = || {
            Invalid::value(
                image,
                format_args!("is not an image of the set “{}”", study.settings.image_set),
            )
        };
        let image = image_named(&images, image).ok_or_else(missing)?;
        if text.is_empty() {
            return Err(Invalid("the caption is empty".into()));
        }
        Ok(Imported {
            condition,
            image,
            worker: workers.get(worker).copied(),
            text: parse::text(text, MAX_DRAFT_CHARS)?,
        })
    };
    let mut new = Vec::new();
    for Row { line, cells } in &rows {
        let Some(caption) = complaints.check(*line, read(cells)) else { continue };
        // The study's own export names its workers by pseudonym, so they would pass for others.
        let own = match caption_id(&cells[4]) {
            Ok(id) => finished::by_id(&mut tx, study.id, id).await?,
            Err(_) => None,
        };
        if !own.is_some_and(|own| {
            (&own.condition, own.image_id, &own.text) == (&cells[0], caption.image, &caption.text)
        }) {
            new.push(caption);
        }
    }
    complaints.finish()?;

    let mut stored = HashMap::new();
    for condition in new.iter().map(|caption| caption.condition).unique().collect_vec() {
        stored.extend(imported::of_condition(&mut tx, condition).await?.into_iter().counts());
    }
    // A caption that the file holds twice is wanted twice.
    new.retain(|caption| {
        stored.get_mut(caption).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    let before = imported::insert(&mut tx, study.id, &new, core.clock.now()).await?;
    hits::find_after(core, &mut tx, &study, before).await?;

    changes::commit(
        core,
        tx,
        actor,
        Some(&study),
        format!("Imported {}", plural(new.len(), "caption")),
    )
    .await?;
    Ok(Summary { added: new.len(), already_there: rows.len() - new.len() })
}

/// The study's conditions, with any that only `rows` name added.
async fn conditions_for(tx: &mut Tx, study: &Study, rows: &[Row<5>]) -> Result<Vec<Condition>> {
    let mut known = conditions::of_study(tx, study.id).await?;
    for Row { line, cells: [name, ..] } in rows.iter().unique_by(|row| &row.cells[0]) {
        if condition_named(&known, name).is_err() {
            let at_line = |problem| Error::refused(format!("line {line}, condition: {problem}"));
            if known.len() >= MAX_CONDITIONS {
                return Err(at_line(Invalid(format!("a study has at most {MAX_CONDITIONS}"))));
            }
            conditions::save(
                tx,
                study.id,
                known.len(),
                &ConditionSpec::for_imports(name).map_err(at_line)?,
            )
            .await?;
            known = conditions::of_study(tx, study.id).await?;
        }
    }
    Ok(known)
}

/// By its name, by a path or address that ends in its name, or by its id in COCO.
fn image_named(images: &HashMap<String, ImageId>, typed: &str) -> Option<ImageId> {
    let path = typed.replace('\\', "/");
    let in_coco = || images.get(&format!("{:012}.jpg", typed.parse::<u64>().ok()?));
    images.get(&path).or_else(|| images.get(file_name(&path))).or_else(in_coco).copied()
}

/// Removes a condition's imported captions, with their labels. `typed` must be the study's short name.
pub async fn remove_captions(
    core: &Core,
    actor: &Actor,
    study: &Study,
    condition: &str,
    typed: &str,
) -> Result<u64> {
    confirm(typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let conditions = conditions::of_study(&mut tx, study.id).await?;
    let Condition { id, spec } = condition_named(&conditions, condition)?;
    let removed = imported::delete(&mut tx, *id).await?;
    let action = format!("Removed the imported captions of “{}” ({removed})", spec.name);
    changes::commit(core, tx, actor, Some(study), action).await.map(|()| removed)
}

/// The names of the conditions that have imported captions.
pub async fn conditions_with_captions(core: &Core, study: &Study) -> Result<Vec<String>> {
    Ok(conditions::with_imports(&mut core.db.read().await?, study.id).await?)
}
