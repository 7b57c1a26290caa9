//! Captions that were collected elsewhere, or written by a model.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tacit_domain::id::{CaptionId, ImageId};
use tacit_domain::images::coco_id;
use tacit_domain::import::{CaptionSummary, ImportedCaptions};
use tacit_domain::parse::{self, Invalid, caption_id};
use tacit_domain::results::caption::Author;
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_domain::words::{MAX_DRAFT_CHARS, plural};

use crate::formats::images::image_files::file_name;
use crate::formats::table_reader::{Complaints, Row};
use crate::service::review::hits;
use crate::service::study::condition_named;
use crate::service::{Actor, Core, Error, Result, changes, confirm, digest};
use crate::store::collect::imported::{self, Imported};
use crate::store::results::finished;
use crate::store::study::{conditions, studies};
use crate::store::{Tx, images};

#[derive(Clone, Copy, Debug, Default)]
pub struct CaptionOptions {
    /// Adds the conditions that the study lacks, without workers.
    pub add_conditions: bool,
    /// Removes the stored captions of each photo and worker for which the file has others.
    pub replace: bool,
}

/// Importing the same file again adds nothing.
pub async fn import(
    core: &Core,
    actor: &Actor,
    study: &Study,
    rows: Vec<Row<5>>,
    options: CaptionOptions,
) -> Result<CaptionSummary> {
    let names = rows
        .iter()
        .map(|row| &row.cells[3])
        .filter(|name| !name.is_empty())
        .unique();
    let digest_of = |name: &str| digest(format!("{} {name}", study.id));
    let names: Vec<_> = names
        .map(|name| (name, digest_of(name), digest_of(&comparable(name))))
        .collect();

    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if study.is_purged && !names.is_empty() {
        // It has forgotten their names, and would take each for a new worker.
        return Err(Error::conflict(
            "the study’s ids have been purged, so it takes no file that names workers",
        ));
    }
    let conditions = conditions_for(
        &mut tx,
        &study,
        if options.add_conditions { &rows } else { &[] },
    )
    .await?;
    let images = ImageIndex::new(images::ids_by_name(&mut tx, &study.settings.image_set).await?);
    let mut workers = HashMap::new();
    for (name, exact, comparable) in names {
        workers.insert(
            name,
            imported::worker(&mut tx, study.id, &exact, &comparable).await?,
        );
    }

    let mut complaints = Complaints::default();
    let read = |[condition, image, text, worker, _]: &[String; 5]| {
        let advice = |error| {
            Invalid(format!(
                "{error} (to add it, ask for new conditions to be added)"
            ))
        };
        let condition = condition_named(&conditions, condition).map_err(advice)?.id;
        let image = images.find(image, &study)?;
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
    let mut exported = HashSet::new();
    for Row { line, cells } in &rows {
        let Some(caption) = complaints.check(*line, read(cells)) else {
            continue;
        };
        // The study's own export names its workers by pseudonym, so they would pass for others.
        let stored = match caption_id(&cells[4]) {
            Ok(id) => finished::by_id(&mut tx, study.id, id).await?,
            Err(_) => None,
        };
        let Some(stored) = stored
            .filter(|stored| (&stored.condition, stored.image_id) == (&cells[0], caption.image))
        else {
            new.push(caption);
            continue;
        };
        match stored.author {
            _ if stored.text == caption.text => drop(exported.insert(stored.id)),
            author if author.pseudonym().unwrap_or_default() != cells[3] => new.push(caption),
            Author::Imported(worker) => new.push(Imported {
                worker: Some(worker),
                ..caption
            }),
            Author::Unnamed => new.push(caption),
            Author::Worker(_) => complaints.add(
                *line,
                format_args!(
                    "caption {} is a worker’s, and its text cannot be changed",
                    stored.id
                ),
            ),
        }
    }
    complaints.finish()?;

    let superseded = leave_out_stored(&mut tx, &mut new, &exported).await?;
    let before = imported::insert(&mut tx, study.id, &new, core.clock.now()).await?;
    hits::find_after(core, &mut tx, &study, before).await?;
    if options.replace {
        imported::delete_some(&mut tx, &superseded).await?;
    }
    let summary = CaptionSummary {
        added: new.len(),
        already_there: rows.len() - new.len(),
        superseded: superseded.len(),
        has_replaced: options.replace,
    };
    let replaced = options
        .replace
        .then(|| format!(", and removed {}", superseded.len()));
    let action = format!(
        "Imported {}{}",
        plural(new.len(), "caption"),
        replaced.unwrap_or_default()
    );
    changes::commit(core, tx, actor, Some(&study), action)
        .await
        .map(|()| summary)
}

/// Takes the captions that are stored already out of `new`. Returns the stored ones that the file
/// lacks though it has others for the same photo, worker and condition. The file names the
/// `exported` ones by their ids.
async fn leave_out_stored(
    tx: &mut Tx,
    new: &mut Vec<Imported>,
    exported: &HashSet<CaptionId>,
) -> Result<Vec<CaptionId>> {
    let place = |caption: &Imported| (caption.condition, caption.worker, caption.image);
    let places: HashSet<_> = new.iter().map(place).collect();
    let mut stored: HashMap<Imported, Vec<CaptionId>> = HashMap::new();
    for condition in new
        .iter()
        .map(|caption| caption.condition)
        .unique()
        .collect_vec()
    {
        for (id, caption) in imported::of_condition(tx, condition).await? {
            if places.contains(&place(&caption)) && !exported.contains(&id) {
                stored.entry(caption).or_default().push(id);
            }
        }
    }
    // A caption that the file holds twice is wanted twice.
    new.retain(|caption| stored.get_mut(caption).and_then(Vec::pop).is_none());
    Ok(stored.into_values().flatten().collect())
}

/// The study's conditions, with any that only `rows` name added.
async fn conditions_for(tx: &mut Tx, study: &Study, rows: &[Row<5>]) -> Result<Vec<Condition>> {
    let mut known = conditions::of_study(tx, study.id).await?;
    for Row {
        line,
        cells: [name, ..],
    } in rows.iter().unique_by(|row| &row.cells[0])
    {
        if condition_named(&known, name).is_err() {
            let at_line = |problem| Error::invalid(format!("line {line}, condition: {problem}"));
            if known.len() >= MAX_CONDITIONS {
                return Err(at_line(Invalid(format!(
                    "a study has at most {MAX_CONDITIONS}"
                ))));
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

/// The images of a set, by their names and by their ids in COCO.
struct ImageIndex {
    by_name: HashMap<String, ImageId>,
    by_coco_id: HashMap<u32, Vec<ImageId>>,
}

impl ImageIndex {
    fn new(by_name: HashMap<String, ImageId>) -> Self {
        let numbered = by_name
            .iter()
            .filter_map(|(name, &image)| Some((coco_id(name)?, image)));
        Self {
            by_coco_id: numbered.into_group_map(),
            by_name,
        }
    }

    /// Takes a name, a path or an address that ends in the name, or an id in COCO.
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
        if let Some(&image) = names.find_map(|name| self.by_name.get(&name)) {
            return Ok(image);
        }
        let set = &study.settings.image_set;
        match id
            .and_then(|id| self.by_coco_id.get(&id))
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

/// Removes a condition's imported captions, with their labels. `typed` must be the study's short name.
pub async fn remove_captions(
    core: &Core,
    actor: &Actor,
    study: &Study,
    condition: &str,
    typed: &str,
) -> Result<ImportedCaptions> {
    confirm(typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let conditions = conditions::of_study(&mut tx, study.id).await?;
    let Condition { id, spec } = condition_named(&conditions, condition)?;
    let removed = imported::by_condition(&mut tx, study.id)
        .await?
        .into_iter()
        .find(|imported| imported.condition == spec.name);
    let removed = removed
        .ok_or_else(|| Error::conflict(format!("“{}” has no imported captions", spec.name)))?;
    imported::delete(&mut tx, *id).await?;
    changes::commit(
        core,
        tx,
        actor,
        Some(study),
        format!("Removed the imported {removed}"),
    )
    .await
    .map(|()| removed)
}

/// Lists the conditions that have imported captions.
pub async fn imported_captions(core: &Core, study: &Study) -> Result<Vec<ImportedCaptions>> {
    Ok(imported::by_condition(&mut core.db.read().await?, study.id).await?)
}
