//! What a word is, and how typed text is kept.

#[cfg(feature = "server")]
pub use tacit_matcher::composed;

/// A worker cannot finish with a longer caption.
pub const MAX_CAPTION_CHARS: usize = 10_000;

/// A draft is cut here. This is above the caption limit, so that an over-long caption is kept while
/// its writer shortens it, and below the 32,767 characters that fit in a spreadsheet's cell.
pub const MAX_DRAFT_CHARS: usize = 30_000;

/// Each stands at its own number.
#[cfg(feature = "server")]
pub(crate) const NUMBER_WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];

/// Returns the runs of non-space characters that hold a letter or a digit. Each Han or kana
/// character is a word by itself, as in a word processor.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .flat_map(cut_around_han_and_kana)
        .filter(|run| run.chars().any(is_visible_letter_or_digit))
}

fn cut_around_han_and_kana(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = run.chars().next()?;
        let length = if is_han_or_kana(first) {
            first.len_utf8()
        } else {
            run.find(is_han_or_kana).unwrap_or(run.len())
        };
        let (piece, rest) = run.split_at(length);
        run = rest;
        Some(piece)
    })
}

pub(crate) fn is_han_or_kana(c: char) -> bool {
    matches!(
        c,
        '\u{3005}'..='\u{3007}'
            | '\u{3040}'..='\u{30FF}'
            | '\u{31F0}'..='\u{31FF}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

/// Counts the characters that are not spaces. An accent is part of its letter, even where it is
/// stored apart from it.
pub fn count_characters(text: &str) -> usize {
    let is_accent = |c: char| matches!(c, '\u{300}'..='\u{36F}');
    let is_invisible = |c: char| matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    text.chars()
        .filter(|&c| !c.is_whitespace() && !is_accent(c) && !is_invisible(c))
        .count()
}

pub fn count_words(text: &str) -> usize {
    words(text).count()
}

/// Leaves out the Hangul fillers, which Unicode classes as letters though they draw nothing.
fn is_visible_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}')
}

/// Returns text as it is stored: with trimmed ends, `\n` line ends and no NUL, which PostgreSQL
/// refuses.
pub fn clean(typed: &str) -> String {
    typed
        .replace('\0', "")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .trim()
        .to_owned()
}

/// Keeps Turkish İ, whose lower case is two characters that no caption has.
#[cfg(feature = "server")]
pub fn lower_case(text: &str) -> String {
    text.to_lowercase().replace("i\u{307}", "İ")
}

/// Returns at most the first `limit` characters of `text`.
pub fn truncate(text: &str, limit: usize) -> &str {
    text.char_indices()
        .nth(limit)
        .map_or(text, |(end, _)| &text[..end])
}

/// Escapes whatever Markdown would read as formatting.
pub fn as_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&|$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Writes a count with its noun, as "1 word" or "1,200 words".
pub fn plural(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// Writes a number with commas between its thousands.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Joins items as in "a, b and c".
#[cfg(feature = "server")]
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn only_runs_with_a_letter_or_digit_are_words() {
        for (text, expected) in [
            ("", 0),
            ("one  two ", 2),
            ("- cat - mat ... !", 2),
            ("a\u{a0}b\u{3000}c\td\r\ne", 5),
            ("cat \u{200b} \u{feff} \u{3164} \u{2060}", 1),
            ("It doesn’t have 3 well-fed cats", 6),
            ("🐱 🐱 🐱", 0),
            ("Søren’s piñata", 2),
            ("桌子下面有两只猫。", 8),
            ("有12只cat，和 狗", 6),
            ("テーブルの下・ネコ", 8),
            ("고양이 두 마리", 3),
        ] {
            assert_eq!(count_words(text), expected, "{text:?}");
        }
    }

    #[test]
    fn characters_are_counted_without_spaces_and_alike_in_both_normal_forms() {
        assert_eq!(count_characters("un café"), 6);
        assert_eq!(count_characters("un cafe\u{301}"), 6);
        assert_eq!(count_characters("แมว\u{200b}สอง ตัว"), 9);
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!(plural(1, "word"), "1 word");
        assert_eq!(plural(1_002_030, "word"), "1,002,030 words");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn cleaning_is_stable_and_keeps_the_count(text in "[a é\r\n\t\0-]{0,30}") {
            let cleaned = clean(&text);
            prop_assert_eq!(clean(&cleaned), cleaned.as_str());
            prop_assert_eq!(count_words(&cleaned), count_words(&text));
            prop_assert!(!cleaned.contains(['\r', '\0']));
        }
    }
}
