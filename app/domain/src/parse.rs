//! Reading values as people type them, with errors that say what would work.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::id::CaptionId;
use crate::words::{self, grouped, plural};

/// Why a typed value cannot be used, in words for the person who typed it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    /// Quotes the value, shortened if need be, before what is wrong with it.
    pub fn value(typed: &str, problem: impl fmt::Display) -> Self {
        let shown = words::truncate(typed, 40);
        let more = if shown.len() < typed.len() { "…" } else { "" };
        Self(format!(
            "“{}{more}” {problem}",
            shown.replace(char::is_control, " ")
        ))
    }
}

/// Reads a whole number within the range. A spreadsheet may have written 12 as `12.0`.
pub fn whole_number(typed: &str, range: RangeInclusive<usize>) -> Result<usize, Invalid> {
    let digits = typed.strip_suffix(".0").unwrap_or(typed);
    digits
        .parse()
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| {
            let min = grouped(*range.start());
            let max = grouped(*range.end());
            Invalid::value(
                typed,
                format_args!("is not a whole number from {min} to {max}"),
            )
        })
}

/// Reads a finite number, with a decimal point or a decimal comma, and with any usual mark between its
/// thousands. It refuses one such as `1,234`, in which the comma may be either.
pub fn real_number(typed: &str) -> Result<f64, Invalid> {
    const THOUSANDS_MARKS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
    let number = typed.trim();
    if may_be_thousands(number, ',') {
        return Err(Invalid::value(
            typed,
            "can be read in two ways; write it with a decimal point, and no comma",
        ));
    }
    // A decimal mark is the last one, and stands only once.
    let decimal_mark = number
        .rfind([',', '.'])
        .filter(|&at| number.find(&number[at..=at]) == Some(at));
    let (whole, fraction) = decimal_mark.map_or((number, ""), |at| number.split_at(at));
    let mark = THOUSANDS_MARKS
        .into_iter()
        .find(|&mark| is_grouped(whole, mark));
    let plain = whole.replace(mark.as_slice(), "") + &fraction.replace(',', ".");
    let parsed = plain.parse().ok().filter(|parsed: &f64| parsed.is_finite());
    parsed.ok_or_else(|| Invalid::value(typed, "is not a number"))
}

/// Refuses a number such as `5.000`, for a quantity that may well be in the thousands.
pub fn check_point(typed: &str) -> Result<(), Invalid> {
    let number = typed.trim();
    if may_be_thousands(number, '.') {
        return Err(Invalid::value(
            typed,
            format_args!(
                "can be read in two ways; write it as {} or as {number}e0",
                number.replace('.', "")
            ),
        ));
    }
    Ok(())
}

fn may_be_thousands(number: &str, mark: char) -> bool {
    number.matches(mark).count() == 1 && is_grouped(number, mark)
}

/// Tells whether this mark divides a whole number into thousands.
fn is_grouped(number: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let digits = number.trim_start_matches(['-', '+']);
    digits.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && is_digits(first)
            && !first.starts_with('0')
            && rest
                .split(mark)
                .all(|group| group.len() == 3 && is_digits(group))
    })
}

/// Reads true or false, also as spreadsheets in other languages write them.
pub fn flag(typed: &str) -> Result<bool, Invalid> {
    match typed.trim().to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "wahr" | "vrai" | "verdadero" => Ok(true),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "falsch" | "faux" | "falso" => Ok(false),
        _ => Err(Invalid::value(typed, "is not true or false")),
    }
}

/// Reads text of any number of lines, and cleans it for storing.
pub fn text(typed: &str, max_chars: usize) -> Result<String, Invalid> {
    let text = words::clean(typed);
    if text.chars().count() > max_chars {
        return Err(Invalid(format!(
            "this is longer than {}",
            plural(max_chars, "character")
        )));
    }
    Ok(text)
}

/// Reads one line of text, which must not be empty.
pub fn line(typed: &str, max_chars: usize) -> Result<String, Invalid> {
    let line = text(typed, max_chars)?;
    if line.is_empty() || line.contains(char::is_control) {
        return Err(Invalid("this must be one line of text".into()));
    }
    Ok(line)
}

/// Returns the variant that `typed` names, in any letter case.
pub fn variant<T>(typed: &str) -> Result<T, Invalid>
where
    T: strum::VariantArray + Copy + Into<&'static str>,
{
    let name = |variant: &T| -> &'static str { (*variant).into() };
    let found = T::VARIANTS
        .iter()
        .find(|variant| name(variant).eq_ignore_ascii_case(typed.trim()));
    found
        .copied()
        .ok_or_else(|| unknown(typed, "is not known", T::VARIANTS.iter().map(name)))
}

/// Makes the error for a name that is not among `known`, with its likely spelling or else the
/// choices.
pub fn unknown<'a>(
    typed: &str,
    problem: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Invalid {
    const MAX_LISTED: usize = 25;
    let known: Vec<_> = known.into_iter().collect();
    let advice = match likely_spelling(typed, &known) {
        Some(likely) => format!("; did you mean “{likely}”?"),
        None if known.is_empty() || known.len() > MAX_LISTED => String::new(),
        None => format!("; the choices are {}", known.join(", ")),
    };
    Invalid::value(typed, format_args!("{problem}{advice}"))
}

fn likely_spelling<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed = words::truncate(typed, 100).to_lowercase();
    let scored = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score > 0.8).then_some(name)
}

/// A name that is safe in an address, a command and a file name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slug(String);

impl Slug {
    const MAX_LEN: usize = 64;

    /// Returns the nearest slug to free text, if the text has a letter or digit to make one from.
    pub fn like(text: &str) -> Option<Self> {
        let parts = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|part| !part.is_empty());
        let slug = parts.collect::<Vec<_>>().join("-").to_ascii_lowercase();
        (!slug.is_empty()).then(|| Self(words::truncate(&slug, Self::MAX_LEN).to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Slug {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let slug = typed.trim().to_ascii_lowercase();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        let starts_well = slug.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_well && slug.len() <= Self::MAX_LEN && slug.chars().all(is_allowed) {
            return Ok(Self(slug));
        }
        let example = Self::like(typed).map_or_else(|| "pilot-2".into(), |slug| slug.0);
        let rule = format!(
            "must be up to {} letters, digits, “-”, “_” and “.”",
            Self::MAX_LEN
        );
        Err(Invalid::value(
            typed,
            format_args!("{rule}, such as “{example}”"),
        ))
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Reads a caption's id from a table, in which a spreadsheet may have written 12 as `12.0`.
pub fn caption_id(typed: &str) -> Result<CaptionId, Invalid> {
    let id = typed.strip_suffix(".0").unwrap_or(typed).parse();
    id.map(CaptionId)
        .map_err(|_| Invalid::value(typed, "is not a caption’s id"))
}

/// Lists each `{name}` in the text, with its braces.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('{')
        .filter_map(|(start, _)| Some(&text[start..=start + text[start..].find('}')?]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_gets_its_spelling_and_a_far_one_the_choices() {
        let known = ["estimate", "hourly_rate"];
        let message = |typed| unknown(typed, "is not known", known).0;
        assert_eq!(
            message("hourly rate"),
            "“hourly rate” is not known; did you mean “hourly_rate”?"
        );
        assert_eq!(
            message("zzz"),
            "“zzz” is not known; the choices are estimate, hourly_rate"
        );
    }

    #[test]
    fn a_slug_cannot_leave_its_place_in_an_address() {
        assert_eq!(" Pilot-2 ".parse::<Slug>().unwrap().as_str(), "pilot-2");
        for bad in ["", "..", "a/b", "a b", "-a", "a?b", "é", &"a".repeat(65)] {
            assert!(bad.parse::<Slug>().is_err(), "{bad:?}");
        }
        assert!(
            "My Study!"
                .parse::<Slug>()
                .unwrap_err()
                .0
                .contains("“my-study”")
        );
    }

    #[test]
    fn a_number_is_read_however_it_is_written_unless_its_comma_is_ambiguous() {
        for (typed, number) in [
            (" 1.5e9", 1.5e9),
            ("1,5E+09", 1.5e9),
            ("1,5e9", 1.5e9),
            ("1,234,567", 1_234_567.0),
            ("1,234.5", 1234.5),
            ("-0,25", -0.25),
            ("0,125", 0.125),
            ("1.234,5", 1234.5),
            ("1.234,567", 1234.567),
            ("1.234.567", 1_234_567.0),
            ("1\u{a0}250\u{a0}000,5", 1_250_000.5),
            ("1’250.5", 1250.5),
        ] {
            assert_eq!(real_number(typed), Ok(number), "{typed}");
        }
        for typed in [
            "1,234",
            "1.23,5",
            "1 25",
            "1.234 567",
            "1,2,3",
            "NaN",
            "inf",
            "",
            "3 B",
        ] {
            assert!(real_number(typed).is_err(), "{typed}");
        }
    }
}
