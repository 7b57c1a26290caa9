//! The words that differ between two audits.

use itertools::{Itertools, chain};

use super::saved::SavedAudit;
use crate::parse::Invalid;
use crate::report::{Figure, Grid, Table};
use crate::vocabulary::{self, MAX_CAPTIONS, WordDifference};
use crate::words::grouped;

pub struct AuditWords {
    pub names: [String; 2],
    pub differences: Vec<WordDifference>,
}

impl AuditWords {
    pub fn new(audits: [&SavedAudit; 2]) -> Result<Self, Invalid> {
        if audits[0].id == audits[1].id {
            return Err(Invalid("choose two different audits".into()));
        }
        let differences = vocabulary::differences(&[[units(audits[0])?, units(audits[1])?]], 1, 0);
        Ok(Self {
            names: audits.map(|saved| saved.name.to_string()),
            differences,
        })
    }

    pub fn table(&self) -> Table {
        let row = |one: &WordDifference| {
            chain!(
                [Figure::of(&one.word), Figure::of(&one.example)],
                one.figures()
            )
            .collect()
        };
        let headings = || [self.names[0].as_str(), &self.names[1], "p (adjusted)"];
        let none = self
            .differences
            .is_empty()
            .then(|| "No word differs by more than chance would give.".to_owned());
        let method = format!(
            "Uses in 1,000 words, in a random sample of up to {} captions of each. Photos are permuted between the two, and p is adjusted for all the words. A corpus names no writers, so a word may be the habit of a few.",
            grouped(MAX_CAPTIONS)
        );
        Table {
            title: "Words that differ".into(),
            notes: chain!(none, [method]).collect(),
            shown: Grid::new(
                &["Word", "Example"],
                headings(),
                vocabulary::most_telling(&self.differences).map(row),
            ),
            data: Some(Grid::new(
                &["word", "example"],
                headings(),
                self.differences.iter().map(row),
            )),
        }
    }
}

/// Groups the sampled captions by their photos, since those of one photo are alike.
fn units(saved: &SavedAudit) -> Result<Vec<Vec<&str>>, Invalid> {
    let texts = saved.audit.texts.as_ref().ok_or_else(|| Invalid(format!("“{}” has no sample of its words, since an earlier release counted it; audit the corpus again", saved.name)))?;
    let by_photo = texts
        .items()
        .into_iter()
        .sorted_by_key(|example| &example.image)
        .collect_vec();
    let units = by_photo.chunk_by(|a, b| a.image == b.image && !a.image.is_empty());
    Ok(units
        .map(|captions| {
            captions
                .iter()
                .map(|example| example.text.as_str())
                .collect()
        })
        .collect())
}
