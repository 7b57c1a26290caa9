//! One thing on a worker's page: what is shown, and their response to it.

use std::time::Duration;

use super::activity::Inserted;
use super::draft::{Draft, Stored};
use super::form::Form;
use crate::id::{ItemId, ShownId};
use crate::images::Photo;
use crate::speech::recording::{Recording, TranscriptUse};

/// An item as it is saved, which is the same for every task.
#[derive(Clone, Debug)]
pub struct Item {
    pub id: ItemId,
    /// Only the study's task knows what this refers to.
    pub shown: ShownId,
    pub stored: Stored,
    pub inserted: Inserted,
    pub was_begun_after_leaving: bool,
    /// What it showed has been erased or removed. It takes no draft, and needs no response.
    pub is_withdrawn: bool,
}

/// What the study's task shows for an item, and asks.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// Absent for a withdrawn item, whose form asks nothing.
    pub photo: Option<Photo>,
    /// Workers never see the photo's name, which may give an answer away.
    pub photo_name: String,
    /// Without one, the study's wording asks.
    pub question: Option<String>,
    pub form: Form,
    /// The place of the right choice on the form, if one is right. Workers never see it.
    pub right_choice: Option<usize>,
    /// The photo with its lookalikes, in the order of the page. On a form with choices these are the
    /// choices, and the worker must not learn which is the photo.
    pub among: Vec<Photo>,
    /// What the instructions say of this photo alone, in Markdown.
    pub instructions: Option<String>,
    /// Present if the response is spoken.
    pub recording: Option<Recording>,
}

#[derive(Clone, Debug)]
pub struct ShownItem {
    pub item: Item,
    pub shown: Shown,
}

impl ShownItem {
    pub fn draft(&self) -> &Draft {
        &self.item.stored.draft
    }

    pub fn position(&self) -> usize {
        self.item.stored.position
    }

    /// Returns the place on the form of what the worker chose.
    pub fn place_chosen(&self) -> Option<usize> {
        self.shown.form.place_chosen(self.draft())
    }
}

/// A complete item of a submission that is being finished.
#[derive(Clone, Debug)]
pub struct Response {
    pub to: ShownItem,
    /// The time that its text box had the focus, if a script timed all the work.
    pub active: Option<Duration>,
    /// Present if it was spoken.
    pub transcript_use: Option<TranscriptUse>,
}

/// Text that was replaced, or that came too late to be saved.
#[derive(Clone, Debug)]
pub struct EarlierText {
    pub position: usize,
    pub text: String,
}

/// Leaves out any text that a box began with, which is not the worker's.
pub fn own_texts(mut earlier: Vec<EarlierText>, items: &[ShownItem]) -> Vec<EarlierText> {
    earlier.retain(|one| items[one.position].shown.form.given_text.as_ref() != Some(&one.text));
    earlier
}
