//! Who has come to a study, and whether someone who has been there before may do another batch.

use itertools::Itertools;
use uuid::Uuid;

use super::pay_hold::PayHold;
use super::question_answers::SurveyStage;
use super::submission::Status;
use crate::id::{AuthorId, BatchId, ConditionId};
use crate::images::Digest;
use crate::participant::ParticipantId;
use crate::prolific::{self, ProlificId};
use crate::recruitment;
use crate::study::Settings;
use crate::study::pay_terms::Terms;
use crate::study::questions::TRIES;
use crate::study::survey::Survey;

/// Whoever follows a link to a study.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Visitor {
    Prolific(prolific::Participant),
    Panel(ParticipantId, Secrets),
    /// Their link holds the secret of the invitation with this name.
    Invited(ParticipantId, Secrets),
    Anonymous(Secrets),
    /// In an open study, they have said that the work which their browser remembers is not theirs.
    SomeoneElse(Secrets),
    /// They come from the last page of the submission with this token.
    FromLastPage(Uuid),
    Preview,
}

/// What a browser can show of an earlier visit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Secrets {
    /// The tokens in its cookie, newest first. An open study keeps only one.
    pub remembered: Vec<Uuid>,
    /// The tokens in its cookies of other studies.
    pub elsewhere: Vec<Uuid>,
    /// Each consent form has a random key, so that sending one twice starts one submission.
    pub consent_key: Option<Uuid>,
}

impl Secrets {
    pub fn last_remembered(&self) -> Option<Uuid> {
        self.remembered.first().copied()
    }
}

impl Visitor {
    pub fn participant_id(&self) -> Option<ParticipantId> {
        match self {
            Self::Prolific(link) => Some((&link.id).into()),
            Self::Panel(id, _) | Self::Invited(id, _) => Some(id.clone()),
            Self::Anonymous(_) | Self::SomeoneElse(_) | Self::FromLastPage(_) | Self::Preview => {
                None
            }
        }
    }

    pub fn on_prolific(&self) -> Option<&prolific::Participant> {
        match self {
            Self::Prolific(link) => Some(link),
            _ => None,
        }
    }

    pub fn consent_key(&self) -> Option<Uuid> {
        match self {
            Self::Panel(_, secrets)
            | Self::Invited(_, secrets)
            | Self::Anonymous(secrets)
            | Self::SomeoneElse(secrets) => secrets.consent_key,
            Self::Prolific(_) | Self::FromLastPage(_) | Self::Preview => None,
        }
    }

    /// Returns the tokens of the work that their browser has done in other studies, unless they have an id.
    /// Those who have one may share a computer.
    pub fn tokens_elsewhere(&self) -> &[Uuid] {
        match self {
            Self::Anonymous(secrets) => &secrets.elsewhere,
            _ => &[],
        }
    }

    pub fn set_consent_key(&mut self, key: Option<Uuid>) {
        if let Self::Panel(_, secrets)
        | Self::Invited(_, secrets)
        | Self::Anonymous(secrets)
        | Self::SomeoneElse(secrets) = self
        {
            secrets.consent_key = key;
        }
    }
}

/// A person who has consented to the study before.
#[derive(Clone, Debug)]
pub struct KnownParticipant {
    pub author: AuthorId,
    pub id: Option<ParticipantId>,
    /// A researcher has barred or excluded them.
    pub is_turned_away: bool,
    /// The oldest comes first, and there is at least one.
    pub visits: Vec<Visit>,
}

/// What one of a person's submissions means for their next.
#[derive(Clone, Debug)]
pub struct Visit {
    pub token: Uuid,
    /// Submissions with the same number lead to each other. Whoever comes with nothing but a
    /// guessable id gets a new number, since they may not be the person who was there before.
    pub access_group: usize,
    pub prolific_submission_id: Option<ProlificId>,
    pub consent_key: Option<Uuid>,
    pub condition: ConditionId,
    pub batch: BatchId,
    pub image_group: i64,
    pub consent_digest: Digest,
    pub terms: Terms,
    pub status: Status,
    pub is_finished: bool,
    pub pay_hold: Option<PayHold>,
    pub questions: QuestionState,
}

/// How far a worker has come with their condition's comprehension questions, and with the survey.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QuestionState {
    /// They have yet to answer rightly, and so cannot see the photos or finish.
    pub awaits_answers: bool,
    pub wrong_tries: usize,
    pub survey: SurveyStage,
}

impl QuestionState {
    pub fn has_failed(self) -> bool {
        self.wrong_tries >= TRIES
    }

    pub fn has_turned_away(self) -> bool {
        self.has_failed() || self.survey == SurveyStage::ScreenedOut
    }

    /// Tells whether they may see the task, and finish it.
    pub fn allows_task(self) -> bool {
        !self.awaits_answers && self.survey.is_admitted()
    }
}

/// What a person who comes back is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// They go back to the submission with this token.
    Resume(Uuid),
    /// Their batch is unfinished in another browser. They may do it again here, with empty boxes.
    MayRestart,
    MayDoMore,
    MayDoNoMore,
    Erased,
}

impl KnownParticipant {
    pub fn last_visit(&self) -> &Visit {
        &self.visits[self.visits.len() - 1]
    }

    pub fn is_erased(&self) -> bool {
        self.visits
            .iter()
            .any(|visit| visit.status == Status::Erased)
    }

    /// Lists the submissions that the visitor has shown to be their own, oldest first.
    pub fn own_visits(&self, visitor: &Visitor) -> Vec<&Visit> {
        let group_of = |token| {
            let visit = self.visits.iter().find(|visit| visit.token == token)?;
            Some(visit.access_group)
        };
        let group = match visitor {
            Visitor::Panel(id, secrets) if recruitment::is_guessable(id) => {
                secrets.remembered.iter().copied().find_map(group_of)
            }
            Visitor::FromLastPage(token) => group_of(*token),
            _ => Some(self.last_visit().access_group),
        };
        let visits = self.visits.iter();
        visits
            .filter(|visit| Some(visit.access_group) == group)
            .collect()
    }

    /// Returns the access group of a submission that the visitor begins now.
    pub fn access_group(&self, visitor: &Visitor) -> usize {
        let own = self.own_visits(visitor);
        own.first()
            .map_or(self.visits.len() + 1, |visit| visit.access_group)
    }

    /// Returns the submission that the visitor's Prolific link or consent form has started.
    pub fn started_by(&self, visitor: &Visitor) -> Option<&Visit> {
        let submission = visitor.on_prolific().map(|link| &link.submission);
        let key = visitor.consent_key();
        self.visits.iter().find(|visit| {
            submission.is_some() && visit.prolific_submission_id.as_ref() == submission
                || key.is_some() && visit.consent_key == key
        })
    }

    /// Decides for a study that allows `limit` batches. Outside Prolific, the last must be finished
    /// before another can begin.
    pub fn standing(&self, limit: usize, visitor: &Visitor) -> Standing {
        if self.is_erased() {
            return Standing::Erased;
        }
        let is_on_prolific = visitor.on_prolific().is_some();
        let unfinished = self
            .own_visits(visitor)
            .pop()
            .filter(|visit| !visit.is_finished && !is_on_prolific);
        if let Some(visit) = self.started_by(visitor).or(unfinished) {
            return Standing::Resume(visit.token);
        }
        if self.is_turned_away_by_answers()
            || self.visits.len() >= Settings::MAX_SUBMISSIONS_PER_PARTICIPANT
        {
            Standing::MayDoNoMore
        } else if self.last_visit().status == Status::Unfinished && !is_on_prolific {
            Standing::MayRestart
        } else if self.is_turned_away || self.seen_groups().len() >= limit {
            Standing::MayDoNoMore
        } else {
            Standing::MayDoMore
        }
    }

    /// Returns the condition that they stay in, since instructions carry over to later captions.
    pub fn condition(&self) -> ConditionId {
        self.visits[0].condition
    }

    /// Lists the groups of images that they have been given, even those that they did not finish.
    pub fn seen_groups(&self) -> Vec<i64> {
        let groups = self.visits.iter().map(|visit| visit.image_group);
        groups.unique().collect()
    }

    pub fn is_turned_away_by_answers(&self) -> bool {
        let mut visits = self.visits.iter();
        visits.any(|visit| visit.questions.has_turned_away())
    }

    /// Returns where their next submission starts: past the questions, or with the tries that are left.
    /// Someone who was admitted is never screened again, which could cut them off from their code.
    pub fn questions(&self, survey: &Survey) -> QuestionState {
        let states = self.visits.iter().map(|visit| visit.questions);
        QuestionState {
            survey: if states.clone().any(|state| state.survey.is_admitted()) {
                SurveyStage::once_admitted(survey)
            } else {
                SurveyStage::first(survey)
            },
            awaits_answers: states.clone().all(|state| state.awaits_answers),
            wrong_tries: states.map(|state| state.wrong_tries).max().unwrap_or(0),
        }
    }
}
