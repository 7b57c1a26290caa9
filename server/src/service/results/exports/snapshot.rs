//! The view of the database from which one export is read.

use tacit_domain::id::CaptionId;
use tacit_domain::results::export::Options;
use tacit_domain::study::Study;

use crate::service::{Core, Result, study};
use crate::store::Conn;
use crate::store::results::finished::{self, CaptionRow, Selection, Whose};

/// An export reads this many rows at a time.
pub(super) const PAGE: usize = 1_000;

pub(super) struct Snapshot<'a> {
    pub conn: Conn,
    pub study: &'a Study,
    pub selection: Selection,
    last_read: CaptionId,
}

impl<'a> Snapshot<'a> {
    pub async fn open(core: &Core, study: &'a Study, options: &Options) -> Result<Self> {
        let mut conn = core.db.snapshot().await?;
        let whose = if options.all {
            Whose::All
        } else {
            Whose::Counted
        };
        let selection = study::selection(&mut conn, study, whose, &options.condition).await?;
        Ok(Self {
            conn,
            study,
            selection,
            last_read: CaptionId(0),
        })
    }

    /// Reads the next page of the selected captions. Returns `None` after the last.
    pub async fn next_captions(&mut self) -> Result<Option<Vec<CaptionRow>>> {
        let page = finished::captions(&mut self.conn, self.selection, self.last_read, PAGE).await?;
        let Some(last) = page.last() else {
            return Ok(None);
        };
        self.last_read = last.id;
        Ok(Some(page))
    }

    /// Goes back to the first page of captions.
    pub fn rewind(&mut self) {
        self.last_read = CaptionId(0);
    }
}
