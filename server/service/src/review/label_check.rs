//! Checks a table of labels against its study or audit, before any of it is imported.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{AuditId, CaptionId, HitId};
use tacit_domain::images::comparable_name;
use tacit_domain::parse::{self, Invalid, caption_id};
use tacit_domain::redaction::Redactor;
use tacit_domain::review::label::{Label, MAX_NOTE_CHARS, UNNAMED_REVIEWER, Verdict};
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::type_name::TypeName;
use tacit_formats::images::image_files::file_name;
use tacit_formats::records::{Complaints, Rows};
use tacit_formats::review::LabelCells;
use tacit_store::results::finished;
use tacit_store::review::Owner;
use tacit_store::review::{hit_states, hits, labels};
use tacit_store::{Conn, audit, versions};

use super::{reviewers, subject};
use crate::{Error, Result};

const MAX_NAME_CHARS: usize = 100;
/// How many rows' captions are looked up together.
const PAGE: usize = 1_000;

struct LabelRow {
    caption: CaptionId,
    type_name: TypeName,
    /// This, and the label's reviewer and keywords, are empty if the row gives none.
    image: String,
    label: Label,
    exported: Option<Verdict>,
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
#[derive(Serialize, Deserialize)]
pub(super) struct CheckedLabel {
    pub hit: HitId,
    pub label: Label,
    /// It is a ruling, and no later row rules on the same hit.
    pub is_last_ruling: bool,
    /// The hit's verdict, if the file showed it to the reviewer.
    pub exported: Option<Verdict>,
}

/// Finds each row's hit, and fills in its reviewer and keywords. The connection must be a snapshot.
pub(super) async fn check(
    conn: &mut Conn,
    subject: &Subject,
    mut rows: Rows<LabelCells>,
    unnamed: Unnamed<'_>,
) -> Result<Vec<CheckedLabel>> {
    let lexicon = subject::lexicon(conn, subject).await?;
    let mut reviewers = reviewers::known(conn, subject.into()).await?;
    let mut stored = match Owner::from(subject).audit() {
        Some(audit) => StoredHits::of_sample(conn, audit).await?,
        None => StoredHits::default(),
    };
    let usual_reviewer = match unnamed {
        Unnamed::Of(typed) => Some(parse::line(typed, MAX_NAME_CHARS)?),
        Unnamed::Keep => Some(UNNAMED_REVIEWER.to_owned()),
        Unnamed::Refuse => None,
    };
    let mut complaints = Complaints::default();
    let mut given = HashMap::new();
    let mut checked = Vec::new();
    let of_study = subject
        .study()
        .zip(subject::redactor(conn, subject.into()).await?);
    while let Some(page) = rows.next_page(PAGE)? {
        if let Some((study, redactor)) = &of_study {
            stored = StoredHits::read(conn, study, &page, redactor).await?;
        }
        for written @ LabelCells { line, .. } in &page {
            complaints.stop_if_many()?;
            let Some(Some(row)) = complaints.check(*line, label_row(written, &lexicon)) else {
                continue;
            };
            let Some(hit) = complaints.check(*line, stored.find(&row, subject.noun())) else {
                continue;
            };
            let mut label = row.label;
            let typed = Some(&label.reviewer)
                .filter(|name| !name.is_empty())
                .or(usual_reviewer.as_ref());
            label.reviewer = reviewers.spelling(typed.ok_or_else(|| no_reviewer(*line))?);
            if label.keywords.is_empty() {
                label.keywords.clone_from(&hit.keywords);
            }
            hit.restore_note(&mut label);
            let key = (hit.id, label.reviewer.clone(), label.is_ruling);
            let (first, verdict) = *given.entry(key).or_insert((*line, label.verdict));
            if verdict != label.verdict {
                complaints.add(
                    *line,
                    format_args!("line {first} gives the same reviewer another label for this hit"),
                );
            }
            checked.push(CheckedLabel {
                hit: hit.id,
                label,
                is_last_ruling: false,
                exported: row.exported,
            });
        }
    }
    complaints.finish()?;
    let rulings = checked.iter_mut().filter(|row| row.label.is_ruling);
    for row in rulings.rev().unique_by(|row| row.hit) {
        row.is_last_ruling = true;
    }
    Ok(checked)
}

fn no_reviewer(line: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "nothing was imported: line {line} names no reviewer. Say under Reviewer whose labels these are"
    ))
}

struct StoredHit {
    id: HitId,
    keywords: Vec<String>,
    image: String,
    noted: Vec<NotedLabel>,
}

struct NotedLabel {
    label: Label,
    exported_note: String,
}

impl StoredHit {
    /// Puts back the ids that an export took out of the label's note, or it would pass for a new label.
    fn restore_note(&self, label: &mut Label) {
        let is_original = |stored: &&NotedLabel| {
            stored.label.reviewer == label.reviewer
                && label.note.as_ref() == Some(&stored.exported_note)
        };
        if let Some(stored) = self.noted.iter().rfind(is_original) {
            label.note.clone_from(&stored.label.note);
        }
    }
}

/// The hits of the captions that some rows name, by caption and type.
#[derive(Default)]
struct StoredHits(HashMap<(CaptionId, TypeName), StoredHit>);

impl StoredHits {
    async fn read(
        conn: &mut Conn,
        study: &Study,
        rows: &[LabelCells],
        redactor: &Redactor,
    ) -> Result<Self> {
        let named = rows
            .iter()
            .filter_map(|row| caption_id(&row.caption_id).ok())
            .collect_vec();
        let captions = finished::by_ids(conn, study.id, &named).await?;
        let captions: HashMap<_, _> = captions
            .into_iter()
            .map(|caption| (caption.id, caption))
            .collect();
        let hits = hits::of_captions(conn, &captions.keys().copied().collect_vec()).await?;
        let versions = versions::of_study(conn, study.id).await?.numbers();
        let hit_ids = hits.iter().map(|hit| hit.id).collect_vec();
        let mut states = hit_states::of_hits(conn, versions, &hit_ids).await?;
        let labels = labels::of_hits(conn, &hit_ids).await?;
        let current = hits.into_iter().filter_map(|hit| {
            let caption = captions.get(&hit.caption?)?;
            let noted = labels.of(hit.id).iter().filter_map(|stored| {
                let note = stored.label.note.as_ref()?;
                Some(NotedLabel {
                    label: stored.label.clone(),
                    exported_note: redactor.text(note, Some(caption.author.id)),
                })
            });
            let stored = StoredHit {
                id: hit.id,
                keywords: states.remove(&hit.id)?.current?.matches.keywords,
                image: caption.image_name.clone(),
                noted: noted.collect(),
            };
            Some(((caption.id, hit.type_name), stored))
        });
        Ok(Self(current.collect()))
    }

    /// In an audit, a hit's own id stands for its caption's.
    async fn of_sample(conn: &mut Conn, audit: AuditId) -> Result<Self> {
        let hits = audit::sample(conn, audit).await?.into_iter().map(|hit| {
            (
                (CaptionId(hit.id.0), hit.type_name),
                StoredHit {
                    id: hit.id,
                    keywords: hit.keywords,
                    image: hit.image,
                    noted: Vec::new(),
                },
            )
        });
        Ok(Self(hits.collect()))
    }

    fn find(&self, row: &LabelRow, owner: &str) -> Result<&StoredHit, Invalid> {
        let LabelRow {
            caption,
            type_name,
            image,
            ..
        } = row;
        let hit = self.0.get(&(*caption, type_name.clone()));
        let hit = hit.ok_or_else(|| {
            Invalid(format!(
                "caption {caption} is not a {type_name} hit of this {owner}"
            ))
        })?;
        let is_same_image =
            comparable_name(file_name(&hit.image)) == comparable_name(file_name(image));
        if !image.is_empty() && !is_same_image {
            return Err(Invalid(format!(
                "caption {caption} is of {}, not of {image}",
                hit.image
            )));
        }
        Ok(hit)
    }
}

/// Reads a row. Returns `None` for one with no label, or with a label that an export marked as past.
fn label_row(row: &LabelCells, lexicon: &Lexicon) -> Result<Option<LabelRow>, Invalid> {
    let LabelCells {
        caption_id: caption,
        type_name,
        label,
        reviewer,
        reason,
        note,
        ruling,
        holds,
        keywords,
        image,
        exported_label: exported,
        ..
    } = row;
    let filled = |text: &'_ String| (!text.is_empty()).then(|| text.clone());
    if label.is_empty()
        || filled(holds).map(|holds| parse::flag(&holds)).transpose()? == Some(false)
    {
        return Ok(None);
    }
    let names = lexicon.types.iter().map(|known| known.name.as_str());
    let known = lexicon
        .get(&type_name.to_lowercase())
        .ok_or_else(|| parse::unknown(type_name, "is not a type", names))?;
    let label = Label {
        reviewer: filled(reviewer)
            .map(|name| parse::line(&name, MAX_NAME_CHARS))
            .transpose()?
            .unwrap_or_default(),
        verdict: verdict(label)?,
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
        exported: filled(exported).map(|cell| verdict(&cell)).transpose()?,
    }))
}

fn verdict(cell: &str) -> Result<Verdict, Invalid> {
    match parse::flag(cell) {
        Ok(true) => Ok(Verdict::True),
        Ok(false) => Ok(Verdict::False),
        Err(_) if ["?", "u", "U"].contains(&cell) => Ok(Verdict::Unsure),
        Err(_) => parse::variant(cell),
    }
}
