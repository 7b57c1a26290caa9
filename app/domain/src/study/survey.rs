//! A study's survey: questions before or after the task, which have no right answer.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fields::{Key, Kind, Mistake, Reader};
use crate::parse::{self, Invalid};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survey(Vec<SurveyQuestion>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SurveyQuestion {
    pub name: String,
    pub when: When,
    pub text: String,
    /// Empty if the answer is free text.
    pub options: Vec<String>,
    /// The options with which a worker may go on. Empty if nobody is screened out.
    pub admit: Vec<String>,
    pub is_optional: bool,
    /// No longer asked, and kept for the answers that it has.
    pub is_retired: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum When {
    Before,
    After,
}

impl Survey {
    pub const MAX_QUESTIONS: usize = 20;

    pub fn all(&self) -> &[SurveyQuestion] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&SurveyQuestion> {
        self.0.iter().find(|question| question.name == name)
    }

    /// Lists the questions that workers now get at this point.
    pub fn asked(&self, when: When) -> impl Iterator<Item = &SurveyQuestion> {
        let is_asked =
            move |question: &&SurveyQuestion| question.when == when && !question.is_retired;
        self.0.iter().filter(is_asked)
    }

    pub fn asks(&self, when: When) -> bool {
        self.asked(when).next().is_some()
    }

    /// Does as [`Self::asks`], and counts retired questions too.
    pub fn has_had(&self, when: When) -> bool {
        self.0.iter().any(|question| question.when == when)
    }

    pub fn asks_anything(&self) -> bool {
        self.asks(When::Before) || self.asks(When::After)
    }

    pub fn screens(&self) -> bool {
        self.asked(When::Before)
            .any(|question| !question.admit.is_empty())
    }

    /// Adds a question at the end, unless the survey is full or has one of that name.
    pub fn add(&mut self, question: SurveyQuestion) -> Result<(), Mistake<SurveyKey>> {
        let has_its_name = |other: &SurveyQuestion| other.name.eq_ignore_ascii_case(&question.name);
        let problem = if self.0.len() == Self::MAX_QUESTIONS {
            format!("a survey has at most {} questions", Self::MAX_QUESTIONS)
        } else if self.0.iter().any(has_its_name) {
            "another question has this name".into()
        } else {
            self.0.push(question);
            return Ok(());
        };
        Err(Mistake {
            key: SurveyKey::Name,
            problem: Invalid(problem),
        })
    }

    /// Replaces the text of each question, and leaves its options as they are.
    pub fn reword(&mut self, reworded: impl Fn(&str) -> String) {
        for question in &mut self.0 {
            question.text = reworded(&question.text);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum SurveyKey {
    Name,
    When,
    Question,
    Options,
    Admit,
    Optional,
    Retired,
}

impl Key for SurveyKey {
    fn kind(self) -> Kind {
        match self {
            Self::Name | Self::When | Self::Question => Kind::Line,
            Self::Options | Self::Admit => Kind::Lines,
            Self::Optional | Self::Retired => Kind::Flag,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::When => "When",
            Self::Question => "Question",
            Self::Options => "Options",
            Self::Admit => "Admit only",
            Self::Optional => "May be left empty",
            Self::Retired => "Retired, and no longer asked",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Name => "Such as first_language. It names the column in the export.",
            Self::When => "Before or after the task.",
            Self::Question => "What workers read.",
            Self::Options => "Without any, the answer is free text.",
            Self::Admit => "Before the task, any other option screens a worker out.",
            Self::Optional => "With true, workers may leave it empty.",
            Self::Retired => "With true, it is no longer asked, and keeps its answers.",
        }
    }

    fn default_text(self) -> Option<&'static str> {
        match self {
            Self::When => Some("before"),
            Self::Optional | Self::Retired => Some("false"),
            Self::Name | Self::Question | Self::Options | Self::Admit => None,
        }
    }
}

impl SurveyQuestion {
    const MAX_NAME_CHARS: usize = 40;
    const MAX_TEXT_CHARS: usize = 1_000;
    const MAX_OPTIONS: usize = 50;
    const MAX_OPTION_CHARS: usize = 200;

    /// Reads a question from typed values, or returns all their mistakes.
    pub fn read(typed: &[(SurveyKey, String)]) -> Result<Self, Vec<Mistake<SurveyKey>>> {
        let mut reader = Reader::new(typed);
        let name = reader.required(SurveyKey::Name, read_name);
        let when = reader.required(SurveyKey::When, parse::variant);
        let text = reader.required(SurveyKey::Question, |text| {
            parse::line(text, Self::MAX_TEXT_CHARS)
        });
        let options = reader.optional(SurveyKey::Options, read_options);
        let admit = options.as_ref().and_then(|options| {
            reader.optional(SurveyKey::Admit, |list| read_admitted(list, options))
        });
        let is_optional = reader.required(SurveyKey::Optional, parse::flag);
        let is_retired = reader.required(SurveyKey::Retired, parse::flag);
        if reader.is_given(SurveyKey::Admit) {
            if when == Some(When::After) {
                let problem = "only a question before the task can screen anyone out";
                reader.reject(SurveyKey::Admit, problem);
            } else if !reader.is_given(SurveyKey::Options) {
                let problem = "only a question with options can screen anyone out";
                reader.reject(SurveyKey::Admit, problem);
            } else if is_optional == Some(true) {
                let problem = "a question that may be left empty cannot screen anyone out";
                reader.reject(SurveyKey::Admit, problem);
            }
        }
        reader.finish(|| {
            Some(Self {
                name: name?,
                when: when?,
                text: text?,
                options: options.unwrap_or_default(),
                admit: admit.unwrap_or_default(),
                is_optional: is_optional?,
                is_retired: is_retired?,
            })
        })
    }

    /// Writes one value as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn value(&self, key: SurveyKey) -> Option<String> {
        let lines = |list: &[String]| (!list.is_empty()).then(|| list.join("\n"));
        let flag = |is_set: bool| is_set.then(|| true.to_string());
        match key {
            SurveyKey::Name => Some(self.name.clone()),
            SurveyKey::When => Some(self.when.to_string()),
            SurveyKey::Question => Some(self.text.clone()),
            SurveyKey::Options => lines(&self.options),
            SurveyKey::Admit => lines(&self.admit),
            SurveyKey::Optional => flag(self.is_optional),
            SurveyKey::Retired => flag(self.is_retired),
        }
    }

    pub fn is_free_text(&self) -> bool {
        self.options.is_empty()
    }

    /// Returns the key under which its answers are stored and exported.
    pub fn answer_key(&self) -> String {
        format!("survey_{}", self.name)
    }

    /// Tells whether an answer to one means what it would to the other. A further option changes
    /// what "None of these" says.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        (self.when, &self.text, &self.options) == (other.when, &other.text, &other.options)
    }
}

fn read_name(typed: &str) -> Result<String, Invalid> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if typed.len() <= SurveyQuestion::MAX_NAME_CHARS && typed.chars().all(is_allowed) {
        return Ok(typed.to_owned());
    }
    let rule = format!(
        "must be up to {} letters, digits, “_” and “-”, such as “first_language”",
        SurveyQuestion::MAX_NAME_CHARS
    );
    Err(Invalid::value(typed, rule))
}

/// Reads one option from each line that is not empty.
fn read_lines(list: &str) -> Result<Vec<String>, Invalid> {
    let lines = list.lines().filter(|line| !line.trim().is_empty());
    let read = |line| {
        parse::line(line, SurveyQuestion::MAX_OPTION_CHARS).map_err(|_| {
            let limit = SurveyQuestion::MAX_OPTION_CHARS;
            Invalid::value(
                line,
                format_args!("is not plain text of up to {limit} characters"),
            )
        })
    };
    let options: Vec<_> = lines.map(read).try_collect()?;
    match options.iter().duplicates().next() {
        Some(repeated) => Err(Invalid::value(repeated, "is given twice")),
        None => Ok(options),
    }
}

fn read_options(list: &str) -> Result<Vec<String>, Invalid> {
    let options = read_lines(list)?;
    if !(2..=SurveyQuestion::MAX_OPTIONS).contains(&options.len()) {
        return Err(Invalid(format!(
            "give from 2 to {} options, or none for free text",
            SurveyQuestion::MAX_OPTIONS
        )));
    }
    Ok(options)
}

fn read_admitted(list: &str, options: &[String]) -> Result<Vec<String>, Invalid> {
    let admitted = read_lines(list)?;
    match admitted.iter().find(|option| !options.contains(option)) {
        Some(unknown) => Err(parse::unknown(
            unknown,
            "is not one of the options",
            options.iter().map(String::as_str),
        )),
        None => Ok(admitted),
    }
}
