//! The keyword counts of one corpus, and how the counts of its parts merge.

use serde::{Deserialize, Serialize};

use super::reservoir::Reservoir;
use crate::objects::Omissions;
use crate::parse::Invalid;
use crate::report::{Figure, Grid, Table};
use crate::stats::{Histogram, real};
use crate::study::lexicon::{Lexicon, ReasoningType};
use crate::vocabulary::MAX_CAPTIONS;
use crate::words::grouped;

/// This many hits of each type are sampled by default, as in the paper.
pub const SAMPLE_SIZE: usize = 100;

/// A sample is saved in one transaction, which workers wait for. This is for all types together.
pub const MAX_SAMPLED_HITS: usize = 10_000;

/// What was counted in one corpus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    /// This holds the length of each caption that is not empty.
    pub words: Histogram,
    /// This many captions were empty.
    pub empty: usize,
    /// This many captions were in records that could not be read.
    pub bad_records: usize,
    pub types: Vec<TypeCount>,
    /// Present if it was counted with a file of its photos' objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objects: Option<Omissions>,
    /// A sample of all the captions, in which words are compared. An audit of an earlier release has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub texts: Option<Reservoir<Example>>,
    /// An earlier release counted it, which may have matched keywords and counted words by another rule.
    #[serde(skip)]
    pub has_earlier_rule: bool,
}

/// The hits of one reasoning type in a corpus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeCount {
    pub reasoning_type: ReasoningType,
    pub hits: usize,
    /// This counts the captions that hold each keyword, in the type's order.
    pub by_keyword: Vec<usize>,
    pub sample: Reservoir<Example>,
}

/// A caption that was drawn from a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Example {
    pub text: String,
    /// This is a path or a URL. It is empty if the corpus gives none.
    pub image: String,
    pub file: String,
    /// This is the record's line, or its number in a JSON document or a Parquet file, from 1.
    pub record: u64,
    /// This is the record as the corpus has it, if that is JSON and it was asked for.
    #[serde(skip)]
    pub json: String,
}

impl Audit {
    /// Starts an audit that has counted nothing.
    pub fn new(lexicon: &Lexicon, sample_size: usize) -> Self {
        let count = |reasoning_type: &ReasoningType| TypeCount {
            reasoning_type: reasoning_type.clone(),
            hits: 0,
            by_keyword: vec![0; reasoning_type.keywords.len()],
            sample: Reservoir::new(sample_size),
        };
        Self {
            words: Histogram::default(),
            empty: 0,
            bad_records: 0,
            types: lexicon.types.iter().map(count).collect(),
            objects: None,
            texts: Some(Reservoir::new(MAX_CAPTIONS)),
            has_earlier_rule: false,
        }
    }

    /// Returns the lexicon that the corpus was audited with.
    pub fn lexicon(&self) -> Lexicon {
        Lexicon {
            types: self
                .types
                .iter()
                .map(|count| count.reasoning_type.clone())
                .collect(),
        }
    }

    pub fn captions(&self) -> usize {
        self.words.count()
    }

    /// Returns this number of captions as a share of all of them.
    pub fn share(&self, captions: usize) -> f64 {
        real(captions) / real(self.captions().max(1))
    }

    /// Adds another audit's counts and sample, which gives what one audit of both corpora would
    /// have.
    pub fn merge(&mut self, other: Self) -> Result<(), Invalid> {
        if !self.lexicon().has_keywords_of(&other.lexicon()) {
            return Err(Invalid("it was audited with another lexicon".into()));
        }
        if self.has_earlier_rule != other.has_earlier_rule {
            return Err(Invalid(
                "some of these shards are from an earlier release, which may have matched keywords by another rule; audit those files again with this release".into(),
            ));
        }
        match (&mut self.objects, other.objects) {
            (Some(objects), Some(more)) => objects.merge(more)?,
            (None, None) => {}
            _ => {
                return Err(Invalid(
                    "only some of these shards were audited with --objects".into(),
                ));
            }
        }
        self.texts = self.texts.take().zip(other.texts).map(|(mut texts, more)| {
            texts.merge(more);
            texts
        });
        self.words.merge(&other.words);
        self.empty += other.empty;
        self.bad_records += other.bad_records;
        for (count, added) in self.types.iter_mut().zip(other.types) {
            count.hits += added.hits;
            for (captions, more) in count.by_keyword.iter_mut().zip(added.by_keyword) {
                *captions += more;
            }
            count.sample.merge(added.sample);
        }
        Ok(())
    }

    /// Returns the tables of occurrence by type, of occurrence by keyword, and of caption lengths.
    pub fn tables(&self) -> [Table; 3] {
        [self.type_table(), self.keyword_table(), self.length_table()]
    }

    fn type_table(&self) -> Table {
        let rows = self.types.iter().map(|count| {
            vec![
                Figure::of(&count.reasoning_type.name),
                Figure::of(count.hits),
                self.percentage(count.hits),
            ]
        });
        let note = format!(
            "Of {} captions. Left out: {} empty, and {} in bad records.",
            grouped(self.captions()),
            grouped(self.empty),
            grouped(self.bad_records),
        );
        Table {
            title: "Occurrence by type".into(),
            notes: vec![note],
            shown: Grid::new(&["Type"], ["Hits", "% of captions"], rows),
            data: None,
        }
    }

    fn keyword_table(&self) -> Table {
        let mut rows = Vec::new();
        for count in &self.types {
            let ReasoningType { name, keywords, .. } = &count.reasoning_type;
            for (keyword, &captions) in keywords.iter().zip(&count.by_keyword) {
                rows.push(vec![
                    Figure::of(name),
                    Figure::of(keyword),
                    Figure::of(captions),
                    self.percentage(captions),
                ]);
            }
        }
        Table {
            title: "Occurrence by keyword".into(),
            shown: Grid::new(&["Type", "Keyword"], ["Hits", "% of captions"], rows),
            ..Table::default()
        }
    }

    fn length_table(&self) -> Table {
        let mut row = vec![Figure::real(self.words.mean(), 1)];
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            row.push(Figure::real(self.words.quantile(share), 1));
        }
        Table {
            title: "Caption length, in words".into(),
            shown: Grid::new(&[], ["Mean", "Least", "Q1", "Median", "Q3", "Most"], [row]),
            ..Table::default()
        }
    }

    fn percentage(&self, captions: usize) -> Figure {
        Figure::real(Some(100.0 * self.share(captions)), 3)
    }
}
