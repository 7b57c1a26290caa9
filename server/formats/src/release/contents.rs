//! What a release holds, as its datasheet and its metadata say it.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_domain::change::amendment::Day;
use tacit_domain::id::CaptionId;
use tacit_domain::images::Digest;
use tacit_domain::release::{Options, Split};
use tacit_domain::results::export::CheckCounts;
use tacit_domain::results::quality::Quality;
use tacit_domain::words::plural;

use crate::results::data_card::DataCard;

pub struct Contents {
    pub options: Options,
    pub day: Day,
    pub tacit_version: &'static str,
    /// Those that have a caption, in their order.
    pub splits: Vec<SplitSize>,
    pub photos: BTreeMap<PhotoTerms, usize>,
    /// All the captions that count, of which some are left out.
    pub checks: CheckCounts,
    pub studies: Vec<StudyPart>,
    /// The captions that have a placeholder for an id or a code.
    pub redacted: Vec<CaptionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct SplitSize {
    pub split: Split,
    pub captions: usize,
    pub photos: usize,
}

/// The terms under which a photo is in the release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhotoTerms {
    pub licence: Option<String>,
    pub is_copied: bool,
    pub has_address: bool,
}

pub struct StudyPart {
    /// Its instructions, and its writers' pay.
    pub card: DataCard,
    pub quality: Quality,
    /// The texts that the writers of its counted captions agreed to.
    pub consents: Vec<String>,
    /// The pay and the consent of each study that checks it.
    pub checks: Vec<CheckPart>,
    /// The photos that were described again, for a caption that was wrong or set aside.
    pub collected_again: usize,
}

pub struct CheckPart {
    pub card: DataCard,
    pub consents: Vec<String>,
}

pub(super) struct Shard {
    pub path: String,
    pub split: Split,
    pub sha256: Digest,
}

impl Contents {
    pub fn captions(&self) -> usize {
        self.splits.iter().map(|split| split.captions).sum()
    }

    pub fn photos_where(&self, applies: fn(&PhotoTerms) -> bool) -> usize {
        self.photos
            .iter()
            .filter(|(terms, _)| applies(terms))
            .map(|(_, photos)| photos)
            .sum()
    }

    pub fn size_in_words(&self) -> String {
        format!(
            "{} of {}",
            plural(self.captions(), "caption"),
            plural(self.photos.values().sum(), "photo")
        )
    }

    pub(super) fn languages(&self) -> Vec<String> {
        let tags = self
            .studies
            .iter()
            .map(|study| study.card.settings().language.to_string());
        tags.unique().collect()
    }

    /// Returns a BibTeX entry.
    pub(super) fn citation(&self) -> String {
        let Options {
            name,
            version,
            authors,
            ..
        } = &self.options;
        let authors = authors
            .as_deref()
            .map_or("[To fill in: the authors]".into(), |authors| {
                authors.replace(['{', '}', '`', '\\'], "")
            });
        let year = self.day.0.format("%Y");
        format!(
            "@misc{{{name},\n  title = {{{name}}},\n  author = {{{authors}}},\n  year = {{{year}}},\n  \
             note = {{Version {version}. Collected with Tacit {}}}\n}}",
            self.tacit_version
        )
    }
}
