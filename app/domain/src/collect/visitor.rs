//! Who has come to a study, and whether someone who has been there before may do another batch.

use uuid::Uuid;

use super::submission::Status;
use crate::id::{AuthorId, ConditionId};
use crate::images::Digest;
use crate::participant::ParticipantId;
use crate::prolific::{self, ProlificId};
use crate::study::questions::TRIES;

/// Whoever follows a link to a study.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Visitor {
    Prolific(prolific::Participant),
    Panel(ParticipantId),
    Anonymous {
        /// Their browser remembers the submission with this token.
        remembered: Option<Uuid>,
        /// Each consent form has a random key, so that sending one twice starts one submission.
        consent_key: Option<Uuid>,
    },
    /// They come from the last page of the submission with this token.
    FromLastPage(Uuid),
    Preview,
}

impl Visitor {
    pub fn participant_id(&self) -> Option<ParticipantId> {
        match self {
            Self::Prolific(link) => Some((&link.id).into()),
            Self::Panel(id) => Some(id.clone()),
            Self::Anonymous { .. } | Self::FromLastPage(_) | Self::Preview => None,
        }
    }

    pub fn on_prolific(&self) -> Option<&prolific::Participant> {
        match self {
            Self::Prolific(link) => Some(link),
            _ => None,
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
    pub prolific_submission_id: Option<ProlificId>,
    pub consent_key: Option<Uuid>,
    pub condition: ConditionId,
    pub image_group: i64,
    pub consent_digest: Digest,
    pub status: Status,
    pub is_finished: bool,
    pub questions: QuestionState,
}

/// How far a worker has come with their condition's comprehension questions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QuestionState {
    /// They have yet to answer rightly, and so cannot see the photos or finish.
    pub awaits_answers: bool,
    pub wrong_tries: usize,
}

impl QuestionState {
    pub fn has_failed(self) -> bool {
        self.wrong_tries >= TRIES
    }
}

/// What a person who comes back is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// They go back to the submission with this token.
    Resume(Uuid),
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

    /// Decides for a study that allows `limit` submissions. A Prolific link or a consent form leads
    /// to the submission that it started. Outside Prolific, the last must be finished before
    /// another can begin.
    pub fn standing(&self, limit: usize, visitor: &Visitor) -> Standing {
        if self.is_erased() {
            return Standing::Erased;
        }
        let started_by_visitor = self.visits.iter().find(|visit| match visitor {
            Visitor::Prolific(link) => {
                visit.prolific_submission_id.as_ref() == Some(&link.submission)
            }
            Visitor::Anonymous {
                consent_key: Some(key),
                ..
            } => visit.consent_key == Some(*key),
            _ => false,
        });
        let unfinished = Some(self.last_visit())
            .filter(|visit| !visit.is_finished && visitor.on_prolific().is_none());
        let resumed = started_by_visitor.or(unfinished);
        let has_failed = self.visits.iter().any(|visit| visit.questions.has_failed());
        match resumed {
            Some(visit) => Standing::Resume(visit.token),
            None if self.is_turned_away || has_failed || self.visits.len() >= limit => {
                Standing::MayDoNoMore
            }
            None => Standing::MayDoMore,
        }
    }

    /// Returns the condition that they stay in, since instructions carry over to later captions.
    pub fn condition(&self) -> ConditionId {
        self.visits[0].condition
    }

    /// Lists the groups of images that they have been given, even those that they did not finish.
    pub fn seen_groups(&self) -> Vec<i64> {
        self.visits.iter().map(|visit| visit.image_group).collect()
    }

    pub fn has_agreed_to(&self, version: &Digest) -> bool {
        self.visits
            .iter()
            .any(|visit| visit.consent_digest == *version)
    }

    /// Returns where their next submission starts: past the questions, or with the tries that are left.
    pub fn questions(&self) -> QuestionState {
        let states = self.visits.iter().map(|visit| visit.questions);
        QuestionState {
            awaits_answers: states.clone().all(|state| state.awaits_answers),
            wrong_tries: states.map(|state| state.wrong_tries).max().unwrap_or(0),
        }
    }
}
