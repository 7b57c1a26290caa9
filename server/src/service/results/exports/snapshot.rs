//! The view of the database from which one export is read.

use tacit_domain::results::export::Options;
use tacit_domain::study::Study;

use crate::service::{Core, Result, study};
use crate::store::results::finished::{CaptionRow, Selection, Whose};
use crate::store::{Conn, Pages};

pub(super) struct Snapshot<'a> {
    pub conn: Conn,
    pub study: &'a Study,
    pub selection: Selection,
    captions: Pages<CaptionRow>,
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
            captions: Pages::new(selection),
        })
    }

    /// Reads the next page of the selected captions. Returns `None` after the last.
    pub async fn next_captions(&mut self) -> Result<Option<Vec<CaptionRow>>> {
        Ok(self.captions.next(&mut self.conn).await?)
    }

    /// Goes back to the first page of captions.
    pub fn rewind(&mut self) {
        self.captions = Pages::new(self.selection);
    }
}
