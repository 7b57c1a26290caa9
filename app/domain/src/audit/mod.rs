//! An audit: the keyword count of an outside corpus, with its sample of hits.

pub mod comparison;
pub mod mix;
mod reservoir;
mod saved;
pub mod subject;

pub use reservoir::Reservoir;
pub use saved::SavedAudit;
use serde::{Deserialize, Serialize};

use crate::parse::Invalid;
use crate::report::{Figure, Grid, Table};
use crate::stats::{Histogram, real};
use crate::study::lexicon::{Lexicon, ReasoningType};
use crate::words::grouped;

/// For each type, as in the paper.
pub const SAMPLE_SIZE: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    /// The length of each caption. An empty one is not among them.
    pub words: Histogram,
    pub empty: usize,
    pub bad_records: usize,
    pub types: Vec<TypeCount>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeCount {
    pub reasoning_type: ReasoningType,
    pub hits: usize,
    /// The captions that hold each of its keywords.
    pub by_keyword: Vec<usize>,
    pub sample: Reservoir<Example>,
}

/// A caption that was drawn from a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Example {
    pub text: String,
    /// A path or a URL. It is empty if the corpus gives none.
    pub image: String,
    pub file: String,
    /// The record's line, or its number in a JSON document or a Parquet file, from 1.
    pub record: u64,
    /// The record as the corpus has it, if that is JSON and it was asked for.
    #[serde(skip)]
    pub json: String,
}

impl Audit {
    pub fn new(lexicon: &Lexicon) -> Self {
        let count = |own: &ReasoningType| TypeCount {
            reasoning_type: own.clone(),
            hits: 0,
            by_keyword: vec![0; own.keywords.len()],
            sample: Reservoir::new(SAMPLE_SIZE),
        };
        Self {
            words: Histogram::default(),
            empty: 0,
            bad_records: 0,
            types: lexicon.types.iter().map(count).collect(),
        }
    }

    pub fn lexicon(&self) -> Lexicon {
        Lexicon {
            types: self
                .types
                .iter()
                .map(|own| own.reasoning_type.clone())
                .collect(),
        }
    }

    pub fn captions(&self) -> usize {
        self.words.count()
    }

    pub fn share(&self, captions: usize) -> f64 {
        real(captions) / real(self.captions().max(1))
    }

    /// Gives what one audit of both corpora would have.
    pub fn merge(&mut self, other: Self) -> Result<(), Invalid> {
        if !self.lexicon().has_keywords_of(&other.lexicon()) {
            return Err(Invalid("it was audited with another lexicon".into()));
        }
        self.words.merge(&other.words);
        self.empty += other.empty;
        self.bad_records += other.bad_records;
        for (own, other) in self.types.iter_mut().zip(other.types) {
            own.hits += other.hits;
            for (own, other) in own.by_keyword.iter_mut().zip(other.by_keyword) {
                *own += other;
            }
            own.sample.merge(other.sample);
        }
        Ok(())
    }

    /// Occurrence by type, occurrence by keyword, and caption lengths.
    pub fn tables(&self) -> [Table; 3] {
        let figures = |captions| {
            [
                Figure::of(captions),
                Figure::real(Some(100.0 * self.share(captions)), 3),
            ]
        };
        let types = self.types.iter().map(|own| {
            [Figure::of(&own.reasoning_type.name)]
                .into_iter()
                .chain(figures(own.hits))
                .collect()
        });
        let keywords = self.types.iter().flat_map(|own| {
            let ReasoningType { name, keywords, .. } = &own.reasoning_type;
            keywords
                .iter()
                .zip(&own.by_keyword)
                .map(move |(keyword, &captions)| {
                    [[Figure::of(name), Figure::of(keyword)], figures(captions)].concat()
                })
        });
        let quantiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| self.words.quantile(share));
        let lengths = [self.words.mean()]
            .into_iter()
            .chain(quantiles)
            .map(|words| Figure::real(words, 1));
        let [captions, empty, bad] = [self.captions(), self.empty, self.bad_records].map(grouped);
        let table = |title: &str, shown| Table {
            title: title.into(),
            shown,
            ..Table::default()
        };
        [
            Table {
                notes: vec![format!(
                    "Of {captions} captions. Left out: {empty} empty, and {bad} in bad records."
                )],
                ..table(
                    "Occurrence by type",
                    Grid::new(&["Type"], ["Hits", "% of captions"], types),
                )
            },
            table(
                "Occurrence by keyword",
                Grid::new(&["Type", "Keyword"], ["Hits", "% of captions"], keywords),
            ),
            table(
                "Caption length, in words",
                Grid::new(
                    &[],
                    ["Mean", "Least", "Q1", "Median", "Q3", "Most"],
                    [lengths.collect()],
                ),
            ),
        ]
    }
}
