//! The pages from which a worker cannot go on. Each says what to do on Prolific.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;

use super::parts::return_to_prolific;
use crate::components::html::Prerender;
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
    /// The worker declined. This holds the study's no-consent code, if it has one.
    Declined(Option<CompletionCode>),
    DeclinedAfterConsent,
    AlreadyTookPart,
    Erased,
    /// Prolific does not know the ids in the link.
    NotReal,
    TookPartInRelatedStudy,
    TooManyArrivals,
}

struct Wording {
    title: &'static str,
    reason: &'static str,
    /// This says what to do next.
    advice: &'static str,
}

impl DeadEnd {
    pub fn page(self) -> Page {
        let Wording {
            title,
            reason,
            advice,
        } = self.wording();
        let advice = match &self {
            Self::Declined(Some(code)) => return_to_prolific(code),
            _ => view! { <p>{advice}</p> }.prerender(),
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

    fn wording(&self) -> Wording {
        match self {
            Self::BrokenLink => Wording {
                title: "This link does not work",
                reason: "Part of it is missing or has been changed, or the work that it led to is gone.",
                advice: "Please open the study again from Prolific, which leads back to any work of yours. If \
                 you see this page again, message the researcher through Prolific.",
            },
            Self::NotOpen => Wording {
                title: "This study is not open yet",
                reason: "It is still being set up.",
                advice: RETURN_IT,
            },
            Self::Paused => Wording {
                title: "This study is paused",
                reason: "It is not taking new participants for now.",
                advice: RETURN_IT,
            },
            Self::Closed => Wording {
                title: "This study is closed",
                reason: "It no longer takes participants.",
                advice: RETURN_IT,
            },
            Self::Full => Wording {
                title: "This study is full",
                reason: "Every photo has been described.",
                advice: RETURN_IT,
            },
            Self::Declined(_) => Wording {
                title: "You have declined to take part",
                reason: "That is fine. Thank you for considering it.",
                advice: RETURN_IT,
            },
            Self::DeclinedAfterConsent => Wording {
                title: "You agreed to take part earlier",
                reason: "What you have written so far is saved.",
                advice: "To withdraw, return the study on Prolific by choosing “Cancel participation”, \
                 and message the researcher if you want your text erased. To carry on, open the \
                 study again from Prolific.",
            },
            Self::AlreadyTookPart => Wording {
                title: "You have already taken part",
                reason: "Each person can take part in this study once.",
                advice: "To carry on with earlier work, use the link that you first came by. Otherwise, \
                 please return the study on Prolific by choosing “Cancel participation”.",
            },
            Self::Erased => Wording {
                title: "What you wrote has been erased",
                reason: "Only the record of your time and of any pay is kept.",
                advice: "If you had not finished, please return the study on Prolific by choosing “Cancel \
                 participation”. If you did not ask for this, message the researcher there.",
            },
            Self::NotReal => Wording {
                title: "Prolific does not know this link",
                reason: "This study admits only those whom Prolific has sent, and no previews.",
                advice: "Please open the study again from Prolific. If you see this page again, message the researcher there.",
            },
            Self::TookPartInRelatedStudy => Wording {
                title: "You have already taken part in a related study",
                reason: "This one needs people who are new to the task.",
                advice: RETURN_IT,
            },
            Self::TooManyArrivals => Wording {
                title: "Please try again in a minute",
                reason: "Very many people have just arrived from your network.",
                advice: "Wait a minute, then open the study again from Prolific.",
            },
        }
    }
}
