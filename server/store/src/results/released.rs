//! A study's captions photo by photo, for a release.

use tacit_domain::id::{CaptionId, ImageId, StudyId};
use tacit_domain::images::Digest;

use super::finished::{COLUMNS, CaptionRow, Selection};
use crate::db::{Conn, Result, from_row, sql};
use crate::pages::Paged;

pub struct CaptionOfFile {
    pub caption: CaptionRow,
    /// Of the file that its photo was imported from.
    pub file: Digest,
}

from_row!(CaptionOfFile { caption, file = "source_digest" });

#[derive(Clone, Copy)]
pub struct PhotoPosition {
    image: ImageId,
    caption: CaptionId,
}

impl Paged for CaptionOfFile {
    type Filter = Selection;
    type Key = PhotoPosition;

    const BEFORE_FIRST: PhotoPosition = PhotoPosition {
        image: ImageId(0),
        caption: CaptionId(0),
    };

    fn key(&self) -> PhotoPosition {
        PhotoPosition {
            image: self.caption.image_id,
            caption: self.caption.id,
        }
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: PhotoPosition,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let joins = of.joins();
        sql!(
            "SELECT {COLUMNS}, i.source_digest FROM captions c {joins} AND c.image_id >= $3 AND (c.image_id > $3 OR c.id > $4)
             ORDER BY c.image_id, c.id LIMIT $5",
            of.study,
            of.condition,
            after.image,
            after.caption,
            limit
        )
        .all_in_bulk(conn)
        .await
    }
}

/// Lists the consent texts of the counted submissions, oldest first.
pub async fn consents(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT t.body FROM (SELECT consent_digest, MIN(id) AS first_id FROM submissions
             WHERE study_id = $1 AND status = 'counted' GROUP BY consent_digest) AS agreed
         JOIN consent_texts t ON t.digest = agreed.consent_digest ORDER BY agreed.first_id",
        study
    )
    .all(conn)
    .await
}
