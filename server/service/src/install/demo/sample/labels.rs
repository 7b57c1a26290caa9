//! Generates two reviewers' labels. Some hits stay unlabelled, for the newcomer to judge.

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::results::sample::LAST_DRAWN_PLACE;
use tacit_domain::review::label::Verdict;
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Lexicon;
use tacit_formats::review::read_labels;
use tacit_formats::table_writer::{Cell, Dialect, TableWriter};
use tacit_formats::text::Decoding;
use tacit_store::Pages;
use tacit_store::results::finished::{CaptionRow, HitRow, Whose};
use tacit_store::review::queue;

use super::captions::Truth;
use super::workers::{CaptionKey, Truths};
use crate::review::label_import::{self, Unnamed};
use crate::{Actor, Core, Result, study};

pub(super) async fn add(core: &Core, actor: &Actor, study: &Study, truths: &Truths) -> Result<()> {
    let mut file = Vec::new();
    let mut writer = TableWriter::new(
        &mut file,
        &["caption_id", "type", "label", "reason", "reviewer"],
        Dialect::RawCsv,
    )?;
    let mut rng = StdRng::seed_from_u64(1);
    let lexicon = Lexicon::paper();
    for row in counted_captions(core, study).await? {
        let of_caption = truths[&CaptionKey {
            condition: row.condition,
            image: row.image_name,
        }];
        for (reasoning_type, truth) in lexicon.types.iter().zip(of_caption) {
            let Some(truth) = truth.filter(|_| rng.random_bool(0.95)) else {
                continue;
            };
            let (verdict, reason) = match truth {
                Truth::True => (Verdict::True, None),
                Truth::False(reason) => (Verdict::False, Some(reason)),
            };
            let mut label = |reviewer: &str, verdict: Verdict| {
                let reason = reason.filter(|_| verdict == Verdict::False);
                writer.row(&[
                    Cell::Integer(row.id.0),
                    Cell::text(&reasoning_type.name),
                    Cell::text(verdict),
                    Cell::optional(reason, Cell::text),
                    Cell::text(reviewer),
                ])
            };
            label("generator-a", verdict)?;
            if rng.random_bool(0.5) {
                label(
                    "generator-b",
                    if rng.random_bool(0.04) {
                        Verdict::False
                    } else {
                        verdict
                    },
                )?;
            }
        }
    }
    writer.finish()?;
    let rows = read_labels(&file, &Decoding::default())?;
    label_import::import(core, actor, &study.clone().into(), rows, Unnamed::Refuse).await?;
    move_unlabelled_to_back(core, study).await
}

/// The labels are an estimate's sample only if they are the front of the queue.
async fn move_unlabelled_to_back(core: &Core, study: &Study) -> Result<()> {
    let mut tx = core.db.write().await?;
    let mut pages =
        Pages::<HitRow>::new(study::selection(&mut tx, study, Whose::Counted, "").await?);
    let mut unlabelled = Vec::new();
    while let Some(page) = pages.next(&mut tx).await? {
        unlabelled.extend(page.into_iter().filter(|row| row.hit.verdict.is_none()));
    }
    for row in unlabelled {
        queue::move_to(&mut tx, row.hit.id, LAST_DRAWN_PLACE).await?;
    }
    Ok(tx.commit().await?)
}

/// Lists the captions in an order that does not depend on which worker came first.
async fn counted_captions(core: &Core, study: &Study) -> Result<Vec<CaptionRow>> {
    let mut conn = core.db.snapshot().await?;
    let mut pages =
        Pages::<CaptionRow>::new(study::selection(&mut conn, study, Whose::Counted, "").await?);
    let mut stored = Vec::new();
    while let Some(page) = pages.next(&mut conn).await? {
        stored.extend(page);
    }
    Ok(stored
        .into_iter()
        .sorted_by_key(|row| (row.condition.clone(), row.image_name.clone()))
        .collect())
}
