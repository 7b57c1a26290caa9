//! What an export's options come to, and which of them cannot go together.

use tacit_domain::results::export::{Format, Options, Table};
use tacit_domain::study::Study;
use tacit_formats::table_writer::Dialect;
use tacit_store::results::finished::{Selection, Whose};

use crate::results::outgoing::Reader;
use crate::{Core, Error, Result, study};

/// Opens a reader, and selects the rows that the options ask for.
pub(super) async fn open(
    core: &Core,
    study: &Study,
    options: &Options,
) -> Result<(Reader, Selection)> {
    let whose = if options.all {
        Whose::All
    } else {
        Whose::Counted
    };
    let mut conn = core.db.snapshot().await?;
    let selection = study::selection(&mut conn, study, whose, &options.condition).await?;
    Ok((Reader::new(conn, study.id).await?, selection))
}

pub(super) fn dialect(options: &Options) -> Dialect {
    match options.format {
        Format::Jsonl => Dialect::JsonLines,
        _ if options.raw => Dialect::RawCsv,
        _ => Dialect::Csv,
    }
}

pub(super) fn check_label_options(table: Table, options: &Options) -> Result<()> {
    let uses_labels = options.with_labels || options.verified;
    if uses_labels && table != Table::Captions {
        return Err(Error::invalid(
            "only captions can be exported with their labels, or verified",
        ));
    }
    if options.checked && table != Table::Captions {
        return Err(Error::invalid("only captions can be exported as checked"));
    }
    if uses_labels && options.checked {
        return Err(Error::invalid(
            "labels are about the text as written, so they cannot go with checked captions, whose text may be edited",
        ));
    }
    if uses_labels && options.all {
        return Err(Error::invalid(
            "labels and verified captions cannot go with all the work, since drafts and captions that were set aside are not searched for hits",
        ));
    }
    Ok(())
}
