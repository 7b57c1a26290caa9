//! Bringing in captions and labels from files. One bad row stops the whole file.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tacit_app::domain::id::{CaptionId, ImageId};
use tacit_app::domain::label::{Label, MAX_NOTE_CHARS, Verdict};
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::parse::{self, Invalid};
use tacit_app::domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_app::domain::words::{MAX_DRAFT_CHARS, grouped, plural};

use super::studies::condition_named;
use super::{Actor, Core, Error, Result, blocking, changes, confirm, digest, hits, review};
use crate::formats::image_files::file_name;
use crate::formats::table_reader::{self, Column, Complaints, Row};
use crate::store::imported::{self, Imported};
use crate::store::{self, Tx, conditions, finished, images, lexicons, studies};

const CAPTION_COLUMNS: [Column; 5] = [
    Column::required(&["condition"]),
    Column::required(&["image", "image_name", "file_name", "image_id"]),
    Column::required(&["caption", "text"]),
    Column::optional(&["worker", "worker_id"]),
    Column::optional(&["caption_id"]),
];

const LABEL_COLUMNS: [Column; 10] = [
    Column::required(&["caption_id"]),
    Column::required(&["type"]),
    Column::required(&["label", "verdict"]),
    Column::optional(&["reviewer"]),
    Column::optional(&["reason"]),
    Column::optional(&["note"]),
    Column::optional(&["ruling"]),
    Column::optional(&["holds"]),
    Column::optional(&["keywords"]),
    Column::optional(&["image"]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub added: usize,
    pub already_there: usize,
}

impl Summary {
    pub fn describe(self, noun: &str) -> String {
        if self == Self::default() {
            return format!("No row has a {noun}, so nothing was imported.");
        }
        format!(
            "Imported {}; {} were already there.",
            plural(self.added, noun),
            grouped(self.already_there)
        )
    }
}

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

struct LabelRow {
    caption: CaptionId,
    type_name: String,
    /// This, and the label's reviewer and keywords, are empty if the row gives none.
    image: String,
    label: Label,
}

/// A row that names no reviewer is `reviewer`'s. With none given it is the actor's, unless it only
/// repeats what the hit already counts as.
pub async fn labels(
    core: &Core,
    actor: &Actor,
    study: &Study,
    file: Vec<u8>,
    reviewer: &str,
) -> Result<Summary> {
    let is_named = !reviewer.trim().is_empty();
    let reviewer = if is_named { parse::line(reviewer, 100)? } else { actor.to_string() };
    let rows = blocking(move || table_reader::read(&file, &LABEL_COLUMNS)).await??;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let lexicon = lexicons::of_study(&mut tx, study.id).await?;

    let (mut complaints, mut summary) = (Complaints::default(), Summary::default());
    let (mut given, mut changed) = (HashMap::new(), HashSet::new());
    for Row { line, cells } in &rows {
        let Some(Some(LabelRow { caption, type_name, image, label })) =
            complaints.check(*line, label_row(cells, &lexicon))
        else {
            continue;
        };
        let hit = store::hits::lock_of(&mut tx, study.id, caption, &type_name).await?;
        let hit = hit.ok_or_else(|| {
            Invalid(format!("caption {caption} is not a {type_name} hit of this study"))
        });
        let Some(hit) = complaints.check(*line, hit) else { continue };

        if !image.is_empty()
            && let Some(own) = finished::by_id(&mut tx, study.id, caption).await?
            && file_name(&own.image.name) != file_name(&image)
        {
            complaints.add(
                *line,
                format_args!("caption {caption} is of {}, not of {image}", own.image.name),
            );
        }
        let is_echo = !is_named
            && label.reviewer.is_empty()
            && label.note.is_none()
            && hit.verdict == Some(label.verdict)
            && !changed.contains(&hit.id);
        let reviewer = if label.reviewer.is_empty() { reviewer.clone() } else { label.reviewer };
        let keywords =
            if label.keywords.is_empty() { hit.keywords.clone() } else { label.keywords };
        let label = Label { reviewer, keywords, ..label };
        let (first, verdict) = *given
            .entry((hit.id, label.reviewer.clone(), label.is_ruling))
            .or_insert((line, label.verdict));
        if verdict != label.verdict {
            complaints.add(
                *line,
                format_args!("line {first} gives the same reviewer another label for this hit"),
            );
        } else if !is_echo
            && review::add_label(core, &mut tx, study.settings.double_label_percent, &hit, &label)
                .await?
        {
            changed.insert(hit.id);
            summary.added += 1;
        } else {
            summary.already_there += 1;
        }
    }
    complaints.finish()?;
    changes::commit(
        core,
        tx,
        actor,
        Some(&study),
        format!("Imported {}", plural(summary.added, "label")),
    )
    .await?;
    Ok(summary)
}

/// `None` for a row with no label, or with one that an export marked as past.
fn label_row(cells: &[String; 10], lexicon: &Lexicon) -> Result<Option<LabelRow>, Invalid> {
    let [caption, type_name, label, reviewer, reason, note, ruling, holds, keywords, image] = cells;
    let filled = |text: &'_ String| (!text.is_empty()).then(|| text.clone());
    if label.is_empty()
        || filled(holds).map(|holds| parse::flag(&holds)).transpose()? == Some(false)
    {
        return Ok(None);
    }
    let verdict = match parse::flag(label) {
        Ok(true) => Verdict::True,
        Ok(false) => Verdict::False,
        Err(_) if ["?", "u", "U"].contains(&label.as_str()) => Verdict::Unsure,
        Err(_) => parse::variant(label)?,
    };
    let names = lexicon.types.iter().map(|known| known.name.as_str());
    let known = lexicon
        .get(&type_name.to_lowercase())
        .ok_or_else(|| parse::unknown(type_name, "is not a type", names))?;
    let label = Label {
        reviewer: filled(reviewer)
            .map(|name| parse::line(&name, 100))
            .transpose()?
            .unwrap_or_default(),
        verdict,
        reason: filled(reason).map(|reason| parse::variant(&reason)).transpose()?,
        note: filled(note).map(|note| parse::text(&note, MAX_NOTE_CHARS)).transpose()?,
        is_ruling: !ruling.is_empty() && parse::flag(ruling)?,
        keywords: keywords
            .split(';')
            .map(|keyword| keyword.trim().to_lowercase().replace('’', "'"))
            .filter(|keyword| !keyword.is_empty())
            .collect(),
    };
    Ok(Some(LabelRow {
        caption: caption_id(caption)?,
        type_name: known.name.clone(),
        image: image.clone(),
        label,
    }))
}

fn caption_id(typed: &str) -> Result<CaptionId, Invalid> {
    let id = typed.strip_suffix(".0").unwrap_or(typed).parse();
    id.map(CaptionId).map_err(|_| Invalid::value(typed, "is not a caption’s id"))
}
