//! What a sync or an import of Prolific's export has found, in numbers and in words.

use std::collections::HashSet;
use std::fmt;

use tacit_domain::id::SubmissionId;
use tacit_domain::words::{grouped, plural};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub read: usize,
    /// These consented here.
    pub known: usize,
    pub changed: usize,
    /// The file gives these an earlier status than is known.
    pub older: usize,
    /// These have a status that Tacit does not know.
    pub not_understood: usize,
    /// For these, Prolific has just said which bonuses it has paid.
    pub bonuses_read: HashSet<SubmissionId>,
    pub has_updated_draft: bool,
    /// Says why the study's terms could not be compared, which does not stop the statuses.
    pub terms_failure: Option<String>,
}

impl Summary {
    pub fn warnings(&self) -> Vec<String> {
        let is_foreign = self.known == 0 && self.read > 0;
        let doubt = is_foreign.then(|| "Is it the right study on Prolific?".to_owned());
        self.terms_failure.iter().cloned().chain(doubt).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = grouped(self.known);
        let changed = grouped(self.changed);
        write!(
            f,
            "Read {} from Prolific: {known} known here, {changed} with a new status",
            plural(self.read, "submission")
        )?;
        if self.older > 0 {
            write!(
                f,
                ", {} left at a later status than the file’s",
                grouped(self.older)
            )?;
        }
        if self.not_understood > 0 {
            write!(
                f,
                ", {} ignored for a status that Tacit does not know",
                grouped(self.not_understood)
            )?;
        }
        if self.has_updated_draft {
            f.write_str("; updated the draft there to the study’s terms")?;
        }
        Ok(())
    }
}
