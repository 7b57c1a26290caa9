//! The sentences of the workers' pages that a study replaces, as to translate them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::fields::{Key, Kind, Mistake, Reader};
use crate::parse::{self, Invalid};
use crate::recruitment::Recruitment;
use crate::wording::Phrase;

/// The replaced texts, by their phrases' keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacements(BTreeMap<String, String>);

impl Key for Phrase {
    fn kind(self) -> Kind {
        match self {
            Self::ConsentInvitation
            | Self::ConsentStored
            | Self::ConsentUse
            | Self::ConsentVoice
            | Self::ConsentWithdrawal => Kind::Markdown,
            _ => Kind::Line,
        }
    }

    fn label(self) -> &'static str {
        self.name()
    }

    fn help(self) -> &'static str {
        ""
    }

    fn default_text(self) -> Option<&'static str> {
        None
    }
}

impl Replacements {
    const MAX_CHARS: usize = 5_000;

    /// Reads the typed texts, or returns all their mistakes. An empty one replaces nothing.
    pub fn read(typed: &[(Phrase, String)]) -> Result<Self, Vec<Mistake<Phrase>>> {
        let mut reader = Reader::new(typed);
        let mut texts = BTreeMap::new();
        for &phrase in Phrase::VARIANTS {
            if let Some(text) = reader.optional(phrase, |typed| read_text(phrase, typed)) {
                texts.insert(phrase.name().to_owned(), text);
            }
        }
        reader.finish(|| Some(Self(texts)))
    }

    /// Returns these replacements with the typed ones in place of the old.
    pub fn with(&self, typed: &[(Phrase, String)]) -> Result<Self, Vec<Mistake<Phrase>>> {
        Self::read(&[typed, &self.texts()].concat())
    }

    pub fn get(&self, phrase: Phrase) -> Option<&str> {
        self.0.get(phrase.name()).map(String::as_str)
    }

    /// Lists the replaced phrases that say something else under the other way of recruiting.
    pub fn unsuited(&self, written_for: Recruitment, used_for: Recruitment) -> Vec<Phrase> {
        let replaced = self.texts().into_iter().map(|(phrase, _)| phrase);
        replaced
            .filter(|phrase| phrase.english(written_for) != phrase.english(used_for))
            .collect()
    }

    pub fn remove(&mut self, phrase: Phrase) {
        self.0.remove(phrase.name());
    }

    /// Lists the replaced phrases with their texts, in the order of the table.
    pub fn texts(&self) -> Vec<(Phrase, String)> {
        super::fields::texts(|phrase| self.get(phrase).map(Into::into))
    }
}

/// Refuses a placeholder that the phrase does not have, which workers would see with its braces.
fn read_text(phrase: Phrase, typed: &str) -> Result<String, Invalid> {
    let text = parse::text(typed, Replacements::MAX_CHARS)?;
    let known: Vec<_> = parse::placeholders(phrase.english(Recruitment::Prolific)).collect();
    let unknown = parse::placeholders(&text).find(|placeholder| !known.contains(placeholder));
    match unknown {
        Some(unknown) if known.is_empty() => Err(Invalid::value(
            unknown,
            "is a placeholder, and this text has none",
        )),
        Some(unknown) => Err(parse::unknown(
            unknown,
            "is not a placeholder of this text",
            known,
        )),
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_may_be_left_out_but_not_translated() {
        let read = |text: &str| Replacements::read(&[(Phrase::WordsOne, text.into())]);
        assert_eq!(
            read("ein Wort").unwrap().get(Phrase::WordsOne),
            Some("ein Wort")
        );
        assert_eq!(read(" ").unwrap(), Replacements::default());
        assert_eq!(
            read("{Anzahl} Wort").unwrap_err()[0].problem.0,
            "“{Anzahl}” is not a placeholder of this text; the choices are {count}"
        );
    }
}
