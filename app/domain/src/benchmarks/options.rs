//! An item's options, the words in which they differ, and the question that a model is asked.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::models::prompts::Prompt;
use crate::parse::{self, Invalid};
use crate::words::NUMBER_WORDS;

/// Each option has a letter, and the console keeps Z for Undo.
const MAX_OPTIONS: usize = 25;
const MAX_OPTION_CHARS: usize = 2_000;
const MAX_QUESTION_CHARS: usize = 10_000;

/// The captions to choose from. There are at least two.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredOptions", into = "StoredOptions")]
pub struct Options {
    texts: Vec<String>,
    /// What the options answer, if they are no captions.
    question: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredOptions {
    Captions(Vec<String>),
    Answers {
        question: String,
        texts: Vec<String>,
    },
}

impl From<StoredOptions> for Options {
    fn from(stored: StoredOptions) -> Self {
        let (texts, question) = match stored {
            StoredOptions::Captions(texts) => (texts, None),
            StoredOptions::Answers { question, texts } => (texts, Some(question)),
        };
        Self { texts, question }
    }
}

impl From<Options> for StoredOptions {
    fn from(Options { texts, question }: Options) -> Self {
        match question {
            Some(question) => Self::Answers { question, texts },
            None => Self::Captions(texts),
        }
    }
}

/// Options that differ only by a count.
pub(super) struct Counts {
    /// There is one for each option.
    pub numbers: Vec<usize>,
    /// This is the place of the number among an option's words.
    pub place: usize,
}

impl Options {
    pub fn new(texts: &[String]) -> Result<Self, Invalid> {
        if !(2..=MAX_OPTIONS).contains(&texts.len()) {
            return Err(Invalid(format!(
                "an item needs 2 to {MAX_OPTIONS} options, and this has {}",
                texts.len()
            )));
        }
        let one_line = |text: &String| {
            let line = text.split_whitespace().join(" ").nfc().collect::<String>();
            parse::line(&line, MAX_OPTION_CHARS).map_err(|problem| {
                Invalid::value(text, format_args!("cannot be an option: {problem}"))
            })
        };
        Ok(Self {
            texts: texts.iter().map(one_line).try_collect()?,
            question: None,
        })
    }

    /// Makes them the answers to this question, unless it is blank.
    pub fn with_question(self, typed: &str) -> Result<Self, Invalid> {
        let question = parse::text(typed, MAX_QUESTION_CHARS)
            .map_err(|problem| Invalid(format!("question: {problem}")))?;
        Ok(Self {
            question: Some(question).filter(|question| !question.is_empty()),
            ..self
        })
    }

    pub fn question(&self) -> Option<&str> {
        self.question.as_deref()
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Returns the letter of the option in this place.
    pub fn letter(place: usize) -> char {
        ('A'..='Z').nth(place).unwrap_or('?')
    }

    /// Returns what is left of an option without the words that all options begin and end with.
    pub fn differing_words(&self, place: usize) -> String {
        let words = self.words();
        let shortest = words.iter().map(Vec::len).min().unwrap_or(0);
        let start = (0..shortest)
            .take_while(|&at| words.iter().map(|option| &option[at]).all_equal())
            .count();
        let end = (1..=shortest - start)
            .take_while(|&back| {
                words
                    .iter()
                    .map(|option| &option[option.len() - back])
                    .all_equal()
            })
            .count();
        words[place][start..words[place].len() - end].join(" ")
    }

    /// Says what kind of answer an option is: its count, or else the words in which it differs.
    pub fn kind_of(&self, place: usize) -> String {
        self.counts().map_or_else(
            || self.differing_words(place),
            |counts| counts.numbers[place].to_string(),
        )
    }

    /// Returns the options in another order, which lists their places in this one.
    pub fn in_order(&self, order: &[usize]) -> Self {
        Self {
            texts: order
                .iter()
                .map(|&place| self.texts[place].clone())
                .collect(),
            question: self.question.clone(),
        }
    }

    /// Tells whether a model is asked for a number, and not for a letter.
    pub fn are_counts(&self) -> bool {
        self.counts().is_some()
    }

    /// Returns what a generative model is asked beside the photo.
    pub fn prompt(&self) -> Prompt {
        if let Some(counts) = self.counts() {
            return self.prompt_for_count(&counts);
        }
        let letters = (0..self.texts.len()).map(|place| Self::letter(place).to_string());
        let mut lines = letters
            .clone()
            .zip(&self.texts)
            .map(|(letter, text)| format!("({letter}) {text}"));
        let asked = self
            .question()
            .unwrap_or("Which caption fits this image best?");
        let question = format!("{asked}\n{}", lines.join("\n"));
        Prompt::for_choice(&question, "the letter", letters.collect())
    }

    fn prompt_for_count(&self, Counts { numbers, place }: &Counts) -> Prompt {
        let sorted = numbers.iter().sorted().collect_vec();
        let allowed = if sorted
            .iter()
            .tuple_windows()
            .all(|(low, high)| *low + 1 == **high)
        {
            format!(
                "a number from {} to {}",
                sorted[0],
                sorted[sorted.len() - 1]
            )
        } else {
            format!("one of the numbers {}", sorted.iter().join(", "))
        };
        // The option with the highest count has the plural.
        let highest = &self.texts[numbers.iter().position_max().unwrap_or(0)];
        let number = words_of(highest)
            .nth(*place)
            .map_or(0..0, |word| word.start..word.end());
        let before = &highest[..number.start];
        let after = &highest[number.end..];
        let question = if before.is_empty() && after.starts_with(' ') {
            format!("How many{} are in this image?", after.trim_end_matches('.'))
        } else {
            format!("Which number completes this caption of the image?\n{before}___{after}")
        };
        let answers = sorted.iter().map(ToString::to_string).collect();
        Prompt::for_choice(&question, &allowed, answers)
    }

    pub(super) fn words(&self) -> Vec<Vec<String>> {
        let comparable = |text: &String| words_of(text).map(Word::comparable).collect();
        self.texts.iter().map(comparable).collect()
    }

    pub(super) fn counts(&self) -> Option<Counts> {
        // A question for a count would take the place of the item's own.
        if self.question.is_some() {
            return None;
        }
        let words = self.words();
        let length = words.iter().map(Vec::len).all_equal_value().ok()?;
        // “1 box” and “2 boxes” differ only by a count too.
        let differs = |&at: &usize| {
            !words
                .iter()
                .map(|option| option[at].trim_end_matches(['e', 's']))
                .all_equal()
        };
        let place = (0..length).filter(differs).exactly_one().ok()?;
        let numbers: Vec<_> = words
            .iter()
            .map(|option| number_in(&option[place]))
            .collect::<Option<_>>()?;
        numbers
            .iter()
            .all_unique()
            .then_some(Counts { numbers, place })
    }
}

/// A run of letters and digits in an option or a reply.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Word<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// Returns it in lower case, and “an” as “a”, since a model may mend an option's “a armchair”.
    pub fn comparable(self) -> String {
        match self.text.to_lowercase() {
            article if article == "an" => "a".into(),
            other => other,
        }
    }
}

pub(super) fn words_of(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(char::is_alphanumeric)?;
        // Chinese puts no space before the letter of an option.
        let is_ideographic = |c: char| c >= '\u{2E80}';
        let begins_ideographic = text[start..].starts_with(is_ideographic);
        let length = text[start..]
            .find(|c: char| !c.is_alphanumeric() || is_ideographic(c) != begins_ideographic);
        end = length.map_or(text.len(), |length| start + length);
        Some(Word {
            text: &text[start..end],
            start,
        })
    })
}

/// Reads a word in lower case as a number, in digits or in English.
pub(super) fn number_in(word: &str) -> Option<usize> {
    word.parse()
        .ok()
        .or_else(|| NUMBER_WORDS.iter().position(|known| *known == word))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn options(texts: &[&str]) -> Options {
        Options::new(&texts.iter().map(|&text| text.into()).collect_vec()).unwrap()
    }

    #[test]
    fn options_are_lettered_unless_they_differ_only_by_a_count() {
        for (texts, prompt) in [
            (
                &["A cat on a box", "A cat under a box"][..],
                "Which caption fits this image best?\n(A) A cat on a box\n(B) A cat under a box\nReply with one line: \"Answer:\" and then the letter.",
            ),
            (
                &["1 light box", "3 light boxes", "2 light boxes"],
                "How many light boxes are in this image?\nReply with one line: \"Answer:\" and then a number from 1 to 3.",
            ),
            (
                &["A photo of two cats.", "A photo of four cats."],
                "Which number completes this caption of the image?\nA photo of ___ cats.\nReply with one line: \"Answer:\" and then one of the numbers 2, 4.",
            ),
            (
                &["2 cats", "3 dogs"],
                "Which caption fits this image best?\n(A) 2 cats\n(B) 3 dogs\nReply with one line: \"Answer:\" and then the letter.",
            ),
        ] {
            assert_eq!(options(texts).prompt().text, prompt);
        }
    }

    #[test]
    fn an_items_own_question_is_asked_in_any_order_of_its_options() {
        let ages = options(&["3", "40"])
            .with_question("How old is it?")
            .unwrap();
        let prompt = ages.in_order(&[1, 0]).prompt().text;
        assert!(
            prompt.starts_with("How old is it?\n(A) 40\n(B) 3\n"),
            "{prompt}"
        );
    }

    #[test]
    fn the_kind_of_an_option_is_what_sets_it_apart() {
        let spatial = options(&[
            "A cat to the left of a box",
            "A cat on a box",
            "A cat to the right of a box",
        ]);
        assert_eq!(
            [spatial.kind_of(0), spatial.kind_of(1)],
            ["to the left of", "on"]
        );
        assert_eq!(options(&["one cup", "two cups"]).kind_of(1), "2");
        let nested = options(&["a dog", "a dog a dog"]);
        assert_eq!([nested.kind_of(0), nested.kind_of(1)], ["", "a dog"]);
    }
}
