//! The parts of a study that decide which hits it has, and how many labels each needs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::id::CaptionId;
use crate::study::Settings;
use crate::study::lexicon::{Lexicon, ReasoningType};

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

    /// Tells whether a caption without a keyword of this type is reviewed all the same. The choice
    /// is random but the same each time, so that a larger sample holds the smaller one.
    pub fn samples(&self, caption: CaptionId, type_name: &str) -> bool {
        let seed = type_name
            .bytes()
            .fold(caption.0.unsigned_abs(), |seed, byte| {
                seed.wrapping_mul(257).wrapping_add(byte.into())
            });
        Xoshiro256PlusPlus::seed_from_u64(seed).random_range(0..100) < self.miss_sample_percent
    }
}

/// The parts of the rules that an edit sets. It leaves the rest to any change that is ahead of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RulesEdit {
    types: Option<Vec<ReasoningType>>,
    double_label_percent: Option<usize>,
    miss_sample_percent: Option<usize>,
}

impl RulesEdit {
    /// Sets every part.
    pub fn to(new: ReviewRules) -> Self {
        Self {
            types: Some(new.types),
            double_label_percent: Some(new.double_label_percent),
            miss_sample_percent: Some(new.miss_sample_percent),
        }
    }

    /// Sets the parts that differ.
    pub fn between(old: &ReviewRules, new: ReviewRules) -> Self {
        let all = Self::to(new);
        Self {
            types: all.types.filter(|types| *types != old.types),
            double_label_percent: all
                .double_label_percent
                .filter(|&percent| percent != old.double_label_percent),
            miss_sample_percent: all
                .miss_sample_percent
                .filter(|&percent| percent != old.miss_sample_percent),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn applied_to(&self, old: &ReviewRules) -> ReviewRules {
        ReviewRules {
            types: self.types.as_ref().unwrap_or(&old.types).clone(),
            double_label_percent: self
                .double_label_percent
                .unwrap_or(old.double_label_percent),
            miss_sample_percent: self.miss_sample_percent.unwrap_or(old.miss_sample_percent),
        }
    }
}
