//! The language of a study's pages.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use oxilangtag::LanguageTag;

use crate::parse::Invalid;

const RIGHT_TO_LEFT_SCRIPTS: [&str; 7] = ["Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"];

/// These languages are written from right to left, unless their tag names another script.
const RIGHT_TO_LEFT_LANGUAGES: [&str; 26] = [
    "acm", "aeb", "apc", "ar", "arb", "ary", "arz", "azb", "bal", "ckb", "dv", "fa", "he", "iw",
    "ks", "nqo", "pes", "pnb", "prs", "ps", "rhg", "sd", "syr", "ug", "ur", "yi",
];

/// These languages put no spaces between words, and a character is not a word in them.
const WITHOUT_WORD_SPACES: [&str; 7] = ["bo", "dz", "km", "lo", "my", "shn", "th"];

/// A BCP 47 tag, such as `de` or `zh-Hant`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Language(LanguageTag<String>);

impl Language {
    pub fn english() -> Self {
        "en".parse().expect("this is a tag")
    }

    /// Returns its code in ISO 639-1, if it has one.
    pub fn two_letter_code(&self) -> Option<&str> {
        Some(self.0.primary_language()).filter(|code| code.len() == 2)
    }

    pub fn is_english(&self) -> bool {
        self.0.primary_language() == "en"
    }

    pub fn is_right_to_left(&self) -> bool {
        match self.0.script() {
            Some(script) => RIGHT_TO_LEFT_SCRIPTS.contains(&script),
            None => RIGHT_TO_LEFT_LANGUAGES.contains(&self.0.primary_language()),
        }
    }

    /// Tells whether Tacit would count a whole phrase in this language as one word.
    pub fn has_uncountable_words(&self) -> bool {
        WITHOUT_WORD_SPACES.contains(&self.0.primary_language()) && self.0.script() != Some("Latn")
    }
}

impl FromStr for Language {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let tag = LanguageTag::parse_and_normalize(&typed.trim().replace('_', "-")).ok();
        // The grammar allows longer codes, but none is assigned, so such a one is a language's name.
        tag.filter(|tag| tag.primary_language().len() <= 3)
            .map(Self)
            .ok_or_else(|| {
                Invalid::value(
                    typed,
                    "is not a language tag, such as “de”, “pt-BR” or “zh-Hant”",
                )
            })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

/// Finds the long numbers that are written in groups, such as telephone numbers. Right-to-left text
/// would show their groups in reverse.
pub fn grouped_numbers(text: &str) -> Vec<Range<usize>> {
    const MIN_DIGITS: usize = 7;
    let is_part = |c: char| c.is_numeric() || "+-.() \u{A0}\u{2011}\u{2013}".contains(c);
    let mut found = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|c| !is_part(c)) {
        let mut number = piece.trim_start_matches(|c: char| !c.is_numeric() && !"+(".contains(c));
        // A bracket that closes after the last digit is the sentence's, and not the number's.
        if number.starts_with('(')
            && !number
                .trim_end_matches(|c: char| !c.is_numeric())
                .contains(')')
        {
            number = &number[1..];
        }
        let from = start + piece.len() - number.len();
        let number = number.trim_end_matches(|c: char| !c.is_numeric());
        if number.matches(char::is_numeric).count() >= MIN_DIGITS
            && number.contains(|c: char| !c.is_numeric())
        {
            found.push(from..from + number.len());
        }
        start += piece.len();
    }
    found
}

/// Returns plain text in which the grouped numbers run from left to right on a right-to-left page.
pub fn with_numbers_left_to_right(text: &str) -> String {
    let mut text = text.to_owned();
    for number in grouped_numbers(&text).into_iter().rev() {
        // An isolate alone would still reverse the groups of Arabic digits, so an override is inside it.
        text.insert_str(number.end, "\u{202C}\u{2069}");
        text.insert_str(number.start, "\u{2066}\u{202D}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_telephone_number_is_found_without_the_punctuation_around_it() {
        for (text, expected) in [
            ("اتصل على +20 2 3567 6105.", vec!["+20 2 3567 6105"]),
            (
                "هاتف: (02) 3567-6105 أو ٠٢ ٣٥٦٧ ٦١٠٥",
                vec!["(02) 3567-6105", "٠٢ ٣٥٦٧ ٦١٠٥"],
            ),
            ("منى (+20 2 3567 6105)", vec!["+20 2 3567 6105"]),
            ("10 - 20 كلمة، 1234567", vec![]),
        ] {
            let found: Vec<_> = grouped_numbers(text)
                .into_iter()
                .map(|at| &text[at])
                .collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_tag_is_normalised_and_its_script_decides_the_direction() {
        let language = |tag: &str| tag.parse::<Language>().unwrap();
        assert_eq!(language("ZH_hant_tw").to_string(), "zh-Hant-TW");
        assert!(language("en-GB").is_english());
        for (tag, is_right_to_left) in [
            ("ar-EG", true),
            ("ar-Latn", false),
            ("az-Arab", true),
            ("az", false),
        ] {
            assert_eq!(language(tag).is_right_to_left(), is_right_to_left, "{tag}");
        }
        for name in ["German", "", "de\"><b>", "中文"] {
            assert!(name.parse::<Language>().is_err(), "{name}");
        }
    }
}
