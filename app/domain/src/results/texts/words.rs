//! The words that differ between each condition and the baseline.

use itertools::{Itertools, chain};

use super::TextEvidence;
use super::units::{arrange, can_find_anything, map_units};
use crate::report::{Figure, Grid, Table};
use crate::results::Results;
use crate::vocabulary::{self, FEWEST_USES, MAX_CAPTIONS, MAX_TERMS, MOST_SHOWN, WordDifference};
use crate::words::grouped;

#[derive(Clone, Debug)]
pub struct WordResults {
    /// How many conditions could be compared with the baseline.
    pub compared: usize,
    /// Each of those conditions' indices, with its words. The condition is the first side.
    pub by_condition: Vec<(usize, Vec<WordDifference>)>,
}

impl WordResults {
    pub fn method() -> String {
        format!(
            "To find the words that differ, up to {} words and pairs of words that occur at least {FEWEST_USES} times are tested in each condition’s first {} captions. \
             Workers are permuted, or a single author’s captions on shared photos, and p is adjusted for all the words and conditions by Westfall and Young’s step-down. \
             Those with p under 0.05 are ranked by log-odds with an informative prior. They are exploratory.",
            grouped(MAX_TERMS),
            grouped(MAX_CAPTIONS)
        )
    }
}

impl TextEvidence {
    pub(in crate::results) fn words(&self, results: &Results) -> Option<WordResults> {
        if !self.wants_words {
            return None;
        }
        let texts = |pair: [usize; 2]| {
            let captions = pair.map(|index| {
                self.conditions[index]
                    .iter()
                    .take(MAX_CAPTIONS)
                    .collect_vec()
            });
            let strata = arrange(results, pair, [&captions[0], &captions[1]]);
            let texts = map_units(&strata, |side, places| {
                places
                    .iter()
                    .map(|&place| captions[side][place].text.as_str())
                    .collect_vec()
            });
            can_find_anything(&strata).then_some((pair[0], texts))
        };
        let all = self
            .pairs(results)
            .into_iter()
            .filter_map(texts)
            .collect_vec();
        let by_condition = all.iter().map(|(index, strata)| {
            (
                *index,
                vocabulary::differences(strata, all.len(), results.choices.seed),
            )
        });
        Some(WordResults {
            compared: all.len(),
            by_condition: by_condition.collect(),
        })
    }
}

impl Results {
    /// Says why no word is listed, if none is.
    pub fn why_no_words(&self) -> Option<String> {
        let words = self.words.as_ref()?;
        let has_none = words.by_condition.iter().all(|(_, found)| found.is_empty());
        has_none.then(|| match words.compared {
            0 => "There are too few conditions, workers or shared photos for any word to differ clearly.".into(),
            _ => format!("No word differs from “{}” by more than chance would give.", self.baseline_label()),
        })
    }

    pub(in crate::results) fn words_table(&self) -> Table {
        let by_condition = self.words.iter().flat_map(|words| &words.by_condition);
        let row = |index: usize, one: &WordDifference, figures: Vec<Figure>| {
            chain!(
                [
                    self.conditions[index].figure(),
                    Figure::of(&one.word),
                    Figure::of(&one.example)
                ],
                figures
            )
            .collect()
        };
        let shown = by_condition.clone().flat_map(|(index, found)| {
            vocabulary::most_telling(found).map(|one| row(*index, one, one.figures().into()))
        });
        let data = by_condition.flat_map(|(index, found)| {
            found.iter().map(|one| {
                row(
                    *index,
                    one,
                    chain!(one.per_1000_words, [one.score, one.p_adjusted])
                        .map(|figure| Figure::real(Some(figure), 6))
                        .collect(),
                )
            })
        });
        let unit = format!(
            "Uses in 1,000 words. Each side has up to {MOST_SHOWN} here, without pairs that repeat a listed word, and the CSV has all."
        );
        Table {
            title: "Words that differ".into(),
            notes: chain!(self.why_no_words(), [unit, WordResults::method()]).collect(),
            shown: Grid::new(
                &["Condition", "Word", "Example"],
                ["Condition’s", self.baseline_label(), "p (adjusted)"],
                shown,
            ),
            data: Some(Grid::new(
                &["condition", "word", "example"],
                [
                    "per_1000_words",
                    "baseline_per_1000_words",
                    "log_odds_z",
                    "p_adjusted",
                ],
                data,
            )),
        }
    }
}
