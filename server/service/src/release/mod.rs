//! Joining studies into a data set for Hugging Face.

mod rows;
pub mod stored;
mod studies;

use std::io::Write;

use async_trait::async_trait;
use itertools::Itertools;
use strum::VariantArray;
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::release::{Options, Split};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::{grouped, listed, plural};
use tacit_formats::release::contents::Contents;
use tacit_formats::report::checksums::CheckedWriter;
use tacit_store::jobs::NewJob;

use self::rows::Rows;
use crate::jobs::{Job, Meter, Work};
use crate::{Actor, Core, Error, Result, changes};

/// A warning names at most this many captions.
const CAPTIONS_NAMED: usize = 10;

type Out = CheckedWriter<Box<dyn Write + Send>>;

pub struct Destination<'a> {
    pub files: Out,
    /// Puts the finished files in their place.
    pub keep: Box<dyn FnOnce() -> Result<()> + Send + 'a>,
    /// A sentence that says where that is.
    pub place: String,
}

/// Writes the release from one snapshot, as a job.
pub async fn write<'a>(
    core: &Core,
    actor: &Actor,
    studies: &'a [Study],
    options: &'a Options,
    destination: Destination<'a>,
) -> Result<JobReport> {
    for study in studies {
        study.settings.require_captions()?;
    }
    if let Some(twice) = studies.iter().duplicates_by(|study| study.id).next() {
        return Err(Error::invalid(format!(
            "the study “{}” is named twice",
            twice.settings.slug
        )));
    }
    let new = NewJob::on(JobKind::Release, options.name.as_str());
    Job::begin(core, actor, new)
        .await?
        .run(Ok(Writing {
            studies,
            options,
            destination,
        }))
        .await
}

pub(crate) struct Writing<'a> {
    studies: &'a [Study],
    options: &'a Options,
    destination: Destination<'a>,
}

#[async_trait]
impl Work for Writing<'_> {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        let Self {
            studies,
            options,
            destination,
        } = self;
        let (core, meter) = (job.core.clone(), Meter::default());
        let writing = async {
            let mut rows = Rows::open(&core, studies, options, destination.files, &meter).await?;
            for &split in Split::VARIANTS {
                rows.write_split(split).await?;
            }
            rows.finish()
        };
        let contents = job.wait_for(Box::pin(writing), &meter).await?;
        (destination.keep)()?;
        for study in studies {
            let action = format!(
                "Released it in “{}”, version {}, under {}",
                options.name, options.version, options.licence
            );
            changes::commit(
                &core,
                core.db.write().await?,
                &job.actor,
                Some(study),
                action,
            )
            .await?;
        }
        Ok(report(&contents, studies, &destination.place))
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        stored::remove_unfinished(&job.core)?;
        Err(Error::conflict(
            "it was interrupted, and has left no release; start it again",
        ))
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

fn report(contents: &Contents, studies: &[Study], place: &str) -> JobReport {
    let options = &contents.options;
    let splits = contents
        .splits
        .iter()
        .map(|size| format!("{} in {}", grouped(size.captions), size.split));
    let text = format!(
        "Released {}: {}. {} {place} Before you publish it, complete what README.md marks “To fill in”.",
        contents.size_in_words(),
        listed(splits),
        contents.checks.in_words(!options.is_checked_only)
    );

    let mut warnings = Vec::new();
    let mut note = |photos: usize, what: &str| {
        warnings.extend((photos > 0).then(|| format!("{what}: {}.", plural(photos, "photo"))));
    };
    note(
        contents.photos_where(|terms| terms.is_copied && terms.licence.is_none()),
        "Copied with no licence on record, so make sure that you may publish them",
    );
    note(
        contents.photos_where(|terms| !terms.is_copied && terms.has_address),
        "Given by address and not copied",
    );
    note(
        contents.photos_where(|terms| !terms.is_copied && !terms.has_address),
        "Neither copied nor given by address, since they have none",
    );
    for &split in Split::VARIANTS {
        if options.splits.percent(split) > 0
            && contents.splits.iter().all(|size| size.split != split)
        {
            warnings.push(format!(
                "No photo was drawn for {split}, so there is no such split."
            ));
        }
    }
    if !contents.redacted.is_empty() {
        let first = contents
            .redacted
            .iter()
            .take(CAPTIONS_NAMED)
            .map(|id| format!("#{id}"));
        warnings.push(format!(
            "An id, a name or a code is replaced in {}, such as {}. Look at them in the gallery, since a name may be an ordinary word there.",
            plural(contents.redacted.len(), "caption"),
            listed(first)
        ));
    }
    for part in contents
        .studies
        .iter()
        .filter(|part| part.quality.flagged() > 0)
    {
        warnings.push(format!(
            "“{}” has {} with a quality signal. That leaves no caption out of a release; excluding them does.",
            part.card.settings().slug,
            plural(part.quality.flagged(), "worker")
        ));
    }
    for part in &contents.studies {
        let slug = &part.card.settings().slug;
        let untranscribed = part.quality.untranscribed();
        warnings.extend(untranscribed.map(|notice| format!("“{slug}”: {notice}")));
    }
    if options.licence.url().is_none() {
        warnings.push(format!(
            "Tacit does not know the licence “{}”, so the metadata calls it “other”.",
            options.licence
        ));
    }
    for study in studies {
        let slug = &study.settings.slug;
        if study.settings.consent.is_some() {
            warnings.push(format!("“{slug}” has a consent text of its own. Make sure that it allows publishing the captions."));
        }
        if matches!(study.state, StudyState::Open | StudyState::Paused) {
            warnings.push(format!(
                "“{slug}” is not closed, so it may gain captions that this release lacks."
            ));
        }
    }
    JobReport::new(text).with_warnings(warnings)
}
