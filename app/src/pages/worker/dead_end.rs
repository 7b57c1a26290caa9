//! The pages from which a worker cannot go on. Each says what to do next.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::wording::{Phrase, Wording};

use super::parts::{debrief, way_back};
use crate::components::html::Prerender;
use crate::components::shell::Page;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeadEnd {
    BrokenLink,
    /// A panel shows the link before the worker has accepted the task.
    NotAcceptedYet,
    NotOpen,
    Paused,
    Closed,
    Full,
    /// The worker declined. This holds the study's no-consent code, if it has one.
    Declined(Option<CompletionCode>),
    DeclinedAfterConsent,
    AlreadyTookPart,
    NoMorePhotos,
    FailedQuestions,
    /// The survey has turned the worker away. This holds the study's screen-out code, if it has one.
    ScreenedOut(Option<CompletionCode>),
    Erased,
    /// Prolific does not know the ids in the link.
    NotReal,
    TookPartInRelatedStudy,
    TooManyArrivals,
}

pub struct DeadEndPage {
    pub dead_end: DeadEnd,
    pub wording: Wording,
    /// The panel's address for those who are turned away.
    pub screen_out_url: Option<String>,
    /// Markdown, for a finisher who cannot open their last page.
    pub debrief: Option<String>,
}

impl DeadEndPage {
    pub fn new(dead_end: DeadEnd, wording: Wording) -> Self {
        Self {
            dead_end,
            wording,
            screen_out_url: None,
            debrief: None,
        }
    }

    pub fn page(self) -> Page {
        let wording = &self.wording;
        let [title, reason, advice] = self.dead_end.phrases().map(|phrase| wording.get(phrase));
        let advice = match (self.dead_end, self.screen_out_url) {
            (DeadEnd::Declined(Some(code)) | DeadEnd::ScreenedOut(Some(code)), _) => {
                way_back(Some(code.url()), Some(&code), wording)
            }
            (_, Some(url)) => view! {
                <p>{wording.get(Phrase::ScreenOutAdvice)}</p>
                <p>
                    <a class="button primary large" href=url>
                        {wording.get(Phrase::ScreenOutButton)}
                    </a>
                </p>
            }
            .prerender(),
            _ => view! { <p>{advice}</p> }.prerender(),
        };
        let body = view! {
            <main class="sheet">
                <h1>{title.clone()}</h1>
                <p class="lead">{reason}</p>
                {advice}
                {debrief(self.debrief, wording)}
            </main>
        };
        Page::new(title, body).in_language_of(wording)
    }
}

impl DeadEnd {
    /// Returns its title, its reason, and what to do next.
    fn phrases(&self) -> [Phrase; 3] {
        use Phrase as P;
        match self {
            Self::BrokenLink => [P::BrokenLinkTitle, P::BrokenLinkReason, P::BrokenLinkAdvice],
            Self::NotAcceptedYet => [
                P::NotAcceptedYetTitle,
                P::NotAcceptedYetReason,
                P::NotAcceptedYetAdvice,
            ],
            Self::NotOpen => [P::NotOpenTitle, P::NotOpenReason, P::Leave],
            Self::Paused => [P::PausedTitle, P::PausedReason, P::PausedAdvice],
            Self::Closed => [P::ClosedTitle, P::ClosedReason, P::Leave],
            Self::Full => [P::FullTitle, P::FullReason, P::Leave],
            Self::Declined(_) => [P::DeclinedTitle, P::DeclinedReason, P::Leave],
            Self::DeclinedAfterConsent => [
                P::AgreedEarlierTitle,
                P::AgreedEarlierReason,
                P::AgreedEarlierAdvice,
            ],
            Self::AlreadyTookPart => [P::TookPartTitle, P::TookPartReason, P::TookPartAdvice],
            Self::NoMorePhotos => [P::TookPartTitle, P::NoMorePhotosReason, P::Leave],
            Self::FailedQuestions => [P::FailedTitle, P::FailedReason, P::Leave],
            Self::ScreenedOut(_) => [P::ScreenedOutTitle, P::ScreenedOutReason, P::Leave],
            Self::Erased => [P::ErasedTitle, P::ErasedReason, P::ErasedAdvice],
            Self::NotReal => [P::NotRealTitle, P::NotRealReason, P::NotRealAdvice],
            Self::TookPartInRelatedStudy => [P::RelatedStudyTitle, P::RelatedStudyReason, P::Leave],
            Self::TooManyArrivals => [P::TooManyTitle, P::TooManyReason, P::TooManyAdvice],
        }
    }
}
