//! The pages from which a worker cannot go on. Each says what to do next.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::wording::{Phrase, Wording};

use super::parts::way_back;
use crate::components::html::Prerender;
use crate::components::shell::Page;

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
    NoMorePhotos,
    /// In an open study, this holds the address at which someone else can start in this browser.
    FailedQuestions(Option<String>),
    Erased,
    /// Prolific does not know the ids in the link.
    NotReal,
    TookPartInRelatedStudy,
    TooManyArrivals,
}

impl DeadEnd {
    pub fn page(self, wording: &Wording) -> Page {
        let [title, reason, advice] = self.phrases().map(|phrase| wording.get(phrase));
        let advice = match self {
            Self::Declined(Some(code)) => way_back(Some(code.url()), Some(&code), wording),
            Self::FailedQuestions(Some(start_anew_url)) => view! {
                <p>{advice}</p>
                <p>
                    <a href=start_anew_url>{wording.get(Phrase::StartAnew)}</a>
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
            </main>
        };
        Page::new(title, body).in_language_of(wording)
    }

    /// Returns its title, its reason, and what to do next.
    fn phrases(&self) -> [Phrase; 3] {
        use Phrase as P;
        match self {
            Self::BrokenLink => [P::BrokenLinkTitle, P::BrokenLinkReason, P::BrokenLinkAdvice],
            Self::NotOpen => [P::NotOpenTitle, P::NotOpenReason, P::Leave],
            Self::Paused => [P::PausedTitle, P::PausedReason, P::Leave],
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
            Self::FailedQuestions(_) => [P::FailedTitle, P::FailedReason, P::Leave],
            Self::Erased => [P::ErasedTitle, P::ErasedReason, P::ErasedAdvice],
            Self::NotReal => [P::NotRealTitle, P::NotRealReason, P::NotRealAdvice],
            Self::TookPartInRelatedStudy => [P::RelatedStudyTitle, P::RelatedStudyReason, P::Leave],
            Self::TooManyArrivals => [P::TooManyTitle, P::TooManyReason, P::TooManyAdvice],
        }
    }
}
