//! Every label that a study's captions have had, for the export.

use tacit_domain::id::{HitId, LabelId};
use tacit_domain::results::caption::PastLabel;
use tacit_domain::review::history::History;
use tacit_domain::type_name::TypeName;

use super::finished::{COLUMNS, CaptionRow, Selection};
use crate::db::{from_row, sql};
use crate::pages::Paged;
use crate::review::labels;
use crate::versions::{self, is_current};
use crate::{Conn, Result};

pub struct LabelRow {
    id: LabelId,
    pub past: PastLabel,
    pub is_imported: bool,
    /// It is neither undone nor of an import that was removed.
    pub stands: bool,
    /// It stands, and its reviewer has not replaced it.
    pub is_current: bool,
    /// The keywords that its hit has now, unless the lexicon no longer finds that.
    pub hit_keywords: Option<Vec<String>>,
    pub type_name: TypeName,
    pub caption: CaptionRow,
}

struct LabelOfCaption {
    id: LabelId,
    hit: HitId,
    type_name: TypeName,
    /// This is absent if the lexicon no longer finds the hit.
    keywords: Option<Vec<String>>,
    caption: CaptionRow,
}
from_row!(LabelOfCaption { id, hit = "hit_id", type_name = "type", keywords, caption });

impl Paged for LabelRow {
    type Filter = Selection;
    type Key = LabelId;

    const BEFORE_FIRST: LabelId = LabelId(0);

    fn key(&self) -> LabelId {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: LabelId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let joins = of.joins();
        let is_current = is_current("t");
        let version = versions::of_study(conn, of.study).await?.numbers().current;
        // The last filter leaves out the labels of an import that is still under way.
        let query = sql!(
            "SELECT l.id, l.hit_id, h.type, {COLUMNS},
                 (SELECT keywords FROM hit_states t WHERE hit_id = h.id AND {is_current}) AS keywords
             FROM labels l CROSS JOIN hits h CROSS JOIN captions c {joins}
               AND h.id = l.hit_id AND c.id = h.caption_id AND l.id > $3
               AND COALESCE((SELECT since FROM label_imports WHERE id = l.import_id), 0) <= $5
             ORDER BY l.id LIMIT $4",
            of.study, of.condition, after, limit, version,
        );
        let page: Vec<LabelOfCaption> = query.all(conn).await?;
        let hits: Vec<_> = page.iter().map(|row| row.hit).collect();
        let labels = labels::of_hits(conn, &hits).await?;
        let with_history = |row: LabelOfCaption| {
            let history = History::new(labels.of(row.hit), version);
            let stored = history.all().iter().find(|stored| stored.id == row.id);
            let stored = stored.ok_or(sqlx::Error::RowNotFound)?;
            let past = PastLabel::new(stored, &history, row.keywords.as_deref());
            Ok(Self {
                id: row.id,
                past,
                is_imported: stored.import.is_some(),
                stands: !stored.is_withdrawn && stored.lifetime.includes(version),
                is_current: history.current().iter().any(|current| current.id == row.id),
                hit_keywords: row.keywords,
                type_name: row.type_name,
                caption: row.caption,
            })
        };
        page.into_iter().map(with_history).collect()
    }
}
