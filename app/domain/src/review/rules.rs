//! The parts of a study that decide which hits it has, and how many labels each needs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::id::CaptionId;
use crate::study::Settings;
use crate::study::lexicon::{Finder, Lexicon, Matches, ReasoningType};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewRules {
    pub types: Vec<ReasoningType>,
    pub double_label_percent: usize,
    pub miss_sample_percent: usize,
}

impl ReviewRules {
    pub fn new(settings: &Settings, lexicon: &Lexicon) -> Self {
        Self {
            types: lexicon.types.clone(),
            double_label_percent: settings.double_label_percent,
            miss_sample_percent: settings.miss_sample_percent,
        }
    }

    pub fn lexicon(&self) -> Lexicon {
        Lexicon {
            types: self.types.clone(),
        }
    }

    /// Tells whether going from these rules to the others would change any hit. Guides do not.
    pub fn changes_hits(&self, other: &Self) -> bool {
        !self.lexicon().has_keywords_of(&other.lexicon())
            || self.double_label_percent != other.double_label_percent
            || self.miss_sample_percent != other.miss_sample_percent
    }

    pub fn hit_finder(&self) -> HitFinder<'_> {
        HitFinder {
            rules: self,
            keywords: self.lexicon().finder(),
        }
    }

    /// Tells whether a caption without a keyword of this type is reviewed all the same. The choice
    /// is random but the same each time, so that a larger sample holds the smaller one.
    pub fn samples(&self, caption: CaptionId, type_name: &str) -> bool {
        if self.miss_sample_percent == 0 {
            return false;
        }
        let seed = type_name
            .bytes()
            .fold(caption.0.unsigned_abs(), |seed, byte| {
                seed.wrapping_mul(257).wrapping_add(byte.into())
            });
        Xoshiro256PlusPlus::seed_from_u64(seed).random_range(0..100) < self.miss_sample_percent
    }
}

/// Rules that are ready to search with.
pub struct HitFinder<'a> {
    rules: &'a ReviewRules,
    keywords: Finder,
}

impl<'a> HitFinder<'a> {
    /// Lists the types of which a caption is a hit, each with what it holds of it.
    pub fn hits(&self, text: &str, sample_seed: CaptionId) -> Vec<(&'a str, Matches)> {
        let names = self.rules.types.iter().map(|known| known.name.as_str());
        names
            .zip(self.keywords.matches(text))
            .filter(|(name, matches)| {
                !matches.keywords.is_empty() || self.rules.samples(sample_seed, name)
            })
            .collect()
    }

    /// Tells whether the other rules give a caption the same hits, which need as many labels.
    pub fn agrees_with(&self, other: &Self, text: &str, sample_seed: CaptionId) -> bool {
        let hits = self.hits(text, sample_seed);
        hits == other.hits(text, sample_seed)
            && (hits.is_empty()
                || self.rules.double_label_percent == other.rules.double_label_percent)
    }
}
