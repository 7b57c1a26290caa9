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
use crate::models::Said;

/// With one of these at the start of a sentence, a model takes back what it has said.
const CORRECTING_WORDS: [&str; 3] = ["wait", "actually", "correction"];
const INTERJECTIONS: [&str; 6] = ["but", "oh", "hmm", "no", "well", "sorry"];
/// With one of these, a model that has declined to answer goes on to choose all the same.
const GUESSING_WORDS: [&str; 12] = [
    "guess", "estimate", "choose", "pick", "think", "likely", "probably", "perhaps", "maybe",
    "seems", "appears", "appear",
];
/// With one of these, a remark in brackets offers a second answer.
const HEDGING_WORDS: [&str; 14] = [
    "or", "maybe", "perhaps", "possibly", "possible", "also", "too", "equally", "if", "could",
    "might", "may", "wait", "actually",
];
/// A model announces its choice with “answer”, or with one of each of these, as in “best caption”.
const PRAISING_WORDS: [&str; 2] = ["best", "correct"];
const WORDS_FOR_OPTION: [&str; 5] = ["caption", "option", "choice", "match", "description"];
/// After one of these, what is announced is not the choice.
const RUNNER_UP_WORDS: [&str; 5] = ["second", "next", "wrong", "incorrect", "tempting"];

/// What follows one of these is the reason for an answer, or the next field of structured output.
const ENDS_OF_ANSWER: [&str; 5] = [". ", ";", " since ", " because ", "\","];

impl Options {
    /// Returns the place of the option that a whole reply chooses.
    pub fn read_reply(&self, reply: &str) -> Option<usize> {
        let said = Said::without_markup(reply).ok()?;
        if said.declines() && !offers_a_choice(&said.text) {
            return None;
        }
        if said.boxed.is_empty() {
            return self.read_prose(&said.text);
        }
        let mut choices = said.boxed.iter().map(|part| self.read_prose(part));
        choices.all_equal_value().ok()?
    }

    fn read_prose(&self, prose: &str) -> Option<usize> {
        let reply: String = prose.nfc().collect();
        let text = Text::new(&reply);
        let correction = (0..text.words.len()).rfind(|&at| is_correction(&text, at));
        let standing = &reply[correction.map_or(0, |at| text.words[at].start)..];

        // An answer that is set apart decides, whatever else the explanation names.
        let stated = stated_answers(standing).into_iter().filter_map(|answer| {
            self.choice_in(&Text::new(answer))
                .or_else(|| self.choice_in(&Text::new(before_explanation(answer)?)))
        });
        let set_apart = stated.chain(self.only_bare_line(standing)).collect_vec();
        if set_apart.is_empty() {
            return self.choice_in(&text);
        }
        set_apart.into_iter().all_equal_value().ok()
    }

    /// Reads a reply that was cut off. It must be closed structured output, or have begun with its
    /// letter, since the rest might have chosen otherwise, and a “1” might have been a “10”.
    pub fn read_cut_off_reply(&self, reply: &str) -> Option<usize> {
        let text = Said::in_reply(reply).ok()?.text;
        if text.starts_with('{') && text.ends_with('}') {
            return self.read_reply(reply);
        }
        let start = text.strip_prefix("Answer:").unwrap_or(&text);
        let opening = letters::opening_letter(self, &Text::new(start))?;
        self.read_reply(reply)
            .filter(|&choice| choice == opening && self.counts().is_none())
    }

    fn choice_in(&self, text: &Text<'_>) -> Option<usize> {
        match self.counts() {
            Some(counts) => counts::choice_in(self, &counts, text),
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

/// Tells “…, so I'll guess 1” from “Please upload one”, in a reply that opens by declining.
fn offers_a_choice(reply: &str) -> bool {
    let text = Text::new(reply);
    let is_letter =
        |at: usize| matches!(text.words[at].text.as_bytes(), [b'A'..=b'H' | b'J'..=b'Z']);
    let stands_alone = |at: usize| at + 1 == text.words.len() && text.begins_sentence(at);
    !stated_answers(reply).is_empty()
        || (0..text.words.len())
            .any(|at| text.is_one_of(at, &GUESSING_WORDS) || is_letter(at) || stands_alone(at))
}

fn is_correction(text: &Text<'_>, at: usize) -> bool {
    let follows_interjection =
        at > 0 && text.is_one_of(at - 1, &INTERJECTIONS) && text.begins_sentence(at - 1);
    text.is_one_of(at, &CORRECTING_WORDS) && (text.begins_sentence(at) || follows_interjection)
}

/// Returns the “6” of “6 (3 on each side)”, but nothing for “6 (or perhaps 7)”.
fn before_explanation(answer: &str) -> Option<&str> {
    let (before, rest) = answer.split_once(" (")?;
    let (inside, after) = rest.split_once(')').unwrap_or((rest, ""));
    let inside = Text::new(inside);
    let explains = inside.words.len() > 2
        && !(0..inside.words.len()).any(|at| inside.is_one_of(at, &HEDGING_WORDS));
    (explains && Text::new(after).words.is_empty()).then_some(before)
}

/// Returns the rest of the sentence after each “answer:”, “answer is” or “best caption is”.
fn stated_answers(reply: &str) -> Vec<&str> {
    let text = Text::new(reply);
    let is_marker = |&at: &usize| {
        let start = at - usize::from(text.follows_one_of(at, &PRAISING_WORDS));
        let is_runner_up = start > 0 && text.is_one_of(start - 1, &RUNNER_UP_WORDS);
        let is_praised = start < at && text.is_one_of(at, &WORDS_FOR_OPTION);
        (is_praised || text.is_one_of(at, &["answer"])) && !is_runner_up
    };
    let stated = |at: usize| {
        // The quotation marks are those of structured output.
        let rest = reply[text.words[at].end()..].trim_start_matches([' ', '*', '"']);
        let rest = rest.strip_prefix(':').or_else(|| rest.strip_prefix("is"))?;
        let line = rest
            .trim_start_matches([':', '*', ' ', '\n'])
            .lines()
            .next()?;
        let ends = ENDS_OF_ANSWER.iter().filter_map(|end| line.find(end));
        Some(&line[..ends.min().unwrap_or(line.len())])
    };
    (0..text.words.len())
        .filter(is_marker)
        .filter_map(stated)
        .collect()
}
