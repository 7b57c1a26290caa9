//! Finding the images of a set for its pages.

use std::ops::Range;

use tacit_domain::id::{ImageId, ImageSetId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;
use tacit_domain::search::folded;
use tacit_domain::tags::Tag;

use super::tags::{has_tag, value_start};
use crate::db::{IdList, containing, from_row, sql};
use crate::versions::exists_in;
use crate::{Conn, Result};

/// Returns these rows of the set, in its order.
pub async fn page(conn: &mut Conn, set: ImageSetId, rows: Range<usize>) -> Result<Vec<ImageId>> {
    sql!(
        "SELECT id FROM images WHERE image_set_id = $1 ORDER BY rank, name LIMIT $2 OFFSET $3",
        set,
        rows.len(),
        rows.start,
    )
    .all(conn)
    .await
}

pub async fn first_photos(conn: &mut Conn, set: ImageSetId, count: usize) -> Result<Vec<Digest>> {
    sql!(
        "SELECT digest FROM images WHERE image_set_id = $1 ORDER BY rank, name LIMIT $2",
        set,
        count
    )
    .all(conn)
    .await
}

/// Lists the images whose names hold the text and that have the tag, in the set's order.
pub async fn search(
    conn: &mut Conn,
    set: ImageSetId,
    text: &str,
    tag: Option<&Tag>,
) -> Result<Vec<ImageId>> {
    struct Candidate {
        id: ImageId,
        name: String,
    }
    from_row!(Candidate { id, name });

    let wanted = folded(text);
    let may_hold_it = conn.may_hold("name", "$2");
    let has_tag = has_tag(["$3", "$4", "$5"]);
    let query = sql!(
        "SELECT id, name FROM images WHERE image_set_id = $1 AND {may_hold_it}
           AND ($3 = '' OR id IN (SELECT image_id FROM image_tags WHERE image_set_id = $1 AND {has_tag}))
         ORDER BY rank, name",
        set,
        containing(&wanted),
        tag.map_or_else(String::new, |tag| tag.name.to_string()),
        tag.map(value_start),
        tag.map(|tag| tag.value.clone()),
    );
    let mut found: Vec<Candidate> = query.all_in_bulk(conn).await?;
    found.retain(|image| folded(&image.name).contains(&wanted));
    Ok(found.into_iter().map(|image| image.id).collect())
}

/// Returns those of these images that the set has.
pub async fn in_set(conn: &mut Conn, set: ImageSetId, images: &[ImageId]) -> Result<Vec<ImageId>> {
    let listed = conn.ids_in("$2");
    // The sum keeps the planner on the primary key.
    sql!(
        "SELECT id FROM images WHERE id IN {listed} AND image_set_id + 0 = $1",
        set,
        IdList(images)
    )
    .all(conn)
    .await
}

pub struct InFolder {
    pub id: ImageId,
    pub folder: String,
}
from_row!(InFolder { id, folder });

/// Lists the images that were imported from a folder below the top one.
pub async fn in_folders(conn: &mut Conn, set: ImageSetId) -> Result<Vec<InFolder>> {
    sql!(
        "SELECT id, folder FROM images WHERE image_set_id = $1 AND folder <> ''",
        set
    )
    .all_in_bulk(conn)
    .await
}

/// Lists the studies that have a caption of this image, newest first.
pub async fn studies_with_captions(conn: &mut Conn, image: ImageId) -> Result<Vec<Slug>> {
    let is_current = exists_in("c", "t.version");
    sql!(
        "SELECT t.slug FROM captions c CROSS JOIN conditions k CROSS JOIN studies t
         WHERE c.image_id = $1 AND k.id = c.condition_id AND t.id = k.study_id AND NOT t.is_deleted AND {is_current}
         GROUP BY t.id, t.slug ORDER BY t.id DESC",
        image
    )
    .all(conn)
    .await
}
