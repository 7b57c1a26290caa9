//! Reads any number of rows a page at a time. Each page begins after the last row of the one before,
//! so a late page costs no more than the first.

use super::{Conn, Result};

/// A kind of row that can be read in pages.
pub trait Paged: Sized + Send {
    /// Says which rows are wanted.
    type Filter: Copy + Send + Sync;
    /// The rows are in the order of their keys.
    type Key: Copy + Send + Sync;

    /// This is below the key of every row.
    const BEFORE_FIRST: Self::Key;
    const ROWS_PER_PAGE: usize = 1_000;

    fn key(&self) -> Self::Key;

    /// Reads the first `limit` rows whose keys are above `after`.
    fn read(
        conn: &mut Conn,
        filter: Self::Filter,
        after: Self::Key,
        limit: usize,
    ) -> impl Future<Output = Result<Vec<Self>>> + Send;
}

pub struct Pages<Row: Paged> {
    filter: Row::Filter,
    after: Row::Key,
}

impl<Row: Paged> Pages<Row> {
    pub fn new(filter: Row::Filter) -> Self {
        Self {
            filter,
            after: Row::BEFORE_FIRST,
        }
    }

    /// Returns `None` after the last page. The connection should be one snapshot for all the pages.
    pub async fn next(&mut self, conn: &mut Conn) -> Result<Option<Vec<Row>>> {
        let page = Row::read(conn, self.filter, self.after, Row::ROWS_PER_PAGE).await?;
        let Some(last) = page.last() else {
            return Ok(None);
        };
        self.after = last.key();
        Ok(Some(page))
    }
}
