//! Finds the keyword hits in captions, and keeps what their labels come to up to date.
//!
//! All of it is worked out for a study's current version and for the next, so that workers can finish
//! and reviewers can label while a job prepares the next.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{AuditId, CaptionId, HitId, StudyId};
use tacit_domain::results::sample::LAST_DRAWN_PLACE;
use tacit_domain::review::history::{History, StoredLabel};
use tacit_domain::review::label::Inclusion;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Matches;
use tacit_domain::type_name::TypeName;
use tacit_domain::versions::{Versioned, Versions};
use tacit_domain::words::count_words;
use tacit_store::collect::recount;
use tacit_store::review::caption_counts::Changes;
use tacit_store::review::hit_states::{self, NewStates, States};
use tacit_store::review::hits::{self, Hit, NewHit};
use tacit_store::review::searched_captions::{self, CaptionText, SearchedCaption};
use tacit_store::review::{Owner, labels};
use tacit_store::study::{lexicons, studies};
use tacit_store::{Tx, versions};

use crate::{Core, Result};

/// How many labels count now and will not in the next version, and the other way round.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LabelChanges {
    pub lapsed: usize,
    pub revived: usize,
}

/// A hit's keywords in each version. It has none in a version whose lexicon does not find it.
type Keywords = Versioned<Option<Matches>>;

/// Writes the hits of a locked study or audit.
pub struct HitWriter {
    pub owner: Owner,
    pub versions: Versions,
    pub rules: Versioned<ReviewRules>,
}

impl HitWriter {
    /// Locks the owner, and returns the writer of its hits.
    pub async fn lock(tx: &mut Tx, owner: Owner) -> Result<Self> {
        match owner {
            Owner::Study(study) => {
                let study = studies::lock(tx, study).await?;
                Self::of_study(tx, &study).await
            }
            Owner::Audit(audit) => {
                owner.lock(tx).await?;
                Ok(Self::of_audit(audit))
            }
        }
    }

    /// The study must have been locked in this transaction.
    pub async fn of_study(tx: &mut Tx, study: &Study) -> Result<Self> {
        let version = versions::of_study(tx, study.id).await?;
        let versions = version.numbers();
        let current = ReviewRules::new(&study.settings, &lexicons::of_study(tx, study.id).await?);
        let next = version.next_rules().unwrap_or_else(|| current.clone());
        Ok(Self {
            owner: study.id.into(),
            versions,
            rules: Versioned { current, next },
        })
    }

    /// An audit has one version, and each of its hits needs one label.
    pub fn of_audit(audit: AuditId) -> Self {
        Self {
            owner: audit.into(),
            versions: Versions::default(),
            rules: Versioned::default(),
        }
    }

    /// Counts captions that have just been finished or imported, and finds their hits.
    pub async fn add_captions(&self, core: &Core, tx: &mut Tx, ids: &[CaptionId]) -> Result<()> {
        let captions = searched_captions::by_ids(tx, ids).await?;
        let mut counts = Changes::default();
        for caption in &captions {
            let change = counts.of(caption.key, caption.inclusion());
            for (change, &version) in change.both_mut().into_iter().zip(self.versions.both()) {
                if caption.lifetime.includes(version) {
                    change.work = caption.work;
                    change.add_caption(caption.image, caption.words, 1);
                }
            }
        }
        self.find(core, tx, &captions, counts).await.map(drop)
    }

    /// Takes captions that have just been removed from the next version out of its counts and hits.
    pub async fn subtract_captions(
        &self,
        core: &Core,
        tx: &mut Tx,
        ids: &[CaptionId],
    ) -> Result<()> {
        let captions = searched_captions::by_ids(tx, ids).await?;
        let mut counts = Changes::default();
        for caption in &captions {
            let change = counts.of(caption.key, caption.inclusion());
            change.next.add_caption(caption.image, caption.words, -1);
        }
        self.find(core, tx, &captions, counts).await.map(drop)
    }

    /// Takes a caption that has just been set aside out of the counts and hits, or puts one back that
    /// no longer is.
    pub async fn follow_setting_aside(
        &self,
        core: &Core,
        tx: &mut Tx,
        id: CaptionId,
    ) -> Result<()> {
        let captions = searched_captions::by_ids(tx, &[id]).await?;
        let mut counts = Changes::default();
        for caption in &captions {
            for change in counts.of(caption.key, caption.inclusion()).both_mut() {
                change.work = caption.work;
                change.add_caption(
                    caption.image,
                    caption.words,
                    if caption.is_set_aside { -1 } else { 1 },
                );
            }
        }
        self.find(core, tx, &captions, counts).await.map(drop)
    }

    /// Counts these captions' words and finds their hits by today's rules.
    pub async fn recount(&self, core: &Core, tx: &mut Tx, ids: &[CaptionId]) -> Result<()> {
        let captions = searched_captions::by_ids(tx, ids).await?;
        let mut counts = Changes::default();
        for caption in &captions {
            let change = counts.of(caption.key, caption.inclusion());
            for (change, &version) in change.both_mut().into_iter().zip(self.versions.both()) {
                if caption.is_counted_in(version) {
                    change.add_caption(caption.image, caption.words, -1);
                    change.add_caption(caption.image, count_words(&caption.text), 1);
                }
            }
        }
        recount::store_words(tx, ids).await?;
        self.find(core, tx, &captions, counts).await.map(drop)
    }

    /// Gives these captions the hits that the next version's rules find, where those are others.
    pub async fn find_again(
        &self,
        core: &Core,
        tx: &mut Tx,
        captions: &[CaptionText],
    ) -> Result<LabelChanges> {
        let Versioned { current, next } = self.rules.as_ref().map(ReviewRules::hit_finder);
        let changed = captions
            .iter()
            .filter(|caption| !current.agrees_with(&next, &caption.text, caption.sample_seed))
            .map(|caption| caption.id)
            .collect_vec();
        let captions = searched_captions::by_ids(tx, &changed).await?;
        self.find(core, tx, &captions, Changes::default()).await
    }

    /// Works out afresh what these hits' labels come to.
    pub async fn settle(&self, tx: &mut Tx, ids: &[HitId]) -> Result<()> {
        let hits = hits::by_ids(tx, self.owner, ids).await?;
        let caption_ids = hits.iter().filter_map(|hit| hit.caption).collect_vec();
        let captions = searched_captions::by_ids(tx, &caption_ids).await?;
        let mut keep_keywords = |_: &Hit, stored: &States| {
            stored
                .as_ref()
                .map(|state| state.as_ref().map(|state| state.matches.clone()))
        };
        self.write_states(tx, &hits, &captions, &mut keep_keywords, Changes::default())
            .await
            .map(drop)
    }

    async fn find(
        &self,
        core: &Core,
        tx: &mut Tx,
        captions: &[SearchedCaption],
        counts: Changes,
    ) -> Result<LabelChanges> {
        let Some(study) = self.owner.study() else {
            return Ok(LabelChanges::default());
        };
        if captions.is_empty() {
            return Ok(LabelChanges::default());
        }
        let found = self.search(captions);
        let caption_ids = captions.iter().map(|caption| caption.id).collect_vec();
        let mut hits = hits::of_captions(tx, &caption_ids).await?;
        hits.extend(add_missing_hits(core, tx, study, &found, &hits).await?);

        let mut by_caption = found
            .into_iter()
            .into_group_map_by(|found| Some(found.caption));
        let mut found_keywords = |hit: &Hit, _: &States| {
            let mut of_caption = by_caption.get_mut(&hit.caption).into_iter().flatten();
            let of_type = of_caption.find(|found| found.type_name == hit.type_name);
            of_type
                .map(|found| std::mem::take(&mut found.keywords))
                .unwrap_or_default()
        };
        self.write_states(tx, &hits, captions, &mut found_keywords, counts)
            .await
    }

    /// Lists what either version's rules find in the captions, in the order of the captions.
    fn search(&self, captions: &[SearchedCaption]) -> Vec<Found> {
        let finders = self.rules.as_ref().map(ReviewRules::hit_finder);
        let mut all = Vec::new();
        for caption in captions {
            let hits = self
                .versions
                .zip(finders.as_ref())
                .map(|(version, finder)| {
                    if caption.is_counted_in(version) {
                        finder.hits(&caption.text, caption.sample_seed)
                    } else {
                        Vec::new()
                    }
                });
            for &(type_name, _) in hits
                .both()
                .into_iter()
                .flatten()
                .unique_by(|(name, _)| *name)
            {
                let keywords = hits.as_ref().map(|hits| {
                    let hit = hits.iter().find(|(name, _)| *name == type_name);
                    hit.map(|(_, matches)| matches.clone())
                });
                all.push(Found {
                    caption: caption.id,
                    type_name: type_name.into(),
                    keywords,
                });
            }
        }
        all
    }

    /// Gives each hit the states that follow from its labels and from `keywords_of`, and stores the
    /// changes to the counts together with those in `counts`.
    async fn write_states(
        &self,
        tx: &mut Tx,
        hits: &[Hit],
        captions: &[SearchedCaption],
        keywords_of: &mut (dyn FnMut(&Hit, &States) -> Keywords + Send),
        mut counts: Changes,
    ) -> Result<LabelChanges> {
        let ids = hits.iter().map(|hit| hit.id).collect_vec();
        let mut stored = hit_states::of_hits(tx, self.versions, &ids).await?;
        let labels = labels::of_hits(tx, &ids).await?;
        let captions: HashMap<_, _> = captions
            .iter()
            .map(|caption| (caption.id, caption))
            .collect();

        let mut changed = Vec::new();
        let mut label_changes = LabelChanges::default();
        for hit in hits {
            let before = stored.remove(&hit.id).unwrap_or_default();
            let after = self.weigh(hit, labels.of(hit.id), keywords_of(hit, &before));
            self.compare_labels(labels.of(hit.id), &after, &mut label_changes);
            if after == before {
                continue;
            }
            let caption = hit.caption.and_then(|id| captions.get(&id));
            if let Some(caption) = caption {
                let change = counts.of(caption.key, caption.inclusion());
                for (states, more) in [(&before, -1), (&after, 1)] {
                    for (change, state) in change.both_mut().into_iter().zip(states.both()) {
                        if let Some(state) = state {
                            change.add_hit(&hit.type_name, state, more);
                        }
                    }
                }
            }
            let inclusion = caption.map_or(Inclusion::Counted, |caption| caption.inclusion());
            changed.push(NewStates {
                hit,
                inclusion,
                before,
                after,
            });
        }
        hit_states::replace(tx, self.owner, self.versions, &changed).await?;
        if let Some(study) = self.owner.study() {
            counts.store(tx, study, self.versions).await?;
        }
        Ok(label_changes)
    }

    /// Works out what a hit with these labels and keywords is in each version.
    fn weigh(&self, hit: &Hit, labels: &[StoredLabel], keywords: Keywords) -> States {
        let by_version = self.versions.zip(self.rules.as_ref()).zip(keywords);
        by_version.map(|((version, rules), keywords)| {
            let needs_two_labels = hit.draw < rules.double_label_percent;
            Some(History::new(labels, version).state(keywords?, needs_two_labels))
        })
    }

    /// Counts the labels of one hit that hold in only one of the two versions.
    fn compare_labels(&self, labels: &[StoredLabel], states: &States, changes: &mut LabelChanges) {
        for stored in labels {
            let holds = self.versions.zip(states.as_ref()).map(|(version, state)| {
                let keywords = state
                    .as_ref()
                    .map(|state| state.matches.keywords.as_slice());
                History::new(labels, version).holds(stored.id, keywords)
            });
            changes.lapsed += usize::from(holds.current && !holds.next);
            changes.revived += usize::from(holds.next && !holds.current);
        }
    }
}

/// A caption that is a hit of one type in at least one version.
struct Found {
    caption: CaptionId,
    type_name: TypeName,
    keywords: Keywords,
}

/// Adds a hit for whatever was `found` and is not among the `known` ones, and returns those.
async fn add_missing_hits(
    core: &Core,
    tx: &mut Tx,
    study: StudyId,
    found: &[Found],
    known: &[Hit],
) -> Result<Vec<Hit>> {
    // A caption's hits share a place, so that they are judged together. Each type's order is still random.
    let drawn = known.iter().filter(|hit| hit.place <= LAST_DRAWN_PLACE);
    let mut places: HashMap<_, _> = drawn
        .filter_map(|hit| Some((hit.caption?, hit.place)))
        .collect();
    let known: HashSet<_> = known
        .iter()
        .map(|hit| (hit.caption, &hit.type_name))
        .collect();
    let missing = found
        .iter()
        .filter(|found| !known.contains(&(Some(found.caption), &found.type_name)));
    let new = core.random.with(|rng| {
        let draw_hit = |found: &Found| NewHit {
            caption: found.caption,
            type_name: found.type_name.clone(),
            place: *places
                .entry(found.caption)
                .or_insert_with(|| rng.random::<u32>().into()),
            draw: rng.random_range(0..100_u32) as usize,
        };
        missing.map(draw_hit).collect_vec()
    });
    Ok(hits::insert(tx, study, &new).await?)
}
