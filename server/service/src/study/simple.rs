//! Making a study in one go: its photos are imported, its people invited, and it opens.

use tacit_domain::parse::Slug;
use tacit_domain::participant::ParticipantId;
use tacit_domain::study::simple::SimpleStudy;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;

use super::{create, find, set_state};
use crate::collect::invitations;
use crate::images::{self, Candidate, Import};
use crate::{Actor, Core, Error, Result, Watcher};

pub enum Photos {
    New(Vec<Candidate>),
    InSet(Slug),
}

pub struct Made {
    pub study: Study,
    /// How the work is shared out.
    pub summary: String,
    pub warnings: Vec<String>,
}

/// Makes the study, and opens it unless it is for Prolific, where its listing must be made first.
pub async fn make(
    core: &Core,
    actor: &Actor,
    simple: &SimpleStudy,
    photos: Photos,
    names: &[ParticipantId],
) -> Result<Made> {
    if find(core, simple.slug.as_str()).await?.is_some() {
        return Err(Error::conflict(format!(
            "another study is named “{}”",
            simple.slug
        )));
    }
    let completion_code = core.random.completion_code();
    let (set, warnings) = match photos {
        Photos::InSet(set) => (set, Vec::new()),
        Photos::New(candidates) => {
            let set = unused_set_name(core, &simple.slug).await?;
            // A mistake in the form must not leave its photos behind.
            let spec = simple.spec(&set, candidates.len(), &completion_code)?;
            super::guards::check_example_photos(&mut core.db.write().await?, None, &spec).await?;
            let warning = import(core, actor, &set, candidates).await?;
            (set, Vec::from_iter(warning))
        }
    };
    let photos = images::set(core, &set).await?.images;
    let study = Box::pin(create(
        core,
        actor,
        simple.spec(&set, photos, &completion_code)?,
        None,
    ))
    .await?;
    let opening = async {
        if !names.is_empty() {
            invitations::invite(core, actor, &study, names).await?;
        }
        if !study.settings.uses_prolific() {
            set_state(core, actor, &study, StudyState::Open).await?;
        }
        Ok::<_, Error>(())
    };
    Box::pin(opening)
        .await
        .map_err(Error::after("the study is made, as a draft"))?;
    Ok(Made {
        study,
        summary: simple.summary(photos)?,
        warnings,
    })
}

/// Names a new set after the study, since adding to a set that has its name would mix their photos.
async fn unused_set_name(core: &Core, study: &Slug) -> Result<Slug> {
    let sets = images::sets(core).await?;
    let numbered =
        (2..=sets.len() + 2).filter_map(|number| Slug::like(&format!("{number}-{study}")));
    let mut names = [study.clone()].into_iter().chain(numbered);
    let unused = names.find(|name| sets.iter().all(|set| set.name != *name));
    unused.ok_or_else(|| Error::conflict("choose another name"))
}

/// Imports the photos, and names any files that it skips.
async fn import(
    core: &Core,
    actor: &Actor,
    set: &Slug,
    candidates: Vec<Candidate>,
) -> Result<Option<String>> {
    // With a watcher of its own, the form waits for the study and does not lead to the page of jobs.
    let importing = async {
        Import::begin(core, actor, set, candidates)
            .await?
            .run(drop)
            .await
    };
    let progress = Watcher::default().watch(Box::pin(importing)).await?;
    let skipped = progress.skipped_files.trim_end();
    if progress.skipped == progress.total {
        return Err(Error::invalid(format!(
            "none of the files is a photo that Tacit can read:\n{skipped}"
        )));
    }
    Ok((progress.skipped > 0)
        .then(|| format!("Left out {}:\n{skipped}", plural(progress.skipped, "file"))))
}
