//! What workers read. Pages and scripts take every sentence from a study's [`Wording`].

mod phrases;

use serde::{Deserialize, Serialize};

pub use self::phrases::Phrase;
#[cfg(feature = "server")]
pub use self::phrases::{Section, ShownIf};
use crate::length::{LengthError, LengthRule};

/// The text of each phrase in one study, and the language that it is in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wording {
    /// This is a BCP 47 tag.
    pub language: String,
    pub is_right_to_left: bool,
    texts: Vec<PhraseText>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PhraseText {
    key: String,
    text: String,
}

/// The value that takes the place of `{name}` in a phrase, after that name.
pub type Filling<'a> = (&'static str, &'a dyn std::fmt::Display);

impl Wording {
    /// Returns the phrase as it stands. One that a script was not given shows as its key.
    pub fn get(&self, phrase: Phrase) -> String {
        let key: &str = phrase.into();
        let found = self.texts.iter().find(|known| known.key == key);
        found.map_or(key, |found| &found.text).to_owned()
    }

    /// Returns the phrase with values in place of its placeholders.
    pub fn fill(&self, phrase: Phrase, fillings: &[Filling<'_>]) -> String {
        fillings
            .iter()
            .fold(self.get(phrase), |text, (name, value)| {
                text.replace(&format!("{{{name}}}"), &value.to_string())
            })
    }

    /// Fills `{count}` into the phrase for `one` thing, or into that for any `other` number.
    pub fn count(&self, count: usize, one: Phrase, other: Phrase) -> String {
        self.fill(if count == 1 { one } else { other }, &[("count", &count)])
    }

    pub fn words(&self, count: usize) -> String {
        self.count(count, Phrase::WordsOne, Phrase::Words)
    }

    pub fn characters(&self, count: usize) -> String {
        self.count(count, Phrase::CharactersOne, Phrase::Characters)
    }

    /// States a length rule in a few words, as under an empty box.
    pub fn short_rule(&self, rule: LengthRule) -> String {
        let least = match (rule.only_characters(), rule.max_words) {
            (Some(min), _) => self.characters(min),
            (None, None) => self.words(rule.min_words),
            (None, Some(max)) => {
                let most = self.words(max);
                return self.fill(
                    Phrase::Between,
                    &[("min", &rule.min_words), ("length", &most)],
                );
            }
        };
        self.fill(Phrase::AtLeast, &[("length", &least)])
    }

    pub fn length_error(&self, error: LengthError) -> String {
        let (phrase, limit, count) = match error {
            LengthError::TooFewWords { words, min } => (Phrase::TooShort, self.words(min), words),
            LengthError::TooManyWords { words, max } => (Phrase::TooLong, self.words(max), words),
            LengthError::TooFewCharacters { characters, min } => {
                (Phrase::TooShort, self.characters(min), characters)
            }
            LengthError::TooManyCharacters => return self.get(Phrase::FarTooLong),
        };
        self.fill(phrase, &[("length", &limit), ("count", &count)])
    }
}

#[cfg(feature = "server")]
impl Wording {
    /// Takes the text of each phrase from `text_of`.
    pub fn new<'a>(
        language: &crate::language::Language,
        text_of: impl Fn(Phrase) -> &'a str,
    ) -> Self {
        let mut wording = Self {
            language: language.to_string(),
            is_right_to_left: language.is_right_to_left(),
            texts: Vec::new(),
        };
        let with_text = |&phrase: &Phrase| PhraseText {
            key: <&str>::from(phrase).into(),
            text: wording.shown(text_of(phrase)),
        };
        wording.texts = <Phrase as strum::VariantArray>::VARIANTS
            .iter()
            .map(with_text)
            .collect();
        wording
    }

    /// Returns a researcher's plain text as a page in this language must hold it.
    pub fn shown(&self, text: &str) -> String {
        if self.is_right_to_left {
            crate::language::with_numbers_left_to_right(text)
        } else {
            text.to_owned()
        }
    }

    /// Returns the built-in wording, for a page whose study is not known.
    pub fn english(recruitment: crate::recruitment::Recruitment) -> Self {
        Self::new(&crate::language::Language::english(), |phrase| {
            phrase.english(recruitment)
        })
    }

    /// Keeps only the phrases that a page's script shows, since they are sent with the page.
    pub fn for_script(&self, section: Section) -> Self {
        let mut wording = self.clone();
        wording.texts.retain(|known| {
            known
                .key
                .parse()
                .is_ok_and(|phrase: Phrase| phrase.section() == section)
        });
        wording
    }

    /// States a length rule in whole sentences, as under the instructions.
    pub fn rule(&self, rule: LengthRule) -> String {
        let phrase = match rule.max_words {
            Some(_) => Phrase::RuleWithMaximum,
            None => Phrase::Rule,
        };
        let first = self.fill(phrase, &[("rule", &self.short_rule(rule))]);
        match rule.min_characters {
            Some(min) if rule.only_characters().is_none() => {
                let more = self.fill(
                    Phrase::RuleForCharacters,
                    &[("length", &self.characters(min))],
                );
                format!("{first} {more}")
            }
            _ => first,
        }
    }

    /// Writes a time in seconds, or from one minute on in minutes, which are rounded up.
    pub fn duration(&self, duration: std::time::Duration) -> String {
        match usize::try_from(duration.as_secs()).unwrap_or(usize::MAX) {
            seconds @ 0..60 => self.count(seconds, Phrase::SecondsOne, Phrase::Seconds),
            seconds => self.count(seconds.div_ceil(60), Phrase::MinutesOne, Phrase::Minutes),
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;
    use crate::recruitment::Recruitment;
    use crate::tasks::Task;
    use crate::words::{MAX_CAPTION_CHARS, grouped};

    #[test]
    fn only_a_prolific_study_mentions_prolific_and_none_mentions_a_bonus() {
        for (task, &phrase, &recruitment) in
            itertools::iproduct!(Task::VARIANTS, Phrase::VARIANTS, Recruitment::VARIANTS)
        {
            let text = task.english(phrase, recruitment).to_lowercase();
            assert!(!text.contains("bonus"), "{phrase:?}");
            let may_mention =
                recruitment == Recruitment::Prolific || phrase.shown_if() == ShownIf::Prolific;
            assert!(may_mention || !text.contains("prolific"), "{phrase:?}");
        }
    }

    #[test]
    fn rules_and_their_errors_read_as_sentences() {
        let wording = Wording::english(Recruitment::Open);
        let both = LengthRule {
            min_words: 5,
            max_words: Some(9),
            min_characters: Some(20),
        };
        assert_eq!(
            wording.rule(both),
            "Write as much as the instructions call for, and use 5 to 9 words for each photo. Also use at least 20 characters, not counting spaces."
        );
        let error = LengthError::TooFewWords { words: 0, min: 1 };
        assert_eq!(
            wording.length_error(error),
            "Write at least 1 word. This has 0."
        );
        let far_too_long = wording.length_error(LengthError::TooManyCharacters);
        assert!(far_too_long.contains(&grouped(MAX_CAPTION_CHARS)));
    }
}
