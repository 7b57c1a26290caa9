//! An audit's sample and its labels, in the columns of a study's hits and labels. The id of a
//! sampled hit stands as its `caption_id`.

use std::io::{BufWriter, Write};

use itertools::Itertools;
use tacit_domain::audit::SavedAudit;
use tacit_domain::results::caption::PastLabel;
use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::review::history::History;
use tacit_domain::versions::Versions;
use tacit_store::audit;
use tacit_store::review::{Owner, hit_states, labels};

use super::options::{check_label_options, dialect};
use crate::results::outgoing::Destination::Export;
use crate::results::outgoing::columns::{self, OutgoingLabel};
use crate::{Core, Error, Result};

pub async fn write(
    core: &Core,
    saved: &SavedAudit,
    table: Table,
    options: &Options,
    out: &mut (dyn Write + Send),
) -> Result<Exported> {
    let mut conn = core.db.snapshot().await?;
    let shows_verdicts =
        !options.blind && hit_states::any_verdict(&mut conn, Owner::Audit(saved.id)).await?;
    if !matches!(table, Table::Hits | Table::Labels) {
        return Err(Error::invalid(
            "an audit has only hits and labels to export",
        ));
    }
    if !options.format.suits(table) || !options.condition.is_empty() {
        return Err(Error::invalid(
            "an audit has no conditions, and is exported as csv or jsonl",
        ));
    }
    check_label_options(table, options)?;
    let sample = audit::sample(&mut conn, saved.id).await?;
    let labels = labels::of_hits(&mut conn, &sample.iter().map(|hit| hit.id).collect_vec()).await?;
    drop(conn);

    let out = &mut BufWriter::new(out);
    let rows = if table == Table::Hits {
        let mut table = columns::hits(Export, shows_verdicts).begin(dialect(options), out)?;
        for hit in sample {
            table.add(&hit.into())?;
        }
        table.finish()?
    } else {
        let mut table = columns::labels(Export).begin(dialect(options), out)?;
        for hit in &sample {
            let history = History::new(labels.of(hit.id), Versions::default().current);
            for stored in history.all() {
                let row = OutgoingLabel {
                    caption_id: hit.id.0,
                    type_name: hit.type_name.clone(),
                    past: PastLabel::new(stored, &history, Some(&hit.keywords)),
                };
                if options.all || row.past.holds {
                    table.add(&row)?;
                }
            }
        }
        table.finish()?
    };
    Ok(Exported::of_rows(rows))
}
