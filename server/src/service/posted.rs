//! A worker's task form, as it was posted.

use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::Draft;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct Posted {
    /// In the order of the page. A box that the request left out stays as it is.
    pub drafts: Vec<Option<Draft>>,
    /// The [`fingerprint`] of what each box held when its page was sent.
    pub shown: Vec<Option<u64>>,
    /// When its page was sent, in milliseconds since consent.
    pub page_sent_at: Option<u32>,
    pub report: Option<Report>,
    pub finish: bool,
}

impl Posted {
    /// Tells whether a box only repeats an older state of the `stored` draft, as it does on a page
    /// that Back has led to.
    pub(super) fn is_outdated(&self, position: usize, posted: &Draft, stored: &Draft) -> bool {
        let shown = self.shown.get(position).copied().flatten();
        shown.is_some_and(|shown| {
            shown != fingerprint(stored)
                && (shown == fingerprint(posted) || stored.holds_all_of(posted))
        })
    }
}

/// Returns a number that stands for the draft, so that a form need not carry each text twice.
pub fn fingerprint(draft: &Draft) -> u64 {
    let problem = draft.problem.map_or("", Into::into);
    xxh3_64(format!("{problem}:{}", draft.text).as_bytes())
}
