//! What each task must say of itself.

use std::time::Duration;

use crate::collect::item::Response;
use crate::collect::signals::Signal;
use crate::recruitment::Recruitment;
use crate::wording::Phrase;

pub struct Description {
    /// What staff call the place that its items come from, one item, and one response.
    pub source: &'static str,
    pub item: &'static str,
    pub response: &'static str,
    /// The heading over a number of responses.
    pub responses_heading: &'static str,
    /// The command that imports a source, up to the source's name, unless sources are not imported.
    pub import_command: Option<&'static str>,
    /// Ends the listing's sentence “You will look at up to 10 photos and …”.
    pub listed_work: &'static str,
    /// A study with no conditions gets one with these instructions. Without them it needs conditions.
    pub usual_instructions: Option<&'static str>,
    /// Whether its forms have a text box, and whether they have choices.
    pub has_text: bool,
    pub has_choices: bool,
    /// Its source may still grow, so a group gets its items when its first worker comes, and not when the study opens.
    pub groups_as_workers_come: bool,
    /// Returns its own English for a phrase whose usual text is about describing photos.
    pub english: fn(Phrase, Recruitment) -> Option<&'static str>,
    pub assess: fn(&[Response], Duration) -> Assessment,
}

/// What a task makes of the quality of one submission.
#[derive(Debug, Default)]
pub struct Assessment {
    pub signals: Vec<Signal>,
    /// Absent if there is no text to paste.
    pub pasted_percent: Option<usize>,
}
