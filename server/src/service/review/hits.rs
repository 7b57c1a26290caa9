//! Finds the keyword hits in captions, and keeps what their labels come to up to date.

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tacit_domain::collect::submission::Status;
use tacit_domain::id::CaptionId;
use tacit_domain::review::label::standing;
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::{Finder, Lexicon, ReasoningType};
use tacit_domain::words::plural;

use crate::service::{Core, Result};
use crate::store::Tx;
use crate::store::results::finished::{self, Selection, Whose};
use crate::store::review::hits::{self, Change, Hit, NewHit};
use crate::store::review::labels;
use crate::store::study::{lexicons, studies};

const PAGE: usize = 1_000;

pub(crate) struct Finished<'a> {
    pub caption: CaptionId,
    pub text: &'a str,
    pub is_counted: Option<bool>,
}

/// How many labels stopped counting through a change of keywords, and how many count again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LabelChanges {
    pub lapsed: usize,
    pub revived: usize,
}

impl LabelChanges {
    pub fn lapse_warning(self) -> Option<String> {
        (self.lapsed > 0).then(|| {
            format!(
                "{} lapsed, because the keywords that were judged have changed. Lapsed labels count again if you change the keywords back.",
                plural(self.lapsed, "label")
            )
        })
    }

    pub fn revival_warning(self) -> Option<String> {
        (self.revived > 0).then(|| {
            format!(
                "{} that had lapsed will count again.",
                plural(self.revived, "label")
            )
        })
    }
}

/// Brings the hits of these captions into line with the study's lexicon. The study must be locked.
pub(crate) async fn find(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    finder: &Finder,
    captions: &[Finished<'_>],
) -> Result<()> {
    let ids = captions.iter().map(|caption| caption.caption);
    let (Some(first), Some(last)) = (ids.clone().min(), ids.max()) else {
        return Ok(());
    };
    let mut known = hits::between(tx, study.id, first, last)
        .await?
        .into_iter()
        .into_group_map_by(|hit| hit.caption);

    let (mut new, mut changes) = (Vec::new(), Vec::new());
    for &Finished {
        caption,
        text,
        is_counted,
    } in captions
    {
        let mut found = Vec::new();
        for (reasoning_type, keywords) in finder.lexicon.types.iter().zip(finder.keywords(text)) {
            if !keywords.is_empty() || is_sampled(study, caption, reasoning_type) {
                found.push((reasoning_type.name.clone(), keywords));
            }
        }
        for old in known.remove(&Some(caption)).unwrap_or_default() {
            let now = found
                .iter()
                .position(|(name, _)| *name == old.type_name)
                .map(|at| found.remove(at).1);
            if now.as_ref() != (!old.is_retired).then_some(&old.keywords) {
                let hit = Hit {
                    is_retired: now.is_none(),
                    keywords: now.unwrap_or_default(),
                    ..old.clone()
                };
                changes.push(weigh(tx, study.settings.double_label_percent, old, hit).await?);
            }
        }
        for (type_name, keywords) in found {
            let (place, draw) = core
                .random
                .with(|rng| (rng.random(), rng.random_range(0..100)));
            new.push(NewHit {
                caption,
                type_name,
                keywords,
                is_counted,
                place,
                draw,
            });
        }
    }
    hits::update(tx, &changes).await?;
    Ok(hits::insert(tx, study.id, &new).await?)
}

/// The same for all the study's finished captions whose ids are above `after`.
pub(crate) async fn find_after(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    mut after: CaptionId,
) -> Result<()> {
    let finder = lexicons::of_study(tx, study.id).await?.finder();
    let of = Selection {
        study: study.id,
        whose: Whose::All,
        condition: None,
    };
    loop {
        let page = finished::captions(tx, of, after, PAGE).await?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        after = last.id;
        let texts: Vec<_> = page
            .iter()
            .filter(|row| row.submitted_at.is_some())
            .map(|row| Finished {
                caption: row.id,
                text: &row.text,
                is_counted: row.status.map_or(Some(true), Status::counts),
            })
            .collect();
        find(core, tx, study, &finder, &texts).await?;
    }
}

/// Random, but the same each time, so that a larger sample holds the smaller one.
fn is_sampled(study: &Study, caption: CaptionId, reasoning_type: &ReasoningType) -> bool {
    let seed = reasoning_type
        .name
        .bytes()
        .fold(caption.0.unsigned_abs(), |seed, byte| {
            seed.wrapping_mul(257).wrapping_add(byte.into())
        });
    Xoshiro256PlusPlus::seed_from_u64(seed).random_range(0..100)
        < study.settings.miss_sample_percent
}

/// Works out afresh which of a locked hit's labels hold, and what they come to.
pub(crate) async fn settle(tx: &mut Tx, double_label_percent: usize, hit: &Hit) -> Result<()> {
    let change = weigh(tx, double_label_percent, hit.clone(), hit.clone()).await?;
    Ok(hits::update(tx, &[change]).await?)
}

/// Settles the hits that a migration has listed. If this is interrupted, the next start goes on.
pub(crate) async fn settle_after_migration(core: &Core) -> Result<()> {
    let study_ids = hits::studies_to_settle(&mut core.db.read().await?).await?;
    for id in study_ids {
        let mut tx = core.db.write().await?;
        let study = studies::lock(&mut tx, id).await?;
        for hit in hits::take_to_settle(&mut tx, id).await? {
            settle(&mut tx, study.settings.double_label_percent, &hit).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

/// Does as [`settle`] for a hit that was as `before`. The change is yet to be stored.
async fn weigh(tx: &mut Tx, double_label_percent: usize, before: Hit, hit: Hit) -> Result<Change> {
    let stored = labels::of_hit(tx, hit.id).await?;
    let mut current = Vec::new();
    for labels::Stored {
        id,
        is_current,
        past,
    } in &stored
    {
        let holds = *is_current && !hit.is_retired && past.label.applies_to(&hit.keywords);
        if holds != past.holds {
            labels::set_holds(tx, *id, holds).await?;
        }
        current.extend((*is_current && !hit.is_retired).then_some(&past.label));
    }
    let (verdict, stage) = standing(&current, &hit.keywords, hit.draw < double_label_percent);
    Ok(Change {
        before,
        after: Hit { verdict, ..hit },
        stage,
    })
}

/// Carries a change of the study's settings or lexicon over to its hits.
pub(crate) async fn follow(
    core: &Core,
    tx: &mut Tx,
    before: &Study,
    study: &Study,
    lexicon: &Lexicon,
) -> Result<LabelChanges> {
    let mut changes = LabelChanges::default();
    let has_new_keywords = !lexicons::of_study(tx, study.id)
        .await?
        .has_keywords_of(lexicon);
    lexicons::save(tx, study.id, lexicon).await?;
    if has_new_keywords || before.settings.miss_sample_percent != study.settings.miss_sample_percent
    {
        let held = labels::holding(tx, study.id).await?;
        find_after(core, tx, study, CaptionId(0)).await?;
        let holding = labels::holding(tx, study.id).await?;
        changes.lapsed = held.difference(&holding).count();
        changes.revived = holding.difference(&held).count();
    }
    let (from, to) = (
        before.settings.double_label_percent,
        study.settings.double_label_percent,
    );
    if from != to {
        for hit in hits::lock_labelled(tx, study.id, from.min(to)..from.max(to)).await? {
            settle(tx, study.settings.double_label_percent, &hit).await?;
        }
    }
    Ok(changes)
}
