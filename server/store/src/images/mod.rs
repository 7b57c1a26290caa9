//! Image sets and their images.

pub mod browse;
mod bucket;
pub mod objects;
pub mod photos;
pub mod removal;
pub mod tags;

use std::collections::{BTreeMap, HashMap};

use tacit_domain::id::{ImageId, ImageSetId};
use tacit_domain::image_folders::ImageFolders;
use tacit_domain::images::{
    Digest, Dimensions, Image, ImageSet, Photo, comparable_name, decomposed_name,
};
use tacit_domain::parse::Slug;

use super::db::{IdList, from_row, insert_rows, params, sql};
use super::{Conn, Result, Tx, files};

from_row!(Photo {
    digest,
    width,
    height
});
from_row!(ImageSet { id, name, images });
from_row!(Image {
    name,
    photo,
    original_size,
    licence,
    source
});

from_row!(Dimensions { width = "original_width", height = "original_height" });
from_row!(Option<Dimensions> if "original_width");

/// The rank of images that came with no list: they follow the listed ones, in order of name.
const UNLISTED: i64 = i64::MAX;

const IN_SET: &str = "image_set_id = (SELECT id FROM image_sets WHERE name = $1)";

const SETS: &str = "SELECT id, name,
    (SELECT COUNT(*) FROM images WHERE image_set_id = image_sets.id) AS images
    FROM image_sets WHERE NOT is_deleted";

pub struct NewImage {
    pub name: String,
    pub folder: Option<String>,
    /// The place in the list that it came with.
    pub rank: Option<usize>,
    pub source_digest: Digest,
    pub photo: Photo,
    pub original_size: Dimensions,
    pub licence: Option<String>,
    pub source: Option<String>,
}

pub async fn by_ids(conn: &mut Conn, ids: &[ImageId]) -> Result<BTreeMap<ImageId, Image>> {
    const IDS_AT_ONCE: usize = 5_000;
    struct ImageWithId {
        id: ImageId,
        image: Image,
    }
    from_row!(ImageWithId { id, image });

    let listed = conn.ids_in("$1");
    let mut images = BTreeMap::new();
    for ids in ids.chunks(IDS_AT_ONCE) {
        let query = sql!(
            "SELECT id, name, digest, width, height, original_width, original_height, licence, source
             FROM images WHERE id IN {listed}",
            IdList(ids)
        );
        let rows: Vec<ImageWithId> = query.all_in_bulk(conn).await?;
        images.extend(rows.into_iter().map(|row| (row.id, row.image)));
    }
    Ok(images)
}

pub async fn sets(conn: &mut Conn) -> Result<Vec<ImageSet>> {
    sql!("{SETS} ORDER BY name").all(conn).await
}

pub async fn set_named(conn: &mut Conn, name: &Slug) -> Result<Option<ImageSet>> {
    sql!("{SETS} AND name = $1", name).optional(conn).await
}

/// Returns the first `limit` images, in the set's order.
pub async fn first_ids(conn: &mut Conn, set: &Slug, limit: usize) -> Result<Vec<ImageId>> {
    sql!(
        "SELECT id FROM images WHERE {IN_SET} ORDER BY rank, name LIMIT $2",
        set,
        limit
    )
    .all_in_bulk(conn)
    .await
}

pub struct NamedPhoto {
    pub id: ImageId,
    pub name: String,
    pub photo: Photo,
}
from_row!(NamedPhoto { id, name, photo });

/// Returns those of these images that exist, in no order.
pub async fn photos_of(conn: &mut Conn, ids: &[ImageId]) -> Result<Vec<NamedPhoto>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT id, name, digest, width, height FROM images WHERE id IN {listed}",
        IdList(ids)
    )
    .all(conn)
    .await
}

pub async fn ids_by_name(conn: &mut Conn, set: &Slug) -> Result<HashMap<String, ImageId>> {
    struct Named {
        name: String,
        id: ImageId,
    }
    from_row!(Named { name, id });

    let images: Vec<Named> = sql!("SELECT name, id FROM images WHERE {IN_SET}", set)
        .all_in_bulk(conn)
        .await?;
    Ok(images
        .into_iter()
        .map(|image| (image.name, image.id))
        .collect())
}

pub async fn folders(conn: &mut Conn, set: &Slug) -> Result<ImageFolders> {
    struct InFolder {
        name: String,
        folder: String,
    }
    from_row!(InFolder { name, folder });

    let query = sql!(
        "SELECT name, folder FROM images WHERE {IN_SET} AND folder IS NOT NULL",
        set
    );
    let images: Vec<InFolder> = query.all_in_bulk(conn).await?;
    Ok(ImageFolders::new(
        images.into_iter().map(|image| (image.name, image.folder)),
    ))
}

/// Returns the rank from which a further list's images continue the set.
pub async fn next_rank(conn: &mut Conn, set: &Slug) -> Result<usize> {
    sql!(
        "SELECT COALESCE(MAX(rank) + 1, 0) FROM images WHERE {IN_SET} AND rank < $2",
        set,
        UNLISTED
    )
    .one(conn)
    .await
}

/// The file that an image was imported from.
pub struct SourceFile {
    pub name: String,
    pub digest: Digest,
    /// The photo that was made from it.
    pub photo: Digest,
}
from_row!(SourceFile { name, digest = "source_digest", photo = "digest" });

/// Finds the file that was imported under this name, however its accents were encoded.
pub async fn source_file(conn: &mut Conn, set: &Slug, name: &str) -> Result<Option<SourceFile>> {
    sql!(
        "SELECT name, source_digest, digest FROM images WHERE {IN_SET} AND name IN ($2, $3, $4) ORDER BY name <> $2",
        set, name, comparable_name(name), decomposed_name(name),
    ).optional(conn).await
}

pub async fn source_files(conn: &mut Conn, set: &Slug) -> Result<Vec<SourceFile>> {
    sql!(
        "SELECT name, source_digest, digest FROM images WHERE {IN_SET} ORDER BY name",
        set
    )
    .all(conn)
    .await
}

/// Finds the photo that a set has under this path, or else under this file name.
pub async fn photo_named(
    conn: &mut Conn,
    set: &Slug,
    path: &str,
    file_name: &str,
) -> Result<Option<Digest>> {
    sql!(
        "SELECT digest FROM images WHERE {IN_SET} AND name IN ($2, $3) ORDER BY name <> $2 LIMIT 1",
        set,
        comparable_name(path),
        comparable_name(file_name)
    )
    .optional(conn)
    .await
}

/// Returns a name under which this very file was imported.
pub async fn name_of_file(conn: &mut Conn, set: &Slug, file: &Digest) -> Result<Option<String>> {
    sql!(
        "SELECT name FROM images WHERE {IN_SET} AND source_digest = $2 LIMIT 1",
        set,
        file
    )
    .optional(conn)
    .await
}

pub struct NewRank {
    pub name: String,
    pub rank: usize,
}

pub struct OriginalSize {
    pub name: String,
    pub size: Dimensions,
}

/// Moves images that are already in the set to their places in a list.
pub async fn set_ranks(tx: &mut Tx, set: &Slug, ranks: &[NewRank]) -> Result<()> {
    for NewRank { name, rank } in ranks {
        sql!(
            "UPDATE images SET rank = $3 WHERE {IN_SET} AND name = $2",
            set,
            name,
            rank
        )
        .change_one(tx)
        .await?;
    }
    Ok(())
}

/// Records the sizes of files that were imported again, where an earlier release did not.
pub async fn fill_in_sizes(tx: &mut Tx, set: &Slug, sizes: &[OriginalSize]) -> Result<()> {
    for OriginalSize { name, size } in sizes {
        sql!(
            "UPDATE images SET original_width = $3, original_height = $4
             WHERE {IN_SET} AND name = $2 AND original_width IS NULL",
            set,
            name,
            size.width,
            size.height,
        )
        .run(tx)
        .await?;
    }
    Ok(())
}

/// A photo that has been made again, because it was lost.
pub struct RestoredPhoto {
    pub name: String,
    pub lost: Digest,
    pub photo: Photo,
}

/// Gives images their new photos, since another release may encode the same file differently.
pub async fn set_photos(tx: &mut Tx, set: &Slug, restored: &[RestoredPhoto]) -> Result<()> {
    for RestoredPhoto { name, lost, photo } in restored {
        sql!(
            "UPDATE images SET digest = $3, width = $4, height = $5 WHERE {IN_SET} AND name = $2",
            set,
            name,
            photo.digest,
            photo.width,
            photo.height,
        )
        .change_one(tx)
        .await?;
        files::release(tx, std::slice::from_ref(lost)).await?;
    }
    Ok(())
}

/// Adds the images whose names the set lacks, and makes the set if it is new.
pub async fn insert(tx: &mut Tx, set: &Slug, images: &[NewImage]) -> Result<()> {
    let set: ImageSetId = sql!(
        "INSERT INTO image_sets (name) VALUES ($1)
         ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING id",
        set,
    )
    .one(tx)
    .await?;
    let row = |image: &NewImage| {
        let rank = image
            .rank
            .and_then(|rank| i64::try_from(rank).ok())
            .unwrap_or(UNLISTED);
        let Photo {
            digest,
            width,
            height,
        } = &image.photo;
        params![
            set,
            image.name,
            rank,
            image.source_digest,
            digest,
            width,
            height,
            image.licence,
            image.source,
            image.original_size.width,
            image.original_size.height,
            image.folder,
        ]
    };
    insert_rows(
        tx,
        "images (image_set_id, name, rank, source_digest, digest, width, height, licence, source,
           original_width, original_height, folder)",
        "ON CONFLICT (image_set_id, name) DO NOTHING",
        images.iter().map(row).collect(),
    )
    .await
}

/// Lists a few photos of the newest open study, or of any set while no study is open.
pub async fn some_in_use(conn: &mut Conn, count: usize) -> Result<Vec<Digest>> {
    let of_open_study = sql!(
        "SELECT digest FROM images WHERE id IN (SELECT shown FROM study_items
           WHERE study_id = (SELECT MAX(id) FROM studies WHERE state = 'open' AND task = 'caption') LIMIT $1)",
        count,
    );
    let photos: Vec<Digest> = of_open_study.all(conn).await?;
    if !photos.is_empty() {
        return Ok(photos);
    }
    sql!("SELECT digest FROM images LIMIT $1", count)
        .all(conn)
        .await
}

/// Locks the set, and tells whether it still exists.
pub async fn lock_set(tx: &mut Tx, set: ImageSetId) -> Result<bool> {
    let locking = tx.locking();
    let found = sql!(
        "SELECT id FROM image_sets WHERE id = $1 AND NOT is_deleted {locking}",
        set
    );
    Ok(found.optional::<ImageSetId>(tx).await?.is_some())
}

/// Returns the digest of the file that each of a set's images was imported from, by the image's name.
pub async fn source_digests(conn: &mut Conn, set: &Slug) -> Result<HashMap<String, Digest>> {
    struct Named {
        name: String,
        source_digest: Digest,
    }
    from_row!(Named {
        name,
        source_digest
    });

    let named: Vec<Named> = sql!("SELECT i.name, i.source_digest FROM images i JOIN image_sets s ON s.id = i.image_set_id WHERE s.name = $1", set).all_in_bulk(conn).await?;
    Ok(named
        .into_iter()
        .map(|image| (comparable_name(&image.name), image.source_digest))
        .collect())
}
