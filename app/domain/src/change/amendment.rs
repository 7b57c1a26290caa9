//! A change that came after a study's first caption, when its results could be seen.
//!
//! Reports publish amendments, so none holds a person's name, an id, a code or a reason.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Amendment {
    /// An edit of the lexicon, a condition or a setting, such as `removed the type “colour”`.
    Design { words: String },
    /// A decision on which captions or labels count.
    Data {
        action: DataAction,
        condition: Option<String>,
        count: usize,
    },
    /// The first captions came under a release that kept only the log's sentences.
    BegunUnderEarlierRelease,
    /// The study was loaded from a report that lists no amendments.
    LoadedWithoutRecord,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataAction {
    ExcludedWorkers,
    ExcludedSubmissions,
    LiftedExclusions,
    AcceptedGaps,
    ErasedWorkers,
    SetCaptionsAside,
    TookCaptionsBack,
    ImportedCaptions,
    RemovedCaptions,
    ChangedWorkers,
    AddedPhotos,
    CollectedAgain,
    /// Photos that were to be collected again are no longer offered.
    WithdrewRequests,
}

impl DataAction {
    /// Returns the amendment for doing it `count` times, in one condition if that is known.
    pub fn times(self, count: usize, condition: Option<&str>) -> Amendment {
        Amendment::Data {
            action: self,
            condition: condition.map(String::from),
            count,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DatedAmendment {
    pub day: Day,
    /// Some hit is known to have had a label by then.
    pub is_after_labels: bool,
    #[serde(flatten)]
    pub amendment: Amendment,
}

/// A date in UTC. The time of day could tell who was excluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Day(pub NaiveDate);

impl From<Timestamp> for Day {
    fn from(time: Timestamp) -> Self {
        Self(time.date_naive())
    }
}

impl TryFrom<String> for Day {
    type Error = chrono::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl From<Day> for String {
    fn from(Day(date): Day) -> Self {
        date.to_string()
    }
}
