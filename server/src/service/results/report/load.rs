//! Loads a report's data as a new study, and checks that it gives the report's results.

use itertools::Itertools;
use tacit_domain::images::comparable_name;
use tacit_domain::jobs::JobKind;
use tacit_domain::results::Choices;
use tacit_domain::study::Study;
use tacit_domain::words::{grouped, plural};

use super::load_job::LoadJob;
use super::verification::differences;
use crate::formats::report::data::ReportData;
use crate::formats::results::results_json;
use crate::service::jobs::Job;
use crate::service::review::next_version::{self, Checkpoint};
use crate::service::{Actor, Core, Error, Result, results, study};
use crate::store::images;

const DIFFERENCES_NAMED: usize = 10;

pub struct Loaded {
    pub study: Study,
    pub captions: usize,
    pub labels: usize,
    pub warnings: Vec<String>,
}

/// The study takes no workers. Its image set must hold the report's photos.
pub async fn load(core: &Core, actor: &Actor, mut data: ReportData) -> Result<Loaded> {
    let warnings = check_photos(core, &data).await?;
    let captions = data.captions.len();
    let labels = data.labels.len();
    let reported = data.results.take();
    let choices = Choices {
        baseline: data.manifest.baseline.take(),
        seed: data.manifest.seed,
        ..Choices::default()
    };
    let made_by = data.manifest.tacit_version.clone();

    let mut spec = data.spec.clone();
    spec.settings.first_images = None;
    for condition in &mut spec.conditions {
        condition.has_workers = false;
    }
    let study = study::create(core, actor, spec).await?;
    let slug = study.settings.slug.as_str();
    if let Err(error) = fill(core, actor, &study, data).await {
        let confirmation = study::Confirmation {
            typed: slug,
            despite_unapproved: false,
        };
        return Err(
            match study::delete(core, actor, &study, confirmation).await {
                Ok(()) => error,
                Err(_) => Error::after(format!("the study “{slug}” was made"))(error),
            },
        );
    }

    let computed = results_json::json(&results::of(core, &study, choices).await?);
    let differences = differences(&reported, &computed);
    if !differences.is_empty() {
        return Err(Error::conflict(format!(
            "“{slug}” is loaded, but its results differ from those that Tacit {made_by} reported, in {}:\n{}",
            plural(differences.len(), "value"),
            differences.iter().take(DIFFERENCES_NAMED).join("\n")
        )));
    }
    Ok(Loaded {
        study,
        captions,
        labels,
        warnings,
    })
}

async fn fill(core: &Core, actor: &Actor, study: &Study, data: ReportData) -> Result<()> {
    let mut job = Job::begin_in_turn(core, actor, study, JobKind::LoadReport).await?;
    let checkpoint = LoadJob::prepare(&mut job, study, data)
        .await
        .map(Checkpoint::new);
    next_version::run(job, checkpoint).await.map(drop)
}

/// Refuses if a photo is missing, and warns of those that are other files of the same name.
async fn check_photos(core: &Core, data: &ReportData) -> Result<Vec<String>> {
    let set = &data.spec.settings.image_set;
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
