//! Counts what a second look at a file copies into each example, since many may share one long text.

use tacit_domain::limit::check_text_size;
use tacit_domain::parse::Invalid;

use crate::table_reader::same_name;

/// This much of each copy is not counted, so that JSON's keys do not tip an ordinary file over the limit.
const FREE_BYTES: usize = 128;

pub enum Copies<'a> {
    /// An audit looks up only its sample.
    Unlimited,
    /// An import looks up every record, but needs only some of its columns.
    Limited {
        columns: &'a [&'a str],
        text_bytes: usize,
    },
}

impl Copies<'_> {
    pub(super) fn needs(&self, key: &str) -> bool {
        match self {
            Self::Unlimited => true,
            Self::Limited { columns, .. } => columns.iter().any(|name| same_name(key, name)),
        }
    }

    pub(super) fn count(&mut self, copy: &str) -> Result<(), Invalid> {
        let Self::Limited { text_bytes, .. } = self else {
            return Ok(());
        };
        *text_bytes += copy.len().saturating_sub(FREE_BYTES);
        check_text_size(*text_bytes)
    }
}
