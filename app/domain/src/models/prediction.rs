//! Reads a judge's verdict. It must stand in a clause of its own, so that no word can qualify it.

use itertools::Itertools;

use super::Said;
use crate::review::label::Verdict;

/// Words that announce a verdict.
const MARKERS: [&str; 2] = ["answer", "verdict"];
/// The only other words that may come before a verdict in its clause.
const NEUTRAL_WORDS: [&str; 14] = [
    "so",
    "thus",
    "therefore",
    "hence",
    "it",
    "this",
    "that",
    "the",
    "my",
    "final",
    "caption",
    "statement",
    "is",
    "s",
];

/// Returns `None` unless the reply plainly gives one verdict.
pub fn read_prediction(reply: &str) -> Option<Verdict> {
    let said = Said::in_reply(reply).ok()?;
    if said.boxed.is_empty() {
        return verdict_in(&said.text);
    }
    let verdicts = said.boxed.iter().map(|part| verdict_in(part));
    verdicts.into_iter().all_equal_value().ok()?
}

fn verdict_in(text: &str) -> Option<Verdict> {
    let lower = text.to_lowercase();
    let clauses = lower
        .split_inclusive(['.', ',', ':', ';', '!', '?', '\n', '(', '–', '—'])
        .filter(|clause| !clause.ends_with('?'))
        .flat_map(|clause| clause.split(" - "))
        .flat_map(|clause| clause.split(" because "))
        .flat_map(|clause| clause.split(" since "))
        .map(|clause| {
            let words = clause.split(|c: char| !c.is_alphanumeric());
            words.filter(|word| !word.is_empty()).collect_vec()
        })
        .filter(|words| !words.is_empty())
        .collect_vec();

    let mut verdicts = Vec::new();
    let mut is_announced = false;
    let mut is_at_an_end = false;
    for (at, clause) in clauses.iter().enumerate() {
        let (last, before) = clause.split_last()?;
        let is_marker = |word: &&str| MARKERS.contains(word);
        let follows_marker =
            before.iter().any(is_marker) || at > 0 && clauses[at - 1].last().is_some_and(is_marker);
        // “No, it is true” shows that a yes or a no counts only as the whole answer.
        let is_whole_answer = follows_marker || clauses.len() == 1;
        let verdict = match *last {
            "true" => Verdict::True,
            "false" => Verdict::False,
            "yes" if is_whole_answer => Verdict::True,
            "no" if is_whole_answer => Verdict::False,
            _ => continue,
        };
        if before
            .iter()
            .all(|word| is_marker(word) || NEUTRAL_WORDS.contains(word))
        {
            verdicts.push(verdict);
            is_announced |= follows_marker;
            is_at_an_end |= at == 0 || at == clauses.len() - 1;
        }
    }
    let verdict = verdicts.into_iter().all_equal_value().ok()?;
    let opposite = if verdict == Verdict::True {
        "false"
    } else {
        "true"
    };
    let is_in_doubt = clauses.iter().flatten().any(|word| *word == opposite);
    (is_announced || is_at_an_end && !is_in_doubt).then_some(verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_verdict_is_a_prediction() {
        for reply in [
            " True.",
            "**TRUE**: there are two",
            r#"{"answer": "true"}"#,
            "Two dogs, so it is true",
            "Yes.",
            "Answer: true because the cat is on the left.",
            "<|begin_of_box|>true<|end_of_box|>",
            "Verdict: true\nThe photo bears it out.",
            "One keyword is a false hit, and one is not.\nAnswer: true",
        ] {
            assert_eq!(read_prediction(reply), Some(Verdict::True), "{reply}");
        }
        for reply in [
            "false",
            "Answer: False",
            " No.",
            "Answer: false - the cat is on the right.",
            "Answer: false since there is one dog",
            "The caption is false.",
            "<think>True?</think><answer>false</answer>",
        ] {
            assert_eq!(read_prediction(reply), Some(Verdict::False), "{reply}");
        }
        for reply in [
            "True or false",
            "That is not true",
            "It isn’t false",
            "The caption is not entirely true.",
            "It is only partly true",
            "I doubt that it is true.",
            "True for the dog, but not for the cat",
            "Answer: true\nAnswer: false",
            "True?",
            "Is it true because of the dog?",
            "True - or false",
            "No dog is asleep",
            "Untrue",
            "A true friend sits",
            "",
        ] {
            assert_eq!(read_prediction(reply), None, "{reply}");
        }
    }
}
