//! A condition's comprehension questions.

use std::fmt;
use std::str::FromStr;

use crate::collect::question_answers::QuestionAnswer;
use crate::parse::{self, Invalid};

/// A worker who has answered wrongly this many times cannot take part.
pub const TRIES: usize = 2;

/// The questions that a worker answers before they see any photo.
///
/// Each is typed as a line, followed by a Markdown task list in which the right answer is ticked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Questions(Vec<Question>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    pub options: Vec<AnswerOption>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerOption {
    pub text: String,
    pub is_right: bool,
}

/// What a worker's answers come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Right,
    Wrong,
    /// A question has no answer, which uses up no try.
    Incomplete,
}

impl Questions {
    pub const MAX: usize = 10;
    const MAX_OPTIONS: usize = 10;

    pub fn all(&self) -> &[Question] {
        &self.0
    }

    /// Returns the chosen option of each question, unless one has none.
    fn chosen(&self, places: &[Option<usize>]) -> Option<Vec<&AnswerOption>> {
        let questions = self.0.iter().enumerate();
        questions
            .map(|(place, question)| question.options.get((*places.get(place)?)?))
            .collect()
    }

    /// Grades the place of the chosen option in each question.
    pub fn grade(&self, places: &[Option<usize>]) -> Grade {
        match self.chosen(places) {
            None => Grade::Incomplete,
            Some(chosen) if chosen.iter().all(|option| option.is_right) => Grade::Right,
            Some(_) => Grade::Wrong,
        }
    }

    /// Returns the answers to store for a try. An incomplete one has none.
    pub fn answers(&self, places: &[Option<usize>], earlier_tries: usize) -> Vec<QuestionAnswer> {
        let answer = |(place, option): (usize, &AnswerOption)| QuestionAnswer {
            key: answer_key(place, earlier_tries),
            text: Some(option.text.clone()),
            is_free_text: false,
        };
        let chosen = self.chosen(places).unwrap_or_default();
        chosen.into_iter().enumerate().map(answer).collect()
    }
}

impl Question {
    pub fn is_right(&self, answer: &str) -> bool {
        let mut options = self.options.iter();
        options.any(|option| option.is_right && option.text == answer)
    }
}

/// Returns the key under which the answers to the question in this place are stored and exported.
pub fn answer_key(place: usize, earlier_tries: usize) -> String {
    match earlier_tries {
        0 => format!("comprehension_{}", place + 1),
        tries => format!("comprehension_{}_try_{}", place + 1, tries + 1),
    }
}

impl FromStr for Questions {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let mut questions: Vec<Question> = Vec::new();
        for line in parse::text(typed, 10_000)?.lines().map(str::trim) {
            match (option_in(line), questions.last_mut()) {
                _ if line.is_empty() => {}
                (Some(option), Some(question)) => question.options.push(option),
                (Some(_), None) => return Err(Invalid::value(line, "has no question above it")),
                (None, _) => questions.push(Question {
                    text: line.to_owned(),
                    options: Vec::new(),
                }),
            }
        }
        if questions.len() > Self::MAX {
            return Err(Invalid(format!(
                "there can be at most {} questions",
                Self::MAX
            )));
        }
        for Question { text, options } in &questions {
            let right = options.iter().filter(|option| option.is_right).count();
            if right != 1 || !(2..=Self::MAX_OPTIONS).contains(&options.len()) {
                let rule = format!(
                    "needs 2 to {} answers on the lines below it: “- [x] …” for the right one, and “- [ ] …” for the others",
                    Self::MAX_OPTIONS
                );
                return Err(Invalid::value(text, rule));
            }
        }
        Ok(Self(questions))
    }
}

/// Reads a line such as `- [x] Yes`.
fn option_in(line: &str) -> Option<AnswerOption> {
    let (mark, text) = line
        .trim_start_matches(['-', '*', ' '])
        .strip_prefix('[')?
        .split_once(']')?;
    let is_right = mark.trim().eq_ignore_ascii_case("x");
    let text = text.trim().to_owned();
    ((is_right || mark.trim().is_empty()) && !text.is_empty())
        .then_some(AnswerOption { text, is_right })
}

impl fmt::Display for Questions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, question) in self.0.iter().enumerate() {
            write!(
                f,
                "{}{}",
                if place == 0 { "" } else { "\n\n" },
                question.text
            )?;
            for option in &question.options {
                write!(
                    f,
                    "\n- [{}] {}",
                    if option.is_right { 'x' } else { ' ' },
                    option.text
                )?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TYPED: &str =
        "Count things?\r\n * [X] Yes\r\n - [] No\r\nName the camera?\n\n[ ] Yes\n[x] No";

    #[test]
    fn loosely_typed_questions_are_written_back_in_one_form() {
        let questions: Questions = TYPED.parse().unwrap();
        let written = "Count things?\n- [x] Yes\n- [ ] No\n\nName the camera?\n- [ ] Yes\n- [x] No";
        assert_eq!(questions.to_string(), written);
        assert_eq!(written.parse(), Ok(questions));
        for typed in [
            "Q\n- [ ] a\n- [ ] b",
            "Q\n- [x] a\n- [x] b",
            "Q\n- [x] a",
            "- [x] a",
            "Q\n- a\n- b",
        ] {
            assert!(typed.parse::<Questions>().is_err(), "{typed}");
        }
    }

    #[test]
    fn every_answer_must_be_given_and_right() {
        let questions: Questions = TYPED.parse().unwrap();
        assert_eq!(questions.grade(&[Some(0), Some(1)]), Grade::Right);
        assert_eq!(questions.grade(&[Some(0), Some(0)]), Grade::Wrong);
        for answers in [&[Some(1), None][..], &[Some(0)], &[Some(0), Some(2)]] {
            assert_eq!(questions.grade(answers), Grade::Incomplete);
        }
    }
}
