//! Drafts, the messages that save them in the background, and the rule that keeps an old save from
//! overwriting newer text.

use serde::{Deserialize, Serialize};

use super::activity::Report;
#[cfg(feature = "server")]
use crate::wording::Phrase;
use crate::words::{self, MAX_DRAFT_CHARS};

/// No choice has a longer value.
const MAX_CHOICE_CHARS: usize = 32;

/// Why a worker could not respond to a photo.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PhotoProblem {
    NotLoading,
    Upsetting,
}

#[cfg(feature = "server")]
impl PhotoProblem {
    pub fn phrase(self) -> Phrase {
        match self {
            Self::NotLoading => Phrase::PhotoDoesNotLoad,
            Self::Upsetting => Phrase::PhotoIsUpsetting,
        }
    }
}

/// What a worker has entered for one item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The value of the chosen radio button.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    pub problem: Option<PhotoProblem>,
}

impl Draft {
    pub fn of_text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Tells whether nothing has been written or chosen.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && self.choice.is_none()
    }

    /// Returns the draft as it is stored: trimmed, and cut to the longest length allowed.
    pub fn cleaned(&self) -> Self {
        let text = words::clean(&self.text);
        let text = words::truncate(&text, MAX_DRAFT_CHARS)
            .trim_end()
            .to_owned();
        let choice = self.choice.as_deref().map(words::clean);
        Self {
            text,
            choice: choice.map(|choice| words::truncate(&choice, MAX_CHOICE_CHARS).to_owned()),
            problem: self.problem,
        }
    }

    /// Tells whether it has all that `other` has, and perhaps more text.
    pub fn holds_all_of(&self, other: &Self) -> bool {
        self.problem == other.problem
            && self.choice == other.choice
            && self.text.contains(&other.text)
    }
}

/// Which tab made an edit, and when by that device's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub tab: u32,
    pub typed_at: i64,
}

/// A draft on its way to the server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub position: usize,
    pub draft: Draft,
    /// The worker was looking at this revision.
    pub base: u32,
    pub stamp: Stamp,
    /// This edit carries on from these unconfirmed edits of other tabs, as after a reload.
    pub ancestors: Vec<Stamp>,
    /// The worker chose this over the stored text, which is then kept beside it.
    pub overrules: bool,
}

impl Edit {
    /// Returns whether this is the edit with that stamp, or was typed on top of it.
    pub fn descends_from(&self, stamp: Stamp) -> bool {
        let covers = |known: &Stamp| known.tab == stamp.tab && known.typed_at >= stamp.typed_at;
        covers(&self.stamp) || self.ancestors.iter().any(covers)
    }
}

/// A draft as the server has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored {
    pub position: usize,
    pub draft: Draft,
    pub revision: u32,
    /// This is `None` if a plain form wrote this revision.
    pub stamp: Option<Stamp>,
}

/// What the server does with an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Write,
    /// The edit is a repeat, or its tab has since replaced it.
    Ignore,
    /// The edit was made without seeing the stored text. It is kept beside that text, for the
    /// worker to choose.
    SetAside,
}

impl Stored {
    /// Decides whether the edit may replace this draft.
    pub fn decide(&self, edit: &Edit) -> Decision {
        match self.stamp {
            Some(last) if last.tab == edit.stamp.tab && last.typed_at >= edit.stamp.typed_at => {
                Decision::Ignore
            }
            // A tab that missed the answer to its last save cannot know the revision it made. Even
            // unchanged text is written, so that its stamp shuts out the saves still on their way.
            Some(last) if edit.descends_from(last) => Decision::Write,
            _ if edit.base == self.revision => Decision::Write,
            _ if edit.draft == self.draft => Decision::Ignore,
            _ => Decision::SetAside,
        }
    }

    /// Stores the draft as the next revision, and returns the draft that it replaced.
    pub fn write(&mut self, draft: Draft, stamp: Option<Stamp>) -> Draft {
        self.revision += 1;
        self.stamp = stamp;
        std::mem::replace(&mut self.draft, draft)
    }
}

/// A background save.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRequest {
    pub edits: Vec<Edit>,
    /// The tab has seen these revisions of the drafts, by position.
    pub seen: Vec<u32>,
    pub report: Report,
}

/// The answer to a background save, sent once it is on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveResponse {
    /// These are the drafts that the save touched, and any others that the tab has not seen.
    pub drafts: Vec<Stored>,
    /// The submission was finished elsewhere, and takes no more edits.
    pub finished: bool,
    /// The number of its items that have been withdrawn. A page that shows any of them is out of date.
    #[serde(default)]
    pub withdrawn: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, base: u32, tab: u32, typed_at: i64) -> Edit {
        Edit {
            draft: Draft::of_text(text),
            base,
            stamp: Stamp { tab, typed_at },
            ..Edit::default()
        }
    }

    #[test]
    fn only_an_edit_that_knew_the_stored_text_replaces_it() {
        let first = edit("a cat", 0, 1, 10);
        let mut stored = Stored::default();
        assert_eq!(stored.decide(&first), Decision::Write);
        stored.write(first.draft.clone(), Some(first.stamp));

        assert_eq!(stored.decide(&first), Decision::Ignore, "repeated");
        assert_eq!(stored.decide(&edit("a", 0, 1, 9)), Decision::Ignore, "late");
        assert_eq!(
            stored.decide(&edit("a cat naps", 0, 1, 11)),
            Decision::Write,
            "answer lost"
        );
        assert_eq!(
            stored.decide(&edit("a dog", 0, 2, 99)),
            Decision::SetAside,
            "stale tab"
        );
        assert_eq!(
            stored.decide(&edit("a dog", 1, 2, 1)),
            Decision::Write,
            "fresh tab"
        );
    }
}
