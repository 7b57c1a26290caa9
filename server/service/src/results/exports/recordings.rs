//! Spoken captions with their sound, where their workers agreed to its being published.

use std::collections::HashSet;
use std::io::Write;

use tacit_domain::id::{CaptionId, ItemId};
use tacit_domain::results::export::Exported;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_formats::bundle::Bundle;
use tacit_formats::table_writer::{Cell, Dialect};
use tacit_store::results::finished::CaptionWithHits;
use tacit_store::speech::takes;

use super::captions::ExportedCaptions;
use crate::results::outgoing::{Destination, columns};
use crate::speech::playing;
use crate::{Core, Error, Result};

pub(super) async fn write(
    core: &Core,
    study: &Study,
    captions: ExportedCaptions,
    mut bundle: Bundle<impl Write + Send>,
) -> Result<Exported> {
    if study.is_purged {
        return Err(Error::conflict(
            "the purge has deleted the study’s recordings",
        ));
    }
    let publishable = takes::publishable(&mut *captions.reader.conn().await, study.id).await?;
    let publishable: HashSet<_> = publishable.into_iter().collect();
    let (mut rows, mut private_recordings) = (Vec::new(), 0);
    let mut take = |row: CaptionWithHits| {
        match row
            .caption
            .submission
            .filter(|_| row.caption.spoken.is_some())
        {
            Some(submission) if publishable.contains(&submission) => rows.push(row),
            Some(_) => private_recordings += 1,
            None => {}
        }
        Ok(())
    };
    captions.each(&mut take).await?;
    drop(captions);
    if rows.is_empty() {
        return Err(Error::conflict(match private_recordings {
            0 => "there is no spoken caption to export".into(),
            count => format!(
                "none of the {} may be exported: their workers were told that recordings are not published. With publish_recordings = true, later workers are told otherwise",
                plural(count, "recording")
            ),
        }));
    }
    let columns = columns::captions(Destination::Export, study)
        .exported("file_name", |row| Cell::Text(file_name(row.caption.id)));
    let mut list = Vec::new();
    let mut table = columns.begin(Dialect::Csv, &mut list)?;
    rows.iter().try_for_each(|row| table.add(row))?;
    table.finish()?;
    bundle.file("captions.csv")?.write_all(&list)?;
    for row in &rows {
        let wav = playing::wav(core, ItemId(row.caption.id.0)).await?;
        bundle.file(&file_name(row.caption.id))?.write_all(&wav)?;
    }
    bundle.finish()?;
    Ok(Exported {
        private_recordings,
        ..Exported::of_rows(rows.len())
    })
}

fn file_name(caption: CaptionId) -> String {
    format!("recordings/{caption}.wav")
}
