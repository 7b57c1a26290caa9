//! The models that have been scored, and their answers.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::Options;
use crate::id::{AnswerSetId, ScoredModelId};
use crate::models::{Outcome, Said};
use crate::parse::{self, Invalid, Slug};
use crate::words::{MAX_DRAFT_CHARS, clean, truncate};

/// A row of the tables: a model behind an endpoint, or one whose answers came in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredModel {
    pub id: ScoredModelId,
    pub label: String,
    pub compute: Option<Compute>,
    /// Models of one group get a scaling fit of their own.
    pub group: Option<String>,
    /// This names the audit of its training data.
    pub trained_on: Option<Slug>,
}

/// Reads the label of a model or the name of a group.
pub fn parse_label(typed: &str) -> Result<String, Invalid> {
    parse::line(typed, 100)
        .map_err(|problem| Invalid::value(typed, format_args!("cannot be a label: {problem}")))
}

/// What a model's training took, in GMACs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compute(pub f64);

impl FromStr for Compute {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        parse::check_point(typed)?;
        Self::with_decimal_point(typed)
    }
}

impl Compute {
    /// Reads a number in which a single point is known to be a decimal one.
    pub fn with_decimal_point(typed: &str) -> Result<Self, Invalid> {
        let number = parse::real_number(typed)?;
        if (1e-30..=1e60).contains(&number) {
            return Ok(Self(number));
        }
        Err(Invalid::value(
            typed,
            "is not an amount of compute from 1e-30 to 1e60, such as 1.8e10",
        ))
    }
}

impl fmt::Display for Compute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:e}", self.0)
    }
}

/// One model's answers to one benchmark.
#[derive(Clone, Debug)]
pub struct ModelAnswers {
    pub id: AnswerSetId,
    pub model: ScoredModel,
    /// These are in the order of the items. A partial run lacks some.
    pub answers: Vec<Answer>,
    /// Absent if the answers came in a file.
    pub prompt: Option<PromptVersion>,
    /// The items that the model refused, or on which its endpoint failed. They are not among the answers.
    pub unscored: usize,
    /// The answers whose reading a researcher has corrected.
    pub corrected: usize,
}

/// Which of Tacit's prompts a run has used. None of them is the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PromptVersion {
    /// Release 0.2.0 asked for the bare letter, and kept the file's order of items and options.
    FileOrder,
    /// The options are shuffled, and the answer has a fixed form.
    Shuffled,
}

impl PromptVersion {
    pub const CURRENT: Self = Self::Shuffled;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub item: usize,
    /// This is `None` if the answer could not be read, which counts as wrong.
    pub choice: Option<usize>,
}

/// An answer with what it was read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenAnswer {
    pub answer: Answer,
    pub outcome: Outcome,
    /// This is the model's reply, or its scores if they were tied.
    pub text: String,
    /// The text is all of a reply, so that it can be read again.
    pub has_whole_reply: bool,
    /// The options' places in the file, in the order in which the model got them. Empty for the file's order.
    pub shown: Vec<usize>,
}

impl GivenAnswer {
    fn new(item: usize, choice: Option<usize>, outcome: Outcome, text: &str) -> Self {
        Self {
            answer: Answer { item, choice },
            outcome,
            text: truncate(&clean(text), MAX_DRAFT_CHARS).into(),
            has_whole_reply: false,
            shown: Vec::new(),
        }
    }

    pub fn of_choice(item: usize, choice: usize) -> Self {
        Self::new(item, Some(choice), Outcome::Whole, "")
    }

    /// Takes the option with the highest score. To break a tie by place would favour a benchmark's
    /// first option, so a tie is unreadable.
    pub fn of_scores(item: usize, scores: &[f64]) -> Self {
        let highest = scores.iter().copied().fold(f64::MIN, f64::max);
        match scores
            .iter()
            .positions(|&score| score >= highest)
            .exactly_one()
        {
            Ok(choice) => Self::of_choice(item, choice),
            Err(_) => Self::new(
                item,
                None,
                Outcome::Unreadable,
                &format!("Tied scores: {}", scores.iter().join(", ")),
            ),
        }
    }

    /// Reads a reply that came to this `outcome` at the endpoint. One from a file is taken as whole.
    pub fn of_reply(item: usize, options: &Options, reply: &str, outcome: Outcome) -> Self {
        let choice = match outcome {
            Outcome::Whole => options.read_reply(reply),
            Outcome::CutOff => options.read_cut_off_reply(reply),
            _ => None,
        };
        let outcome = match (outcome, choice) {
            (Outcome::Whole, None) => Said::in_reply(reply).err().unwrap_or(Outcome::Unreadable),
            (Outcome::CutOff, Some(_)) => Outcome::CutOffAfterAnswer,
            _ => outcome,
        };
        Self {
            has_whole_reply: reply.chars().count() <= MAX_DRAFT_CHARS,
            ..Self::new(item, choice, outcome, reply)
        }
    }

    /// Does as [`Self::of_reply`] for a model that got the options in the order `shown`.
    pub fn of_reply_to(
        item: usize,
        options: &Options,
        shown: &[usize],
        reply: &str,
        outcome: Outcome,
    ) -> Self {
        if shown.is_empty() {
            return Self::of_reply(item, options, reply, outcome);
        }
        let mut given = Self::of_reply(item, &options.in_order(shown), reply, outcome);
        given.answer.choice = given.answer.choice.map(|place| shown[place]);
        given.shown = shown.to_vec();
        given
    }
}
