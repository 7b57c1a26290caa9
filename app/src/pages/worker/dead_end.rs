//! The pages from which a worker cannot go on. Each says what to do on Prolific.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;

use super::way_back;
use crate::components::shell::Page;

const RETURN_IT: &str = "Please go back to Prolific and return the study by choosing “Cancel \
    participation”. Returning a study does not count against you.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeadEnd {
    BrokenLink,
    NotOpen,
    Paused,
    Closed,
    Full,
    /// With the study's no-consent code, if it has one.
    Declined(Option<CompletionCode>),
    DeclinedAfterConsent,
    AlreadyTookPart,
    Erased,
    NotReal,
    TookPartInRelatedStudy,
    TooManyArrivals,
}

impl DeadEnd {
    pub fn page(self) -> Page {
        let (title, reason, advice) = self.wording();
        let advice = match &self {
            Self::Declined(Some(code)) => way_back(code),
            _ => view! { <p>{advice}</p> }.into_any(),
        };
        let body = view! {
            <main class="sheet">
                <h1>{title}</h1>
                <p class="lead">{reason}</p>
                {advice}
            </main>
        };
        Page::new(title, body)
    }

    fn wording(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::BrokenLink => (
                "This link does not work",
                "Part of it is missing or has been changed, or the work that it led to is gone.",
                "Please open the study again from Prolific, which leads back to any work of yours. If \
                 you see this page again, message the researcher through Prolific.",
            ),
            Self::NotOpen => (
                "This study is not open yet",
                "It is still being set up.",
                RETURN_IT,
            ),
            Self::Paused => (
                "This study is paused",
                "It is not taking new participants for now.",
                RETURN_IT,
            ),
            Self::Closed => (
                "This study is closed",
                "It no longer takes participants.",
                RETURN_IT,
            ),
            Self::Full => (
                "This study is full",
                "Every photo has been described.",
                RETURN_IT,
            ),
            Self::Declined(_) => (
                "You have declined to take part",
                "That is fine. Thank you for considering it.",
                RETURN_IT,
            ),
            Self::DeclinedAfterConsent => (
                "You agreed to take part earlier",
                "What you have written so far is saved.",
                "To withdraw, return the study on Prolific by choosing “Cancel participation”, \
                 and message the researcher if you want your text erased. To carry on, open the \
                 study again from Prolific.",
            ),
            Self::AlreadyTookPart => (
                "You have already taken part",
                "Each person can take part in this study once.",
                "To carry on with earlier work, use the link that you first came by. Otherwise, \
                 please return the study on Prolific by choosing “Cancel participation”.",
            ),
            Self::Erased => (
                "What you wrote has been erased",
                "Only the record of your time and of any pay is kept.",
                "If you had not finished, please return the study on Prolific by choosing “Cancel \
                 participation”. If you did not ask for this, message the researcher there.",
            ),
            Self::NotReal => (
                "Prolific does not know this link",
                "This study admits only those whom Prolific has sent, and no previews.",
                "Please open the study again from Prolific. If you see this page again, message the researcher there.",
            ),
            Self::TookPartInRelatedStudy => (
                "You have already taken part in a related study",
                "This one needs people who are new to the task.",
                RETURN_IT,
            ),
            Self::TooManyArrivals => (
                "Please try again in a minute",
                "Very many people have just arrived from your network.",
                "Wait a minute, then open the study again from Prolific.",
            ),
        }
    }
}
