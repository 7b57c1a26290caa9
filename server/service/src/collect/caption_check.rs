//! Checks a table of captions against its study, and works out what importing it would change.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tacit_domain::id::{AuthorId, CaptionId};
use tacit_domain::images::Digest;
use tacit_domain::parse::{self, Invalid, caption_id};
use tacit_domain::participant::ParticipantId;
use tacit_domain::redaction::{Redactor, is_signed};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_domain::words::MAX_DRAFT_CHARS;
use tacit_formats::collect::CaptionCells;
use tacit_formats::records::{Complaints, Rows};
use tacit_store::Conn;
use tacit_store::collect::{authors, imported};
use tacit_store::results::finished::{self, CaptionRow};
use tacit_store::study::conditions;

use super::caption_matching::{
    Comparison, Differences, NewCaption, Origin, RowAuthor, RowCondition, is_imported,
};
use crate::images::ImageIndex;
use crate::study::condition_named;
use crate::{Error, Result, digest, redaction};

/// How many rows' stored captions are looked up together.
const PAGE: usize = 1_000;

/// What importing a table would change.
pub(super) struct CheckedCaptions {
    pub rows: usize,
    pub new_conditions: Vec<String>,
    pub new: Vec<NewCaption>,
    /// The stored captions that the table lacks, though it has others of the same origin.
    pub superseded: Vec<CaptionId>,
    /// The stored captions for which the table names another worker.
    pub renamed: Vec<(CaptionId, RowAuthor)>,
    /// The names that stand in their workers' own captions.
    pub signatures: HashMap<RowAuthor, String>,
}

/// Refuses a table with any bad row. The connection must be a snapshot.
pub(super) async fn check(
    conn: &mut Conn,
    study: &Study,
    mut rows: Rows<CaptionCells>,
    adds_conditions: bool,
) -> Result<CheckedCaptions> {
    let mut reader = RowReader::new(conn, study).await?;
    let mut row_count = 0;
    let mut complaints = Complaints::default();
    let mut new = Vec::new();
    let mut exported = HashSet::new();
    let mut renamed = Vec::new();
    let mut signatures = HashMap::new();
    let redactor = redaction::redactor(conn, study.id).await?;
    while let Some(page) = rows.next_page(PAGE)? {
        if page.iter().any(|row| !row.worker.is_empty()) {
            crate::study::require_names(study)?;
        }
        if adds_conditions {
            reader.add_conditions(&page)?;
        }
        row_count += page.len();
        let named = page
            .iter()
            .filter_map(|row| caption_id(&row.caption_id).ok())
            .collect_vec();
        let stored = finished::by_ids(conn, study.id, &named).await?;
        let stored: HashMap<_, _> = stored
            .into_iter()
            .map(|caption| (caption.id, caption))
            .collect();
        for row in &page {
            let CaptionCells {
                line,
                condition,
                worker,
                caption_id: id,
                ..
            } = row;
            complaints.stop_if_many()?;
            let Some(mut caption) = complaints.check(*line, reader.read(row)) else {
                continue;
            };
            if is_signed(&caption.text, worker) && worker.parse::<ParticipantId>().is_ok() {
                signatures.insert(caption.origin.author.clone(), worker.clone());
            }
            // The study's own export names its workers by pseudonym, so they would pass for others.
            let is_this_row = |stored: &&CaptionRow| {
                stored.condition == *condition && stored.image_id == caption.origin.image
            };
            let has_this_text = |stored: &CaptionRow| {
                let as_exported = |text: &str| redactor.caption(text, stored.author.id);
                stored.text == caption.text
                    || as_exported(&stored.text) == as_exported(&caption.text)
            };
            match caption_id(id)
                .ok()
                .and_then(|id| stored.get(&id))
                .filter(is_this_row)
            {
                Some(stored) if has_this_text(stored) => {
                    exported.insert(stored.id);
                    if names_another_worker(stored, worker, &caption.origin.author) {
                        renamed.push((stored.id, caption.origin.author));
                    }
                }
                Some(stored) if stored.author.pseudonym().unwrap_or_default() == *worker => {
                    if !is_imported(stored.author.kind) {
                        let whose = if stored.model.is_some() {
                            "model"
                        } else {
                            "worker"
                        };
                        complaints.add(
                            *line,
                            format_args!(
                                "caption {} is a {whose}’s, and its text cannot be changed",
                                stored.id
                            ),
                        );
                    }
                    caption.origin.author = RowAuthor::Stored(stored.author.id);
                    new.push(caption);
                }
                _ => new.push(caption),
            }
        }
    }
    complaints.finish()?;
    check_no_models_condition(conn, study, &new).await?;
    let differences = compare(conn, study, &new, &exported, &reader.author(""), &redactor).await?;
    renamed.extend(differences.renamed);
    let is_new = |(place, row)| (!differences.stored_rows.contains(&place)).then_some(row);
    Ok(CheckedCaptions {
        rows: row_count,
        new_conditions: reader
            .new_conditions
            .into_iter()
            .map(|spec| spec.name)
            .collect(),
        new: new.into_iter().enumerate().filter_map(is_new).collect(),
        superseded: differences.superseded,
        renamed,
        signatures,
    })
}

async fn check_no_models_condition(
    conn: &mut Conn,
    study: &Study,
    new: &[NewCaption],
) -> Result<()> {
    for Condition { id, spec } in conditions::with_model_captions(conn, study.id).await? {
        if new
            .iter()
            .any(|caption| caption.origin.condition == RowCondition::Stored(id))
        {
            return Err(Error::conflict(format!(
                "the condition “{}” is a model’s, and takes no other captions",
                spec.name
            )));
        }
    }
    Ok(())
}

/// Tells whether an exported row has been given a worker that its caption does not have.
fn names_another_worker(stored: &CaptionRow, name: &str, author: &RowAuthor) -> bool {
    is_imported(stored.author.kind)
        && !name.is_empty()
        && stored.author.pseudonym().as_deref() != Some(name)
        && *author != RowAuthor::Stored(stored.author.id)
}

/// Compares the rows with the stored captions, but for the `exported` ones, which the table names by id.
async fn compare(
    conn: &mut Conn,
    study: &Study,
    rows: &[NewCaption],
    exported: &HashSet<CaptionId>,
    unnamed: &RowAuthor,
    redactor: &Redactor,
) -> Result<Differences> {
    let mut differences = Differences::default();
    let by_condition = rows
        .iter()
        .enumerate()
        .into_group_map_by(|(_, row)| row.origin.condition);
    for (condition, rows) in by_condition {
        let RowCondition::Stored(condition) = condition else {
            continue;
        };
        let mut stored = imported::of_condition(conn, study.id, condition).await?;
        stored.retain(|stored| !exported.contains(&stored.id));
        let comparison = Comparison {
            rows,
            stored: &stored,
            unnamed,
            redactor,
        };
        comparison.add_to(&mut differences);
    }
    Ok(differences)
}

/// Looks up what a row's cells name.
struct RowReader<'a> {
    study: &'a Study,
    conditions: Vec<Condition>,
    new_conditions: Vec<ConditionSpec>,
    images: ImageIndex,
    named_authors: HashMap<Digest, AuthorId>,
    unnamed_author: Option<AuthorId>,
}

impl<'a> RowReader<'a> {
    async fn new(conn: &mut Conn, study: &'a Study) -> Result<Self> {
        let set = &study.settings.source;
        Ok(Self {
            study,
            conditions: conditions::of_study(conn, study.id).await?,
            new_conditions: Vec::new(),
            images: ImageIndex::of_set(conn, set).await?,
            named_authors: authors::imported_by_name(conn, study.id).await?,
            unnamed_author: authors::unnamed(conn, study.id).await?,
        })
    }

    /// Notes the conditions that only the rows name.
    fn add_conditions(&mut self, rows: &[CaptionCells]) -> Result<()> {
        for CaptionCells {
            line,
            condition: name,
            ..
        } in rows.iter().unique_by(|row| &row.condition)
        {
            if self.condition(name).is_ok() {
                continue;
            }
            let at_line = |problem| Error::invalid(format!("line {line}, condition: {problem}"));
            if self.conditions.len() + self.new_conditions.len() >= MAX_CONDITIONS {
                return Err(at_line(Invalid(format!(
                    "a study has at most {MAX_CONDITIONS}"
                ))));
            }
            self.new_conditions
                .push(ConditionSpec::for_imports(name).map_err(at_line)?);
        }
        Ok(())
    }

    fn read(
        &mut self,
        CaptionCells {
            condition,
            image,
            text,
            worker,
            ..
        }: &CaptionCells,
    ) -> Result<NewCaption, Invalid> {
        let origin = Origin {
            condition: self.condition(condition)?,
            image: self.images.find(image)?,
            author: self.author(worker),
        };
        if text.is_empty() {
            return Err(Invalid("the caption is empty".into()));
        }
        Ok(NewCaption {
            origin,
            text: parse::text(text, MAX_DRAFT_CHARS)?,
        })
    }

    fn condition(&self, name: &str) -> Result<RowCondition, Invalid> {
        if let Some(position) = self
            .new_conditions
            .iter()
            .position(|spec| spec.has_name(name))
        {
            return Ok(RowCondition::New(position));
        }
        match condition_named(&self.conditions, name) {
            Ok(stored) => Ok(RowCondition::Stored(stored.id)),
            Err(error) => Err(Invalid(format!(
                "{error} (to add it, ask for new conditions to be added)"
            ))),
        }
    }

    fn author(&self, name: &str) -> RowAuthor {
        if name.is_empty() {
            return self
                .unnamed_author
                .map_or(RowAuthor::Unnamed, RowAuthor::Stored);
        }
        let digest_of = |name: &str| digest(format!("{} {name}", self.study.id));
        let comparable = digest_of(&comparable(name));
        // Release 0.1.0 stored the digest of the exact spelling, so that is tried first.
        let stored = self
            .named_authors
            .get(&digest_of(name))
            .or_else(|| self.named_authors.get(&comparable));
        stored
            .copied()
            .map_or(RowAuthor::New(comparable), RowAuthor::Stored)
    }
}
