//! How often each keyword occurs in a study's captions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::condition::TypeKeyword;
use super::study::Results;

pub(super) struct KeywordCount<'a> {
    pub keyword: &'a str,
    /// This counts the captions that hold the keyword, in each condition.
    pub captions: Vec<usize>,
}

impl KeywordCount<'_> {
    pub fn total(&self) -> usize {
        self.captions.iter().sum()
    }
}

impl Results {
    /// Counts the type's keywords that occur at all, and puts the commonest first.
    pub(super) fn keyword_counts(&self, type_name: &str) -> Vec<KeywordCount<'_>> {
        let mut by_keyword = BTreeMap::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            for (
                TypeKeyword {
                    type_name: name,
                    keyword,
                },
                &captions,
            ) in &condition.counts.keywords
            {
                if name == type_name {
                    let count = by_keyword.entry(keyword).or_insert_with(|| KeywordCount {
                        keyword,
                        captions: vec![0; self.conditions.len()],
                    });
                    count.captions[index] = captions;
                }
            }
        }
        let mut counts: Vec<_> = by_keyword.into_values().collect();
        counts.sort_by_key(|count| Reverse(count.total()));
        counts
    }
}
