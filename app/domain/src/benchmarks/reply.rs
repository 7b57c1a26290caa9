//! Reads which option a model's reply chooses. A reply that could mean two is unreadable.

use std::ops::Range;

use itertools::Itertools;

use super::Options;
use super::options::{Counts, Word, number_in, words_of};
use crate::models::Outcome;

/// After one of these, a number, a letter or an option's text is not the answer itself.
const DENYING_WORDS: [&str; 7] = ["not", "t", "no", "than", "least", "most", "over"];
/// These change the number that comes before them, as in “two dozen”.
const MULTIPLYING_WORDS: [&str; 5] = ["dozen", "hundred", "thousand", "million", "pairs"];
const WORDS_BEFORE_LETTERS: [&str; 4] = ["option", "caption", "choice", "letter"];
/// No article or pronoun is followed by one of these.
const WORDS_AFTER_LETTERS: [&str; 6] = ["or", "and", "is", "fits", "because", "matches"];

impl Options {
    /// Returns the place of the option that a whole reply chooses.
    pub fn read_reply(&self, reply: &str) -> Option<usize> {
        let reply = Outcome::of_content(reply).ok()?;
        let stated = stated_answer(&reply).and_then(|answer| self.choice_in(&Text::new(answer)));
        stated.or_else(|| self.choice_in(&Text::new(&reply)))
    }

    /// Reads a reply that was cut off. It must have begun with its letter, since the rest might have
    /// chosen otherwise, and a “1” might have been a “10”.
    pub fn read_cut_off_reply(&self, reply: &str) -> Option<usize> {
        let reply = Outcome::of_content(reply).ok()?;
        let text = Text::new(&reply);
        let is_closed = text
            .after(text.words.first()?)
            .starts_with([')', '.', ':', '*', ']']);
        let opening = text
            .letter_at(0, self.texts().len())
            .filter(|_| is_closed)?;
        self.choice_in(&text).filter(|&choice| choice == opening)
    }

    fn choice_in(&self, text: &Text<'_>) -> Option<usize> {
        match self.counts() {
            Some(counts) if text.comparable.iter().any(|word| number_in(word).is_some()) => {
                text.count_among(&counts)
            }
            _ => self.lettered_choice_in(text),
        }
    }

    fn lettered_choice_in(&self, text: &Text<'_>) -> Option<usize> {
        let quoted = text.quoted_options(self);
        let is_quoted = |at: &usize| quoted.iter().any(|mention| mention.words.contains(at));
        let letters = (0..text.words.len())
            .filter(|at| !is_quoted(at))
            .filter_map(|at| {
                Some(Mention {
                    option: text.letter_at(at, self.texts().len())?,
                    words: at..at + 1,
                })
            });
        let mentions = letters.chain(quoted.iter().cloned()).collect_vec();
        if mentions.is_empty() {
            return self.named_by_difference(text);
        }
        if mentions
            .iter()
            .any(|mention| text.is_denied(mention.words.start))
        {
            return None;
        }
        mentions
            .iter()
            .map(|mention| mention.option)
            .all_equal_value()
            .ok()
    }

    /// Reads a reply that is only the words in which one option differs, such as “Before.”
    fn named_by_difference(&self, text: &Text<'_>) -> Option<usize> {
        // Among options such as “a hill that is not flat”, the reply “flat” could mean either.
        if self.words().iter().flatten().any(|word| word == "not") {
            return None;
        }
        let reply = text.comparable.join(" ");
        let is_named = |&place: &usize| {
            let difference = self.differing_words(place);
            difference == reply || difference.split(' ').any(|word| word == reply)
        };
        (0..self.texts().len())
            .filter(is_named)
            .exactly_one()
            .ok()
            .filter(|_| !reply.is_empty())
    }
}

/// Returns the rest of the line after the last “answer:” or “answer is”.
fn stated_answer(reply: &str) -> Option<&str> {
    let marker = words_of(reply)
        .filter(|word| word.text.eq_ignore_ascii_case("answer"))
        .last()?;
    let rest = reply[marker.end()..].trim_start_matches([' ', '*']);
    let rest = rest.strip_prefix(':').or_else(|| rest.strip_prefix("is"))?;
    rest.trim_start_matches([':', '*', ' ', '\n'])
        .lines()
        .next()
}

/// A place at which a reply names an option.
#[derive(Clone)]
struct Mention {
    option: usize,
    words: Range<usize>,
}

/// A reply, or a part of one, cut into words.
struct Text<'a> {
    whole: &'a str,
    words: Vec<Word<'a>>,
    comparable: Vec<String>,
}

impl<'a> Text<'a> {
    fn new(whole: &'a str) -> Self {
        let words = words_of(whole).collect_vec();
        Self {
            whole,
            comparable: words.iter().map(|word| word.comparable()).collect(),
            words,
        }
    }

    fn after(&self, word: &Word<'_>) -> &str {
        &self.whole[word.end()..]
    }

    fn follows_one_of(&self, at: usize, words: &[&str]) -> bool {
        at > 0 && words.contains(&self.comparable[at - 1].as_str())
    }

    fn is_denied(&self, at: usize) -> bool {
        // The “No” of “No, it is B” denies nothing after its comma.
        let is_same_phrase =
            || !self.whole[self.words[at - 1].end()..self.words[at].start].contains([',', '.']);
        self.follows_one_of(at, &DENYING_WORDS) && is_same_phrase()
    }

    /// Returns the option whose count is the only number in the text.
    fn count_among(&self, counts: &Counts) -> Option<usize> {
        let mut numbers = Vec::new();
        for (at, word) in self.comparable.iter().enumerate() {
            // In “each one” it counts nothing, unless the options go down to one.
            let is_pronoun = word == "one" && !counts.numbers.contains(&1);
            if let Some(number) = number_in(word).filter(|_| !is_pronoun) {
                let is_multiplied = self
                    .comparable
                    .get(at + 1)
                    .is_some_and(|next| MULTIPLYING_WORDS.contains(&next.as_str()));
                if self.is_denied(at) || is_multiplied {
                    return None;
                }
                numbers.push(number);
            }
        }
        let number = numbers.into_iter().all_equal_value().ok()?;
        counts.numbers.iter().position(|&count| count == number)
    }

    /// Finds the options that the text repeats word for word, but not one within a longer one.
    fn quoted_options(&self, options: &Options) -> Vec<Mention> {
        let mut found = Vec::new();
        for (option, words) in options
            .words()
            .iter()
            .enumerate()
            .filter(|(_, words)| !words.is_empty())
        {
            let starts = self
                .comparable
                .windows(words.len())
                .positions(|window| window == words);
            found.extend(starts.map(|start| Mention {
                option,
                words: start..start + words.len(),
            }));
        }
        let is_within_longer = |inner: &Mention| {
            found.iter().any(|outer| {
                outer.words.len() > inner.words.len()
                    && outer.words.start <= inner.words.start
                    && inner.words.end <= outer.words.end
            })
        };
        found
            .iter()
            .filter(|mention| !is_within_longer(mention))
            .cloned()
            .collect()
    }

    /// Returns the place of the option whose letter this word is, unless it is an ordinary word.
    fn letter_at(&self, at: usize, options: usize) -> Option<usize> {
        let word = &self.words[at];
        let letter = word.text.chars().exactly_one().ok()?;
        let place =
            (0..options).find(|&place| Options::letter(place) == letter.to_ascii_uppercase())?;
        let after = self.after(word);
        let is_letter = if self.words.len() == 1 || after.starts_with(')') {
            true
        } else if letter.is_lowercase() || is_joined_to_next_word(after) {
            false
        } else if matches!(letter, 'A' | 'I')
            && after
                .strip_prefix(' ')
                .is_some_and(|rest| !rest.starts_with(['-', '–', '(']))
        {
            let next = self.comparable.get(at + 1);
            let is_after_name = self.follows_one_of(at, &WORDS_BEFORE_LETTERS)
                && self
                    .after(&self.words[at - 1])
                    .starts_with(&format!(" {letter}"));
            is_after_name || next.is_none_or(|next| WORDS_AFTER_LETTERS.contains(&next.as_str()))
        } else {
            true
        };
        is_letter.then_some(place)
    }
}

/// Tells whether the text goes on as it does after the first letter of “C-clamp”, “I’d” or “D.C.”
fn is_joined_to_next_word(after: &str) -> bool {
    let rest = after.strip_prefix(['-', '\'', '’', '.']);
    rest.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::options::tests::options;
    use super::*;

    fn places() -> Options {
        options(&[
            "A cat under a armchair",
            "A cat on a armchair",
            "A cat to the left of a armchair",
            "A cat to the right of a armchair",
        ])
    }

    fn counts() -> Options {
        Options::new(&(2..=10).map(|count| format!("{count} hats")).collect_vec()).unwrap()
    }

    #[test]
    fn a_letter_or_an_options_text_is_read() {
        for (reply, choice) in [
            (" C", 2),
            ("b", 1),
            ("(d)", 3),
            ("**B**", 1),
            ("A.", 0),
            ("Answer: D.", 3),
            ("The answer is (A).", 0),
            ("Option A seems best", 0),
            ("A is right", 0),
            (" (C) A cat to the", 2),
            ("(B) A cat on a armchair", 1),
            ("A cat to the right of an armchair.", 3),
            ("Left.", 2),
            ("No, B", 1),
            ("<think>A, or else B.</think> C", 2),
            ("It is not A, and B is wrong too.\n**Answer:** D", 3),
            ("I'd say C, since a cat sits there.", 2),
        ] {
            assert_eq!(places().read_reply(reply), Some(choice), "{reply}");
        }
    }

    #[test]
    fn an_article_a_denial_or_two_choices_are_unreadable() {
        for reply in [
            "",
            "A cat is asleep.",
            "Caption: A cat asleep",
            "It fits well.",
            "A or B",
            "B, C",
            "E",
            "Not B",
            "It isn't (C)",
            "(A) A cat on a armchair",
            "This is not a cat on a armchair",
            "A C-clamp",
            "<think>B",
            "the",
            "A \"cat\" sleeps",
        ] {
            assert_eq!(places().read_reply(reply), None, "{reply}");
        }
        let negated = options(&["a hill that is NOT flat", "a hill that is NOT green"]);
        assert_eq!(negated.read_reply("Flat."), None);
        assert_eq!(negated.read_reply("A hill that is not flat."), Some(0));
    }

    #[test]
    fn an_option_within_a_longer_one_does_not_rival_it() {
        let nested = options(&["a dog", "a dog on a bed"]);
        assert_eq!(nested.read_reply("A dog on a bed."), Some(1));
        assert_eq!(nested.read_reply("A dog."), Some(0));
    }

    #[test]
    fn a_count_is_the_replys_only_number() {
        for (reply, choice) in [
            (" 10.", Some(8)),
            ("There are Six hats, each one red.", Some(4)),
            ("4 (four)", Some(2)),
            ("2 on the left and 3 on the right. Answer: 5", Some(3)),
            ("(B)", Some(1)),
            ("11", None),
            ("4 or 5", None),
            ("2.5", None),
            ("more than 10", None),
            ("two dozen", None),
            ("A few hats", None),
        ] {
            assert_eq!(counts().read_reply(reply), choice, "{reply}");
        }
    }

    #[test]
    fn a_cut_off_reply_must_have_begun_with_its_letter() {
        assert_eq!(places().read_cut_off_reply(" (B) A cat on"), Some(1));
        for reply in [
            "A",
            "Let me look at (B) first",
            "(A) is wrong. (B) is",
            "<think>(B)",
        ] {
            assert_eq!(places().read_cut_off_reply(reply), None, "{reply}");
        }
        assert_eq!(
            counts().read_cut_off_reply("I see 3 on the left, and"),
            None
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_sentence_that_begins_with_the_article_is_never_option_a(rest in "[k-z]{3,8}( [k-z]{3,8}){1,4}") {
            prop_assert_eq!(places().read_reply(&format!("A {rest}.")), None);
        }

        #[test]
        fn any_text_is_unreadable_or_one_of_the_options(reply in "(\\PC|answer: |[ A-E().1-9]){0,30}") {
            prop_assert!(places().read_reply(&reply).is_none_or(|choice| choice < 4));
            prop_assert!(counts().read_cut_off_reply(&reply).is_none_or(|choice| choice < 9));
        }
    }
}
