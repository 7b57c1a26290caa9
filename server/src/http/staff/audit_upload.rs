//! Reads the forms that upload a corpus, or labels for its sample.

use tacit_app::components::notice::Notice;
use tacit_domain::audit::{MAX_SAMPLED_HITS, SAMPLE_SIZE, SavedAudit};
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::objects::Names;
use tacit_domain::parse::{self, Slug};
use tacit_domain::study::lexicon::Lexicon;
use tacit_formats::audit::lexicon_file;
use tacit_formats::corpus::Wanted;
use tacit_formats::review::read_labels;
use tacit_service::audit::Sampling;
use tacit_service::audit::upload::{self, Request};
use tacit_service::review::label_import::{self, Unnamed};
use tacit_service::{Actor, Core, Error, Result, Watcher, blocking};

use super::upload::{Upload, encoding_warning};

/// Audits the uploaded corpus. Returns the audit's name, and what to say of it.
pub(super) async fn audit(core: &Core, actor: &Actor, form: &Upload) -> Result<(Slug, Notice)> {
    let typed = |field| Some(form.text(field)).filter(|text| !text.is_empty());
    let name: Slug = form.text("name").parse()?;
    let keywords_decoding = form.decoding()?;
    let lexicon = match form.files("lexicon").next() {
        Some(file) if file.content.size() > STUDY_FILE.bytes() => {
            return Err(Error::too_large(format!(
                "a file of keywords is at most {STUDY_FILE}"
            )));
        }
        Some(_) => lexicon_file::read(&form.bytes("lexicon")?, &keywords_decoding)
            .map_err(|problem| Error::invalid(format!("the keywords cannot be read: {problem}")))?,
        None => Lexicon::paper(),
    };
    let size = typed("sample").map_or(Ok(SAMPLE_SIZE), |size| {
        parse::whole_number(size, 1..=MAX_SAMPLED_HITS)
    })?;
    let (names, names_warning) = form.object_names()?;
    let request = Request {
        objects: form
            .files("objects")
            .next()
            .map(|file| (file, names.unwrap_or_else(Names::coco))),
        name: name.clone(),
        file: form
            .files("corpus")
            .next()
            .ok_or_else(|| Error::invalid("choose a file"))?,
        wanted: typed("column").map_or(Wanted::Captions, |column| Wanted::Column(column.into())),
        encoding: form.encoding()?,
        lexicon,
        sampling: Sampling { seed: 0, size },
        image_set: typed("image_set").map(str::parse).transpose()?,
        encoding_warning: |decoding| encoding_warning("The file", decoding),
    };
    let warning = encoding_warning("The file of keywords", &keywords_decoding);
    Watcher::current().add_warnings(warning.clone());
    let report = upload::audit(core, actor, request).await?;
    let notice = Notice::done(report.text).with_warnings(report.warnings);
    Ok((
        name,
        notice.with_warnings(warning).with_warnings(names_warning),
    ))
}

pub(super) async fn labels(
    core: &Core,
    actor: &Actor,
    saved: &SavedAudit,
    form: &Upload,
) -> Result<Notice> {
    let file = form.bytes("labels")?;
    let decoding = form.decoding()?;
    let reading = decoding.clone();
    let rows = blocking(move || read_labels(&file, &reading)).await??;
    let unnamed = Unnamed::Refuse.unless_named(form.text("reviewer"));
    Watcher::current().add_warnings(encoding_warning("The file", &decoding));
    let summary = label_import::import(core, actor, &saved.clone().into(), rows, unnamed).await?;
    Ok(Notice::done(summary.to_string())
        .warning_if(summary.added == 0)
        .with_warnings(summary.warnings())
        .with_warnings(encoding_warning("The file", &decoding)))
}
