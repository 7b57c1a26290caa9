//! A worker's task form, as it was posted.

use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Draft, PhotoProblem};
use xxhash_rust::xxh3::xxh3_64;

/// The fields of one item. Whatever the request left out stays as it is.
#[derive(Clone, Debug, Default)]
pub struct PostedItem {
    pub text: Option<String>,
    pub choice: Option<String>,
    pub problem: Option<PhotoProblem>,
}

#[derive(Default)]
pub struct Posted {
    /// In the order of the page, and `None` for an item of which no field was posted.
    pub items: Vec<Option<PostedItem>>,
    /// The [`fingerprint`] of what each box held when its page was sent.
    pub shown: Vec<Option<u64>>,
    /// When its page was sent, in milliseconds since consent.
    pub page_sent_at: Option<u32>,
    pub report: Option<Report>,
    pub finish: bool,
}

impl Posted {
    /// Returns what the form makes of the `stored` draft at this position, if it speaks of that.
    pub fn draft(&self, position: usize, stored: &Draft) -> Option<Draft> {
        let posted = self.items.get(position)?.clone()?;
        Some(Draft {
            text: posted.text.unwrap_or_else(|| stored.text.clone()),
            choice: posted.choice.or_else(|| stored.choice.clone()),
            problem: posted.problem,
        })
    }

    /// Tells how a box's `posted` draft stands to the `stored` one. They differ by more than what
    /// was typed if the page is old, as one is that Back has led to.
    pub(super) fn age_of(&self, position: usize, posted: &Draft, stored: &Draft) -> BoxAge {
        match self.shown.get(position).copied().flatten() {
            Some(shown) if shown == fingerprint(stored) || posted == stored => BoxAge::Current,
            Some(shown) if shown == fingerprint(posted) => BoxAge::Untouched,
            Some(_) if stored.holds_all_of(posted) => BoxAge::Shorter,
            _ => BoxAge::Current,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BoxAge {
    /// It replaces the stored draft.
    Current,
    /// It is as its old page showed it, and so says nothing.
    Untouched,
    /// It has only part of the stored text. The browser may have put an earlier text back, or the
    /// worker may have deleted the rest.
    Shorter,
}

/// Returns a number that stands for the draft, so that a form need not carry each text twice.
pub fn fingerprint(draft: &Draft) -> u64 {
    let problem = draft.problem.map_or("", Into::into);
    let choice = draft.choice.as_deref().unwrap_or_default();
    xxh3_64(format!("{problem}{choice}:{}", draft.text).as_bytes())
}
