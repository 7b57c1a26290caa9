//! A condition's captions photo by photo, for comparing it with another on the same photos.

use itertools::Itertools;
use tacit_domain::author::Author;
use tacit_domain::id::{CaptionId, ConditionId, StudyId};
use tacit_domain::results::HitCounts;
use tacit_domain::results::same_photos::{CaptionsByPhoto, PhotoCaption};
use tacit_domain::results::sample::{HitGroup, Samples};
use tacit_domain::review::label::Verdict;
use tacit_domain::type_name::TypeName;

use crate::db::{from_row, sql};
use crate::review::caption_counts::{Included, is_unflagged};
use crate::versions::is_current;
use crate::{Conn, Result};

/// What tells that two captions are of the same photo. Neither depends on row ids, so a seeded
/// permutation comes out the same in another install.
#[derive(Clone, Copy, Debug)]
pub enum PhotoKey {
    /// This serves within one image set.
    Name,
    Content,
}

#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    pub study: StudyId,
    pub condition: ConditionId,
    /// Photos that this condition has nothing for are left out.
    pub other: ConditionId,
    pub key: PhotoKey,
    pub included: Included,
    pub type_names: &'a [TypeName],
    pub samples: &'a Samples,
}

/// A caption with one of its hits, or with none.
struct Row {
    id: CaptionId,
    photo: String,
    author: Author,
    type_name: Option<TypeName>,
    verdict: Option<Verdict>,
    place: Option<i64>,
    repeats: Option<usize>,
    words: usize,
}
from_row!(Row { id, photo, author, type_name = "type", verdict, place, repeats, words });

/// Returns the filter for the captions `c`, with their submissions `s`, that enter the results of the study
/// in `$1`. The two flags of [`Included`] are in `$4` and `$5`.
pub(super) fn is_in_results() -> String {
    format!(
        "{} AND c.set_aside_reason IS NULL AND {}
         AND (s.id IS NULL OR s.status = 'counted' OR $4 AND s.finished_at IS NOT NULL AND s.status IN ('surplus', 'pending', 'excluded'))",
        is_current("c"),
        is_unflagged("c.author_id", "$5")
    )
}

pub async fn captions(conn: &mut Conn, wanted: Wanted<'_>) -> Result<CaptionsByPhoto> {
    let key = match wanted.key {
        PhotoKey::Name => "name",
        PhotoKey::Content => "digest",
    };
    let is_current_state = is_current("t");
    let is_in_results = is_in_results();
    let query = sql!(
        "SELECT c.id, i.{key} AS photo, c.author_id, a.kind AS author_kind, a.number AS author_number,
                CASE WHEN t.keywords <> '' THEN h.type END AS type, t.verdict, h.place, t.repeats, c.words
         FROM captions c CROSS JOIN images i CROSS JOIN authors a
         LEFT JOIN submissions s ON s.id = c.submission_id
         LEFT JOIN hits h ON h.caption_id = c.id
         LEFT JOIN hit_states t ON t.hit_id = h.id AND {is_current_state}
         WHERE c.condition_id = $2 AND i.id = c.image_id AND a.id = c.author_id AND {is_in_results}
           AND i.{key} IN (SELECT j.{key} FROM captions d CROSS JOIN images j WHERE d.condition_id = $3 AND j.id = d.image_id)",
        wanted.study,
        wanted.condition,
        wanted.other,
        wanted.included.everyone,
wanted.included.without_flagged,
    );
    let rows: Vec<Row> = query.all_in_bulk(conn).await?;
    let rows = rows.into_iter().sorted_by_key(|row| row.id).collect_vec();
    let mut by_photo = CaptionsByPhoto::new();
    for of_caption in rows.chunk_by(|a, b| a.id == b.id) {
        let of_type = |name: &TypeName, times: fn(&Row) -> usize| {
            let mut counts = HitCounts::default();
            if let Some(hit) = of_caption
                .iter()
                .find(|row| row.type_name.as_ref() == Some(name))
            {
                counts.add(hit.verdict, times(hit));
                let group = HitGroup {
                    condition: Some(wanted.condition),
                    type_name: name.clone(),
                    has_keyword: true,
                };
                if hit
                    .place
                    .is_some_and(|place| !wanted.samples.contains(&group, place))
                {
                    counts.outside_sample.add(hit.verdict, times(hit));
                }
            }
            counts
        };
        let Row {
            photo,
            author,
            words,
            ..
        } = &of_caption[0];
        by_photo
            .entry(photo.clone())
            .or_default()
            .push(PhotoCaption {
                author: *author,
                types: wanted
                    .type_names
                    .iter()
                    .map(|name| of_type(name, |_| 1))
                    .collect(),
                occurrences: wanted
                    .type_names
                    .iter()
                    .map(|name| of_type(name, |hit| 1 + hit.repeats.unwrap_or(0)))
                    .collect(),
                words: *words,
            });
    }
    Ok(by_photo)
}
