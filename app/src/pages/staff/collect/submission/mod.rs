//! One submission: its items, how it was made, and the decision whether it counts.

mod bonus;
mod decisions;
mod item;
mod pay_hold;
mod survey;

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::collect::submission::{Placement, Status, Submission, SubmissionDetail};
use tacit_domain::study::Study;

use super::submissions::{status_badge, time};
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::notice::refusal;
use crate::components::parts::copyable;
use crate::components::parts::{fact, moment};
use crate::components::shell::Page;
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::frame::{Frame, Tab, nav_link};
use crate::routes;

pub struct SubmissionPage {
    pub study: Study,
    pub detail: SubmissionDetail,
    pub now: Timestamp,
    pub public_url: String,
    pub refused: Option<RefusedForm>,
}

/// A form that was sent, and the reason why it was refused.
pub struct RefusedForm {
    pub form: DecisionForm,
    pub error: String,
}

/// One of the page's forms, as it was typed.
#[derive(serde::Deserialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum DecisionForm {
    Exclude {
        reason: String,
        only_this_batch: Option<String>,
    },
    Restore,
    RestoreBatch,
    Accept,
    AllowPay,
    RefusePay,
    Bar,
    LiftBar,
    SetAside {
        caption: String,
        reason: String,
    },
    TakeBack {
        caption: String,
    },
    Erase {
        confirm: String,
    },
    Bonus(BonusForm),
}

#[derive(serde::Deserialize)]
pub struct BonusForm {
    pub amount: String,
    pub why: String,
    pub without_shortfall: Option<String>,
    pub confirmed: Option<String>,
    /// The grant that the page showed.
    #[serde(default)]
    pub replaces: String,
}

impl SubmissionPage {
    pub fn page(self, frame: &Frame) -> Page {
        let submission = &self.detail.submission;
        let signals = submission.review.signals.iter().map(|signal| {
            view! {
                <p class="notice warn">
                    <strong>{signal.label()}". "</strong>
                    {signal.explanation()}
                </p>
            }
        });
        let comment = submission.review.comment.clone().map(|comment| {
            view! {
                <h3>"The worker’s comment"</h3>
                <blockquote>{comment}</blockquote>
            }
        });
        let error = match &self.refused {
            Some(RefusedForm {
                form: DecisionForm::Exclude { .. } | DecisionForm::Bonus(_),
                ..
            })
            | None => None,
            Some(refused) => Some(refused.error.clone()),
        };
        let saw_no_item = matches!(
            submission.status,
            Status::ScreenedOut | Status::FailedQuestions
        );
        let items = self.detail.items.iter().filter(|_| !saw_no_item);
        let body = view! {
            <div class="heading">
                <h2>{format!("Worker {}", submission.name())}</h2>
                {status_badge(submission, &self.study, self.now)}
            </div>
            {refusal(error)}
            {self.visit_links()}
            <div class="with-aside">
                <div>
                    {signals.collect_view()} {comment} {self.survey_answers()}
                    <ol class="captions">{items.map(|item| self.item(item)).collect_view()}</ol>
                </div>
                <div>
                    {self.pay_hold_form()}
                    <section class="card">{self.decision_forms()}{self.bar_form()}</section>
                    <section class="card">{self.bonus_form()}</section>
                    <section class="card">{self.facts(frame)}{self.erasure_form()}</section>
                </div>
            </div>
        };
        frame.study_page(&self.study, Tab::Submissions, body.prerender())
    }

    /// Links to each of the worker's submissions, if they have several.
    fn visit_links(&self) -> Option<AnyView> {
        let link = |visit: &Submission| {
            let href = routes::SUBMISSION.path(&self.study.settings.slug, visit.id);
            nav_link(
                href,
                visit.identity.visit,
                visit.id == self.detail.submission.id,
            )
        };
        let links = view! {
            <nav class="chips" aria-label="Their batches">
                <span>"Their batches:"</span>
                {self.detail.visits.iter().map(link).collect_view()}
            </nav>
        };
        (self.detail.visits.len() > 1).then(|| links.prerender())
    }

    /// Shows the link that a worker needs if they have lost it, and their browser's cookie too.
    fn own_link(&self) -> Option<AnyView> {
        let submission = &self.detail.submission;
        let id = submission.identity.participant_id.as_ref();
        let url = format!(
            "{}{}",
            self.public_url,
            routes::TASK.path(self.detail.token)
        );
        let details = view! {
            <details>
                <summary>"Their own link"</summary>
                <p class="hint">
                    "It opens this work, so send it only to the person with this id."
                </p>
                {copyable("their link", url)}
            </details>
        };
        let is_of_use = id.is_some() && submission.status != Status::Erased;
        (is_of_use && submission.identity.recruitment.needs_own_link(id))
            .then(|| details.prerender())
    }

    /// Lists how the submission was made. Its condition stays folded away.
    fn facts(&self, frame: &Frame) -> AnyView {
        let submission = &self.detail.submission;
        let recruitment = self.study.settings.recruitment;
        let id = |id: Option<String>| view! { <code>{id.unwrap_or(NO_VALUE.into())}</code> };
        let participant = id(submission
            .identity
            .participant_id
            .as_ref()
            .map(ToString::to_string));
        let on_prolific = id(submission
            .prolific
            .submission_id
            .as_ref()
            .map(ToString::to_string));
        let placement = match submission.placement {
            Placement::Shared => "Shared with another worker",
            Placement::Again => "Begun again in another browser",
            Placement::Free | Placement::Preview => "Nobody else had it",
        };
        let has_text = self.study.settings.task.description().has_text;
        let pasted = submission
            .review
            .pasted_percent
            .map(|percent| format!("{percent}%"));
        view! {
            <dl class="facts">
                {recruitment.has_ids().then(|| fact("Participant", participant))}
                {self.study.settings.uses_prolific().then(|| fact("Submission", on_prolific))}
                {fact("Consented", moment(submission.times.consented_at))}
                {fact("Last heard", moment(submission.times.last_seen_at))}
                {fact("Time", time(submission))}
                {has_text.then(|| fact("Pasted", pasted.unwrap_or(NO_VALUE.into())))}
                {fact(
                    "Device",
                    submission.identity.device.map_or(NO_VALUE.into(), |device| device.to_string()),
                )} {fact("Batch", placement)}
            </dl>
            <details>
                <summary>"Reveal the condition"</summary>
                <h3>{frame.condition(&submission.condition)}</h3>
                <Markdown text=self.detail.instructions.clone() />
            </details>
            {self.own_link()}
            <details>
                <summary>"The consent text they saw"</summary>
                <Markdown text=self.detail.consent.clone() />
            </details>
        }
        .prerender()
    }
}
