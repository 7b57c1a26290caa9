//! How long work can have taken when no script timed it.
//!
//! Nothing tells such work from a break, so what was written sets a limit. The limit is far above
//! what a slow writer needs, and far below a night.

use serde::{Deserialize, Serialize};

use super::activity::Span;
use crate::words::{count_characters, count_words};

/// Six words a minute.
const MILLIS_PER_WORD: u64 = 10_000;
/// The same pace for scripts in which Tacit cannot count words.
const MILLIS_PER_CHARACTER: u64 = 2_000;

/// What was written during one stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NewText {
    boxes_begun: u64,
    words: u64,
    characters: u64,
}

impl NewText {
    /// Adds what one box has gained. Text that it had at either end already is not new.
    pub fn add(&mut self, before: &str, after: &str) {
        let start = common_bytes(before.chars(), after.chars());
        let (old, new) = (&before[start..], &after[start..]);
        let added = &new[..new.len() - common_bytes(old.chars().rev(), new.chars().rev())];
        self.boxes_begun += u64::from(before.is_empty() && !after.is_empty());
        self.words += count_words(added) as u64;
        self.characters += count_characters(added) as u64;
    }
}

fn common_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let common = one.zip(other).take_while(|(one, other)| one == other);
    common.map(|(same, _)| same.len_utf8()).sum()
}

/// The study's times, from which the limit follows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pace {
    pub idle_after_millis: u32,
    /// The estimate for the whole page, divided among its boxes.
    pub estimate_per_box_millis: u32,
}

impl Pace {
    /// Returns the part of the time from `start` to `end` that is credited for this text.
    pub fn credited(self, text: NewText, start: u32, end: u32) -> Span {
        // Short captions of hard photos take more looking than writing.
        let by_estimate = text.boxes_begun * u64::from(self.estimate_per_box_millis) * 3 / 2;
        let by_length = (text.words * MILLIS_PER_WORD).max(text.characters * MILLIS_PER_CHARACTER);
        let limit = u64::from(self.idle_after_millis) + by_estimate.max(by_length);
        Span {
            start: start.max(end.saturating_sub(limit.try_into().unwrap_or(u32::MAX))),
            end,
            position: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    const PACE: Pace = Pace {
        idle_after_millis: 120_000,
        estimate_per_box_millis: 60_000,
    };
    const NIGHT: u32 = 8 * 3_600_000;

    fn seconds_in_a_night(before: &str, after: &str) -> u32 {
        let mut text = NewText::default();
        text.add(before, after);
        let span = PACE.credited(text, 0, NIGHT);
        (span.end - span.start) / 1000
    }

    #[test]
    fn the_limit_grows_with_what_is_new() {
        assert_eq!(seconds_in_a_night("a dog", "a dog"), 120);
        assert_eq!(seconds_in_a_night("a big dog", "a dog"), 120);
        assert_eq!(seconds_in_a_night("a dog", "a big red dog"), 120 + 20);
        assert_eq!(seconds_in_a_night("", "a dog"), 120 + 90);
        assert_eq!(seconds_in_a_night("", &"dog ".repeat(30)), 120 + 300);
        assert_eq!(seconds_in_a_night("", &"ก".repeat(100)), 120 + 200);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_insertion_is_all_that_is_new(start in "[aé猫]{0,6}", added in "[aé猫]{0,6}", end in "[aé猫]{0,6}") {
            let mut text = NewText::default();
            text.add(&format!("{start}{end}"), &format!("{start}{added}{end}"));
            prop_assert_eq!(text.characters, added.chars().count() as u64);
        }
    }
}
