//! How the hits were judged.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Block, Methods, paragraph};
use crate::report::Figure;
use crate::words::{grouped, listed, plural};

/// The labels and rulings on the analysed captions.
#[derive(Clone, Debug, Default)]
pub struct LabelCounts {
    /// Those that count. A ruling is not among them.
    pub labels: usize,
    pub unnamed: usize,
    pub imported: usize,
    /// Those on captions that were sampled for having no keyword.
    pub without_keyword: usize,
    /// Labels and rulings that a change of keywords has overtaken.
    pub lapsed: usize,
    pub reviewers: BTreeSet<String>,
    pub adjudicators: BTreeSet<String>,
    pub hits_with_ruling: usize,
    pub imported_rulings: usize,
}

impl Methods<'_> {
    pub(super) fn review(&self) -> Vec<Block> {
        vec![self.hits(), self.labels()]
    }

    fn hits(&self) -> Block {
        let keywords = self.spec.lexicon.types.iter().map(|reasoning_type| {
            format!(
                "{} ({})",
                reasoning_type.name,
                reasoning_type.keywords.join(", ")
            )
        });
        let hits = self.results.all_hits();
        let missed = self.spec.settings.miss_sample_percent;
        paragraph([
            Some(format!("A hit is a caption that holds a keyword of one type. The types and their keywords in the analysis were {}.", listed(keywords))),
            Some("A hit is true if it really expresses that type of reasoning and the photo bears it out.".into()),
            Some(format!("Of {}, {} counted as true, {} as false and {} as unsure, and {} had no label.", plural(hits.hits(), "hit"), grouped(hits.true_hits), grouped(hits.false_hits), grouped(hits.unsure), grouped(hits.unlabelled))),
            (missed > 0).then(|| format!("To estimate what the keywords miss, each caption without a keyword of a type had a {missed}% chance of being put up for review too.")),
        ])
    }

    fn labels(&self) -> Block {
        let counts = &self.data.labels;
        let named = counts.labels - counts.unnamed;
        let in_queue = counts.labels - counts.imported;
        paragraph([
            (named > 0).then(|| format!("In all, {} gave {}.", plural(counts.reviewers.len(), "named reviewer"), plural(named, "label"))),
            (counts.unnamed > 0).then(|| format!("No reviewer is named for {}.", plural(counts.unnamed, "label"))),
            (counts.without_keyword > 0).then(|| format!("The captions without a keyword got {} of the labels.", grouped(counts.without_keyword))),
            (in_queue > 0).then(|| format!("Tacit’s queue, which took {}, shows hits in random order, without their condition, their author or others’ labels. [Say whether the reviewers could see those elsewhere, as researchers can.]", plural(in_queue, "label"))),
            (counts.imported > 0).then(|| format!("Of all labels, {} came from a file. [Say how they were made.]", grouped(counts.imported))),
            (counts.lapsed > 0).then(|| format!("A change of keywords overtook {}, which decided no hit.", plural(counts.lapsed, "further verdict"))),
            Some(self.agreement()),
            self.results.suspicious_agreement().map(|warning| format!("[{warning}]")),
            self.adjudication(),
        ])
    }

    fn agreement(&self) -> String {
        let by_type = self.results.type_names.iter().zip(&self.results.agreement);
        let doubled = by_type
            .filter(|(_, agreement)| agreement.hits > 0)
            .map(|(name, agreement)| {
                let [kappa, alpha] = [agreement.kappa, agreement.alpha]
                    .map(|value| Figure::real(value, 2).value.unwrap_or("undefined".into()));
                let hits = plural(agreement.hits, "hit");
                format!("{kappa} and {alpha} for {name} ({hits})")
            })
            .join("; ");
        if doubled.is_empty() {
            return "No hit has the labels of two named reviewers, so agreement was not measured."
                .into();
        }
        format!(
            "On the hits that several named reviewers labelled, before any ruling or later change of keywords, Cohen’s kappa and Krippendorff’s alpha were {doubled}. A hit on which reviewers disagreed counted as unsure unless it was adjudicated."
        )
    }

    fn adjudication(&self) -> Option<String> {
        let counts = &self.data.labels;
        if counts.hits_with_ruling == 0 {
            return None;
        }
        let in_both_roles = counts.adjudicators.intersection(&counts.reviewers).count();
        let sentences = [
            Some(format!(
                "Apart from those labels, {} ruled on {}.",
                plural(counts.adjudicators.len(), "adjudicator"),
                plural(counts.hits_with_ruling, "hit")
            )),
            Some(
                "A ruling is not blind: Tacit shows the reviewers’ labels, which it overrides, and in the gallery also the condition."
                    .into(),
            ),
            (counts.imported_rulings > 0).then(|| {
                format!(
                    "A file brought {}.",
                    plural(counts.imported_rulings, "ruling")
                )
            }),
            (in_both_roles > 0).then(|| {
                format!(
                    "The reviewers include {}.",
                    plural(in_both_roles, "adjudicator")
                )
            }),
        ];
        Some(sentences.into_iter().flatten().join(" "))
    }
}
