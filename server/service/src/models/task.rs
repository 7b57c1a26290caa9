//! The kinds of run, as they are asked for and as a checkpoint holds them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::subject::Subject;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::change::amendment::Amendment;
use tacit_domain::change::edit;
use tacit_domain::jobs::JobKind;
use tacit_domain::models::Model;
use tacit_domain::study::Study;
use tacit_store::{Conn, Tx};

use super::answering::{self, Answering};
use super::captioning::{self, Captioning};
use super::checking::{self, Checking};
use super::guessing::{self, Guessing};
use super::judging::{self, Judging};
use super::kind::{RunKind, Scope};
use super::listing::{self, Listing};
use super::suggesting::{self, Suggesting};
use crate::Result;
use crate::jobs::NewJob;

#[derive(Clone, Debug)]
pub enum Task {
    Caption {
        study: Box<Study>,
        /// With none, all that workers get.
        conditions: Vec<String>,
    },
    Judge(Subject),
    Check(Box<Study>),
    /// The study is the guess, and not the one that has the captions.
    Guess(Box<Study>),
    ListObjects(Box<Study>),
    Suggest(Box<Study>),
    /// The model's name is the label of its answers.
    Answer {
        benchmarks: Vec<Benchmark>,
        /// Only a random sample of this many items of each benchmark is asked. A larger one holds it.
        limit: Option<usize>,
    },
}

/// What a run that has begun asks about.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Topics {
    Photos(Captioning),
    Hits(Judging),
    Items(Answering),
    Captions(Checking),
    Guesses(Guessing),
    Objects(Listing),
    Suggestions(Suggesting),
}

impl Topics {
    pub fn kind(&self) -> &dyn RunKind {
        match self {
            Self::Photos(captioning) => captioning,
            Self::Hits(judging) => judging,
            Self::Captions(checking) => checking,
            Self::Guesses(guessing) => guessing,
            Self::Objects(listing) => listing,
            Self::Suggestions(suggesting) => suggesting,
            Self::Items(answering) => answering,
        }
    }
}

impl Task {
    pub(super) async fn scope(&self, conn: &mut Conn, model: &Model) -> Result<Scope> {
        match self {
            Self::Caption { study, conditions } => {
                captioning::scope(conn, study, model, conditions).await
            }
            Self::ListObjects(study) => listing::scope(conn, study, model).await,
            Self::Suggest(study) => suggesting::scope(conn, study, model).await,
            Self::Guess(study) => guessing::scope(conn, study, model).await,
            Self::Check(study) => checking::scope(conn, study, model).await,
            Self::Judge(subject) => judging::scope(conn, subject, model).await,
            Self::Answer { benchmarks, limit } => {
                answering::scope(conn, benchmarks, *limit, model).await
            }
        }
    }

    /// Locks what the run is about, and adds whatever its replies will be stored under.
    pub(super) async fn prepare(&self, tx: &mut Tx, model: &Model) -> Result<Topics> {
        Ok(match self {
            Self::Caption { study, conditions } => {
                Topics::Photos(captioning::prepare(tx, study.id, model, conditions).await?)
            }
            Self::ListObjects(study) => Topics::Objects(Listing { study: study.id }),
            Self::Suggest(study) => Topics::Suggestions(Suggesting { study: study.id }),
            Self::Guess(study) => Topics::Guesses(guessing::prepare(tx, study).await?),
            Self::Check(study) => Topics::Captions(Checking { study: study.id }),
            Self::Judge(subject) => Topics::Hits(judging::prepare(tx, subject).await?),
            Self::Answer { benchmarks, limit } => {
                Topics::Items(answering::prepare(tx, benchmarks, *limit, model).await?)
            }
        })
    }

    pub(super) fn job<'a>(&'a self, model: &'a Model) -> NewJob<'a> {
        match self {
            Self::Caption { study, .. } => NewJob::on_study(JobKind::CaptionWithModel, study),
            Self::ListObjects(study) => NewJob::on_study(JobKind::ListObjectsWithModel, study),
            Self::Suggest(study) => NewJob::on_study(JobKind::SuggestWithModel, study),
            Self::Guess(study) => NewJob::on_study(JobKind::GuessWithModel, study),
            Self::Check(study) => NewJob::on_study(JobKind::CheckWithModel, study),
            Self::Judge(subject) => NewJob::on_subject(JobKind::JudgeWithModel, subject),
            Self::Answer { .. } => NewJob::on(JobKind::AnswerWithModel, model.name.as_str()),
        }
    }

    /// Says for the log what the model was asked to do.
    pub(super) fn for_log(&self) -> String {
        match self {
            Self::Caption { study, .. } => format!("caption “{}”", study.settings.slug),
            Self::ListObjects(study) => format!("list the objects of “{}”", study.settings.slug),
            Self::Suggest(study) => format!("suggest types for “{}”", study.settings.slug),
            Self::Guess(study) => format!("guess in “{}”", study.settings.slug),
            Self::Check(study) => format!("check “{}”", study.settings.slug),
            Self::Judge(subject) => format!("judge “{}”", subject.name()),
            Self::Answer { benchmarks, .. } => {
                let mut names = benchmarks
                    .iter()
                    .map(|benchmark| format!("“{}”", benchmark.name));
                format!("answer {}", names.join(", "))
            }
        }
    }

    pub(super) fn amendments(&self, model: &Model) -> Vec<Amendment> {
        match self {
            Self::Caption { .. } => vec![edit::asked_for_captions(model.name.as_str())],
            Self::Judge(_)
            | Self::Check(_)
            | Self::Guess(_)
            | Self::ListObjects(_)
            | Self::Suggest(_)
            | Self::Answer { .. } => Vec::new(),
        }
    }

    /// Says that a run of the same kind is under way.
    pub(super) fn already_running(&self) -> &'static str {
        match self {
            Self::Caption { .. }
            | Self::Judge(_)
            | Self::Check(_)
            | Self::Guess(_)
            | Self::ListObjects(_)
            | Self::Suggest(_) => "a model is already doing this here",
            Self::Answer { .. } => "this model is already answering benchmarks",
        }
    }
}
