//! Separates what a model says from its thinking, and from the marks that it puts around an answer.

use std::ops::Range;

use super::Outcome;
use crate::words::{MAX_DRAFT_CHARS, clean};

/// The marks that open and close a model's thinking. All marks here are in lower case.
const THINKING: [(&str, &str); 10] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("[think]", "[/think]"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];

/// Marks around all that is meant for the reader.
const SECTIONS: [(&str, &str); 2] = [
    ("<answer>", "</answer>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
];

/// Marks around the few words that are the final answer.
const BOX: (&str, &str) = ("<|begin_of_box|>", "<|end_of_box|>");
const LATEX_BOX: &str = "\\boxed{";
const LATEX_STYLES: [&str; 4] = ["\\text{", "\\textbf{", "\\mathrm{", "\\mathbf{"];

/// Some servers leave the token that ends a turn in the text.
const END_TOKENS: [&str; 6] = [
    "<|im_end|>",
    "<|endoftext|>",
    "<|eot_id|>",
    "<|return|>",
    "<end_of_turn>",
    "<end_of_utterance>",
];

/// A reply without its thinking and its marks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    pub text: String,
    /// The parts of the text that the model marked as its final answer.
    pub boxed: Vec<String>,
}

impl Said {
    /// Fails if the reply ends within its thinking, or says nothing after it.
    pub(crate) fn without_markup(content: &str) -> Result<Self, Outcome> {
        // A chat template may write the opening mark itself, so only the closing one is sure to be there.
        let mut rest = content;
        for (_, close) in THINKING {
            while let Some(mark) = find(rest, close) {
                rest = &rest[mark.end..];
            }
        }
        let is_still_thinking = THINKING.iter().any(|(open, _)| find(rest, open).is_some());
        if is_still_thinking || rest.trim().chars().count() > MAX_DRAFT_CHARS {
            return Err(Outcome::CutOff);
        }

        let mut text = rest.to_owned();
        for marks in SECTIONS {
            let sections = between(&text, marks);
            if !sections.is_empty() {
                text = sections.join("\n");
            }
        }
        let mut boxed = between(&text, BOX);
        while let Some(inside) = unwrap_latex(&mut text, LATEX_BOX) {
            boxed.push(inside);
        }
        let pairs = SECTIONS.into_iter().chain([BOX]);
        for mark in pairs.flat_map(<[_; 2]>::from).chain(END_TOKENS) {
            while let Some(found) = find(&text, mark) {
                text.replace_range(found, "");
            }
        }
        for part in boxed.iter_mut().chain([&mut text]) {
            for command in LATEX_STYLES.into_iter().chain([LATEX_BOX]) {
                while unwrap_latex(part, command).is_some() {}
            }
            *part = clean(part);
        }

        if text.is_empty() {
            Err(Outcome::Empty)
        } else {
            Ok(Self { text, boxed })
        }
    }
}

/// Finds a mark in any letter case.
fn find(text: &str, mark: &str) -> Option<Range<usize>> {
    let mut windows = text.as_bytes().windows(mark.len());
    let start = windows.position(|window| window.eq_ignore_ascii_case(mark.as_bytes()))?;
    Some(start..start + mark.len())
}

/// Lists what follows each opening mark, up to its closing mark or the end.
fn between(mut text: &str, (open, close): (&str, &str)) -> Vec<String> {
    let mut parts = Vec::new();
    while let Some(opening) = find(text, open) {
        let rest = &text[opening.end..];
        let end = find(rest, close).map_or(rest.len(), |closing| closing.start);
        parts.push(rest[..end].to_owned());
        text = &rest[end..];
    }
    parts
}

/// Puts the argument of the first such command in its place, and returns that argument.
fn unwrap_latex(text: &mut String, command: &str) -> Option<String> {
    let opening = find(text, command)?;
    let mut depth = 1;
    let length = text[opening.end..].find(|character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    let end = opening.end + length;
    let argument = text[opening.end..end].to_owned();
    text.replace_range(opening.start..=end, &argument);
    Some(argument)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(content: &str) -> Result<String, Outcome> {
        Said::without_markup(content).map(|said| said.text)
    }

    #[test]
    fn marks_are_left_out_and_a_box_is_also_kept_apart() {
        for content in [
            "[THINK]Two?[/THINK]\n A dog.\0",
            "Let me see. <ANSWER>A dog.</ANSWER> Done.",
            "<answer>A dog.",
            "A dog.</answer><|im_end|>",
            "<answer>A <|begin_of_box|>dog<|end_of_box|>.</answer>",
        ] {
            assert_eq!(text(content), Ok("A dog.".into()), "{content}");
        }
        let said = Said::without_markup("2 and 2, so \\boxed{\\text{four}}.").unwrap();
        assert_eq!(said.text, "2 and 2, so four.");
        assert_eq!(said.boxed, ["four"]);
        assert_eq!(
            text("<think>Hm.</think> <answer></answer>"),
            Err(Outcome::Empty)
        );
        assert_eq!(
            text("A sign: <b>{5 > 3}</b>"),
            Ok("A sign: <b>{5 > 3}</b>".into())
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_thinking_is_ever_said(
            (open, close) in proptest::sample::select(THINKING.to_vec()),
            thinking in "[a-zé ]{0,20}(<answer>B</answer>)?",
            answer in "[A-Zé][a-z ]{0,20}\\.",
        ) {
            prop_assert_eq!(text(&format!("{open}{thinking}{close}{answer}")), Ok(answer.clone()));
            prop_assert_eq!(text(&format!("{thinking}{close}{answer}")), Ok(answer));
            prop_assert_eq!(text(&format!("{open}{thinking}")), Err(Outcome::CutOff));
        }
    }
}
