//! What one row of an imported sheet of labels comes to.

use super::history::{History, HitState};
use super::label::{Label, UNNAMED_REVIEWER, Verdict};
use crate::id::LabelImportId;

/// A row whose hit has been found.
pub struct SheetRow<'a> {
    pub label: &'a Label,
    /// It is a ruling, and no later row rules on the same hit.
    pub is_last_ruling: bool,
    /// The hit's verdict, if the file showed it to the reviewer.
    pub exported: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RowEffect {
    /// Its label is still the verdict that was exported with it.
    AsExported,
    AlreadyThere,
    /// It names no reviewer, and only repeats what the hit counts as.
    Repeats,
    Adds {
        label: Label,
        opinion: Opinion,
    },
}

/// Whose opinion a new label is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opinion {
    /// A named reviewer's, which is a ruling or has no colleague's verdict to be compared with.
    Own,
    /// A named reviewer's, on a hit that another has labelled.
    Second {
        agrees: bool,
    },
    /// It was given in sight of a colleague's verdict, and so is stored as nobody's.
    NotBlind,
    Unnamed,
}

impl SheetRow<'_> {
    /// Compares the row with its hit's labels, which include those that the same `import` has added.
    pub fn effect(
        &self,
        history: &History<'_>,
        hit: &HitState,
        import: Option<LabelImportId>,
    ) -> RowEffect {
        if self.is_as_exported(history, hit) {
            return RowEffect::AsExported;
        }
        let opinion = self.opinion(history, hit);
        let mut label = self.label.clone();
        if opinion == Opinion::NotBlind {
            label.reviewer = UNNAMED_REVIEWER.into();
        }
        if self.is_stored(&label, history) {
            return RowEffect::AlreadyThere;
        }
        let has_changed =
            import.is_some() && history.all().iter().any(|stored| stored.import == import);
        let only_repeats = label.reviewer == UNNAMED_REVIEWER
            && label.note.is_none()
            && hit.verdict == Some(label.verdict);
        if only_repeats && !has_changed {
            RowEffect::Repeats
        } else {
            RowEffect::Adds { label, opinion }
        }
    }

    /// Returns the verdict that the reviewer saw. Whoever rules is meant to see it.
    fn shown(&self) -> Option<Verdict> {
        self.exported.filter(|_| !self.label.is_ruling)
    }

    fn has_colleagues(&self, history: &History<'_>) -> bool {
        let current = history.current();
        current
            .iter()
            .any(|stored| stored.label.reviewer != self.label.reviewer)
    }

    fn is_as_exported(&self, history: &History<'_>, hit: &HitState) -> bool {
        let is_untouched = self.shown() == Some(self.label.verdict)
            && self.label.note.is_none()
            && self.label.reason.is_none();
        // A reviewer who has corrected their own label in this sheet may also put it back.
        let is_put_back = !self.has_colleagues(history)
            && hit.verdict != self.shown()
            && history
                .current()
                .iter()
                .all(|stored| stored.import.is_some());
        is_untouched && hit.verdict.is_some() && !is_put_back
    }

    fn opinion(&self, history: &History<'_>, hit: &HitState) -> Opinion {
        if self.label.reviewer == UNNAMED_REVIEWER {
            return Opinion::Unnamed;
        }
        match (self.shown(), hit.verdict, self.has_colleagues(history)) {
            // Only someone's correction of their own label is still their own opinion.
            (Some(_), None, _) | (Some(_), _, true) => Opinion::NotBlind,
            (None, Some(verdict), true) if !self.label.is_ruling => Opinion::Second {
                agrees: verdict == self.label.verdict,
            },
            _ => Opinion::Own,
        }
    }

    /// A ruling that a later row overrides need not be the last one stored, only be there.
    fn is_stored(&self, label: &Label, history: &History<'_>) -> bool {
        if self.is_last_ruling {
            history.ends_with(label)
        } else {
            history
                .current()
                .iter()
                .any(|stored| stored.label == *label)
        }
    }
}
