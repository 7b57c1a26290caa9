//! Labels that were given in a spreadsheet.

use std::collections::{HashMap, HashSet};

use tacit_domain::id::{CaptionId, HitId, LabelImportId};
use tacit_domain::import::{LabelImport, LabelSummary};
use tacit_domain::parse::{self, Invalid, caption_id};
use tacit_domain::review::label::{Label, MAX_NOTE_CHARS, UNNAMED_REVIEWER, Verdict};
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::plural;

use super::hits::settle;
use super::{queue, reviewers};
use crate::formats::images::image_files::file_name;
use crate::formats::table_reader::{Complaints, Row};
use crate::service::{Actor, Core, Error, Result, changes, confirm};
use crate::store::results::finished;
use crate::store::review::hits::Hit;
use crate::store::review::label_imports;
use crate::store::study::{lexicons, studies};
use crate::store::{self, Tx};

const MAX_NAME_CHARS: usize = 100;

struct LabelRow {
    caption: CaptionId,
    type_name: String,
    /// This, and the label's reviewer and keywords, are empty if the row gives none.
    image: String,
    label: Label,
}

/// What becomes of the rows that name no reviewer.
#[derive(Clone, Copy, Debug)]
pub enum Unnamed<'a> {
    /// They are this reviewer's.
    Of(&'a str),
    /// They stop the import, so that the person can be asked whose they are.
    Refuse,
    /// They are nobody's. One that only repeats what its hit counts as is skipped, because an export
    /// fills the label column with that.
    Keep,
}

impl<'a> Unnamed<'a> {
    /// Gives the rows to the reviewer whose name was typed, if one was.
    pub fn unless_named(self, typed: &'a str) -> Self {
        if typed.trim().is_empty() {
            self
        } else {
            Self::Of(typed)
        }
    }
}

/// A row that has been checked against the study.
struct Checked {
    hit: Hit,
    label: Label,
}

pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    rows: Vec<Row<10>>,
    unnamed: Unnamed<'_>,
) -> Result<LabelSummary> {
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let checked = check(&mut tx, &study, &rows, unnamed).await?;

    let now = core.clock.now();
    let import = label_imports::insert(&mut tx, study.id, &actor.to_string(), now).await?;
    let rulings = checked
        .iter()
        .enumerate()
        .filter(|(_, row)| row.label.is_ruling);
    let last_rulings: HashMap<HitId, usize> =
        rulings.map(|(place, row)| (row.hit.id, place)).collect();
    let mut summary = LabelSummary::default();
    let mut changed = HashSet::new();
    for (place, Checked { hit, label }) in checked.iter().enumerate() {
        let history = store::review::labels::of_hit(&mut tx, hit.id).await?;
        let is_unnamed = label.reviewer == UNNAMED_REVIEWER;
        // A ruling that a later row overrides need not be the last one stored, only be there.
        let is_there = if label.is_ruling && last_rulings[&hit.id] == place {
            queue::is_latest_word(&history, label)
        } else {
            history
                .iter()
                .any(|stored| stored.is_current && stored.past.label == *label)
        };
        if is_there {
            summary.already_there += 1;
        } else if is_unnamed
            && label.note.is_none()
            && hit.verdict == Some(label.verdict)
            && !changed.contains(&hit.id)
        {
            summary.skipped += 1;
        } else {
            store::review::labels::add(&mut tx, hit.id, label, Some(import), now).await?;
            changed.insert(hit.id);
            summary.unnamed += usize::from(is_unnamed);
            if label.applies_to(&hit.keywords) {
                summary.added += 1;
            } else {
                summary.lapsed += 1;
            }
        }
    }
    if changed.is_empty() {
        return Ok(summary);
    }
    for Checked { hit, .. } in checked.iter().filter(|row| changed.remove(&row.hit.id)) {
        settle(&mut tx, study.settings.double_label_percent, hit).await?;
    }
    let action = format!(
        "Imported {}",
        plural(summary.added + summary.lapsed, "label")
    );
    changes::commit(core, tx, actor, Some(&study), action)
        .await
        .map(|()| summary)
}

/// Finds each row's hit, and fills in its reviewer and keywords.
async fn check(
    tx: &mut Tx,
    study: &Study,
    rows: &[Row<10>],
    unnamed: Unnamed<'_>,
) -> Result<Vec<Checked>> {
    let lexicon = lexicons::of_study(tx, study.id).await?;
    let mut reviewers = reviewers::known(tx, study).await?;
    let usual_reviewer = match unnamed {
        Unnamed::Of(typed) => Some(parse::line(typed, MAX_NAME_CHARS)?),
        Unnamed::Keep => Some(UNNAMED_REVIEWER.to_owned()),
        Unnamed::Refuse => None,
    };
    let mut complaints = Complaints::default();
    let mut given = HashMap::new();
    let mut checked = Vec::new();
    for Row { line, cells } in rows {
        let Some(Some(row)) = complaints.check(*line, label_row(cells, &lexicon)) else {
            continue;
        };
        let Some(hit) = complaints.check(*line, hit_of(tx, study, &row).await?) else {
            continue;
        };
        let mut label = row.label;
        let typed = Some(&label.reviewer)
            .filter(|name| !name.is_empty())
            .or(usual_reviewer.as_ref());
        label.reviewer = reviewers.spelling(typed.ok_or_else(|| {
            Error::invalid(format!("nothing was imported: line {line} names no reviewer. Say under Reviewer whose labels these are"))
        })?);
        if label.keywords.is_empty() {
            label.keywords.clone_from(&hit.keywords);
        }
        let key = (hit.id, label.reviewer.clone(), label.is_ruling);
        let (first, verdict) = *given.entry(key).or_insert((line, label.verdict));
        if verdict != label.verdict {
            complaints.add(
                *line,
                format_args!("line {first} gives the same reviewer another label for this hit"),
            );
        }
        checked.push(Checked { hit, label });
    }
    complaints.finish()?;
    Ok(checked)
}

async fn hit_of(tx: &mut Tx, study: &Study, row: &LabelRow) -> Result<Result<Hit, Invalid>> {
    let LabelRow {
        caption,
        type_name,
        image,
        ..
    } = row;
    let Some(hit) = store::review::hits::lock_of(tx, study.id, *caption, type_name).await? else {
        return Ok(Err(Invalid(format!(
            "caption {caption} is not a {type_name} hit of this study"
        ))));
    };
    if !image.is_empty()
        && let Some(stored) = finished::by_id(tx, study.id, *caption).await?
        && file_name(&stored.image.name) != file_name(image)
    {
        return Ok(Err(Invalid(format!(
            "caption {caption} is of {}, not of {image}",
            stored.image.name
        ))));
    }
    Ok(Ok(hit))
}

/// Lists the imports that can be taken back, newest first.
pub async fn label_imports(core: &Core, study: &Study) -> Result<Vec<LabelImport>> {
    Ok(label_imports::of_study(&mut core.db.read().await?, study.id).await?)
}

/// Withdraws an import's labels, so that those they replaced stand again. `typed` must be the study's
/// short name.
pub async fn remove_labels(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: LabelImportId,
    typed: &str,
) -> Result<LabelImport> {
    confirm(typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let import = label_imports::of_study(&mut tx, study.id)
        .await?
        .into_iter()
        .find(|import| import.id == id);
    let import = import.ok_or_else(|| {
        Error::conflict(format!(
            "the study has no import {id}, or it is removed already"
        ))
    })?;
    for hit in label_imports::withdraw(&mut tx, id).await? {
        settle(&mut tx, study.settings.double_label_percent, &hit).await?;
    }
    let action = format!("Removed an import of {}", plural(import.labels, "label"));
    changes::commit(core, tx, actor, Some(&study), action)
        .await
        .map(|()| import)
}

/// `None` for a row with no label, or with one that an export marked as past.
fn label_row(cells: &[String; 10], lexicon: &Lexicon) -> Result<Option<LabelRow>, Invalid> {
    let [
        caption,
        type_name,
        label,
        reviewer,
        reason,
        note,
        ruling,
        holds,
        keywords,
        image,
    ] = cells;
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
            .map(|name| parse::line(&name, MAX_NAME_CHARS))
            .transpose()?
            .unwrap_or_default(),
        verdict,
        reason: filled(reason)
            .map(|reason| parse::variant(&reason))
            .transpose()?,
        note: filled(note)
            .map(|note| parse::text(&note, MAX_NOTE_CHARS))
            .transpose()?,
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
