//! Audits a corpus that was uploaded.

use std::fs::File;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use tacit_domain::audit::Audit;
use tacit_domain::parse::Slug;
use tacit_domain::study::lexicon::Lexicon;
use tacit_formats::corpus::{Corpus, Findings, Wanted};
use tacit_formats::images::image_files::{UploadedFile, file_name};
use tacit_formats::text::Encoding;

use super::count::{Sampling, count};
use super::sample::{PhotoSource, SavedSample, check_name, save};
use crate::{Actor, Core, Error, Result, blocking, images};

pub struct Request {
    pub name: Slug,
    pub file: UploadedFile,
    pub wanted: Wanted,
    pub encoding: Option<&'static Encoding>,
    pub lexicon: Lexicon,
    pub sampling: Sampling,
    /// The sample's photos are looked up in this image set.
    pub image_set: Option<Slug>,
}

pub struct Audited {
    pub captions: usize,
    pub sample: SavedSample,
    pub findings: Findings,
}

/// Counts the file, and saves the audit. The file itself is not kept.
pub async fn audit(core: &Core, actor: &Actor, request: Request) -> Result<Audited> {
    let name = request.name.clone();
    let image_set = request.image_set.clone();
    check_name(core, &name).await?;
    if let Some(set) = &image_set {
        images::set(core, set).await?;
    }
    let folder = tempfile::tempdir_in(core.scratch_folder())?;
    let (audit, findings) = blocking(move || count_in(folder.path(), request)).await??;
    if audit.captions() == 0 {
        return Err(Error::invalid("there is no caption to count"));
    }
    let photos = image_set
        .as_ref()
        .map_or(PhotoSource::Nowhere, PhotoSource::ImageSet);
    let sample = save(core, actor, &name, &audit, photos).await?;
    Ok(Audited {
        captions: audit.captions(),
        sample,
        findings,
    })
}

/// Copies the file into the folder, under a name with the same extension, and counts it there.
fn count_in(folder: &Path, mut request: Request) -> Result<(Audit, Findings)> {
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
    count(
        &corpus,
        &request.lexicon,
        Some(request.sampling),
        Arc::new(drop),
    )
    .map_err(|error| {
        Error::invalid(
            format!("{error:#}").replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), ""),
        )
    })
}
