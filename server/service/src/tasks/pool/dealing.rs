//! Choosing the captions on a checker's or a guesser's page.
//!
//! A group is filled when its first worker comes, with captions of any condition that this person has
//! neither written nor checked. So a lab's few people can check each other, and no checker gets one condition.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use std::collections::HashMap;
use tacit_domain::checks::planted::PageSize;
use tacit_domain::id::{AuthorId, BatchId};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::{Setting, Study};
use tacit_domain::tasks::Task;
use tacit_store::checks::items::ItemContent;
use tacit_store::checks::own_work;
use tacit_store::checks::pool::{self, Candidate, Pool};
use tacit_store::checks::source::{self, CaptionSource};
use tacit_store::lookalikes::Grouping;
use tacit_store::{Conn, Tx};

use super::supply;
use crate::lookalikes;
use crate::tasks::rules::{NewWork, Person};
use crate::{Core, Error, Result, digest, redaction};

/// Lists the authors in other studies whom this person's id, or their browser, shows them to be.
async fn own_authors(
    conn: &mut Conn,
    source: &CaptionSource,
    person: Person<'_>,
) -> Result<Vec<AuthorId>> {
    let mut own = remembered_authors(conn, person).await?;
    let id = person.known.and_then(|known| known.id.clone());
    if let Some(id) = id.or(person.visitor.participant_id()) {
        own.extend(own_work::with_id(conn, &id).await?);
        for name in [id.to_string(), comparable(id.as_str())] {
            let name = digest(format!("{} {name}", source.study.id));
            own.extend(own_work::imported(conn, source.study.id, &name).await?);
        }
    }
    if let Some(known) = person.known {
        own.extend(own_work::same_as(conn, known.author).await?);
    }
    Ok(own)
}

async fn remembered_authors(conn: &mut Conn, person: Person<'_>) -> Result<Vec<AuthorId>> {
    let mut authors = Vec::new();
    for &token in person.visitor.tokens_elsewhere() {
        authors.extend(own_work::with_token(conn, token).await?);
    }
    Ok(authors)
}

pub(crate) async fn unsuited_groups(
    conn: &mut Conn,
    study: &Study,
    person: Person<'_>,
) -> Result<Vec<i64>> {
    let Some(source) = source::of(conn, study).await? else {
        return Ok(Vec::new());
    };
    let own = own_authors(conn, &source, person).await?;
    let pool = Pool {
        study: study.id,
        source: &source,
        own: &own,
    };
    let mut unsuited = pool.empty_groups(conn).await?;
    if !pool.waiting(conn, 1).await?.is_empty() {
        let begun = pool::groups_begun(conn, study.id, None).await?;
        unsuited.retain(|&group| usize::try_from(group).is_ok_and(|group| group < begun));
    }
    unsuited.extend(pool.own_groups(conn).await?);
    Ok(unsuited)
}

/// Returns what a new submission's items show, in a random order.
pub(crate) async fn choose(
    core: &Core,
    tx: &mut Tx,
    new: &NewWork<'_>,
) -> Result<Vec<ItemContent>> {
    let settings = &new.study.settings;
    let nothing_to_check = || {
        Error::setting(
            Setting::CaptionsFrom,
            format!(
                "“{}” has no captions to {} yet",
                settings.source, settings.task
            ),
        )
    };
    let source = source::of(tx, new.study)
        .await?
        .ok_or_else(nothing_to_check)?;
    let own = own_authors(tx, &source, new.person).await?;
    if let Some(author) = new.author {
        let remembered = remembered_authors(tx, new.person).await?;
        own_work::remember(tx, author, &remembered).await?;
    }

    let pool = Pool {
        study: new.study.id,
        source: &source,
        own: &own,
    };
    let size = PageSize::of(settings);
    let real = match new.batch {
        Some(batch) => captions_of(tx, pool, batch, new).await?,
        None => pool.from_place(tx, 0, size.real).await?,
    };
    if real.is_empty() {
        return Err(nothing_to_check());
    }
    let planted = planted(core, tx, pool, &real, size.planted_beside(real.len())).await?;

    let redactor = redaction::redactor(tx, source.study.id).await?;
    let content = |photo_of: &Candidate, text_of: &Candidate| ItemContent {
        image: photo_of.image,
        caption: text_of.caption,
        basis: text_of.basis,
        text: redactor.caption(&text_of.text, text_of.writer),
        is_planted: photo_of.image != text_of.image,
    };
    let planted = planted
        .iter()
        .map(|pair| content(&pair.photo_of, &pair.text_of));
    let mut contents = real
        .iter()
        .map(|one| content(one, one))
        .chain(planted)
        .collect_vec();
    core.random.with(|rng| contents.shuffle(rng));
    Ok(contents)
}

/// Returns the captions of the batch's group, which it fills if this is its first worker.
async fn captions_of(
    tx: &mut Tx,
    pool: Pool<'_>,
    batch: BatchId,
    new: &NewWork<'_>,
) -> Result<Vec<Candidate>> {
    let group = pool::group_of(tx, batch).await?;
    let begun = pool::groups_begun(tx, pool.study, Some(new.submission)).await?;
    if usize::try_from(group).is_ok_and(|group| group < begun) {
        pool.drop_uncounted(tx, &[group]).await?;
        return Ok(pool.in_group(tx, group).await?);
    }
    let full = PageSize::of(&new.study.settings).real;
    let mut chosen = pool.waiting(tx, full * full).await?;
    // Everyone is paid the same, so the last captions are spread evenly over the last groups.
    let is_last = !chosen.is_empty() && !supply::is_collecting(tx, pool.source).await?;
    let size = if is_last {
        chosen.len().div_ceil(chosen.len().div_ceil(full))
    } else {
        full
    };
    if new.study.settings.task == Task::Guess {
        chosen = spread_over_groups(tx, new.study, chosen).await?;
    }
    chosen.truncate(size);
    pool::put_in_group(tx, pool.study, group, &chosen).await?;
    Ok(chosen)
}

/// Puts off the captions whose photo or group has come up before, since one caption helps to guess another of the same photos.
async fn spread_over_groups(
    conn: &mut Conn,
    study: &Study,
    captions: Vec<Candidate>,
) -> Result<Vec<Candidate>> {
    let grouping = Grouping {
        study: study.id,
        among: study.settings.among,
    };
    let images = captions.iter().map(|one| one.image).collect_vec();
    let groups = lookalikes::of_images(conn, grouping, &images).await?;
    let (mut of_photo, mut of_group) = (HashMap::new(), HashMap::new());
    let mut rank = |one: &Candidate| {
        let count = |times: &mut usize| std::mem::replace(times, *times + 1);
        let round = count(of_photo.entry(one.image).or_default());
        (
            round,
            count(
                of_group
                    .entry((round, groups[&one.image][0].id))
                    .or_default(),
            ),
        )
    };
    let ranked = captions.into_iter().map(|one| (rank(&one), one));
    Ok(ranked
        .sorted_by_key(|(rank, _)| *rank)
        .map(|(_, one)| one)
        .collect())
}

struct Planted {
    photo_of: Candidate,
    text_of: Candidate,
}

/// Pairs photos with other photos' captions. Neither stands elsewhere on the page if the study has enough,
/// since a repeat would give the pair away.
async fn planted(
    core: &Core,
    conn: &mut Conn,
    pool: Pool<'_>,
    real: &[Candidate],
    count: usize,
) -> Result<Vec<Planted>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let wanted = 4 * (real.len() + count);
    let start: u32 = core.random.with(RngExt::random);
    let mut others = pool.from_place(conn, start.into(), wanted).await?;
    others.extend(pool.from_place(conn, 0, wanted - others.len()).await?);
    let mut others = others
        .into_iter()
        .unique_by(|other| other.photo.clone())
        .collect_vec();
    others.sort_by_key(|other| real.iter().any(|shown| shown.photo == other.photo));

    let neighbours = others.iter().circular_tuple_windows().collect_vec();
    let (apart, overlapping) = (
        neighbours.iter().step_by(2),
        neighbours.iter().skip(1).step_by(2),
    );
    let pairs = apart
        .chain(overlapping)
        .filter(|(photo_of, text_of)| photo_of.text != text_of.text);
    let pair = |&(photo_of, text_of): &(&Candidate, &Candidate)| Planted {
        photo_of: photo_of.clone(),
        text_of: text_of.clone(),
    };
    Ok(pairs.take(count).map(pair).collect())
}
