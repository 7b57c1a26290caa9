//! Removing images or a whole set, and what stands in the way.

use tacit_domain::id::{ImageId, ImageSetId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;

use super::IN_SET;
use crate::db::{IdList, from_row, sql};
use crate::{Conn, Result, Tx, files};

/// Names a study with captions of the set's images, even one that is still being deleted or has since
/// been given another set.
pub async fn study_with_captions(conn: &mut Conn, set: &Slug) -> Result<Option<String>> {
    sql!(
        "SELECT t.slug FROM images i JOIN captions c ON c.image_id = i.id
         JOIN conditions k ON k.id = c.condition_id JOIN studies t ON t.id = k.study_id
         WHERE {IN_SET} LIMIT 1",
        set,
    )
    .optional(conn)
    .await
}

/// An image that a study has a use for.
pub struct ImageInUse {
    pub image: String,
    pub study: String,
}
from_row!(ImageInUse { image, study });

/// Finds one of these images that has a caption, even in a study that is still being deleted.
pub async fn captioned(conn: &mut Conn, images: &[ImageId]) -> Result<Option<ImageInUse>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT i.name AS image, t.slug AS study
         FROM images i CROSS JOIN captions c CROSS JOIN conditions k CROSS JOIN studies t
         WHERE i.id IN {listed} AND c.image_id = i.id AND k.id = c.condition_id AND t.id = k.study_id LIMIT 1",
        IdList(images)
    )
    .optional(conn)
    .await
}

/// Lists the studies whose batches have any of these images.
pub async fn in_batches(conn: &mut Conn, images: &[ImageId]) -> Result<Vec<ImageInUse>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT MIN(i.name) AS image, t.slug AS study FROM images i CROSS JOIN study_items m CROSS JOIN studies t
         WHERE i.id IN {listed} AND m.shown = i.id AND t.id = m.study_id AND t.task = 'caption' GROUP BY t.slug",
        IdList(images)
    )
    .all(conn)
    .await
}

/// Instructions that may show a photo.
pub struct Instructions {
    pub study: String,
    pub instructions: String,
}
from_row!(Instructions {
    study,
    instructions
});

pub async fn instructions_with_photos(conn: &mut Conn) -> Result<Vec<Instructions>> {
    sql!(
        "SELECT t.slug AS study, k.instructions FROM conditions k JOIN studies t ON t.id = k.study_id
         WHERE k.instructions LIKE '%/photos/%' AND NOT t.is_deleted"
    )
    .all(conn)
    .await
}

/// Tells whether an image of a set that is not being deleted has this photo.
pub async fn is_in_a_set(conn: &mut Conn, photo: &Digest) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM images i JOIN image_sets s ON s.id = i.image_set_id
             WHERE i.digest = $1 AND NOT s.is_deleted)",
        photo
    )
    .one(conn)
    .await
}

/// Deletes these images with their tags, and releases their photos.
pub async fn delete(tx: &mut Tx, images: &[ImageId]) -> Result<()> {
    crate::lookalikes::delete_groups_with(tx, images).await?;
    let listed = tx.ids_in("$1");
    let deletion = sql!(
        "DELETE FROM images WHERE id IN {listed} RETURNING digest",
        IdList(images)
    );
    let photos: Vec<Digest> = deletion.all(tx).await?;
    files::release(tx, &photos).await
}

/// Hides the set. Its name becomes one that nobody can type, which frees the old one.
pub async fn hide_set(tx: &mut Tx, set: ImageSetId) -> Result<()> {
    sql!(
        "UPDATE image_sets SET is_deleted = TRUE, name = 'deleted ' || id WHERE id = $1",
        set
    )
    .change_one(tx)
    .await
}

/// Deletes up to `limit` images of a hidden set, and returns how many. When there are none, the set
/// itself is gone.
pub async fn delete_some(tx: &mut Tx, set: ImageSetId, limit: usize) -> Result<usize> {
    let deletion = sql!(
        "DELETE FROM images WHERE id IN (SELECT id FROM images WHERE image_set_id = $1 LIMIT $2)
         RETURNING digest",
        set,
        limit,
    );
    let photos: Vec<Digest> = deletion.all(tx).await?;
    files::release(tx, &photos).await?;
    if photos.is_empty() {
        sql!("DELETE FROM image_sets WHERE id = $1", set)
            .change_any(tx)
            .await?;
    }
    Ok(photos.len())
}
