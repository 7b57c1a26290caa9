//! An audit's sample and its labels, in the columns of a study's hits and labels. The id of a
//! sampled hit stands as its `caption_id`.

use std::io::{BufWriter, Write};

use itertools::Itertools;
use tacit_domain::audit::SavedAudit;
use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::review::history::History;
use tacit_domain::versions::Versions;
use tacit_formats::table_writer::{Cell, TableWriter};
use tacit_store::audit::{self, SampledHit};
use tacit_store::review::{Owner, hit_states, labels};

use super::columns::{self, LABELS};
use super::options::{check_label_options, dialect};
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
    let names = match table {
        Table::Hits => columns::hits(shows_verdicts)
            .iter()
            .map(|(name, _)| *name)
            .collect_vec(),
        Table::Labels => LABELS.iter().map(|(name, _)| *name).collect(),
        Table::Captions | Table::Answers | Table::Workers => {
            return Err(Error::invalid(
                "an audit has only hits and labels to export",
            ));
        }
    };
    if !options.format.suits(table) || !options.condition.is_empty() {
        return Err(Error::invalid(
            "an audit has no conditions, and is exported as csv or jsonl",
        ));
    }
    check_label_options(table, options)?;
    let sample = audit::sample(&mut conn, saved.id).await?;
    let labels = labels::of_hits(&mut conn, &sample.iter().map(|hit| hit.id).collect_vec()).await?;
    drop(conn);

    let mut writer = TableWriter::new(BufWriter::new(out), &names, dialect(options))?;
    let mut rows = 0;
    for hit in &sample {
        let of_hit = match table {
            Table::Hits => vec![hit_row(hit, shows_verdicts)],
            _ => label_rows(
                hit,
                &History::new(labels.of(hit.id), Versions::default().current),
                options,
            ),
        };
        rows += of_hit.len();
        of_hit.iter().try_for_each(|row| writer.row(row))?;
    }
    writer.finish()?;
    Ok(Exported {
        rows,
        verification: None,
    })
}

fn hit_row(hit: &SampledHit, shows_verdicts: bool) -> Vec<Cell> {
    let verdict = || Cell::optional(hit.verdict.filter(|_| shows_verdicts), Cell::text);
    let mut row = vec![
        Cell::Integer(hit.id.0),
        Cell::text(&hit.type_name),
        Cell::Text(hit.keywords.join("; ")),
        Cell::text(&hit.image),
        Cell::text(&hit.text),
        verdict(),
    ];
    row.extend(shows_verdicts.then(verdict));
    row
}

fn label_rows(hit: &SampledHit, history: &History<'_>, options: &Options) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for stored in history.all() {
        let holds = history.holds(stored.id, Some(&hit.keywords));
        let label = &stored.label;
        if holds || options.all {
            rows.push(vec![
                Cell::Integer(hit.id.0),
                Cell::text(&hit.type_name),
                Cell::text(&label.reviewer),
                Cell::text(label.verdict),
                Cell::optional(label.reason, Cell::text),
                Cell::optional(label.note.as_ref(), Cell::text),
                Cell::Text(label.keywords.join("; ")),
                Cell::Flag(label.is_ruling),
                Cell::Flag(holds),
                Cell::Time(stored.made_at),
            ]);
        }
    }
    rows
}
