//! Finding a study's groups of lookalikes, and giving them to items.
//!
//! The same photos, tags and objects always give the same groups. So a draft's are simply made again
//! when it is looked over and when it opens, and from then on only new photos get new ones.

use std::collections::HashMap;

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use rand::seq::SliceRandom;
use tacit_domain::id::{ImageId, ItemId};
use tacit_domain::lookalikes::{self as rules, Appearance, ListedGroup, ListedPhoto, Listing};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tags::TagName;
use tacit_domain::tasks::Task;
use tacit_store::checks::source;
use tacit_store::lookalikes::{self, Candidate, Grouping, Member};
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, Tx, images};

use crate::images::files::IN_FLIGHT;
use crate::images::{Size, photo};
use crate::{Core, Error, Result, blocking};

/// Every photo is compared with every other, so a large study is taken in parts of this size.
const COMPARED_AT_ONCE: usize = 1_000;
/// So many further photos of the set are looked at, where the study's own are too few for a group.
const FILLERS: usize = 200;

/// Lists the sizes of the groups that the study shows.
pub(crate) async fn sizes(conn: &mut Conn, study: &Study) -> Result<Vec<usize>> {
    Ok(match study.settings.task {
        Task::Guess => vec![study.settings.among],
        Task::Caption => {
            let conditions = conditions::of_study(conn, study.id).await?;
            conditions
                .iter()
                .filter_map(|one| one.spec.manner.among)
                .sorted()
                .dedup()
                .collect()
        }
        Task::Benchmark | Task::Check => Vec::new(),
    })
}

/// Where a study's lookalikes come from.
pub(crate) struct Origin {
    /// The study itself, or the one whose captions it guesses.
    pub with_photos: Study,
    pub tag: Option<TagName>,
}

pub(crate) async fn origin(conn: &mut Conn, study: &Study) -> Result<Origin> {
    let with_photos = source::of(conn, study)
        .await?
        .map_or_else(|| study.clone(), |source| source.study);
    let tag = study
        .settings
        .lookalikes_by
        .as_ref()
        .or(with_photos.settings.lookalikes_by.as_ref())
        .cloned();
    Ok(Origin { with_photos, tag })
}

/// Gives a group to each of the study's photos that has none.
pub(crate) async fn find_missing(core: &Core, study: &Study) -> Result<()> {
    let sizes = sizes(&mut core.db.read().await?, study).await?;
    for among in sizes {
        let grouping = Grouping {
            study: study.id,
            among,
        };
        let Origin { with_photos, tag } = origin(&mut core.db.read().await?, study).await?;
        let read_ungrouped = async || {
            Ok::<_, Error>(
                lookalikes::ungrouped(
                    &mut core.db.read().await?,
                    grouping,
                    with_photos.id,
                    tag.as_ref(),
                )
                .await?,
            )
        };
        let mut ungrouped = read_ungrouped().await?;
        if !ungrouped.is_empty() && take_over(core, grouping, &with_photos, tag.as_ref()).await? {
            ungrouped = read_ungrouped().await?;
        }
        for with_one_tag in ungrouped.chunk_by(|a, b| a.tag == b.tag) {
            let parts = with_one_tag.len().div_ceil(COMPARED_AT_ONCE);
            for wanted in
                with_one_tag.chunks(with_one_tag.len().div_ceil(parts).next_multiple_of(among))
            {
                group(core, study, grouping, wanted).await?;
            }
        }
    }
    Ok(())
}

/// Copies the groups of the related studies that go by the same tag, so that guessers choose among the very photos
/// that writers saw, whichever came first. Tells whether there is such a study.
async fn take_over(
    core: &Core,
    grouping: Grouping,
    with_photos: &Study,
    tag: Option<&TagName>,
) -> Result<bool> {
    let guesses = source::guesses_of(&mut core.db.read().await?, with_photos).await?;
    let inherited = with_photos.settings.lookalikes_by.as_ref();
    let others = [with_photos].into_iter().chain(&guesses).filter(|other| {
        other.id != grouping.study && other.settings.lookalikes_by.as_ref().or(inherited) == tag
    });
    let others = others.map(|other| other.id).collect_vec();
    for &other in &others {
        let mut tx = core.db.write().await?;
        studies::lock(&mut tx, grouping.study).await?;
        lookalikes::copy(&mut tx, grouping, other).await?;
        tx.commit().await?;
    }
    Ok(!others.is_empty())
}

async fn group(core: &Core, study: &Study, grouping: Grouping, wanted: &[Candidate]) -> Result<()> {
    let mut candidates = wanted.to_vec();
    if wanted.iter().unique_by(|one| &one.digest).count() < grouping.among {
        let conn = &mut core.db.read().await?;
        let Origin { with_photos, tag } = origin(conn, study).await?;
        if let Some(set) = images::set_named(conn, &with_photos.settings.source).await? {
            let others =
                lookalikes::fillers(conn, set.id, tag.as_ref(), wanted[0].tag.clone(), FILLERS)
                    .await?;
            candidates.extend(
                others
                    .into_iter()
                    .filter(|other| wanted.iter().all(|one| one.id != other.id)),
            );
        }
    }
    let photos: Vec<_> = stream::iter(candidates)
        .map(|one| appearance(core, one))
        .buffered(IN_FLIGHT)
        .try_collect()
        .await?;
    let count = wanted.len();
    let groups = blocking(move || rules::group(&photos, count, grouping.among)).await?;
    let mut tx = core.db.write_after_others().await?;
    let now = studies::lock(&mut tx, study.id).await?.settings;
    if (&now.source, &now.lookalikes_by) == (&study.settings.source, &study.settings.lookalikes_by)
    {
        lookalikes::add(&mut tx, grouping, &groups).await?;
    }
    Ok(tx.commit().await?)
}

async fn appearance(core: &Core, candidate: Candidate) -> Result<Appearance> {
    let jpeg = photo(core, &candidate.digest, Size::Thumbnail).await?;
    let colours = blocking(move || tacit_imaging::colours(&jpeg)).await?;
    Ok(Appearance {
        colours: colours.context("a stored photo is damaged")?,
        objects: candidate.objects(),
        image: candidate.id,
        photo: candidate.digest,
        tag: candidate.tag,
    })
}

/// Drops the groups of a study that `tx` has locked, unless anyone has been shown them. The guesses that took them over follow.
pub(crate) async fn forget_unused(tx: &mut Tx, study: &Study) -> Result<()> {
    for one in source::guesses_of(tx, study).await?.iter().chain([study]) {
        if !lookalikes::are_in_use(tx, one.id).await? {
            lookalikes::clear(tx, one.id).await?;
        }
    }
    Ok(())
}

/// Returns the group of each of these images.
pub(crate) async fn of_images(
    conn: &mut Conn,
    grouping: Grouping,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<Member>>> {
    let groups = lookalikes::of_images(conn, grouping, images).await?;
    if images.iter().any(|image| !groups.contains_key(image)) {
        return Err(Error::conflict(format!(
            "a photo has no lookalikes yet. Try again; if this stays, its set has fewer than {} different photos",
            grouping.among
        )));
    }
    Ok(groups)
}

/// Gives each item the group of its image, in an order of its own.
pub(crate) async fn deal(
    core: &Core,
    tx: &mut Tx,
    grouping: Grouping,
    items: &[(ItemId, ImageId)],
) -> Result<()> {
    let groups = of_images(
        tx,
        grouping,
        &items.iter().map(|&(_, image)| image).collect_vec(),
    )
    .await?;
    let shuffled = |(item, image): &(ItemId, ImageId)| {
        let mut members = groups[image].iter().map(|member| member.id).collect_vec();
        core.random.with(|rng| members.shuffle(rng));
        (*item, members)
    };
    let shown = items.iter().map(shuffled).collect_vec();
    Ok(lookalikes::show(tx, &shown).await?)
}

/// Returns one page of the study's groups of one size, counting pages from 1.
pub async fn list(
    core: &Core,
    study: &Study,
    among: Option<usize>,
    page: usize,
    per_page: usize,
) -> Result<Listing> {
    if study.state == StudyState::Draft && page == 1 {
        let mut tx = core.db.write().await?;
        let locked = studies::lock(&mut tx, study.id).await?;
        if locked.state == StudyState::Draft {
            forget_unused(&mut tx, &locked).await?;
        }
        tx.commit().await?;
    }
    if study.state != StudyState::Loaded {
        find_missing(core, study).await?;
    }
    let conn = &mut core.db.snapshot().await?;
    let sizes = sizes(conn, study).await?;
    let among = among
        .filter(|among| sizes.contains(among))
        .or(sizes.first().copied())
        .unwrap_or_default();
    let grouping = Grouping {
        study: study.id,
        among,
    };
    let all = lookalikes::described_together(conn, grouping).await?;
    let on_page = all
        .chunks(per_page)
        .take(page)
        .next_back()
        .unwrap_or_default();
    let mut members = lookalikes::of_images(
        conn,
        grouping,
        &on_page.iter().map(|described| described[0]).collect_vec(),
    )
    .await?;
    let listed = on_page.iter().filter_map(|described| {
        let members = members.remove(&described[0])?;
        Some(ListedGroup {
            basis: members.first()?.basis,
            members: members
                .into_iter()
                .map(|one| ListedPhoto {
                    is_described: described.contains(&one.id),
                    name: one.name,
                    photo: one.photo,
                })
                .collect(),
        })
    });
    Ok(Listing {
        groups: listed.collect(),
        total: all.len(),
        sources: lookalikes::sources(conn, grouping).await?,
        tag: origin(conn, study).await?.tag,
        sizes,
        among,
    })
}
