//! A hit's labels over time, and which of them count now.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::label::{Label, Stage, Standing, UNNAMED_REVIEWER, Verdict, standing};
use crate::Timestamp;
use crate::id::{HitId, LabelId, LabelImportId, ReviewerId};
use crate::study::lexicon::Matches;
use crate::versions::Lifetime;

/// A label as it is stored.
#[derive(Clone, Debug)]
pub struct StoredLabel {
    pub id: LabelId,
    pub hit: HitId,
    pub reviewer: ReviewerId,
    pub label: Label,
    pub made_at: Timestamp,
    /// Its reviewer has undone it.
    pub is_withdrawn: bool,
    pub import: Option<LabelImportId>,
    /// The versions in which its import stands. A label that was not imported is in all of them.
    pub lifetime: Lifetime,
}

/// The labels that a hit has had in one version of its study, oldest first.
pub struct History<'a> {
    labels: Vec<&'a StoredLabel>,
    version: i64,
}

/// What a hit is under one lexicon and one set of labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HitState {
    /// It has no keywords if the caption was sampled for having none.
    pub matches: Matches,
    pub verdict: Option<Verdict>,
    pub stage: Stage,
    /// The reviewers whose labels hold.
    pub labelled_by: Vec<ReviewerId>,
}

impl<'a> History<'a> {
    /// Takes a hit's labels, oldest first.
    pub fn new(labels: &'a [StoredLabel], version: i64) -> Self {
        let labels = labels
            .iter()
            .filter(|stored| stored.lifetime.since <= version)
            .collect();
        Self { labels, version }
    }

    /// Lists every label, even those that were replaced or taken back.
    pub fn all(&self) -> &[&'a StoredLabel] {
        &self.labels
    }

    /// Lists the labels that were neither undone nor removed with their import, even if replaced.
    pub fn not_taken_back(&self) -> impl DoubleEndedIterator<Item = &'a StoredLabel> + Clone {
        let labels = self.labels.iter().copied();
        labels.filter(|stored| !stored.is_withdrawn && stored.lifetime.includes(self.version))
    }

    /// Lists each reviewer's latest label and latest ruling that have not been taken back.
    pub fn current(&self) -> Vec<&'a StoredLabel> {
        let mut current: Vec<_> = self
            .not_taken_back()
            .rev()
            .unique_by(|stored| (stored.reviewer, stored.label.is_ruling))
            .collect();
        current.reverse();
        current
    }

    /// Lists the current labels that apply to a hit with these keywords.
    pub fn holding(&self, keywords: &[String]) -> Vec<&'a StoredLabel> {
        let mut holding = self.current();
        holding.retain(|stored| stored.label.applies_to(keywords));
        holding
    }

    /// Tells whether this label counts. A hit that the lexicon no longer finds has no `keywords`.
    pub fn holds(&self, label: LabelId, keywords: Option<&[String]>) -> bool {
        keywords.is_some_and(|keywords| {
            self.holding(keywords)
                .iter()
                .any(|stored| stored.id == label)
        })
    }

    /// Works out what the labels come to for a hit with these keywords.
    pub fn state(&self, matches: Matches, needs_two_labels: bool) -> HitState {
        let keywords = &matches.keywords;
        let current: Vec<_> = self
            .current()
            .into_iter()
            .map(|stored| &stored.label)
            .collect();
        let Standing { verdict, stage } = standing(&current, keywords, needs_two_labels);
        let reviewers = self
            .holding(keywords)
            .into_iter()
            .map(|stored| stored.reviewer);
        HitState {
            matches,
            verdict,
            stage,
            labelled_by: reviewers.sorted().dedup().collect(),
        }
    }

    /// Returns the named reviewers' verdicts that agreement is measured on: those for the first keywords
    /// that two of them judged. A change of keywords lapses every disagreement and spares some
    /// agreements, so the labels that still hold would flatter them.
    pub fn opinions(&self) -> BTreeMap<String, Verdict> {
        let opinions = self
            .not_taken_back()
            .map(|stored| &stored.label)
            .filter(|label| {
                !label.is_ruling && label.reviewer != UNNAMED_REVIEWER && !label.keywords.is_empty()
            });
        let on_keywords_of = |first: &Label| -> BTreeMap<_, _> {
            let alike = opinions
                .clone()
                .filter(|label| label.is_about(&first.keywords));
            alike
                .map(|label| (label.reviewer.clone(), label.verdict))
                .collect()
        };
        let mut by_keywords = opinions.clone().map(on_keywords_of);
        by_keywords
            .find(|verdicts| verdicts.len() > 1)
            .unwrap_or_default()
    }

    /// Lists what a reviewer's undo withdraws: their labels that came `after` the one that their page
    /// knew of, or without that their current label.
    pub fn to_undo(
        &self,
        reviewer: ReviewerId,
        is_ruling: bool,
        after: Option<LabelId>,
    ) -> Vec<LabelId> {
        let candidates = match after {
            Some(after) => self
                .labels
                .iter()
                .copied()
                .filter(|stored| stored.id > after)
                .collect(),
            None => self.current(),
        };
        let theirs = candidates
            .into_iter()
            .filter(|stored| stored.reviewer == reviewer && stored.label.is_ruling == is_ruling);
        theirs.map(|stored| stored.id).collect()
    }

    /// Tells whether storing the label would change nothing. The last ruling decides, so one that
    /// a colleague's has followed is worth giving again.
    pub fn ends_with(&self, label: &Label) -> bool {
        let is_rival = |other: &&Label| {
            other.is_ruling == label.is_ruling
                && (label.is_ruling || other.reviewer == label.reviewer)
        };
        let mut current = self.current().into_iter().map(|stored| &stored.label);
        current.rfind(is_rival) == Some(label)
    }
}
