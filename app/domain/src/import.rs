//! What imports of captions and labels have done, in numbers and in words.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::id::LabelImportId;
use crate::review::agreement::SUSPICIOUS_AGREEMENTS;
use crate::review::imported::{Opinion, RowEffect};
use crate::words::{grouped, plural};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaptionSummary {
    pub added: usize,
    pub already_there: usize,
    /// The stored captions that the file has others for: of the same photo, worker and condition.
    pub superseded: usize,
    /// The stored captions for which the file names another worker.
    #[serde(default)]
    pub renamed: usize,
    /// The superseded captions were removed, and the renamed ones given the file's workers.
    pub has_replaced: bool,
}

impl CaptionSummary {
    /// Warns if the file differs from captions that are stored, and those were kept as they were.
    pub fn warning(&self) -> Option<String> {
        let other_text = (self.superseded > 0).then(|| {
            format!(
                "The same photos already had {} with other text, which may be by the same workers. Old and new all count now. ",
                plural(self.superseded, "caption")
            )
        });
        let other_worker = (self.renamed > 0).then(|| {
            format!(
                "The file names another worker for {} that the study has. Each counts once, under its earlier worker. ",
                plural(self.renamed, "caption")
            )
        });
        let differences: String = [other_text, other_worker].into_iter().flatten().collect();
        (!differences.is_empty() && !self.has_replaced).then(|| {
            format!("{differences}If this file corrects the earlier one, import it again and choose to replace (on the command line, with --replace).")
        })
    }
}

impl fmt::Display for CaptionSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Imported {}; {}.",
            plural(self.added, "caption"),
            already_there(self.already_there)
        )?;
        if self.has_replaced {
            write!(
                f,
                " Removed {} that the file replaces, with any labels and checks.",
                plural(self.superseded, "caption")
            )?;
        }
        if self.has_replaced && self.renamed > 0 {
            write!(
                f,
                " Gave {} the file’s worker.",
                plural(self.renamed, "caption")
            )?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LabelSummary {
    /// The new labels that count.
    pub added: usize,
    pub already_there: usize,
    /// The new labels that are stored and do not count, because they judged other keywords.
    pub lapsed: usize,
    /// The rows that name no reviewer, and only repeat what their hit counts as.
    pub skipped: usize,
    /// The new labels that name no reviewer.
    pub unnamed: usize,
    /// The rows whose label is still the verdict that was exported with them.
    pub as_exported: usize,
    /// The new labels that were given in sight of a colleague's verdict.
    pub not_blind: usize,
    /// The new labels for hits that another reviewer has labelled, and those of them that agree.
    pub second: usize,
    pub agreeing: usize,
}

impl LabelSummary {
    /// Counts a row whose hit has these keywords.
    pub fn count(&mut self, effect: &RowEffect, keywords: &[String]) {
        match effect {
            RowEffect::AsExported => self.as_exported += 1,
            RowEffect::AlreadyThere => self.already_there += 1,
            RowEffect::Repeats => self.skipped += 1,
            RowEffect::Adds { label, opinion } => {
                if label.applies_to(keywords) {
                    self.added += 1;
                } else {
                    self.lapsed += 1;
                }
                match *opinion {
                    Opinion::Own => {}
                    Opinion::Second { agrees } => {
                        self.second += 1;
                        self.agreeing += usize::from(agrees);
                    }
                    Opinion::NotBlind => self.not_blind += 1,
                    Opinion::Unnamed => self.unnamed += 1,
                }
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let advice =
            "To count them as a reviewer’s, remove this import and repeat it with --reviewer.";
        let warnings = [
            (
                self.lapsed,
                format!(
                    "Stored {} that will not count, because the hits no longer have the keywords that were judged.",
                    plural(self.lapsed, "further label")
                ),
            ),
            (
                self.skipped,
                format!(
                    "Skipped {} in which no reviewer is named and the label only repeats what the hit counts as.",
                    plural(self.skipped, "row")
                ),
            ),
            (
                self.unnamed,
                format!(
                    "No reviewer is named for {}, and such labels never enter agreement. {advice}",
                    plural(self.unnamed, "label")
                ),
            ),
            (
                self.as_exported,
                format!(
                    "Skipped {} in which the label is the verdict that the file was exported with. For a second opinion, export the hits blind.",
                    plural(self.as_exported, "row")
                ),
            ),
            (
                self.not_blind,
                format!(
                    "Stored {} without a reviewer’s name, and so outside agreement, because the file showed others’ verdicts on those hits.",
                    plural(self.not_blind, "label")
                ),
            ),
            (
                usize::from(self.second >= SUSPICIOUS_AGREEMENTS && self.agreeing == self.second),
                format!(
                    "All {} repeat the verdicts that their hits had. If they were copied from those, remove this import, or agreement will be too high.",
                    plural(self.second, "second label")
                ),
            ),
        ];
        warnings
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, text)| text)
            .collect()
    }
}

impl fmt::Display for LabelSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() {
            return f.write_str("No row has a label, so nothing was imported.");
        }
        write!(
            f,
            "Imported {}; {}.",
            plural(self.added, "label"),
            already_there(self.already_there)
        )
    }
}

fn already_there(count: usize) -> String {
    format!(
        "{} {} already there",
        grouped(count),
        if count == 1 { "was" } else { "were" }
    )
}

/// An import of labels that can still be taken back.
#[derive(Clone, Debug)]
pub struct LabelImport {
    pub id: LabelImportId,
    pub made_at: Timestamp,
    pub actor: String,
    pub labels: usize,
    pub first_reviewer: String,
    pub reviewers: usize,
}

impl fmt::Display for LabelImport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {}",
            plural(self.labels, "label"),
            self.first_reviewer
        )?;
        if self.reviewers > 1 {
            write!(f, " and {}", plural(self.reviewers - 1, "other"))?;
        }
        write!(
            f,
            ", imported {} by {}",
            self.made_at.format("%-d %b %Y, %H:%M UTC"),
            self.actor
        )
    }
}

/// A condition's imported captions, and the labels that would go with them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportedCaptions {
    pub condition: String,
    pub captions: usize,
    pub labels: usize,
    #[serde(default)]
    pub checks: usize,
}

impl fmt::Display for ImportedCaptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of “{}”, with {}",
            plural(self.captions, "caption"),
            self.condition,
            plural(self.labels, "label")
        )?;
        if self.checks > 0 {
            write!(f, " and {}", plural(self.checks, "check"))?;
        }
        Ok(())
    }
}
