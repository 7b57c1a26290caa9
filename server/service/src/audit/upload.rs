//! The job that audits a corpus that was uploaded.

use std::fs::{self, File};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use tacit_domain::audit::Audit;
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::objects::{Names, Omissions, Tallier};
use tacit_domain::parse::Slug;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::{grouped, plural};
use tacit_formats::corpus::{Corpus, Findings, Wanted};
use tacit_formats::images::image_files::{UploadedFile, file_name};
use tacit_formats::images::instances;
use tacit_formats::text::{Decoding, Encoding};
use tokio_util::sync::CancellationToken;

use super::count::{ReadObjects, Sampling, count};
use super::sample::{INTERRUPTED, PhotoSource, SavedSample, check_name, store};
use crate::jobs::{Job, Meter, NewJob, Work};
use crate::{Actor, Core, Error, Result, blocking, images};

pub struct Request {
    pub name: Slug,
    pub file: UploadedFile,
    pub wanted: Wanted,
    pub encoding: Option<&'static Encoding>,
    pub lexicon: Lexicon,
    pub sampling: Sampling,
    /// A COCO instances file, and the names for its objects.
    pub objects: Option<(UploadedFile, Names)>,
    /// The sample's photos are looked up in this image set.
    pub image_set: Option<Slug>,
    /// Says how the file was read, in the words of the form that sent it.
    pub encoding_warning: fn(&Decoding) -> Option<String>,
}

/// Counts the file, and saves the audit. The file itself is not kept.
pub async fn audit(core: &Core, actor: &Actor, request: Request) -> Result<JobReport> {
    check_name(core, &request.name).await?;
    if let Some(set) = &request.image_set {
        images::set(core, set).await?;
    }
    let new = NewJob::on(JobKind::AuditUpload, request.name.as_str());
    Job::begin(core, actor, new).await?.run(Ok(request)).await
}

#[async_trait]
impl Work for Request {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        let (name, image_set) = (self.name.clone(), self.image_set.clone());
        let encoding_warning = self.encoding_warning;
        let (audit, findings) = count_as_job(job, self).await?;
        if audit.captions() == 0 {
            return Err(Error::invalid("there is no caption to count"));
        }
        let without_photo = audit
            .objects
            .as_ref()
            .map(Omissions::check_coverage)
            .transpose()?
            .flatten();
        let photos = image_set
            .as_ref()
            .map_or(PhotoSource::Nowhere, PhotoSource::ImageSet);
        let sample = store(job, &name, &audit, photos).await?;
        let mut report = describe(&audit, &sample, &findings);
        report
            .warnings
            .extend(encoding_warning(&findings.files[0].decoding));
        report.warnings.extend(without_photo);
        Ok(report)
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        let prefix = folder_prefix(job);
        for entry in fs::read_dir(job.core.scratch_folder())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Err(Error::conflict(INTERRUPTED))
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

fn describe(audit: &Audit, sample: &SavedSample, findings: &Findings) -> JobReport {
    let done = format!(
        "Counted {}, read as {}. The sample has {} to review, of which {} with a stored photo.",
        plural(audit.captions(), "caption"),
        findings.files[0].layout,
        plural(sample.hits, "hit"),
        grouped(sample.with_photo)
    );
    let skipped = findings.problems.first().map(|first| {
        format!(
            "Skipped {}. The first is {}.",
            plural(findings.bad_records, "bad record"),
            first.message
        )
    });
    JobReport::new(done).with_warnings(skipped)
}

/// Returns how the folder for the job's copy of the file is named, so that one left by a crash is found.
fn folder_prefix(job: &Job) -> String {
    format!(".upload-{}-", job.id())
}

async fn count_as_job(job: &mut Job, request: Request) -> Result<(Audit, Findings)> {
    let folder = tempfile::TempDir::with_prefix_in(folder_prefix(job), job.core.scratch_folder())?;
    let meter = Meter::default();
    meter.set_total(as_amount(request.file.content.size()));
    let advanced = meter.clone();
    // A thread is not stopped by dropping its future, so it has to be told.
    let dropped = CancellationToken::new();
    let _stopping = dropped.clone().drop_guard();
    let counting = blocking(move || count_in(folder.path(), request, advanced, &dropped));
    job.wait_for(counting, &meter).await?
}

/// Copies the file into the folder, under a name with the same extension, and counts it there.
fn count_in(
    folder: &Path,
    mut request: Request,
    meter: Meter,
    dropped: &CancellationToken,
) -> Result<(Audit, Findings)> {
    let typed = file_name(&request.file.path).replace(
        |c: char| !c.is_ascii_alphanumeric() && !".-".contains(c),
        "_",
    );
    let name = typed[typed.len().saturating_sub(200)..].trim_start_matches('.');
    let path = folder.join(if name.is_empty() { "corpus" } else { name });
    std::io::copy(&mut request.file.content, &mut File::create(&path)?)?;
    // One thread leaves the other cores to the workers.
    let corpus = Corpus {
        files: vec![path],
        wanted: request.wanted,
        encoding: request.encoding,
        threads: 1,
    };
    let read_objects = request.objects.map(|(file, names)| {
        move || {
            let annotated =
                instances::read_text(&mut Decoding::default().reader(file.content.clone()));
            Ok(Tallier::new(
                annotated.context("the file of objects cannot be read")?,
                names.clone(),
            ))
        }
    });
    count(
        &corpus,
        &request.lexicon,
        read_objects.as_ref().map(|read| read as ReadObjects<'_>),
        Some(request.sampling),
        Arc::new(move |bytes| meter.advance(as_amount(bytes))),
        &|| !dropped.is_cancelled(),
    )
    .map_err(|error| {
        Error::invalid(
            format!("{error:#}").replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), ""),
        )
    })
}

fn as_amount(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}
