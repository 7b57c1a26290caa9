//! Studies: finding them, following them, and opening and closing them.

mod apply;
mod editing;
mod manage;

pub use apply::{Applied, apply, create, edit};
pub(super) use editing::{condition_named, selection};
pub use editing::{condition_names, conditions, remove_condition, save_condition, set_given_out};
pub use manage::{Start, delete, set_archived, start};
use tacit_domain::collect::progress::{ConditionProgress, Progress};
use tacit_domain::collect::submission::Filter;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::image_groups::Cut;
use tacit_domain::study::listing::{self, Difference};
use tacit_domain::study::{Setting, Study, StudySpec, StudyState};
use tacit_domain::{duration, parse};

use super::{Actor, Core, Error, Result, changes};
use crate::store::collect::{batches, submissions};
use crate::store::study::{conditions, lexicons, listings, studies};
use crate::store::{Conn, Tx, images};

const MAX_BATCHES: usize = 1_000_000;

pub async fn find(core: &Core, slug: &str) -> Result<Option<Study>> {
    match slug.parse() {
        Ok(slug) => Ok(studies::by_slug(&mut core.db.read().await?, &slug).await?),
        Err(_) => Ok(None),
    }
}

/// For staff: the error names the studies that do exist.
pub async fn get(core: &Core, slug: &str) -> Result<Study> {
    if let Some(study) = find(core, slug).await? {
        return Ok(study);
    }
    let all = all(core).await?;
    let known = all.iter().map(|study| study.settings.slug.as_str());
    Err(Error::NotFound(
        parse::unknown(slug, "is not a study", known).0,
    ))
}

/// Newest first.
pub async fn all(core: &Core) -> Result<Vec<Study>> {
    Ok(studies::all(&mut core.db.read().await?).await?)
}

/// Every study with its number of batches, and of those that are done.
pub async fn list(core: &Core) -> Result<Vec<(Study, (usize, usize))>> {
    let conn = &mut core.db.read().await?;
    let mut list = Vec::new();
    for study in studies::all(conn).await? {
        let batches = batches::count(conn, study.id).await?;
        list.push((study, batches));
    }
    Ok(list)
}

pub async fn spec(core: &Core, study: &Study) -> Result<StudySpec> {
    stored_spec(&mut core.db.read().await?, study).await
}

async fn stored_spec(conn: &mut Conn, study: &Study) -> Result<StudySpec> {
    let conditions = conditions::of_study(conn, study.id).await?;
    let conditions = conditions
        .into_iter()
        .map(|condition| condition.spec)
        .collect();
    Ok(StudySpec {
        settings: study.settings.clone(),
        conditions,
        lexicon: lexicons::of_study(conn, study.id).await?,
    })
}

pub async fn progress(core: &Core, study: &Study) -> Result<Progress> {
    let conn = &mut core.db.snapshot().await?;
    let live_since = study.live_since(core.clock.now());
    let pending_batches = batches::count_pending(conn, study.id).await?;
    let finishers = submissions::count_places_used(conn, study.id).await?;
    let mut progress = Progress {
        conditions: Vec::new(),
        finishers,
        pending_batches,
        to_look_at: Vec::new(),
    };
    for filter in [Filter::Signals, Filter::Reported, Filter::Comments] {
        progress.to_look_at.push((
            filter,
            submissions::count(conn, study.id, live_since, filter).await?,
        ));
    }
    for condition in conditions::of_study(conn, study.id).await? {
        let tally = submissions::tally(conn, condition.id, live_since).await?;
        let times = submissions::times(conn, condition.id).await?;

        progress.conditions.push(ConditionProgress {
            condition,
            tally,
            median_time: duration::median(times),
        });
    }
    Ok(progress)
}

pub async fn checklist(core: &Core, study: &Study, progress: &Progress) -> Result<Checklist> {
    let mut list = plan(core, study).await?;
    let listings = listings::of_study(&mut core.db.read().await?, study.id).await?;
    let places = places_needed(study, &list, progress);
    let differences = listing::differences(&listings, &study.settings, places);
    list.warnings
        .extend(differences.into_iter().map(Warning::OnProlific));
    Ok(list)
}

/// Compares what Prolific last said that it offers with the study's own terms.
pub async fn differences(core: &Core, study: &Study) -> Result<Vec<Difference>> {
    let listings = listings::of_study(&mut core.db.read().await?, study.id).await?;
    if listings.is_empty() {
        return Ok(Vec::new());
    }
    let places = places_needed(
        study,
        &plan(core, study).await?,
        &progress(core, study).await?,
    );
    Ok(listing::differences(&listings, &study.settings, places))
}

/// Returns how many places Prolific should have in all, unless the study takes no more workers.
fn places_needed(study: &Study, plan: &Checklist, progress: &Progress) -> Option<usize> {
    match study.state {
        StudyState::Draft => Some(plan.workers),
        StudyState::Open | StudyState::Paused => {
            (!progress.total().is_full()).then(|| progress.places())
        }
        StudyState::Closed => None,
    }
}

/// Returns the checklist without what only Prolific knows.
pub(super) async fn plan(core: &Core, study: &Study) -> Result<Checklist> {
    let conn = &mut core.db.read().await?;
    let settings = &study.settings;
    // A draft is laid out anew as it opens, with whatever its set then holds.
    let in_set = images::set_named(conn, &settings.image_set)
        .await?
        .map_or(0, |set| set.images);
    let wanted = in_set.min(settings.first_images.unwrap_or(usize::MAX));
    let is_draft = study.state == StudyState::Draft;
    let images = if is_draft {
        wanted
    } else {
        batches::cut(conn, study.id).await?.images
    };
    let mut list = Checklist::new(&stored_spec(conn, study).await?, images);
    list.warnings
        .extend((images < wanted).then_some(Warning::SetHasGrown));
    list.warnings
        .extend((settings.verify_arrivals && core.prolific().is_err()).then_some(Warning::NoToken));
    for slug in &settings.exclude_participants_of {
        if studies::by_slug(conn, slug)
            .await?
            .is_none_or(|other| other.is_purged)
        {
            list.warnings.push(Warning::NotExcluded(slug.clone()));
        }
    }
    Ok(list)
}

pub async fn set_state(core: &Core, actor: &Actor, study: &Study, state: StudyState) -> Result<()> {
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let verb = match (study.state, state) {
        (from, to) if from == to => return Ok(()),
        _ if study.is_purged => {
            return Err(Error::conflict(
                "without its Prolific ids the study cannot tell who has taken part, so it stays closed and cannot reopen; duplicate it instead",
            ));
        }
        (_, StudyState::Open) => {
            if study.state == StudyState::Draft
                && super::images::is_importing(core, &mut tx, &study.settings.image_set).await?
            {
                return Err(Error::conflict(
                    "photos are still being imported into its image set; open the study once they are all there",
                ));
            }
            require_ready(&mut tx, &study).await?;
            studies::set_archived(&mut tx, study.id, false).await?;
            "Opened"
        }
        (_, StudyState::Draft) => {
            return Err(Error::conflict("a study cannot become a draft again"));
        }
        (StudyState::Draft, _) => {
            return Err(Error::conflict(
                "the study is a draft, and has not been opened",
            ));
        }
        (_, StudyState::Paused) => "Paused",
        (_, StudyState::Closed) => "Closed",
    };
    studies::set_state(&mut tx, study.id, state).await?;
    changes::commit(core, tx, actor, Some(&study), format!("{verb} the study")).await
}

/// What a study needs from the moment it opens.
async fn require_ready(tx: &mut Tx, study: &Study) -> Result<()> {
    if study.settings.completion_code.is_none() {
        return Err(Error::setting(
            Setting::CompletionCode,
            "a study needs this before workers can come",
        ));
    }
    if conditions::of_study(tx, study.id)
        .await?
        .iter()
        .all(|condition| !condition.spec.has_workers)
    {
        return Err(Error::conflict(
            "a study needs a condition that is given to workers; to turn newcomers away, pause it",
        ));
    }
    require_images(tx, study).await
}

/// Lays out a draft anew, since its images may have been imported after it was made.
pub(super) async fn require_images(tx: &mut Tx, study: &Study) -> Result<()> {
    if study.state == StudyState::Draft {
        lay_out(tx, study, true).await?;
    }
    if batches::cut(tx, study.id).await?.images == 0 {
        let set = &study.settings.image_set;
        return Err(Error::setting(
            Setting::ImageSet,
            format!("import images into “{set}” first"),
        ));
    }
    Ok(())
}

/// Brings the batches into line with the settings. Unless it `takes_images` anew, the study keeps
/// those it has, even if its set has grown.
async fn lay_out(tx: &mut Tx, study: &Study, takes_images: bool) -> Result<()> {
    let settings = &study.settings;
    if takes_images {
        let limit = settings.first_images.unwrap_or(usize::MAX);
        let images = images::first_ids(tx, &settings.image_set, limit).await?;
        if !images.is_empty() && settings.first_images > Some(images.len()) {
            let problem = format!("the set has only {} images", images.len());
            return Err(Error::setting(Setting::FirstImages, problem));
        }
        let cut = Cut::new(images.len(), settings.images_per_worker);
        batches::set_images(tx, study.id, &images, cut).await?;
    }
    let per_round =
        batches::cut(tx, study.id).await?.groups * conditions::of_study(tx, study.id).await?.len();
    if per_round * settings.captions_per_image > MAX_BATCHES {
        let problem = format!("this would need more than the limit of {MAX_BATCHES} workers");
        return Err(Error::setting(Setting::CaptionsPerImage, problem));
    }
    Ok(batches::fill(tx, study.id, settings.captions_per_image).await?)
}
