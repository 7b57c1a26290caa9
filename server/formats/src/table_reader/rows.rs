//! A table's rows, read only as they are asked for, so that a bad file is refused early.

use tacit_domain::parse::Invalid;

/// A row's cells, cleaned and in the order of the columns that were asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row<const N: usize> {
    pub line: usize,
    pub cells: [String; N],
}

/// An error refuses the whole file, so nothing may be stored until the last row has been read.
pub struct Rows<const N: usize>(Box<dyn Iterator<Item = Result<Row<N>, Invalid>> + Send>);

impl<const N: usize> Rows<N> {
    pub fn new(rows: impl Iterator<Item = Result<Row<N>, Invalid>> + Send + 'static) -> Self {
        Self(Box::new(rows))
    }

    /// Reads up to `limit` more rows. Returns `None` after the last.
    pub fn next_page(&mut self, limit: usize) -> Result<Option<Vec<Row<N>>>, Invalid> {
        let page = self.by_ref().take(limit).collect::<Result<Vec<_>, _>>()?;
        Ok((!page.is_empty()).then_some(page))
    }
}

impl<const N: usize> Iterator for Rows<N> {
    type Item = Result<Row<N>, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl<const N: usize> From<Vec<Row<N>>> for Rows<N> {
    fn from(rows: Vec<Row<N>>) -> Self {
        Self::new(rows.into_iter().map(Ok))
    }
}
