//! A study's data. Each export is read from one snapshot, a page at a time, so that it is consistent
//! while workers write and never has to fit in memory.

mod audit;
mod captions;
mod coco;
mod imagefolder;
mod llava;
mod options;
mod recordings;
mod tables;

use std::io::{BufWriter, Write};

pub use imagefolder::imagefolder;
use tacit_domain::audit::subject::Subject;
use tacit_domain::results::export::{Exported, Format, Options, Table};
use tacit_domain::study::Study;
use tacit_formats::bundle::Bundle;

use self::captions::ExportedCaptions;
use self::options::check_label_options;
use crate::{Core, Error, Result};

/// Writes an export of a study or of an audit.
pub async fn write_of(
    core: &Core,
    subject: &Subject,
    table: Table,
    options: &Options,
    out: &mut (dyn Write + Send),
) -> Result<Exported> {
    match subject {
        Subject::Study(study) => write(core, study, table, options, out).await,
        Subject::Audit(saved) => audit::write(core, saved, table, options, out).await,
    }
}

/// Writes an export. An image folder comes as a zip.
pub async fn write(
    core: &Core,
    study: &Study,
    table: Table,
    options: &Options,
    out: &mut (dyn Write + Send),
) -> Result<Exported> {
    if !table.belongs_to(study.settings.task) {
        study.settings.require_captions()?;
        return Err(Error::invalid(format!(
            "“{}” has no {table}: its workers write captions",
            study.settings.slug
        )));
    }
    if !options.format.suits(table) {
        return Err(Error::invalid(format!(
            "only captions can be exported as {}",
            options.format
        )));
    }
    check_label_options(table, options)?;
    let mut out = BufWriter::new(out);
    let open = || ExportedCaptions::open(core, study, options);
    let exported = match options.format {
        Format::Imagefolder => imagefolder(core, study, options, Bundle::zip(&mut out)).await?,
        Format::Recordings => {
            recordings::write(core, study, open().await?, Bundle::zip(&mut out)).await?
        }
        Format::Coco => coco::write(study, open().await?, &mut out).await?,
        Format::Llava => llava::write(open().await?, &mut out).await?,
        Format::Csv | Format::Jsonl => tables::write(core, study, table, options, &mut out).await?,
    };
    out.flush()?;
    Ok(exported)
}
