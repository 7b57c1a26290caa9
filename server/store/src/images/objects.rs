//! The objects in a set's images, and the names by which captions may call them.

use tacit_domain::id::{ImageId, ImageSetId};
use tacit_domain::objects::{Names, Seen};
use tacit_domain::parse::Slug;

use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

pub struct ImageObjects {
    pub name: String,
    pub seen: Seen,
}

from_row!(ImageObjects { name, seen });

/// How many of a set's images have objects from each source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub annotated: usize,
    pub by_model: usize,
}

from_row!(Coverage {
    annotated,
    by_model
});

pub async fn coverage(conn: &mut Conn, set: ImageSetId) -> Result<Coverage> {
    sql!(
        "SELECT COUNT(*) FILTER (WHERE NOT is_by_model) AS annotated, COUNT(*) FILTER (WHERE is_by_model) AS by_model
         FROM image_objects WHERE image_set_id = $1",
        set
    )
    .one(conn)
    .await
}

pub async fn any(conn: &mut Conn, set: &Slug) -> Result<bool> {
    sql!("SELECT EXISTS (SELECT 1 FROM image_objects WHERE image_set_id = (SELECT id FROM image_sets WHERE name = $1))", set).one(conn).await
}

pub async fn of_set(conn: &mut Conn, set: ImageSetId) -> Result<Vec<ImageObjects>> {
    sql!("SELECT i.name, o.seen FROM image_objects o CROSS JOIN images i WHERE o.image_set_id = $1 AND i.id = o.image_id", set).all_in_bulk(conn).await
}

/// An annotation takes the place of whatever an image had. A model's list never replaces anything.
pub async fn set(tx: &mut Tx, set: ImageSetId, objects: &[&(ImageId, Seen)]) -> Result<()> {
    let rows = objects
        .iter()
        .map(|(image, seen)| params![image, set, seen.model().is_some(), seen]);
    insert_rows(
        tx,
        "image_objects (image_id, image_set_id, is_by_model, seen)",
        "ON CONFLICT (image_id) DO UPDATE SET is_by_model = FALSE, seen = excluded.seen WHERE NOT excluded.is_by_model",
        rows.collect(),
    )
    .await
}

/// Takes the objects off up to `limit` of the set's images, and returns how many had any.
pub async fn remove_some(tx: &mut Tx, set: ImageSetId, limit: usize) -> Result<usize> {
    sql!("DELETE FROM image_objects WHERE image_id IN (SELECT image_id FROM image_objects WHERE image_set_id = $1 LIMIT $2)", set, limit).count_changed(tx).await
}

pub async fn names(conn: &mut Conn, set: ImageSetId) -> Result<Names> {
    let own = sql!(
        "SELECT names FROM object_names WHERE image_set_id = $1",
        set
    )
    .optional(conn)
    .await?;
    Ok(own.unwrap_or_else(Names::coco))
}

pub async fn set_names(tx: &mut Tx, set: ImageSetId, names: &Names) -> Result<()> {
    sql!("INSERT INTO object_names (image_set_id, names) VALUES ($1, $2) ON CONFLICT (image_set_id) DO UPDATE SET names = $2", set, names).change_one(tx).await
}
