//! Jobs: long work that can be watched, cancelled and resumed.

use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::id::{AuditId, JobId, StudyId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum JobKind {
    ImportImages,
    TagImages,
    DeleteImageSet,
    /// Gives a study its images anew, and then its batches.
    AssignImages,
    /// Brings a study's batches into line with its conditions and rounds.
    MakeBatches,
    ChangeReviewRules,
    ImportCaptions,
    RemoveCaptions,
    ImportLabels,
    RemoveLabels,
    MergeReviewers,
    SyncProlific,
    PurgeIds,
    DeleteStudy,
    CaptionWithModel,
    JudgeWithModel,
    ImportBenchmark,
    AnswerWithModel,
    LoadReport,
    SaveAudit,
    AuditUpload,
    RemoveBenchmark,
    /// Adds further images to a study, and then their batches.
    AddImages,
    CheckWithModel,
    ImportObjects,
    ListObjectsWithModel,
    SuggestWithModel,
    GuessWithModel,
    Release,
}

impl JobKind {
    /// Says what a job of this kind is doing to the study, audit, image set, benchmark or model with this name.
    pub fn title(self, subject: &str) -> String {
        let action = match self {
            Self::ImportImages => "Importing images into",
            Self::TagImages => "Tagging the images of",
            Self::DeleteImageSet => "Deleting the image set",
            Self::AssignImages | Self::MakeBatches | Self::AddImages => "Making the batches of",
            Self::CheckWithModel => "Having a model check the captions of",
            Self::ImportObjects => "Importing the objects of",
            Self::ListObjectsWithModel => "Having a model list the objects in the photos of",
            Self::SuggestWithModel => "Having a model suggest types for",
            Self::GuessWithModel => "Having a model guess the photos in",
            Self::Release => "Writing the release",
            Self::ChangeReviewRules => "Applying new keywords or review settings to",
            Self::ImportCaptions => "Importing captions into",
            Self::RemoveCaptions => "Removing imported captions from",
            Self::ImportLabels => "Importing labels into",
            Self::LoadReport => "Loading a report into",
            Self::RemoveLabels => "Removing imported labels from",
            Self::MergeReviewers => "Merging the reviewers of",
            Self::SyncProlific => "Reading Prolific’s statuses for",
            Self::PurgeIds => "Purging the participants’ ids from",
            Self::DeleteStudy => "Deleting the study",
            Self::CaptionWithModel => "Having a model caption the photos of",
            Self::JudgeWithModel => "Having a model judge the hits of",
            Self::ImportBenchmark => "Importing the benchmark",
            Self::RemoveBenchmark => "Removing the benchmark",
            Self::SaveAudit => "Saving the audit",
            Self::AuditUpload => "Counting the corpus of the audit",
            Self::AnswerWithModel => "Putting benchmarks’ items to the model",
        };
        format!("{action} “{subject}”")
    }

    /// Tells whether it changes the captions, hits or labels of a study or an audit. Each runs such
    /// jobs one at a time, in the order in which they were started. A model only adds captions, as
    /// workers do.
    pub fn takes_turns(self) -> bool {
        match self {
            Self::ChangeReviewRules
            | Self::ImportCaptions
            | Self::RemoveCaptions
            | Self::ImportLabels
            | Self::RemoveLabels
            | Self::LoadReport
            | Self::MergeReviewers
            | Self::PurgeIds
            | Self::DeleteStudy => true,
            Self::ImportImages
            | Self::TagImages
            | Self::DeleteImageSet
            | Self::AssignImages
            | Self::MakeBatches
            | Self::CaptionWithModel
            | Self::JudgeWithModel
            | Self::ImportBenchmark
            | Self::RemoveBenchmark
            | Self::SaveAudit
            | Self::AuditUpload
            | Self::AnswerWithModel
            | Self::AddImages
            | Self::CheckWithModel
            | Self::ImportObjects
            | Self::ListObjectsWithModel
            | Self::SuggestWithModel
            | Self::GuessWithModel
            | Self::Release
            | Self::SyncProlific => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum JobState {
    Running,
    Done,
    /// It failed, or was cancelled.
    Stopped,
}

/// How far a job has come, in whatever it works on. The total is 0 where it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JobProgress {
    pub done: usize,
    pub total: usize,
}

/// What a job has to tell whoever started it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobReport {
    pub text: String,
    pub warnings: Vec<String>,
}

impl JobReport {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            warnings: Vec::new(),
        }
    }

    pub fn with_warnings(self, warnings: impl IntoIterator<Item = String>) -> Self {
        Self {
            warnings: warnings.into_iter().collect(),
            ..self
        }
    }
}

/// A job as staff see it.
#[derive(Clone, Debug)]
pub struct JobStatus {
    pub id: JobId,
    pub kind: JobKind,
    pub study: Option<StudyId>,
    pub audit: Option<AuditId>,
    /// The name of the study, audit, image set, benchmark or model that it works on.
    pub subject: String,
    pub state: JobState,
    pub progress: JobProgress,
    pub can_cancel: bool,
    pub is_cancelling: bool,
    /// The process that runs it keeps moving this on.
    pub lease_until: Timestamp,
    /// How it ended. A running job has one if its last attempt failed.
    pub report: Option<JobReport>,
    /// What it is waiting for, in words.
    pub pause: Option<String>,
}

impl JobStatus {
    pub fn title(&self) -> String {
        self.kind.title(&self.subject)
    }

    pub fn is_running(&self) -> bool {
        self.state == JobState::Running
    }

    /// Tells whether a process is at work on it.
    pub fn is_held(&self, now: Timestamp) -> bool {
        self.is_running() && !self.is_abandoned(now)
    }

    /// Tells whether it has yet to give this study new keywords or review settings.
    pub fn is_changing_rules_of(&self, study: StudyId) -> bool {
        self.is_running() && self.kind == JobKind::ChangeReviewRules && self.study == Some(study)
    }

    /// Tells whether the other job must wait for this one to end.
    pub fn comes_before(&self, other: &Self) -> bool {
        let take_turns = self.kind.takes_turns() && other.kind.takes_turns();
        self.is_running()
            && take_turns
            && (self.study.is_some() || self.audit.is_some())
            && (self.study, self.audit) == (other.study, other.audit)
            && self.id < other.id
    }

    /// Tells whether the process that ran it has died, so that another may take it over.
    pub fn is_abandoned(&self, now: Timestamp) -> bool {
        self.is_running() && self.lease_until <= now
    }
}
