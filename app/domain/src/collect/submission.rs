//! One worker's work on one batch, from consent to finish.

use std::time::Duration;

use uuid::Uuid;

use super::activity::Timeline;
use super::device::Device;
use super::item::{EarlierText, ShownItem};
use super::pay_hold::PayHold;
use super::question_answers::PersonAnswers;
use super::signals::Signal;
use crate::id::{AuthorId, BatchId, CaptionId, ConditionId, SubmissionId};
use crate::money::Money;
use crate::parse::Slug;
use crate::participant::{ParticipantId, Pseudonym};
use crate::prolific::{OnProlific, ProlificId};
use crate::recruitment::Recruitment;
use crate::review::label::Inclusion;
use crate::study::Settings;
use crate::study::pay_terms::Terms;
use crate::study::survey::When;
use crate::{Timestamp, duration};

/// The longest comment that a worker can leave on the last page.
pub const MAX_COMMENT_CHARS: usize = 5_000;

/// Where a submission stands in the design.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// Its responses are the ones analysed for its batch.
    Counted,
    /// It is finished, on a batch for which an earlier worker counts.
    Surplus,
    /// It is finished with gaps, and waits for a researcher to accept it.
    Pending,
    Excluded,
    Unfinished,
    /// Only what the pay record needs is left.
    Erased,
    /// The worker has returned it on Prolific.
    Returned,
    /// A researcher has rejected it on Prolific.
    Rejected,
    /// The worker answered the comprehension questions wrongly twice, and saw no photo.
    FailedQuestions,
    /// An answer to the survey turned the worker away before the task.
    ScreenedOut,
    /// It is unfinished, and its worker has another submission of the batch from another browser.
    Restarted,
}

impl Status {
    pub fn inclusion(self) -> Inclusion {
        match self {
            Self::Counted => Inclusion::Counted,
            Self::Returned | Self::Rejected => Inclusion::Withdrawn,
            Self::Surplus
            | Self::Pending
            | Self::Excluded
            | Self::Unfinished
            | Self::Restarted
            | Self::Erased
            | Self::FailedQuestions
            | Self::ScreenedOut => Inclusion::Uncounted,
        }
    }

    /// Tells whether it adds to its condition's load when a newcomer is placed.
    pub fn is_finisher(self) -> bool {
        matches!(self, Self::Counted | Self::Surplus | Self::Pending)
    }
}

/// The rule that gave a worker their batch.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Placement {
    Free,
    Shared,
    /// The same worker had begun the batch in another browser.
    Again,
    /// A preview holds no batch.
    Preview,
}

/// Which submissions a list shows.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Filter {
    #[default]
    All,
    Working,
    Abandoned,
    Pending,
    Signals,
    Reported,
    Comments,
    Surplus,
    Excluded,
    Withdrawn,
    FailedQuestions,
    ScreenedOut,
}

impl Filter {
    /// Tells whether a study of this kind can have such submissions at all.
    pub fn applies_to(self, settings: &Settings, has_questions: bool) -> bool {
        match self {
            Self::Withdrawn => settings.uses_prolific(),
            // A question may have stopped screening since.
            Self::ScreenedOut => settings.survey.has_had(When::Before),
            Self::FailedQuestions => has_questions,
            _ => true,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::All => "All",
            Self::Working => "Working",
            Self::Abandoned => "Abandoned",
            Self::Pending => "Needs a decision",
            Self::Signals => "Quality signals",
            Self::Reported => "Reported photos",
            Self::Comments => "Comments",
            Self::Surplus => "Surplus",
            Self::Excluded => "Excluded",
            Self::Withdrawn => "Returned or rejected",
            Self::FailedQuestions => "Failed the questions",
            Self::ScreenedOut => "Screened out",
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum TimeSource {
    /// The active time that the browser reported.
    Browser,
    /// No report came with the finish, so the server's clock stands in.
    Server,
    /// The browser's report, with the server's clock for a stretch in which no script ran.
    Mixed,
}

/// The time credited for a finished submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CreditedTime {
    pub time: Duration,
    pub source: TimeSource,
}

/// The caption that a finish made of one item.
#[derive(Clone, Debug)]
pub struct WorkersCaption {
    pub id: CaptionId,
    pub position: usize,
    /// A researcher has taken it out of the results, for this reason.
    pub set_aside_reason: Option<String>,
}

/// A researcher's word on a bonus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub amount: Money,
    pub reason: String,
    /// It was made before the worker finished, and so cannot stand for less than they then earned.
    pub is_early: bool,
    /// No shortfall of Prolific's reward is added to it.
    pub is_whole: bool,
}

/// A submission as researchers see it. Previews are never among these.
#[derive(Clone, Debug)]
pub struct Submission {
    pub id: SubmissionId,
    pub condition_id: ConditionId,
    pub condition: String,
    pub batch: BatchId,
    pub status: Status,
    pub placement: Placement,
    pub terms: Terms,
    pub identity: Identity,
    pub times: Times,
    pub review: Review,
    pub prolific: ProlificRecord,
    pub pay: PayRecord,
}

/// Whose a submission is.
#[derive(Clone, Debug)]
pub struct Identity {
    pub author: AuthorId,
    pub worker: Pseudonym,
    /// Which of the worker's submissions in the study it is, from 1.
    pub visit: usize,
    /// The worker gets no further batch.
    pub is_barred: bool,
    pub recruitment: Recruitment,
    pub participant_id: Option<ParticipantId>,
    pub device: Option<Device>,
}

#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub consented_at: Timestamp,
    pub last_seen_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub credit: Option<CreditedTime>,
}

/// What a researcher judges a submission by, and their decision.
#[derive(Clone, Debug)]
pub struct Review {
    pub pasted_percent: Option<usize>,
    pub signals: Vec<Signal>,
    pub reported_photos: usize,
    pub comment: Option<String>,
    pub exclusion_reason: Option<String>,
    /// It was excluded by itself, and not with all of its worker's.
    pub is_excluded_alone: bool,
}

/// What is known of a submission on Prolific. All of it is empty in a study that recruits elsewhere.
#[derive(Clone, Debug)]
pub struct ProlificRecord {
    pub submission_id: Option<ProlificId>,
    pub study_id: Option<ProlificId>,
    pub reported: OnProlific,
    /// What Prolific pays on approval, if a sync has said.
    pub reward: Option<Money>,
    /// Prolific's amounts for it are not in the study's currency.
    pub is_in_other_currency: bool,
    /// It was finished when a list from Prolific lacked it.
    pub was_unlisted: bool,
    pub approval_asked_at: Option<Timestamp>,
    /// When Prolific last said, of this submission alone, which bonuses it has paid.
    pub bonus_read_at: Option<Timestamp>,
}

/// Researchers' decisions on a submission's pay, and what the ledger has of it.
#[derive(Clone, Debug)]
pub struct PayRecord {
    pub hold: Option<PayHold>,
    pub grant: Option<Grant>,
    /// Its pay in paid payments.
    pub recorded: Money,
    /// Its pay in open payments.
    pub reserved: Money,
}

impl Submission {
    /// Returns its worker's pseudonym, and from their second submission on its number: `w0012/2`.
    pub fn name(&self) -> String {
        match self.identity.visit {
            1 => self.identity.worker.to_string(),
            visit => format!("{}/{visit}", self.identity.worker),
        }
    }

    pub fn elapsed(&self) -> Option<Duration> {
        self.times
            .finished_at
            .map(|finished_at| duration::between(self.times.consented_at, finished_at))
    }
}

/// A participant's submission in another study.
#[derive(Clone, Debug)]
pub struct OtherSubmission {
    pub study: Slug,
    pub id: SubmissionId,
}

/// All that a researcher can read of one submission.
#[derive(Clone, Debug)]
pub struct SubmissionDetail {
    pub submission: Submission,
    pub items: Vec<ShownItem>,
    pub captions: Vec<WorkersCaption>,
    pub earlier: Vec<EarlierText>,
    pub timeline: Timeline,
    pub answers: PersonAnswers,
    /// The secret in the worker's own link.
    pub token: Uuid,
    /// The texts that the worker saw, in Markdown.
    pub consent: String,
    pub instructions: String,
    /// Whose captions would stop counting if this submission were restored, or its gaps accepted.
    pub would_displace: Option<Pseudonym>,
    /// All of its worker's submissions in this study, oldest first.
    pub visits: Vec<Submission>,
    /// The other studies in which the same participant has a submission.
    pub also_in: Vec<OtherSubmission>,
}
