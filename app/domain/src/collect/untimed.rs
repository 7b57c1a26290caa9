//! How long work can have taken when no script timed it.
//!
//! Nothing tells such work from a break, so what was written sets a limit. The limit is far above
//! what a slow writer needs. A stretch far beyond it surely held a break, and earns an ordinary time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::activity::Span;
use super::draft::Draft;
use crate::words::{count_characters, words};

/// How long someone takes.
struct Speed {
    millis_per_word: u64,
    /// For scripts in which Tacit cannot count words.
    millis_per_character: u64,
    /// Short captions of hard photos take more looking than writing.
    percent_of_estimate: u64,
}

const SLOW: Speed = Speed {
    millis_per_word: 10_000,
    millis_per_character: 2_000,
    percent_of_estimate: 150,
};
const ORDINARY: Speed = Speed {
    millis_per_word: 3_000,
    millis_per_character: 600,
    percent_of_estimate: 100,
};

/// What was written during one stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NewText {
    boxes_begun: u64,
    words: u64,
    characters: u64,
}

impl NewText {
    /// Adds what one item has gained.
    pub fn add(&mut self, before: &Draft, after: &Draft) {
        let mut old = BTreeMap::new();
        for word in words(&before.text) {
            *old.entry(word).or_insert(0_usize) += 1;
        }
        for word in words(&after.text) {
            if let Some(left @ 1..) = old.get_mut(word) {
                *left -= 1;
            } else {
                self.words += 1;
                self.characters += count_characters(word) as u64;
            }
        }
        // A box that comes with a text is begun by its choice.
        let is_first_choice = before.choice.is_none() && after.choice.is_some();
        self.boxes_begun += u64::from(is_first_choice || before.is_blank() && !after.is_blank());
    }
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
        let limit = self.time_for(text, &SLOW);
        let held_a_break = end.saturating_sub(start) > limit.saturating_mul(2);
        let longest = if held_a_break {
            self.time_for(text, &ORDINARY)
        } else {
            limit
        };
        Span {
            start: start.max(end.saturating_sub(longest)),
            end,
            position: None,
        }
    }

    fn time_for(self, text: NewText, speed: &Speed) -> u32 {
        let estimate = text.boxes_begun * u64::from(self.estimate_per_box_millis);
        let work = (estimate * speed.percent_of_estimate / 100)
            .max(text.words * speed.millis_per_word)
            .max(text.characters * speed.millis_per_character);
        let millis = u64::from(self.idle_after_millis) + work;
        millis.try_into().unwrap_or(u32::MAX)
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

    fn credited_seconds(before: &str, after: &str, seconds: u32) -> u32 {
        let mut text = NewText::default();
        text.add(&Draft::of_text(before), &Draft::of_text(after));
        let span = PACE.credited(text, 0, seconds * 1000);
        (span.end - span.start) / 1000
    }

    #[test]
    fn the_limit_grows_with_what_is_new_and_a_night_earns_an_ordinary_time() {
        for (before, after, limit, in_a_night) in [
            ("a dog", "a dog", 120, 120),
            ("a big dog", "a dog", 120, 120),
            ("a dog in the sun", "A dog in the sun.", 120 + 20, 120 + 6),
            ("", "a dog", 120 + 90, 120 + 60),
            ("", &"dog ".repeat(30), 120 + 300, 120 + 90),
            ("", &"ก".repeat(200), 120 + 400, 120 + 120),
        ] {
            assert_eq!(credited_seconds(before, after, limit + 1), limit, "{after}");
            assert_eq!(
                credited_seconds(before, after, 8 * 3600),
                in_a_night,
                "{after}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_insertion_is_all_that_is_new(start in "(a |é |猫){0,6}", added in "(a |é |猫){0,6}", end in "(a |é |猫){0,6}") {
            let mut text = NewText::default();
            text.add(&Draft::of_text(format!("{start}{end}")), &Draft::of_text(format!("{start}{added}{end}")));
            prop_assert_eq!(text.words, words(&added).count() as u64);
        }
    }
}
