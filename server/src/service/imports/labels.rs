//! Labels that were given in a spreadsheet.

use std::collections::{HashMap, HashSet};

use tacit_app::domain::id::CaptionId;
use tacit_app::domain::label::{Label, MAX_NOTE_CHARS, Verdict};
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::parse::{self, Invalid};
use tacit_app::domain::study::Study;
use tacit_app::domain::words::plural;

use super::{Summary, caption_id};
use crate::formats::image_files::file_name;
use crate::formats::table_reader::{self, Column, Complaints, Row};
use crate::service::{Actor, Core, Result, blocking, changes, review};
use crate::store::{self, finished, lexicons, studies};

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
