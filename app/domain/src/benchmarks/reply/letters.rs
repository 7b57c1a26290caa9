//! Finds the option that a reply names, by its letter or by its text.

use std::ops::Range;

use itertools::Itertools;

use super::text::Text;
use crate::benchmarks::Options;

const WORDS_BEFORE_LETTERS: [&str; 4] = ["option", "caption", "choice", "letter"];
/// The article is never followed by one of these.
const WORDS_AFTER_LETTERS: [&str; 13] = [
    "or",
    "and",
    "nor",
    "is",
    "as",
    "since",
    "because",
    "fits",
    "matches",
    "seems",
    "looks",
    "would",
    "describes",
];

/// After a letter, one of these begins a remark on that option, which need not be a choice.
const REMARKING_VERBS: [&str; 7] = [
    "is",
    "seems",
    "looks",
    "would",
    "describes",
    "shows",
    "says",
];
/// With one of these in its clause, a remark speaks against its option.
const DISMISSING_WORDS: [&str; 26] = [
    "not",
    "no",
    "never",
    "nothing",
    "hardly",
    "different",
    "another",
    "other",
    "else",
    "opposite",
    "unlikely",
    "implausible",
    "impossible",
    "inaccurate",
    "incorrectly",
    "wrongly",
    "untrue",
    "unrelated",
    "irrelevant",
    "misleading",
    "tempting",
    "less",
    "least",
    "worse",
    "worst",
    "poor",
];
/// With one of these in its clause or later, a remark is set against something else.
const CONTRASTING_WORDS: [&str; 8] = [
    "but", "however", "yet", "whereas", "while", "though", "although", "instead",
];
/// With one of these, a remark chooses its option all the same.
const APPROVING_WORDS: [&str; 14] = [
    "best",
    "better",
    "right",
    "correct",
    "correctly",
    "accurate",
    "accurately",
    "closest",
    "true",
    "answer",
    "choice",
    "match",
    "fit",
    "most",
];

/// A place at which a reply names an option.
#[derive(Clone)]
struct Mention {
    option: usize,
    words: Range<usize>,
}

/// What a word of one letter is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Letter(usize),
    /// It is an “A” that begins a sentence, and is probably the article.
    Doubtful,
    OrdinaryWord,
}

pub fn choice_in(options: &Options, text: &Text<'_>) -> Option<usize> {
    if let Some(option) = only_letter(options, text) {
        return Some(option);
    }
    let mut mentions = quoted_options(options, text);
    // Where an option's text is “C”, “(C)” is the letter, and a plain “C” could be either.
    mentions.retain(|Mention { words, .. }| {
        words.len() > 1 || !is_marked_letter(options, text, words.start)
    });
    let quoted = mentions
        .iter()
        .map(|mention| mention.words.clone())
        .collect_vec();
    let is_quoted = |at: usize| quoted.iter().any(|words| words.contains(&at));
    let mut first_doubtful = None;
    let may_be_letter = |&at: &usize| !is_quoted(at) || quoted.contains(&(at..at + 1));
    for at in (0..text.words.len()).filter(may_be_letter) {
        match reading(options, text, at) {
            Reading::Letter(option) => mentions.push(Mention {
                option,
                words: at..at + 1,
            }),
            Reading::Doubtful => first_doubtful = first_doubtful.or(Some(at)),
            Reading::OrdinaryWord => {}
        }
    }
    let Some(first) = mentions.iter().map(|mention| mention.words.start).min() else {
        return named_by_difference(options, text);
    };
    let (denied, affirmed): (Vec<_>, Vec<_>) = mentions
        .iter()
        .partition(|mention| text.denies(&mention.words, is_quoted));
    let choice = affirmed
        .iter()
        .map(|mention| mention.option)
        .all_equal_value()
        .ok()?;
    // In “A close look shows that it is (B)”, the clause ends by naming its choice.
    let is_conclusion = |doubtful: usize| {
        text.clause_around(&(doubtful..doubtful + 1))
            .contains(&first)
            && text.is_one_of(first - 1, &["is", "s", "be"])
    };
    let may_have_chosen_a =
        choice != 0 && first_doubtful.is_some_and(|at| at < first && !is_conclusion(at));
    let is_chosen = !may_have_chosen_a
        && denied.iter().all(|mention| mention.option != choice)
        && !affirmed
            .iter()
            .all(|mention| is_only_discussed(text, mention));
    is_chosen.then_some(choice)
}

/// Reads a text that is one letter, or a letter and that option's text, whatever the options' texts are.
fn only_letter(options: &Options, text: &Text<'_>) -> Option<usize> {
    let (_, rest) = text.comparable.split_first()?;
    match reading(options, text, 0) {
        Reading::Letter(option) if rest.is_empty() => Some(option),
        _ => opening_letter(options, text).filter(|&option| options.words()[option] == rest),
    }
}

/// Tells whether a word is like the letter in “(C)” or “option C”.
fn is_marked_letter(options: &Options, text: &Text<'_>, at: usize) -> bool {
    matches!(reading(options, text, at), Reading::Letter(_))
        && (text.gap_after(at).starts_with(')') || text.follows_one_of(at, &WORDS_BEFORE_LETTERS))
}

/// Tells whether a mention is like the one in “(A) describes a different scene”.
fn is_only_discussed(text: &Text<'_>, Mention { words, .. }: &Mention) -> bool {
    let clause = text.clause_around(words);
    let is_dismissed = (words.end..clause.end).any(|at| text.is_one_of(at, &DISMISSING_WORDS));
    // In “It is hard to tell, but B shows it”, the contrast leads to the choice.
    let start = clause.start + usize::from(text.is_one_of(clause.start, &["but"]));
    let is_contrasted = (start..text.words.len()).any(|at| text.is_one_of(at, &CONTRASTING_WORDS));
    clause.contains(&words.end)
        && (is_dismissed || is_contrasted)
        && text.is_one_of(words.end, &REMARKING_VERBS)
        && !(words.end..clause.end).any(|at| text.is_one_of(at, &APPROVING_WORDS))
}

/// Returns the option whose letter begins the text, if punctuation or a line's end sets it off.
pub fn opening_letter(options: &Options, text: &Text<'_>) -> Option<usize> {
    text.words.first()?;
    match reading(options, text, 0) {
        Reading::Letter(option)
            if text
                .gap_after(0)
                .starts_with([')', '.', ':', '*', ']', '\n']) =>
        {
            Some(option)
        }
        _ => None,
    }
}

/// Reads a reply that is only the words in which one option differs, such as “Before.”
fn named_by_difference(options: &Options, text: &Text<'_>) -> Option<usize> {
    // Among options such as “a hill that is not flat”, the reply “flat” could mean either.
    if text.words.is_empty() || options.words().iter().flatten().any(|word| word == "not") {
        return None;
    }
    let reply = text.comparable.join(" ");
    let is_named = |&place: &usize| {
        let difference = options.differing_words(place);
        difference == reply || difference.split(' ').any(|word| word == reply)
    };
    (0..options.texts().len())
        .filter(is_named)
        .exactly_one()
        .ok()
}

/// Finds the options that the text repeats word for word, but not one within a longer one.
fn quoted_options(options: &Options, text: &Text<'_>) -> Vec<Mention> {
    let mut found = Vec::new();
    for (option, words) in options
        .words()
        .iter()
        .enumerate()
        .filter(|(_, words)| !words.is_empty())
    {
        let starts = text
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

fn reading(options: &Options, text: &Text<'_>, at: usize) -> Reading {
    let Ok(letter) = text.words[at].text.chars().exactly_one() else {
        return Reading::OrdinaryWord;
    };
    let mut places = 0..options.texts().len();
    let Some(place) = places.find(|&place| Options::letter(place) == letter.to_ascii_uppercase())
    else {
        return Reading::OrdinaryWord;
    };
    let after = text.gap_after(at);
    let has_next = at + 1 < text.words.len();
    // This is so of the first letter in “C-clamp”, “I’d” and “D.C.”
    let is_part_of_word = has_next && ["-", "'", "’", "."].contains(&after);
    let could_be_word =
        has_next && after.starts_with(' ') && !after.contains(['-', '–', '(', '\n']);
    let begins_option = options
        .words()
        .iter()
        .any(|words| words.len() > 1 && text.comparable[at..].starts_with(&words[..2]));
    match letter {
        // “C++” and “C#” are names.
        _ if after.starts_with(['+', '#']) => Reading::OrdinaryWord,
        _ if text.words.len() == 1 || after.starts_with(')') => Reading::Letter(place),
        _ if letter.is_lowercase() || is_part_of_word => Reading::OrdinaryWord,
        _ if !could_be_word || text.follows_one_of(at, &WORDS_BEFORE_LETTERS) && !begins_option => {
            Reading::Letter(place)
        }
        'I' => Reading::OrdinaryWord,
        'A' if begins_option => Reading::OrdinaryWord,
        // Within a sentence, the article would be in lower case.
        'A' if text.is_one_of(at + 1, &WORDS_AFTER_LETTERS)
            || at > 0 && text.gap_before(at) == " " =>
        {
            Reading::Letter(place)
        }
        'A' => Reading::Doubtful,
        _ => Reading::Letter(place),
    }
}
