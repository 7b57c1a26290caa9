//! A study's groups of lookalikes, and the photos that each item shows.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use tacit_domain::id::{ImageId, ImageSetId, ItemId, StudyId};
use tacit_domain::images::{Digest, Photo};
use tacit_domain::lookalikes::{Basis, Group, Sources};
use tacit_domain::objects::Seen;
use tacit_domain::tags::TagName;

use crate::db::{Conn, IdList, Result, Tx, from_row, insert_rows, params, sql};
use crate::images::removal::ImageInUse;
use crate::versions::OF_STUDY;

/// One study's groups of one size.
#[derive(Clone, Copy, Debug)]
pub struct Grouping {
    pub study: StudyId,
    pub among: usize,
}

/// An image that could go into a group.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub id: ImageId,
    pub digest: Digest,
    pub tag: Option<String>,
    seen: Option<Seen>,
}
from_row!(Candidate {
    id,
    digest,
    tag,
    seen
});

impl Candidate {
    pub fn objects(&self) -> BTreeSet<String> {
        self.seen
            .iter()
            .flat_map(Seen::categories)
            .cloned()
            .collect()
    }
}

/// The images `i`, each with its value of the tag in `$2`.
const CANDIDATES: &str = "SELECT i.id, i.digest, t.value AS tag, o.seen FROM images i
    LEFT JOIN image_tags t ON t.image_id = i.id AND t.name = $2 LEFT JOIN image_objects o ON o.image_id = i.id";

/// Lists the images that have no group, among those that `source` has in its batches or has captions of.
/// They come by their tag, and then in their set's order.
pub async fn ungrouped(
    conn: &mut Conn,
    grouping: Grouping,
    source: StudyId,
    tag: Option<&TagName>,
) -> Result<Vec<Candidate>> {
    // Only a guess has a use for the photos of imported captions.
    let query = sql!(
        "{CANDIDATES} WHERE i.id IN (SELECT shown FROM study_items WHERE study_id = $1
            UNION SELECT image_id FROM captions WHERE $1 <> $3 AND {OF_STUDY} AND origin <> 'worker')
         AND NOT EXISTS (SELECT 1 FROM lookalikes WHERE study_id = $3 AND among = $4 AND image_id = i.id)
         ORDER BY i.rank, i.name",
        source,
        tag.cloned(),
        grouping.study,
        grouping.among
    );
    let mut found: Vec<Candidate> = query.all_in_bulk(conn).await?;
    found.sort_by(|a, b| a.tag.cmp(&b.tag));
    Ok(found)
}

/// Returns the first `limit` images of a set, with those first whose tag has this `value`.
pub async fn fillers(
    conn: &mut Conn,
    set: ImageSetId,
    tag: Option<&TagName>,
    value: Option<String>,
    limit: usize,
) -> Result<Vec<Candidate>> {
    sql!(
        "{CANDIDATES} WHERE i.image_set_id = $1 ORDER BY COALESCE(t.value = $3, FALSE) DESC, i.rank, i.name LIMIT $4",
        set,
        tag.cloned(),
        value,
        limit
    )
    .all_in_bulk(conn)
    .await
}

pub async fn count_different_photos(conn: &mut Conn, set: ImageSetId) -> Result<usize> {
    sql!(
        "SELECT COUNT(DISTINCT digest) FROM images WHERE image_set_id = $1",
        set
    )
    .one(conn)
    .await
}

/// Gives each described image its group, unless it has one by now. The study must be locked.
pub async fn add(tx: &mut Tx, grouping: Grouping, groups: &[Group]) -> Result<()> {
    let described = groups
        .iter()
        .flat_map(|group| &group.described)
        .copied()
        .collect_vec();
    let grouped = of_images(tx, grouping, &described).await?;
    let mut rows = Vec::new();
    for group in groups {
        let images = group
            .described
            .iter()
            .filter(|image| !grouped.contains_key(image));
        let pairs = images.cartesian_product(&group.members);
        rows.extend(pairs.map(|(image, member)| {
            params![grouping.study, grouping.among, image, member, group.basis]
        }));
    }
    insert_rows(
        tx,
        "lookalikes (study_id, among, image_id, member_id, basis)",
        "",
        rows,
    )
    .await
}

/// Takes over another study's groups, for the images that have none here. The study must be locked.
pub async fn copy(tx: &mut Tx, grouping: Grouping, from: StudyId) -> Result<()> {
    sql!(
        "INSERT INTO lookalikes (study_id, among, image_id, member_id, basis)
         SELECT $1, among, image_id, member_id, basis FROM lookalikes l WHERE study_id = $3 AND among = $2
            AND NOT EXISTS (SELECT 1 FROM lookalikes WHERE study_id = $1 AND among = $2 AND image_id = l.image_id)",
        grouping.study,
        grouping.among,
        from
    )
    .change_any(tx)
    .await
}

pub async fn clear(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!("DELETE FROM lookalikes WHERE study_id = $1", study)
        .change_any(tx)
        .await
}

/// Deletes the groups that these images are in, so that their other members get new ones.
pub(crate) async fn delete_groups_with(tx: &mut Tx, images: &[ImageId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "DELETE FROM lookalikes WHERE (study_id, among, image_id) IN
            (SELECT study_id, among, image_id FROM lookalikes WHERE member_id IN {listed})",
        IdList(images)
    )
    .change_any(tx)
    .await
}

#[derive(Clone, Debug)]
pub struct Member {
    image_id: ImageId,
    pub id: ImageId,
    pub name: String,
    pub photo: Photo,
    pub basis: Basis,
}
from_row!(Member {
    image_id,
    id,
    name,
    photo,
    basis
});

/// Returns the group of each of these images that has one, in the order of the members' ids.
pub async fn of_images(
    conn: &mut Conn,
    grouping: Grouping,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<Member>>> {
    let listed = conn.ids_in("$3");
    let query = sql!(
        "SELECT l.image_id, i.id, i.name, i.digest, i.width, i.height, l.basis FROM lookalikes l CROSS JOIN images i
         WHERE l.study_id = $1 AND l.among = $2 AND l.image_id IN {listed} AND i.id = l.member_id ORDER BY l.image_id, l.member_id",
        grouping.study,
        grouping.among,
        IdList(images)
    );
    let members: Vec<Member> = query.all_in_bulk(conn).await?;
    Ok(members
        .into_iter()
        .into_group_map_by(|member| member.image_id))
}

/// Lists the groups, each as the images that are shown among it.
pub async fn described_together(conn: &mut Conn, grouping: Grouping) -> Result<Vec<Vec<ImageId>>> {
    struct Pair {
        image_id: ImageId,
        member_id: ImageId,
    }
    from_row!(Pair {
        image_id,
        member_id
    });
    let query = sql!(
        "SELECT image_id, member_id FROM lookalikes WHERE study_id = $1 AND among = $2 ORDER BY image_id, member_id",
        grouping.study,
        grouping.among
    );
    let pairs: Vec<Pair> = query.all_in_bulk(conn).await?;
    let with_members = pairs.chunk_by(|a, b| a.image_id == b.image_id).map(|own| {
        (
            own.iter().map(|pair| pair.member_id).collect_vec(),
            own[0].image_id,
        )
    });
    Ok(with_members
        .into_group_map()
        .into_values()
        .sorted()
        .collect())
}

pub async fn sources(conn: &mut Conn, grouping: Grouping) -> Result<Sources> {
    struct OfBasis {
        basis: Basis,
        photos: usize,
    }
    from_row!(OfBasis { basis, photos });
    let query = sql!(
        "SELECT basis, COUNT(*) AS photos FROM lookalikes WHERE study_id = $1 AND among = $2 AND image_id = member_id
         GROUP BY basis ORDER BY basis DESC",
        grouping.study,
        grouping.among
    );
    let rows: Vec<OfBasis> = query.all_in_bulk(conn).await?;
    Ok(Sources(
        rows.into_iter()
            .map(|row| (row.basis, row.photos))
            .collect(),
    ))
}

/// Tells whether a real worker or a model has been shown any of the study's groups.
pub async fn are_in_use(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM guess_requests WHERE study_id = $1)
            OR EXISTS (SELECT 1 FROM conditions k CROSS JOIN studies t CROSS JOIN submissions s
                WHERE k.study_id = $1 AND t.id = $1 AND (k.among IS NOT NULL OR t.task = 'guess')
                AND s.condition_id = k.id AND s.status <> 'preview')",
        study
    )
    .one(conn)
    .await
}

/// Finds one of these images that a real worker has been shown as a lookalike.
pub async fn shown_to_workers(conn: &mut Conn, images: &[ImageId]) -> Result<Option<ImageInUse>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT i.name AS image, t.slug AS study
         FROM images i CROSS JOIN item_photos p CROSS JOIN items m CROSS JOIN submissions s CROSS JOIN studies t
         WHERE i.id IN {listed} AND p.image_id = i.id AND m.id = p.item_id AND s.id = m.submission_id
            AND s.status <> 'preview' AND t.id = s.study_id LIMIT 1",
        IdList(images)
    )
    .optional(conn)
    .await
}

/// Finds one of these images that a model has been shown as a lookalike.
pub async fn shown_to_models(conn: &mut Conn, images: &[ImageId]) -> Result<Option<ImageInUse>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT i.name AS image, t.slug AS study FROM images i CROSS JOIN lookalikes l CROSS JOIN studies t
         WHERE i.id IN {listed} AND l.member_id = i.id AND t.id = l.study_id
            AND EXISTS (SELECT 1 FROM captions c CROSS JOIN guess_requests g
                WHERE c.image_id = l.image_id AND g.caption_id = c.id AND g.study_id + 0 = l.study_id) LIMIT 1",
        IdList(images)
    )
    .optional(conn)
    .await
}

/// Stores the images that each item shows, in the order given.
pub async fn show(tx: &mut Tx, items: &[(ItemId, Vec<ImageId>)]) -> Result<()> {
    let rows = items.iter().flat_map(|(item, images)| {
        images
            .iter()
            .enumerate()
            .map(move |(place, image)| params![item, place, image])
    });
    insert_rows(
        tx,
        "item_photos (item_id, place, image_id)",
        "",
        rows.collect(),
    )
    .await
}

pub async fn of_items(conn: &mut Conn, items: &[ItemId]) -> Result<HashMap<ItemId, Vec<Photo>>> {
    struct OfItem {
        item_id: ItemId,
        photo: Photo,
    }
    from_row!(OfItem { item_id, photo });
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT p.item_id, i.digest, i.width, i.height FROM item_photos p CROSS JOIN images i
         WHERE p.item_id IN {listed} AND i.id = p.image_id ORDER BY p.item_id, p.place",
        IdList(items)
    );
    let rows: Vec<OfItem> = query.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.item_id, row.photo))
        .into_group_map())
}
