//! Checks a table of captions against its study, and works out what importing it would change.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::author::AuthorKind;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId};
use tacit_domain::images::{Digest, coco_id, comparable_name};
use tacit_domain::parse::{self, Invalid, caption_id};
use tacit_domain::redaction::Redactor;
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_domain::words::MAX_DRAFT_CHARS;

use crate::formats::images::image_files::file_name;
use crate::formats::table_reader::{Complaints, Row, Rows};
use crate::service::study::{condition_named, redaction};
use crate::service::{Error, Result, digest};
use crate::store::collect::authors;
use crate::store::collect::imported::{self, StoredCaption};
use crate::store::results::finished::{self, CaptionRow};
use crate::store::study::conditions;
use crate::store::{Conn, images};

/// How many rows' stored captions are looked up together.
const PAGE: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum RowCondition {
    Stored(ConditionId),
    /// Holds its place among the conditions that the import adds.
    New(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum RowAuthor {
    Stored(AuthorId),
    /// Holds the digest of the name.
    New(Digest),
    /// The study has no caption yet that names no worker.
    Unnamed,
}

/// The captions that one author wrote of one image under one condition replace each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Origin {
    pub condition: RowCondition,
    pub author: RowAuthor,
    pub image: ImageId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct NewCaption {
    pub origin: Origin,
    pub text: String,
}

/// What importing a table would change.
pub(super) struct CheckedCaptions {
    pub rows: usize,
    pub new_conditions: Vec<String>,
    pub new: Vec<NewCaption>,
    /// The stored captions that the table lacks, though it has others of the same origin.
    pub superseded: Vec<CaptionId>,
}

/// Refuses a table with any bad row. The connection must be a snapshot.
pub(super) async fn check(
    conn: &mut Conn,
    study: &Study,
    mut rows: Rows<5>,
    adds_conditions: bool,
) -> Result<CheckedCaptions> {
    let mut reader = RowReader::new(conn, study).await?;
    let mut row_count = 0;
    let mut complaints = Complaints::default();
    let mut new = Vec::new();
    let mut exported = HashSet::new();
    let redactor = redaction::redactor(conn, study.id).await?;
    while let Some(page) = rows.next_page(PAGE)? {
        if study.is_purged && page.iter().any(|row| !row.cells[3].is_empty()) {
            // It has forgotten their names, and would take each for a new worker.
            return Err(Error::conflict(
                "the study’s ids have been purged, so it takes no file that names workers",
            ));
        }
        if adds_conditions {
            reader.add_conditions(&page)?;
        }
        row_count += page.len();
        let named = page
            .iter()
            .filter_map(|row| caption_id(&row.cells[4]).ok())
            .collect_vec();
        let stored = finished::by_ids(conn, study.id, &named).await?;
        let stored: HashMap<_, _> = stored
            .into_iter()
            .map(|caption| (caption.id, caption))
            .collect();
        for Row { line, cells } in &page {
            complaints.stop_if_many()?;
            let Some(mut caption) = complaints.check(*line, reader.read(cells)) else {
                continue;
            };
            let [condition, _, _, worker, id] = cells;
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
                }
                Some(stored) if stored.author.pseudonym().unwrap_or_default() == *worker => {
                    if matches!(
                        stored.author.kind,
                        AuthorKind::Participant | AuthorKind::Model
                    ) {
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
    let superseded = leave_out_stored(conn, study, &mut new, &exported, &redactor).await?;
    Ok(CheckedCaptions {
        rows: row_count,
        new_conditions: reader
            .new_conditions
            .into_iter()
            .map(|spec| spec.name)
            .collect(),
        new,
        superseded,
    })
}

/// Takes the captions that are stored already out of `new`, and returns the stored ones that are
/// superseded. The table names the `exported` ones by their ids.
async fn leave_out_stored(
    conn: &mut Conn,
    study: &Study,
    new: &mut Vec<NewCaption>,
    exported: &HashSet<CaptionId>,
    redactor: &Redactor,
) -> Result<Vec<CaptionId>> {
    // An export has a caption without the ids in it, and is still that caption.
    let as_exported = |caption: &NewCaption| NewCaption {
        origin: caption.origin.clone(),
        text: match caption.origin.author {
            RowAuthor::Stored(author) => redactor.caption(&caption.text, author),
            RowAuthor::New(_) | RowAuthor::Unnamed => caption.text.clone(),
        },
    };
    let origins: HashSet<_> = new.iter().map(|caption| &caption.origin).collect();
    let conditions: HashSet<_> = new.iter().map(|caption| caption.origin.condition).collect();
    let mut stored: HashMap<NewCaption, Vec<CaptionId>> = HashMap::new();
    for condition in conditions {
        let RowCondition::Stored(condition_id) = condition else {
            continue;
        };
        for StoredCaption { id, caption } in
            imported::of_condition(conn, study.id, condition_id).await?
        {
            let origin = Origin {
                condition,
                author: RowAuthor::Stored(caption.author),
                image: caption.image,
            };
            if origins.contains(&origin) && !exported.contains(&id) {
                stored
                    .entry(as_exported(&NewCaption {
                        origin,
                        text: caption.text,
                    }))
                    .or_default()
                    .push(id);
            }
        }
    }
    // A caption that the table holds twice is wanted twice.
    new.retain(|caption| {
        stored
            .get_mut(&as_exported(caption))
            .and_then(Vec::pop)
            .is_none()
    });
    Ok(stored.into_values().flatten().sorted().collect())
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
        Ok(Self {
            study,
            conditions: conditions::of_study(conn, study.id).await?,
            new_conditions: Vec::new(),
            images: ImageIndex::new(images::ids_by_name(conn, &study.settings.image_set).await?),
            named_authors: authors::imported_by_name(conn, study.id).await?,
            unnamed_author: authors::unnamed(conn, study.id).await?,
        })
    }

    /// Notes the conditions that only the rows name.
    fn add_conditions(&mut self, rows: &[Row<5>]) -> Result<()> {
        for Row {
            line,
            cells: [name, ..],
        } in rows.iter().unique_by(|row| &row.cells[0])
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
        &self,
        [condition, image, text, worker, _]: &[String; 5],
    ) -> Result<NewCaption, Invalid> {
        let origin = Origin {
            condition: self.condition(condition)?,
            image: self.images.find(image, self.study)?,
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

/// The images of a set, by their names and by their ids in COCO.
struct ImageIndex {
    by_name: HashMap<String, ImageId>,
    by_comparable_name: HashMap<String, ImageId>,
    with_coco_id: HashMap<u32, Vec<ImageId>>,
}

impl ImageIndex {
    fn new(by_name: HashMap<String, ImageId>) -> Self {
        let numbered = by_name
            .iter()
            .filter_map(|(name, &image)| Some((coco_id(name)?, image)));
        Self {
            with_coco_id: numbered.into_group_map(),
            by_comparable_name: by_name
                .iter()
                .map(|(name, &image)| (comparable_name(name), image))
                .collect(),
            by_name,
        }
    }

    /// Finds an image by a name, a path or an address that ends in the name, or an id in COCO.
    fn find(&self, typed: &str, study: &Study) -> Result<ImageId, Invalid> {
        let path = typed.replace('\\', "/");
        let id = typed
            .strip_suffix(".0")
            .unwrap_or(typed)
            .parse::<u32>()
            .ok();
        let mut names = [path.clone(), file_name(&path).to_owned()]
            .into_iter()
            .chain(id.map(|id| format!("{id:012}.jpg")));
        let look_up = |name: String| {
            self.by_name
                .get(&name)
                .or_else(|| self.by_comparable_name.get(&comparable_name(&name)))
        };
        if let Some(&image) = names.find_map(look_up) {
            return Ok(image);
        }
        let set = &study.settings.image_set;
        match id
            .and_then(|id| self.with_coco_id.get(&id))
            .map(Vec::as_slice)
        {
            Some(&[image]) => Ok(image),
            Some(_) => Err(Invalid::value(
                typed,
                format_args!(
                    "is the id of several images in the set “{set}”; give the file’s name"
                ),
            )),
            None => Err(Invalid::value(
                typed,
                format_args!("is not an image of the set “{set}”"),
            )),
        }
    }
}
