//! What an item asks of a worker, and when their draft is complete. The page's script and the
//! server both go by this.

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::length::{LengthError, LengthRule};
use crate::words::count_characters;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    /// The rule of its text box, if it has one.
    pub text: Option<LengthRule>,
    /// Its radio buttons, in the order in which they are shown.
    pub choices: Vec<Choice>,
    /// The text with which its box begins. [`EDITED`] must then go with another text, and [`UNCHANGED`] with this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given_text: Option<String>,
    /// Present if the response is spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sound: Option<Sound>,
}

/// How far an item's recording has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sound {
    pub is_enough: bool,
    /// Present while some speech has a transcript to come, or one that is not in the box. A box with fewer
    /// characters than this is taken to lack that speech, and a fuller one to have it typed out.
    pub typed_out_at: Option<usize>,
}

/// The values of the choices that say whether a given text was changed.
pub const UNCHANGED: &str = "right";
pub const EDITED: &str = "edited";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Workers can read it in the page, so it must not give a right answer away.
    pub value: String,
    pub label: String,
}

/// What a draft becomes when its worker finishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Response,
    /// The photo was reported, and has no response.
    Gap,
}

/// Why a draft keeps its worker from finishing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incomplete {
    Length(LengthError),
    NoChoice,
    NotSpoken,
    /// The choice says that the given text was changed and it was not, or the other way round.
    NotEdited,
    EditedAfterAll,
}

impl Form {
    pub fn outcome(&self, draft: &Draft) -> Result<Outcome, Incomplete> {
        // What stands beside a report is a note about the problem, however complete it is.
        if draft.problem.is_some() {
            return Ok(Outcome::Gap);
        }
        if !self.choices.is_empty() && self.place_chosen(draft).is_none() {
            return Err(Incomplete::NoChoice);
        }
        if self.sound.is_some_and(|sound| !sound.is_enough) {
            return Err(Incomplete::NotSpoken);
        }
        if self.takes_transcript(draft) {
            return Ok(Outcome::Response);
        }
        if self.given_text.is_some() {
            match (draft.choice.as_deref(), self.is_edited(draft)) {
                (Some(EDITED), true) => {}
                (Some(EDITED), false) => return Err(Incomplete::NotEdited),
                (Some(UNCHANGED), true) => return Err(Incomplete::EditedAfterAll),
                _ => return Ok(Outcome::Response),
            }
        }
        if let Some(rule) = self.text {
            rule.check(&draft.text).map_err(Incomplete::Length)?;
        }
        Ok(Outcome::Response)
    }

    /// Tells whether a transcript is to complete the draft, so that its worker need not wait for that.
    pub fn takes_transcript(&self, draft: &Draft) -> bool {
        let limit = self.sound.and_then(|sound| sound.typed_out_at);
        limit.is_some_and(|limit| count_characters(&draft.text) < limit)
    }

    /// Tells whether the draft has other words than the given text.
    pub fn is_edited(&self, draft: &Draft) -> bool {
        let given = self.given_text.as_ref();
        given.is_some_and(|given| given.split_whitespace().ne(draft.text.split_whitespace()))
    }

    /// Returns the place of the draft's choice, unless the form offers no such choice.
    pub fn place_chosen(&self, draft: &Draft) -> Option<usize> {
        let chosen = draft.choice.as_ref()?;
        (self.choices.iter()).position(|choice| choice.value == *chosen)
    }

    /// Writes the draft for a reader: the label of its choice, and then its text.
    pub fn in_words(&self, draft: &Draft) -> String {
        match self.place_chosen(draft) {
            Some(place) if draft.text.is_empty() => self.choices[place].label.clone(),
            Some(place) => format!("{}\n{}", self.choices[place].label, draft.text),
            None => draft.text.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collect::draft::PhotoProblem;

    fn reported(draft: Draft) -> Draft {
        Draft {
            problem: Some(PhotoProblem::Upsetting),
            ..draft
        }
    }

    #[test]
    fn a_reported_photo_has_no_caption_however_long_the_note() {
        let form = Form {
            text: Some(LengthRule::at_least_words(2)),
            ..Form::default()
        };
        let [short, long] = ["one", "one two"].map(Draft::of_text);
        assert!(form.outcome(&short).is_err());
        assert_eq!(form.outcome(&long), Ok(Outcome::Response));
        assert_eq!(form.outcome(&reported(short)), Ok(Outcome::Gap));
        assert_eq!(form.outcome(&reported(long)), Ok(Outcome::Gap));
    }

    #[test]
    fn only_a_choice_that_is_offered_completes_an_item() {
        let form = Form {
            sound: None,
            given_text: None,
            text: None,
            choices: vec![Choice {
                value: "A".into(),
                label: "A cat".into(),
            }],
        };
        let chose = |value: &str| Draft {
            choice: Some(value.into()),
            ..Draft::default()
        };
        assert_eq!(form.outcome(&chose("A")), Ok(Outcome::Response));
        assert_eq!(form.outcome(&chose("B")), Err(Incomplete::NoChoice));
        assert_eq!(form.outcome(&Draft::default()), Err(Incomplete::NoChoice));
        assert_eq!(form.outcome(&reported(chose("A"))), Ok(Outcome::Gap));
    }
}
