//! A file's rows, read only as they are asked for, so that a bad file is refused early.

use itertools::Itertools;
use tacit_domain::parse::Invalid;

use super::Complaints;

/// An error refuses the whole file, so nothing may be stored until the last row has been read.
pub struct Rows<T>(Box<dyn Iterator<Item = Result<T, Invalid>> + Send>);

/// A row that was read, or what is wrong with that row alone.
pub(super) struct Attempt<T> {
    pub line: usize,
    pub read: Result<T, Invalid>,
}

impl<T: 'static> Rows<T> {
    pub fn new(rows: impl Iterator<Item = Result<T, Invalid>> + Send + 'static) -> Self {
        Self(Box::new(rows))
    }

    /// Gives the good rows, and then an error that names the bad ones.
    pub(super) fn of_attempts(mut attempts: Rows<Attempt<T>>) -> Self {
        let mut complaints = Complaints::default();
        let mut next_row = move || {
            for attempt in attempts.by_ref() {
                complaints.stop_if_many()?;
                let Attempt { line, read } = attempt?;
                if let Some(row) = complaints.check(line, read) {
                    return Ok(Some(row));
                }
            }
            std::mem::take(&mut complaints).finish().map(|()| None)
        };
        Self::new(std::iter::from_fn(move || next_row().transpose()))
    }

    /// Reads up to `limit` more rows. Returns `None` after the last.
    pub fn next_page(&mut self, limit: usize) -> Result<Option<Vec<T>>, Invalid> {
        let page: Vec<T> = self.by_ref().take(limit).try_collect()?;
        Ok((!page.is_empty()).then_some(page))
    }
}

impl<T> Iterator for Rows<T> {
    type Item = Result<T, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl<T: Send + 'static> From<Vec<T>> for Rows<T> {
    fn from(rows: Vec<T>) -> Self {
        Self::new(rows.into_iter().map(Ok))
    }
}
