//! Reads which option a model's reply chooses. A reply that could mean two is unreadable.

mod counts;
mod letters;
#[cfg(test)]
mod tests;
mod text;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use self::text::Text;
use super::Options;
use super::options::words_of;
use crate::models::Outcome;

/// With one of these, a model takes back what it has said.
const CORRECTING_WORDS: [&str; 3] = ["wait", "actually", "correction"];

impl Options {
    /// Returns the place of the option that a whole reply chooses.
    pub fn read_reply(&self, reply: &str) -> Option<usize> {
        let reply = without_thinking(reply)?;
        let is_correcting = |word: &str| {
            CORRECTING_WORDS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(word))
        };
        let correction = words_of(&reply)
            .filter(|word| is_correcting(word.text))
            .last();
        let standing = &reply[correction.map_or(0, |word| word.start)..];

        // An answer that is set apart decides, whatever else the explanation names.
        let stated =
            stated_answers(standing).filter_map(|answer| self.choice_in(&Text::new(answer)));
        let set_apart = stated.chain(self.only_bare_line(standing)).collect_vec();
        if set_apart.is_empty() {
            return self.choice_in(&Text::new(&reply));
        }
        set_apart.into_iter().all_equal_value().ok()
    }

    /// Reads a reply that was cut off. It must have begun with its letter, since the rest might have
    /// chosen otherwise, and a “1” might have been a “10”.
    pub fn read_cut_off_reply(&self, reply: &str) -> Option<usize> {
        let opening = letters::opening_letter(self, &Text::new(&without_thinking(reply)?))?;
        self.read_reply(reply)
            .filter(|&choice| choice == opening && self.counts().is_none())
    }

    fn choice_in(&self, text: &Text<'_>) -> Option<usize> {
        match self.counts() {
            Some(counts) => counts::choice_in(&counts, text),
            None => letters::choice_in(self, text),
        }
    }

    /// Returns the choice of the first line, if that holds nothing else and no other line is like it.
    fn only_bare_line(&self, reply: &str) -> Option<usize> {
        let bare_choice = |line: &str| {
            let text = Text::new(line);
            let choice = self.choice_in(&text)?;
            let option = &self.words()[choice];
            let is_bare = text.comparable.len() == 1 || text.comparable[1..] == option[..];
            is_bare.then_some(choice)
        };
        let mut lines = reply.lines();
        let first = bare_choice(lines.next()?)?;
        lines
            .filter_map(bare_choice)
            .all(|choice| choice == first)
            .then_some(first)
    }
}

fn without_thinking(reply: &str) -> Option<String> {
    Some(Outcome::of_content(reply).ok()?.nfc().collect())
}

/// Returns the rest of the sentence after each “answer:” or “answer is”.
fn stated_answers(reply: &str) -> impl Iterator<Item = &str> {
    let markers = words_of(reply).filter(|word| word.text.eq_ignore_ascii_case("answer"));
    markers.filter_map(|marker| {
        let rest = reply[marker.end()..].trim_start_matches([' ', '*']);
        let rest = rest.strip_prefix(':').or_else(|| rest.strip_prefix("is"))?;
        let line = rest
            .trim_start_matches([':', '*', ' ', '\n'])
            .lines()
            .next()?;
        line.split(". ").next()?.split(';').next()
    })
}
