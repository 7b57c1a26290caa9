//! Hits of one type, by what their labels come to.

use std::iter::Sum;

use crate::review::label::Verdict;
use crate::words::plural;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HitCounts {
    pub true_hits: usize,
    pub false_hits: usize,
    /// Hits labelled unsure, or disputed.
    pub unsure: usize,
    pub unlabelled: usize,
    pub outside_sample: OutsideSample,
}

/// The labelled hits that are in no random sample, and so say nothing of the unlabelled ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutsideSample {
    true_hits: usize,
    false_hits: usize,
    unsure: usize,
}

impl OutsideSample {
    pub fn add(&mut self, verdict: Option<Verdict>, hits: usize) {
        match verdict {
            Some(Verdict::True) => self.true_hits += hits,
            Some(Verdict::False) => self.false_hits += hits,
            Some(Verdict::Unsure) => self.unsure += hits,
            None => {}
        }
    }

    pub fn hits(&self) -> usize {
        self.true_hits + self.false_hits + self.unsure
    }

    /// Says what follows from such labels, if there are any.
    pub fn explanation(&self) -> Option<String> {
        (self.hits() > 0).then(|| {
            format!(
                "Unlabelled hits are estimated only from the labelled front of the review queue, which is a random sample. That leaves out {}, as when labels were chosen, many hits were skipped, or keywords or captions came later. Labelling on in the queue mends this.",
                plural(self.hits(), "labelled hit")
            )
        })
    }
}

impl HitCounts {
    /// Counts this many more hits with this verdict, or with none.
    pub fn add(&mut self, verdict: Option<Verdict>, hits: usize) {
        match verdict {
            Some(Verdict::True) => self.true_hits += hits,
            Some(Verdict::False) => self.false_hits += hits,
            Some(Verdict::Unsure) => self.unsure += hits,
            None => self.unlabelled += hits,
        }
    }

    pub fn hits(&self) -> usize {
        self.labelled() + self.unlabelled
    }

    pub fn labelled(&self) -> usize {
        self.decided() + self.unsure
    }

    /// Returns how many hits are true or false.
    pub fn decided(&self) -> usize {
        self.true_hits + self.false_hits
    }

    /// Tells whether some hits are true or false, and would have to speak for others that are not.
    pub fn needs_sample(&self) -> bool {
        self.labelled() > 0 && self.decided() < self.hits()
    }

    /// Returns the counts as if only the random sample had labels.
    pub fn by_sample(self) -> Self {
        let outside = self.outside_sample;
        Self {
            true_hits: self.true_hits - outside.true_hits,
            false_hits: self.false_hits - outside.false_hits,
            unsure: self.unsure - outside.unsure,
            unlabelled: self.unlabelled + outside.hits(),
            outside_sample: OutsideSample::default(),
        }
    }
}

impl Sum for HitCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, more| Self {
            true_hits: sum.true_hits + more.true_hits,
            false_hits: sum.false_hits + more.false_hits,
            unsure: sum.unsure + more.unsure,
            unlabelled: sum.unlabelled + more.unlabelled,
            outside_sample: OutsideSample {
                true_hits: sum.outside_sample.true_hits + more.outside_sample.true_hits,
                false_hits: sum.outside_sample.false_hits + more.outside_sample.false_hits,
                unsure: sum.outside_sample.unsure + more.outside_sample.unsure,
            },
        })
    }
}
