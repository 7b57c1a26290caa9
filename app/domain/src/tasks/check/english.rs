//! The sentences that speak of checking descriptions, where those of a captioning study speak of writing them.

use crate::recruitment::Recruitment;
use crate::wording::Phrase;

pub(super) fn english(phrase: Phrase, recruitment: Recruitment) -> Option<&'static str> {
    Some(match phrase {
        Phrase::PreviewMeaning => "What you do here is not counted, paid or exported.",
        Phrase::ConsentInvitation => {
            "You are invited to check descriptions of photos for a research study. If a photo does not load or upsets you, you can report it and move on."
        }
        Phrase::ConsentStored => {
            "## What is stored\n\n- Your answers and corrections, including drafts, and any report or comment that you make.\n- When you were active on the page, when you left it, and how many characters you pasted.\n- Whether you used a phone, a tablet or a computer."
        }
        Phrase::ConsentUse => match recruitment {
            Recruitment::Prolific => {
                "Your keystrokes and your IP address are not stored. Your answers and corrections may be published and used to train and test computer models, without your Prolific ids. Please leave personal details out of them.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Panel => {
                "Your keystrokes and your IP address are not stored. Your answers and corrections may be published and used to train and test computer models, without your id. Please leave personal details out of them.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Invited => {
                "Your keystrokes and your IP address are not stored. Your answers and corrections may be published and used to train and test computer models, without your name. Please leave personal details out of them.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Open => {
                "Your keystrokes and your IP address are not stored. Your answers and corrections may be published and used to train and test computer models. Please leave personal details out of them.\n\nYou must be 18 or older to take part."
            }
        },
        Phrase::WelcomeBack => {
            "Welcome back. There are more descriptions for you to check, under the terms that you agreed to before."
        }
        Phrase::DescribeMore => "Check more descriptions",
        Phrase::NoAi => {
            "Please check by yourself, without ChatGPT or any other AI tool. This study is about what people see in photos."
        }
        Phrase::DescribePhoto => "Photo {number} of {total}",
        Phrase::WhichFits => "Is this description true of the photo?",
        Phrase::ReportHint => "You can finish without an answer for a photo that you report.",
        Phrase::Reported => "Reported · no answer needed",
        Phrase::NothingChosen => "Choose one of these.",
        Phrase::LeftToFix => "Not finished yet: {count} photos need your attention.",
        Phrase::LeftToFixOne => "Not finished yet: {count} photo needs your attention.",
        Phrase::SaveByHand => "Press Save to keep new answers",
        Phrase::SavesAsYouType => "Saves as you work",
        Phrase::Thanks => "Thank you. Your answers are saved.",
        Phrase::MoreIsOptional => {
            "If you like, you can first check more descriptions. You will come back to this step afterwards."
        }
        _ => return None,
    })
}
