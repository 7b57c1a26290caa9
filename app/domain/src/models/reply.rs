//! What a model's reply comes to.

use crate::review::label::Verdict;
use crate::words::{MAX_DRAFT_CHARS, clean};

/// What became of one request.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Whole,
    /// The model declined, or a filter withheld the reply.
    Refused,
    Empty,
    /// It reached the limit on tokens.
    CutOff,
    /// The endpoint did not take the request, so the model never saw it.
    Rejected,
    /// The reply was whole, and gave no verdict or chose no option.
    Unreadable,
    /// It reached the limit on tokens, but had begun with the letter of an option.
    CutOffAfterAnswer,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Whole => "usable",
            Self::Refused => "refused",
            Self::Empty => "empty",
            Self::CutOff => "cut off",
            Self::Rejected => "rejected by the endpoint",
            Self::Unreadable => "unreadable",
            Self::CutOffAfterAnswer => "cut off after its answer",
        }
    }

    pub fn is_usable(self) -> bool {
        matches!(self, Self::Whole | Self::CutOffAfterAnswer)
    }
}

/// A reply's text, or the reason why it has none that can be used.
pub type Reply = Result<String, Outcome>;

/// The tokens that an endpoint says one request has used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub struct Usage {
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
}

impl Outcome {
    /// Takes the answer out of a finished reply's content, in which some models think aloud first.
    pub fn of_content(content: &str) -> Reply {
        let after_tag = |text, tag| str::rsplit_once(text, tag).map_or(text, |(_, rest)| rest);
        let answer = clean(
            ["</think>", "</thinking>"]
                .into_iter()
                .fold(content, after_tag),
        );
        if answer.contains("<think>")
            || answer.contains("<thinking>")
            || answer.chars().count() > MAX_DRAFT_CHARS
        {
            Err(Self::CutOff)
        } else if answer.is_empty() {
            Err(Self::Empty)
        } else {
            Ok(answer)
        }
    }
}

/// Reads a judge's reply. It must begin or end with its verdict, and not have the other one too.
pub fn read_prediction(reply: &str) -> Option<Verdict> {
    let lower = reply.to_lowercase();
    let words: Vec<_> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let (verdict, opposite) = match words[..] {
        [.., "not" | "t", "true" | "false"] => return None,
        // “No dog is under it” is a sentence, and “No.” is a verdict.
        ["yes"] | ["true", ..] | [.., "true"] => (Verdict::True, "false"),
        ["no"] | ["false", ..] | [.., "false"] => (Verdict::False, "true"),
        _ => return None,
    };
    (!words.contains(&opposite)).then_some(verdict)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_left_out_and_unfinished_thinking_is_no_answer() {
        assert_eq!(
            Outcome::of_content("<think>Hm.</think>\n A dog.\0"),
            Ok("A dog.".into())
        );
        assert_eq!(
            Outcome::of_content("Hm.</think>A dog."),
            Ok("A dog.".into())
        );
        assert_eq!(
            Outcome::of_content("<think>Hm.</think> "),
            Err(Outcome::Empty)
        );
        assert_eq!(
            Outcome::of_content("<think>A dog, or"),
            Err(Outcome::CutOff)
        );
    }

    #[test]
    fn only_a_plain_verdict_is_a_prediction() {
        for reply in [
            " True.",
            "**TRUE**: there are two",
            r#"{"verdict": true}"#,
            "Two dogs, so it is true",
            "Yes.",
        ] {
            assert_eq!(read_prediction(reply), Some(Verdict::True), "{reply}");
        }
        for reply in ["false", "Answer: False", " No."] {
            assert_eq!(read_prediction(reply), Some(Verdict::False), "{reply}");
        }
        for reply in [
            "True or false",
            "That is not true",
            "It isn’t false",
            "No dog is asleep",
            "Untrue",
            "A true friend sits",
            "",
        ] {
            assert_eq!(read_prediction(reply), None, "{reply}");
        }
    }
}
