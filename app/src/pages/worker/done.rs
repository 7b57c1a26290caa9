//! The last page: the way back, the completion code, a comment box, and later the debrief.

use leptos::prelude::*;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::MAX_COMMENT_CHARS;
use tacit_domain::images::Digest;
use tacit_domain::participant::Pseudonym;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::wording::{Phrase, Section, Wording};

use super::parts::{OwnLink, debrief, preview_notice, way_back};
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::success;
use crate::components::shell::Page;
use crate::islands::done::{COMMENT_FIELD, COMMENT_FORM, COMMENT_STATE, HandIn};

pub struct Done {
    pub wording: Wording,
    pub url: String,
    pub task_url: String,
    pub save_url: String,
    /// This leads back to Prolific or to the panel.
    pub return_url: Option<String>,
    pub code: Option<CompletionCode>,
    /// Why a preview of a Prolific study has no code.
    pub no_code_reason: Option<Phrase>,
    pub pay_hold: Option<PayHold>,
    pub is_preview: bool,
    /// Some text was set aside, such as what another device sent after the finish.
    pub has_other_version: bool,
    /// This is absent where nobody can do a second batch from this page.
    pub more: Option<MorePhotos>,
    pub own_link: Option<OwnLink>,
    /// Given in an open study, where nothing else identifies the worker.
    pub pseudonym: Option<Pseudonym>,
    pub comment: Option<String>,
    pub is_comment_refused: bool,
    /// This is Markdown. It is only given once the study has closed.
    pub debrief: Option<String>,
}

/// Whether the worker can do another batch.
pub enum MorePhotos {
    /// A post to this address starts one, under the consent text that they have agreed to.
    Ready {
        url: String,
        version: Digest,
    },
    /// This address leads to a consent text that is new to them, or to a batch that they have begun.
    Behind(String),
    Paused,
    NoneLeft,
}

impl Done {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let (heading, hold) = match self.pay_hold {
            Some(PayHold::MostlyReported) => (
                Phrase::HeldTitle,
                vec![Phrase::HeldReason, Phrase::HeldAdvice],
            ),
            Some(PayHold::Refused) => (Phrase::RefusedTitle, vec![Phrase::RefusedAdvice]),
            Some(PayHold::Repeated | PayHold::RefusedRepeat) | None => (Phrase::Thanks, Vec::new()),
        };
        let lead = match (&self.return_url, &self.debrief) {
            (None, _) if !hold.is_empty() => None,
            (None, _) if self.no_code_reason.is_some() => self.no_code_reason,
            (None, _) if !matches!(self.more, None | Some(MorePhotos::NoneLeft)) => None,
            (None, _) => Some(Phrase::AllDone),
            (Some(_), None) => Some(Phrase::OneStepLeft),
            (Some(_), Some(_)) => Some(Phrase::ReturnIfNotYet),
        };
        let hold = hold
            .iter()
            .map(|&phrase| view! { <p>{wording.get(phrase)}</p> });
        let offers_more = matches!(
            self.more,
            Some(MorePhotos::Ready { .. } | MorePhotos::Behind(_))
        );
        let choice = (offers_more && self.return_url.is_some())
            .then(|| view! { <p>{wording.get(Phrase::MoreIsOptional)}</p> });
        let name = self
            .pseudonym
            .map(|name| view! { <p>{wording.fill(Phrase::YourName, &[("name", &name)])}</p> });
        let debrief = debrief(self.debrief, wording);
        let other_version = (self.has_other_version)
            .then(|| view! { <p class="notice warn">{wording.get(Phrase::OtherVersionKept)}</p> });
        let thanks = success(
            self.comment.is_some() && !self.is_comment_refused,
            wording.get(Phrase::CommentSaved),
        );
        let comment = Field::new(COMMENT_FIELD, wording.get(Phrase::CommentLabel))
            .value(self.comment.unwrap_or_default())
            .max_length(MAX_COMMENT_CHARS)
            .error(
                self.is_comment_refused
                    .then(|| wording.get(Phrase::CommentTooLong)),
            );
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview, wording)} <h1>{wording.get(heading)}</h1>
                {hold.collect_view()} {other_version}
                {lead.map(|lead| view! { <p class="lead">{wording.get(lead)}</p> })}
                {way_back(self.return_url, self.code.as_ref(), wording)} {choice}
                {self.more.map(|more| more.view(wording))} {name}
                {self.own_link.map(|link| link.view(wording))} {debrief} <section>
                    <form method="post" id=COMMENT_FORM>
                        {comment.area(3)}
                        {thanks}
                        <p id=COMMENT_STATE class="error" aria-live="polite"></p>
                        <button>{wording.get(Phrase::SendComment)}</button>
                    </form>
                </section>
                <HandIn
                    task_url=self.task_url
                    save_url=self.save_url
                    comment_url=self.url
                    wording=wording.for_script(Section::Comment)
                />
            </main>
        };
        Page::new(wording.get(Phrase::ThanksTitle), body)
            .in_language_of(wording)
            .with_worker_islands()
    }
}

impl MorePhotos {
    fn view(self, wording: &Wording) -> AnyView {
        let label = wording.get(Phrase::DescribeMore);
        match self {
            Self::Ready { url, version } => view! {
                <form method="post" action=url class="decision">
                    <input type="hidden" name="version" value=version.to_string() />
                    <button class="large" name="consent" value="yes">
                        {label}
                    </button>
                </form>
            }
            .prerender(),
            Self::Behind(url) => view! {
                <p>
                    <a class="button large" href=url>
                        {label}
                    </a>
                </p>
            }
            .prerender(),
            Self::Paused => view! { <p>{wording.get(Phrase::MoreLater)}</p> }.prerender(),
            Self::NoneLeft => {
                view! { <p>{wording.get(Phrase::NoMorePhotosReason)}</p> }.prerender()
            }
        }
    }
}
