//! What is still open in the review, and the warnings that go with the results because of it.

use crate::words::plural;

/// The hits that have a label, and whose verdict may still change.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unsettled {
    pub disputed: usize,
    pub without_second_label: usize,
}

/// How far the review has come, beyond what the counts of hits show.
#[derive(Clone, Debug, Default)]
pub struct ReviewState {
    pub unsettled: Unsettled,
    /// Each group holds reviewers who count as different people though their names are alike.
    pub lookalikes: Vec<Vec<String>>,
}

impl ReviewState {
    /// Returns a warning if hits are still to be adjudicated.
    pub fn disputes(&self) -> Option<String> {
        let disputed = self.unsettled.disputed;
        (disputed > 0).then(|| {
            format!(
                "{} still to adjudicate, so the figures may change.",
                plural(disputed, "hit")
            )
        })
    }

    /// Returns a warning if hits still need a second label.
    pub fn second_labels(&self) -> Option<String> {
        let waiting = self.unsettled.without_second_label;
        (waiting > 0).then(|| {
            format!(
                "{} still without a second label, so the figures and the agreement may change.",
                plural(waiting, "hit")
            )
        })
    }

    /// Returns a warning if reviewers with alike names count as different people.
    pub fn alike_names(&self) -> Option<String> {
        let groups: Vec<_> = self
            .lookalikes
            .iter()
            .map(|names| format!("“{}”", names.join("” and “")))
            .collect();
        if groups.is_empty() {
            return None;
        }
        let groups = groups.join("; ");
        Some(format!(
            "These count as different reviewers: {groups}. If they are one person, agreement is too high."
        ))
    }
}
