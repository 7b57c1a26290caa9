//! What a study is waiting for.

use std::fmt;

use super::{Condition, Study, StudyState};
use crate::collect::progress::QueueCounts;
use crate::images::Digest;
use crate::words::plural;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    Open,
    /// This many submissions have reported photos.
    Decide(usize),
    Label(usize),
    Adjudicate(usize),
    Resume,
    /// This many batches are not done.
    Collect(usize),
    /// Its workers have done all that there is, and another study is still collecting what they are to get.
    AwaitItems,
    /// This many spoken captions are still to be transcribed.
    AwaitTranscripts(usize),
    UseTheData,
}

/// A study as the list of them shows it.
#[derive(Clone, Debug)]
pub struct ListedStudy {
    pub study: Study,
    pub batches: usize,
    pub done: usize,
    pub next_step: NextStep,
    pub photos: Vec<Digest>,
}

/// How far a study's collection and review have come.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub batches: usize,
    pub done: usize,
    pub pending: usize,
    pub hits: QueueCounts,
    pub expects_more: bool,
    pub awaited_captions: usize,
}

impl Study {
    /// Tells whether it was loaded, or has conditions of which none is for workers.
    pub fn is_for_imports<'a>(&self, conditions: impl IntoIterator<Item = &'a Condition>) -> bool {
        let mut conditions = conditions.into_iter().peekable();
        self.state == StudyState::Loaded
            || conditions.peek().is_some()
                && conditions.all(|condition| !condition.spec.has_workers)
    }
}

impl NextStep {
    /// A study that only holds imports is given as closed, whatever its own state.
    pub fn of(state: StudyState, counts: Counts) -> Self {
        let unlabelled = counts.hits.counted - counts.hits.labelled;
        let is_full = counts.batches > 0 && counts.done == counts.batches;
        match state {
            StudyState::Draft => Self::Open,
            _ if counts.pending > 0 => Self::Decide(counts.pending),
            _ if unlabelled > 0 => Self::Label(unlabelled),
            _ if counts.hits.disputed > 0 => Self::Adjudicate(counts.hits.disputed),
            StudyState::Paused if !is_full || counts.expects_more => Self::Resume,
            StudyState::Open if counts.expects_more && counts.done == counts.batches => {
                Self::AwaitItems
            }
            StudyState::Open if !is_full => Self::Collect(counts.batches - counts.done),
            _ if counts.awaited_captions > 0 => Self::AwaitTranscripts(counts.awaited_captions),
            _ => Self::UseTheData,
        }
    }
}

impl fmt::Display for NextStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Open => f.write_str("Waiting to be opened"),
            Self::Decide(count) => write!(
                f,
                "Waiting for a decision on {}",
                plural(count, "submission")
            ),
            Self::Label(count) => {
                write!(f, "Waiting for labels on {}", plural(count, "keyword hit"))
            }
            Self::Adjudicate(count) => {
                write!(f, "Waiting for a ruling on {}", plural(count, "hit"))
            }
            Self::Resume => f.write_str("Waiting to be resumed"),
            Self::Collect(count) => write!(f, "Waiting for {}", plural(count, "more submission")),
            Self::AwaitItems => f.write_str("Waiting for more captions to check"),
            Self::AwaitTranscripts(count) => write!(
                f,
                "Waiting for the {} of {}",
                if count == 1 {
                    "transcript"
                } else {
                    "transcripts"
                },
                plural(count, "spoken caption")
            ),
            Self::UseTheData => f.write_str("Nothing is left to do"),
        }
    }
}
