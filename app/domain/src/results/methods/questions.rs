//! What workers answered to the survey and to the comprehension questions, as counts.

use std::collections::HashMap;

use itertools::Itertools;

use crate::collect::question_answers::PersonAnswers;
use crate::collect::submission::{Status, Submission};
use crate::id::AuthorId;
use crate::study::questions::{self, Question};
use crate::study::survey::SurveyQuestion;
use crate::study::{ConditionSpec, StudySpec};
use crate::words::{grouped, listed, plural};

/// An option that fewer people chose may tell a reader who they are.
const SMALL_GROUP: usize = 5;

/// A person who has answered any question.
#[derive(Clone, Debug)]
pub struct Respondent {
    pub condition: String,
    /// One of their submissions counts.
    pub is_accepted: bool,
    pub answers: PersonAnswers,
}

impl Respondent {
    /// Notes a person's answers with one of their submissions.
    pub fn note(all: &mut Respondents, submission: &Submission, answers: &PersonAnswers) {
        if !answers.0.is_empty() {
            let person = all
                .entry(submission.identity.author)
                .or_insert_with(|| Self {
                    condition: submission.condition.clone(),
                    is_accepted: false,
                    answers: answers.clone(),
                });
            person.is_accepted |= submission.status == Status::Counted;
        }
    }
}

pub type Respondents = HashMap<AuthorId, Respondent>;

/// Writes a paragraph for each question of the survey, and for each condition's comprehension questions.
pub fn summed_up(spec: &StudySpec, respondents: &Respondents) -> Vec<String> {
    let everyone = respondents.values().collect_vec();
    let accepted = everyone.iter().copied().filter(|person| person.is_accepted);
    let accepted = accepted.collect_vec();
    let survey = spec.settings.survey.all().iter();
    let survey = survey.filter_map(|question| survey_question(question, &everyone, &accepted));
    let conditions = spec.conditions.iter();
    let comprehension = conditions.filter_map(|condition| comprehension(condition, &everyone));
    survey.chain(comprehension).collect()
}

/// Returns the answers that these people gave under a key.
fn answers<'a>(key: &str, people: &[&'a Respondent]) -> Vec<&'a str> {
    let given = people.iter().filter_map(|person| person.answers.text(key));
    given.collect()
}

/// Sums up a question, unless nobody has been asked it.
fn survey_question(
    question: &SurveyQuestion,
    everyone: &[&Respondent],
    accepted: &[&Respondent],
) -> Option<String> {
    let key = question.answer_key();
    let was_asked = |person: &&&Respondent| person.answers.get(&key).is_some();
    let asked = everyone.iter().filter(was_asked).count();
    if asked == 0 {
        return None;
    }
    let [of_all, of_accepted] = [everyone, accepted].map(|people| answers(&key, people));
    let summary = |given: &[&str]| {
        let workers = plural(given.len(), "worker");
        if question.is_free_text() || given.is_empty() {
            return workers;
        }
        let counts = given.iter().copied().counts();
        let options = question.options.iter().map(|option| {
            let count = counts.get(option.as_str()).copied().unwrap_or(0);
            format!("“{option}” ({})", grouped(count))
        });
        format!("{workers}: {}", listed(options))
    };
    let has_small_group = !question.is_free_text()
        && [&of_all, &of_accepted]
            .iter()
            .flat_map(|given| given.iter().counts().into_values())
            .any(|count| count < SMALL_GROUP);
    let admitted = listed(question.admit.iter().map(|option| format!("“{option}”")));
    let sentences = [
        Some(format!("We asked {} the task: “{}”", question.when, question.text)),
        Some(format!("It was answered by {}.", summary(&of_all))),
        (of_accepted.len() < of_all.len()).then(|| {
            format!("Among those whose work was accepted, it was answered by {}.", summary(&of_accepted))
        }),
        (asked > of_all.len())
            .then(|| format!("Another {} chose not to answer.", grouped(asked - of_all.len()))),
        question
            .is_free_text()
            .then(|| "[The answers are free text, which is left out here. Sum them up from the export of workers.]".into()),
        (!admitted.is_empty()).then(|| {
            format!("Any answer but {admitted} screened a worker out. [Check that this held from the start.]")
        }),
        has_small_group.then(|| "[Check that the small counts identify nobody.]".into()),
    ];
    Some(sentences.into_iter().flatten().join(" "))
}

/// Says how many were right at the first try, unless no answer is on record.
fn comprehension(condition: &ConditionSpec, everyone: &[&Respondent]) -> Option<String> {
    let mut people = everyone.to_vec();
    people.retain(|person| person.condition == condition.name);
    let first_tries = |place| answers(&questions::answer_key(place, 0), &people);
    let tried = first_tries(0).len();
    let summary = |(place, question): (usize, &Question)| {
        let right = first_tries(place).into_iter();
        let right = right.filter(|answer| question.is_right(answer)).count();
        format!("“{}” ({})", question.text, grouped(right))
    };
    let questions = condition.questions.as_ref().filter(|_| tried > 0)?;
    Some(format!(
        "In “{}”, the answers of {} to the comprehension questions are on record. This many were right at the first try: {}.",
        condition.label(),
        plural(tried, "worker"),
        listed(questions.all().iter().enumerate().map(summary))
    ))
}
