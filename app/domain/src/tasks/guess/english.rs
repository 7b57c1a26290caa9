//! The sentences that speak of finding a described photo. The others are those of any task with choices.

use crate::recruitment::Recruitment;
use crate::tasks::benchmark;
use crate::wording::Phrase;

pub(super) fn english(phrase: Phrase, recruitment: Recruitment) -> Option<&'static str> {
    Some(match phrase {
        Phrase::ConsentInvitation => {
            "You are invited to match descriptions to photos for a research study. If a photo does not load or upsets you, you can report it and move on."
        }
        Phrase::DescribePhoto => "Description {number} of {total}",
        Phrase::WhichFits => "Which photo does it describe?",
        Phrase::ReportProblem => "Report a problem with these photos",
        Phrase::ProblemWithPhoto => "Problem with the photos of description {number}",
        Phrase::PhotoDoesNotLoad => "A photo does not load",
        Phrase::PhotoIsUpsetting => "A photo is upsetting",
        Phrase::ReportHint => "You can finish without an answer where you report a problem.",
        Phrase::PhotoHidden => "These photos are hidden, because you reported one as upsetting.",
        Phrase::LeftToFix => "Not finished yet: {count} descriptions have no answer.",
        Phrase::LeftToFixOne => "Not finished yet: {count} description has no answer.",
        _ => return benchmark::english::english(phrase, recruitment),
    })
}
