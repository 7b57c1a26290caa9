//! Loads a report's data as a new study, and checks that it gives the report's results.

use tacit_domain::images::{Digest, comparable_name};
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::{grouped, plural};
use tacit_formats::report::data::ReportData;
use tacit_store::collect::loaded;
use tacit_store::images;
use tacit_store::study::studies;

use super::check::{self, Reported, first_format};
use super::load_job::LoadJob;
use crate::jobs::{self, Job};
use crate::review::next_version::Checkpoint;
use crate::{Actor, Core, Error, Result, digest, study};

pub struct Loaded {
    pub study: Study,
    pub captions: usize,
    pub labels: usize,
    /// A sentence on what the check has confirmed.
    pub confirmed: &'static str,
    pub warnings: Vec<String>,
}

/// Returns the study that an interrupted load of the same report has left. Any other of its name is refused.
pub async fn unfinished_study(core: &Core, data: &ReportData) -> Result<Option<Study>> {
    let slug = &data.spec.settings.slug;
    let Some(study) = study::find(core, slug.as_str()).await? else {
        return Ok(None);
    };
    let awaited = loaded::unfinished_report(&mut core.db.read().await?, study.id).await?;
    if awaited != Some(identity(data)) {
        return Err(Error::conflict(format!(
            "there is a study “{slug}” already; give the new one another name with --slug, or remove that one with `tacit study delete`"
        )));
    }
    Ok(Some(study))
}

/// Two loads with the same digest make the same study.
fn identity(data: &ReportData) -> Digest {
    digest(format!(
        "{}\n{}",
        data.spec.settings.source, data.files.checksums
    ))
}

/// Loads the report, or goes on with an interrupted load of it. The study takes no workers. Its image set must hold the report's photos.
pub async fn load(core: &Core, actor: &Actor, mut data: ReportData) -> Result<Loaded> {
    let mut warnings = check_photos(core, &data).await?;
    let captions = data.captions.len();
    let labels = data.labels.iter().filter(|label| label.holds).count();
    if data.manifest.is_first_format() {
        warnings.extend(first_format::fill_gaps(&mut data, core.clock.now()));
    }
    let reported = Reported::take_from(&mut data);
    let set = data.spec.settings.source.clone();
    let objects = data.objects.take();
    let made_by = data.manifest.tacit_version.clone();

    let study = match unfinished_study(core, &data).await? {
        Some(study) => {
            fill(core, actor, &study, data).await.map_err(unfinished)?;
            study
        }
        None => Box::pin(create_and_fill(core, actor, data)).await?,
    };
    let checked = check::run(core, &study, reported)
        .await
        .map_err(unfinished)?;
    if let Some(objects) = objects {
        warnings.extend(
            crate::images::objects::take_from_report(core, actor, &set, objects)
                .await
                .map_err(unfinished)?,
        );
    }
    set_finished(core, &study).await.map_err(unfinished)?;

    if checked.faults.count() > 0 {
        return Err(Error::conflict(format!(
            "“{}” is loaded, but its results differ from those that Tacit {made_by} reported, in {}:\n{}",
            study.settings.slug,
            plural(checked.faults.count(), "place"),
            checked.faults
        )));
    }
    warnings.extend(checked.notices);
    Ok(Loaded {
        study,
        captions,
        labels,
        confirmed: checked.confirmed,
        warnings,
    })
}

fn unfinished(error: Error) -> Error {
    error.with_only_effect("the load is not finished; run the same command again".into())
}

async fn create_and_fill(core: &Core, actor: &Actor, data: ReportData) -> Result<Study> {
    let mut spec = data.spec.clone();
    spec.settings.first_images = None;
    for condition in &mut spec.conditions {
        condition.has_workers = false;
    }
    let report = study::FromReport {
        digest: identity(&data),
        amendments: data.amendments.clone(),
        frozen_plan: data.frozen_plan.clone(),
    };
    let study = study::create(core, actor, spec, Some(&report)).await?;
    match fill(core, actor, &study, data).await {
        Ok(()) => Ok(study),
        Err(fault @ Error::Internal(_)) => Err(unfinished(fault)),
        // The report is at fault, or the load was cancelled, so nobody will go on with it.
        Err(refusal) => {
            let slug = study.settings.slug.as_str();
            let confirmation = study::Confirmation {
                typed: slug,
                despite_unapproved: false,
            };
            Err(
                match study::delete(core, actor, &study, confirmation).await {
                    Ok(_) => refusal,
                    Err(_) => Error::after(format!("the study “{slug}” was made"))(refusal),
                },
            )
        }
    }
}

async fn set_finished(core: &Core, study: &Study) -> Result<()> {
    let mut tx = core.db.write().await?;
    loaded::set_unfinished_report(&mut tx, study.id, None).await?;
    Ok(tx.commit().await?)
}

/// Stores the report's rows, unless the job of an earlier attempt does.
async fn fill(core: &Core, actor: &Actor, study: &Study, data: ReportData) -> Result<()> {
    jobs::wait_for(core, |status| status.study == Some(study.id)).await?;
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::LoadReport).await?;
    // The commit that shows the rows also sets this state.
    let state = studies::get(&mut core.db.read().await?, study.id)
        .await?
        .state;
    if state == StudyState::Loaded {
        job.succeed(JobReport::new("The report was loaded already."))
            .await;
        return Ok(());
    }
    let checkpoint = LoadJob::prepare(&mut job, study, data)
        .await
        .map(Checkpoint::new);
    job.run(checkpoint).await.map(drop)
}

/// Refuses if a photo is missing, and warns of those that are other files of the same name.
async fn check_photos(core: &Core, data: &ReportData) -> Result<Vec<String>> {
    let set = &data.spec.settings.source;
    let digests = images::source_digests(&mut core.db.read().await?, set).await?;
    let mut missing = Vec::new();
    let mut changed = Vec::new();
    for photo in &data.photos {
        match (digests.get(&comparable_name(&photo.image.0)), &photo.sha256) {
            (None, _) => missing.push(&photo.image.0),
            (Some(here), Some(reported)) if here != reported => changed.push(&photo.image.0),
            _ => {}
        }
    }
    let all = plural(data.photos.len(), "photo");
    if let Some(example) = missing.first() {
        return Err(Error::conflict(format!(
            "the image set “{set}” lacks {} of the report’s {all}, such as “{example}”; give their folder with --images",
            grouped(missing.len())
        )));
    }
    let warning = changed.first().map(|example| format!("The files differ from the original study’s for {} of {all}, such as “{example}”. They may be resized copies, or other photos. No figure depends on that.", grouped(changed.len())));
    Ok(warning.into_iter().collect())
}
