//! Audits of outside corpora: counting, saving the sample for review, and comparing.

mod count;
pub mod mix;

use std::path::{Path, PathBuf};

use rand::RngExt;
use tacit_domain::audit::comparison::{self, Row};
use tacit_domain::audit::{Audit, Example, Reservoir, SavedAudit};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;
use tacit_domain::report::Table;
use tacit_domain::results::Choices;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::{self, MAX_DRAFT_CHARS};

use super::{
    Actor, Core, Error, Result, blocking, changes, confirm, digest, images, results, study,
};
use crate::formats::audit::audit_file;
use crate::formats::images::image_files;
use crate::store::audit::{self, NewHit};
use crate::store::images::photos::Size;

pub use count::count;

pub async fn list(core: &Core) -> Result<Vec<SavedAudit>> {
    let conn = &mut core.db.snapshot().await?;
    let mut saved = Vec::new();
    for audit::StoredAudit {
        id,
        name,
        saved_at,
        counts,
    } in audit::all(conn).await?
    {
        let audit = audit_file::read_shard(counts.as_bytes())?;
        saved.push(SavedAudit {
            id,
            name,
            saved_at,
            labels: audit::labels(conn, id, &audit.lexicon()).await?,
            audit,
        });
    }
    Ok(saved)
}

pub async fn get(core: &Core, name: &str) -> Result<SavedAudit> {
    SavedAudit::named(&list(core).await?, name)
        .cloned()
        .map_err(|unknown| Error::NotFound(unknown.0))
}

/// For before a long count.
pub async fn check_name(core: &Core, name: &Slug) -> Result<()> {
    if list(core).await?.iter().any(|saved| saved.name == *name) {
        Err(taken(name))
    } else {
        Ok(())
    }
}

fn taken(name: &Slug) -> Error {
    Error::conflict(format!(
        "there is already an audit named “{name}”; choose another name, or delete it with its labels"
    ))
}

/// Keeps the counts, and the sample with the photos that are found in `folder` or beside the corpus.
/// Returns how many hits there are, and how many of them have such a photo.
pub async fn save(
    core: &Core,
    actor: &Actor,
    name: &Slug,
    audit: &Audit,
    folder: Option<&Path>,
) -> Result<(usize, usize)> {
    let (finder, mut hits) = (audit.lexicon().finder(), Vec::new());
    let mut counts = audit.clone();
    for (at, own) in audit.types.iter().enumerate() {
        counts.types[at].sample = Reservoir::new(0);
        for example in own.sample.items() {
            hits.push(NewHit {
                type_name: own.reasoning_type.name.clone(),
                keywords: finder.keywords(&example.text).swap_remove(at),
                text: words::truncate(&words::clean(&example.text), MAX_DRAFT_CHARS).into(),
                image: words::truncate(&words::clean(&example.image), 2_000).into(),
                photo: store_photo(core, places(example, folder)).await?,
                place: core.random.with(RngExt::random),
            });
        }
    }
    let mut tx = core.db.write().await?;
    let id = audit::insert(
        &mut tx,
        name,
        &audit_file::write_shard(&counts),
        core.clock.now(),
    )
    .await?;
    audit::insert_hits(&mut tx, id.ok_or_else(|| taken(name))?, &hits).await?;
    changes::commit(core, tx, actor, None, format!("Saved the audit “{name}”")).await?;
    Ok((
        hits.len(),
        hits.iter().filter(|hit| hit.photo.is_some()).count(),
    ))
}

/// Where its image may lie: by its whole path, or by as much of its end as COCO's folders need.
fn places(example: &Example, folder: Option<&Path>) -> Vec<PathBuf> {
    let image = example.image.replace('\\', "/");
    let ends = image
        .rmatch_indices('/')
        .take(2)
        .map(|(at, _)| &image[at + 1..]);
    let paths: Vec<_> = [image.as_str()]
        .into_iter()
        .chain(ends)
        .filter(|path| !path.is_empty())
        .collect();
    let beside = Path::new(&example.file)
        .parent()
        .map(|beside| beside.join(paths.first().unwrap_or(&"")));
    folder
        .into_iter()
        .flat_map(|folder| paths.iter().map(|path| folder.join(path)))
        .chain(beside)
        .collect()
}

async fn store_photo(core: &Core, places: Vec<PathBuf>) -> Result<Option<Digest>> {
    let prepare = move || {
        let file = image_files::list(places.iter().find(|place| place.is_file())?)
            .ok()?
            .pop()?;
        tacit_imaging::prepare(&file.read().ok()?).ok()
    };
    let Some(prepared) = blocking(prepare).await? else {
        return Ok(None);
    };
    let photo = digest(&prepared.jpeg);
    core.photos.put(&photo, Size::Full, prepared.jpeg).await?;
    Ok(Some(photo))
}

/// `typed` must be the audit's name.
pub async fn delete(core: &Core, actor: &Actor, saved: &SavedAudit, typed: &str) -> Result<()> {
    confirm(typed, saved.name.as_str())?;
    let mut tx = core.db.write().await?;
    images::require_no_import(core, &mut tx).await?;
    let photos = audit::delete(&mut tx, saved.id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Deleted the audit “{}”", saved.name),
    )
    .await?;
    images::remove_unused(core, photos)
        .await
        .map_err(Error::after("the audit is deleted"))
}

/// What Table 1 is to show.
#[derive(Clone, Debug, Default)]
pub struct Comparing {
    /// With none, all.
    pub audits: Vec<String>,
    /// Each one's name, and its audits' names and weights as they were typed.
    pub mixes: Vec<(String, Vec<(String, String)>)>,
    pub studies: Vec<String>,
    pub with_paper: bool,
}

pub async fn table(core: &Core, comparing: &Comparing) -> Result<Table> {
    let saved = list(core).await?;
    let mut shown: Vec<_> = comparing
        .audits
        .iter()
        .map(|name| SavedAudit::named(&saved, name))
        .collect::<Result<_, _>>()?;
    if shown.is_empty() {
        shown.extend(&saved);
    }
    let mut rows: Vec<_> = shown.iter().copied().map(Row::of_audit).collect();
    let mut lexicons: Vec<_> = shown.iter().map(|own| own.audit.lexicon()).collect();
    lexicons.extend(comparing.with_paper.then(Lexicon::paper));
    for (name, parts) in &comparing.mixes {
        let part = |(name, weight): &(String, String)| {
            Ok((
                comparison::weight(weight)?,
                SavedAudit::named(&saved, name)?,
            ))
        };
        rows.push(Row::of_mix(
            name,
            &parts.iter().map(part).collect::<Result<Vec<_>>>()?,
        ));
    }
    for slug in &comparing.studies {
        let study = study::get(core, slug).await?;
        lexicons.push(super::review::queue::lexicon(core, &study).await?);
        rows.extend(Row::of_study(
            &study.settings.slug,
            &results::of(core, &study, Choices::default()).await?,
        ));
    }
    let mut table = comparison::table(&rows, comparing.with_paper);
    table.notes.extend(comparison::unlike_keywords(&lexicons));
    Ok(table)
}
