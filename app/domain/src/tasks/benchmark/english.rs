//! The sentences that speak of answers, where those of a captioning study speak of descriptions.

use crate::recruitment::Recruitment;
use crate::wording::Phrase;

pub(crate) fn english(phrase: Phrase, recruitment: Recruitment) -> Option<&'static str> {
    Some(match phrase {
        Phrase::PreviewMeaning => "What you choose here is not counted, paid or exported.",
        Phrase::ConsentInvitation => {
            "You are invited to answer questions about photos for a research study. If a photo does not load or upsets you, you can report it and move on."
        }
        Phrase::ConsentStored => {
            "## What is stored\n\n- Your answers, and any report or comment that you make.\n- When you were active on the page, and when you left it.\n- Whether you used a phone, a tablet or a computer."
        }
        Phrase::ConsentUse => match recruitment {
            Recruitment::Prolific => {
                "Your IP address is not stored. Your answers may be published and compared with those of computer models, without your Prolific ids.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Panel => {
                "Your IP address is not stored. Your answers may be published and compared with those of computer models, without your id.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Invited => {
                "Your IP address is not stored. Your answers may be published and compared with those of computer models, without your name.\n\nYou must be 18 or older to take part."
            }
            Recruitment::Open => {
                "Your IP address is not stored. Your answers may be published and compared with those of computer models.\n\nYou must be 18 or older to take part."
            }
        },
        Phrase::WelcomeBack => {
            "Welcome back. There are more photos for you, under the terms that you agreed to before."
        }
        Phrase::DescribeMore => "Answer more questions",
        Phrase::NoAi => {
            "Please answer by yourself, without ChatGPT or any other AI tool. This study is about what people see in photos."
        }
        Phrase::DescribePhoto => "Photo {number} of {total}",
        Phrase::ReportHint => "You can finish without an answer for a photo that you report.",
        Phrase::PageWasOld => {
            "Not finished yet: that page was an old one. Please check your saved answers below, and press Finish again."
        }
        Phrase::NotSavedReason => {
            "The fault is on our side. This page holds all your answers, so keep it open."
        }
        Phrase::Reported => "Reported · no answer needed",
        Phrase::LeftToFix => "Not finished yet: {count} photos have no answer.",
        Phrase::LeftToFixOne => "Not finished yet: {count} photo has no answer.",
        Phrase::SaveByHand => "Press Save to keep new answers",
        Phrase::SavesAsYouType => "Saves as you choose",
        Phrase::Unreachable => {
            "The study cannot be reached. Check your connection and try again. Your answers are still here."
        }
        Phrase::ChooseText => "Choose which answer to keep",
        Phrase::OtherText => {
            "Another answer for this photo was saved in another tab or on another device:"
        }
        Phrase::UseOtherText => "Use that answer",
        Phrase::KeepThisText => "Keep the answer on this page",
        Phrase::Thanks => "Thank you. Your answers are saved.",
        Phrase::MoreIsOptional => {
            "If you like, you can first answer more questions. You will come back to this step afterwards."
        }
        _ => return None,
    })
}
