//! The tags of images.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::id::{ImageId, ImageSetId};
use tacit_domain::tags::{Tag, TagName};
use tacit_domain::words::truncate;

use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Tag { name, value });

/// The index holds this many characters of a value.
const INDEXED_CHARS: usize = 100;

pub struct ImageTag {
    pub image: ImageId,
    pub tag: Tag,
}
from_row!(ImageTag { image = "image_id", tag });

pub(crate) fn value_start(tag: &Tag) -> String {
    truncate(&tag.value, INDEXED_CHARS).to_owned()
}

/// Returns the filter for the rows of `image_tags` with the name, the [`value_start`] and the value
/// in these parameters. A short value is told from the index alone.
pub(crate) fn has_tag([name, start, value]: [&str; 3]) -> String {
    format!(
        "image_tags.name = {name} AND value_start = {start} AND (length({start}) < {INDEXED_CHARS} OR value = {value})"
    )
}

/// Lists the names of a set's tags, in the order of the alphabet.
pub async fn names(conn: &mut Conn, set: ImageSetId) -> Result<Vec<TagName>> {
    let query = sql!(
        "SELECT DISTINCT name FROM image_tags WHERE image_set_id = $1",
        set
    );
    let mut names: Vec<TagName> = query.all(conn).await?;
    names.sort();
    Ok(names)
}

/// Lists the values that a set has under this name, unless they are too many or too long for a menu.
pub async fn choices(conn: &mut Conn, set: ImageSetId, name: &TagName) -> Result<Vec<Tag>> {
    const MOST_CHOICES: usize = 100;
    let query = sql!(
        "SELECT DISTINCT name, value_start AS value FROM image_tags WHERE image_set_id = $1 AND name = $2 LIMIT $3",
        set,
        name,
        MOST_CHOICES + 1
    );
    let mut tags: Vec<Tag> = query.all(conn).await?;
    if tags.len() > MOST_CHOICES {
        tags.clear();
    }
    tags.retain(|tag| tag.value.chars().count() < INDEXED_CHARS);
    tags.sort_by(|a, b| a.value.cmp(&b.value));
    Ok(tags)
}

pub async fn of_images(conn: &mut Conn, images: &[ImageId]) -> Result<HashMap<ImageId, Vec<Tag>>> {
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT image_id, name, value FROM image_tags WHERE image_id IN {listed} ORDER BY image_id, name",
        IdList(images)
    );
    Ok(by_image(query.all_in_bulk(conn).await?))
}

/// Counts those of these images that have a tag with this name.
pub async fn count_tagged(conn: &mut Conn, images: &[ImageId], name: &TagName) -> Result<usize> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT COUNT(*) FROM image_tags WHERE image_id IN {listed} AND name = $2",
        IdList(images),
        name
    )
    .one(conn)
    .await
}

pub async fn of_set(conn: &mut Conn, set: ImageSetId) -> Result<HashMap<ImageId, Vec<Tag>>> {
    let query = sql!(
        "SELECT image_id, name, value FROM image_tags WHERE image_set_id = $1",
        set
    );
    Ok(by_image(query.all(conn).await?))
}

fn by_image(tags: Vec<ImageTag>) -> HashMap<ImageId, Vec<Tag>> {
    tags.into_iter()
        .map(|row| (row.image, row.tag))
        .into_group_map()
}

/// Gives the set's images these tags, in place of any with the same names.
pub async fn set(tx: &mut Tx, set: ImageSetId, tags: &[&ImageTag]) -> Result<()> {
    let row = |ImageTag { image, tag }: &&ImageTag| {
        params![image, set, tag.name, tag.value, value_start(tag)]
    };
    insert_rows(
        tx,
        "image_tags (image_id, image_set_id, name, value, value_start)",
        "ON CONFLICT (image_id, name) DO UPDATE SET value = excluded.value, value_start = excluded.value_start",
        tags.iter().map(row).collect(),
    )
    .await
}

/// Takes the tag with this name off these images, and returns how many had it.
pub async fn remove(tx: &mut Tx, images: &[ImageId], name: &TagName) -> Result<usize> {
    let listed = tx.ids_in("$1");
    sql!(
        "DELETE FROM image_tags WHERE image_id IN {listed} AND name = $2",
        IdList(images),
        name
    )
    .count_changed(tx)
    .await
}

/// Takes the tag with this name off up to `limit` of the set's images, and returns how many had it.
pub async fn remove_some(
    tx: &mut Tx,
    set: ImageSetId,
    name: &TagName,
    limit: usize,
) -> Result<usize> {
    sql!(
        "DELETE FROM image_tags WHERE name = $2 AND image_id IN
             (SELECT image_id FROM image_tags WHERE image_set_id = $1 AND name = $2 LIMIT $3)",
        set,
        name,
        limit
    )
    .count_changed(tx)
    .await
}
