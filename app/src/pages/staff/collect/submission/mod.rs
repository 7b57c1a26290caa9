//! One submission: its captions, how it was made, and the decision whether it counts.

mod bonus;
mod decisions;
mod pay_hold;
mod survey;

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::collect::submission::{
    CaptionEntry, Placement, Status, Submission, SubmissionDetail,
};
use tacit_domain::study::Study;
use tacit_domain::words::{count_words, plural};
use tacit_domain::{Timestamp, duration};

use super::submissions::{status_badge, time};
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::notice::refusal;
use crate::components::parts::{self, badge, fact, moment};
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
        let signals = submission.signals.iter().map(|signal| {
            view! {
                <p class="notice warn">
                    <strong>{signal.label()}". "</strong>
                    {signal.explanation()}
                </p>
            }
        });
        let comment = submission.comment.clone().map(|comment| {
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
                    <ol class="captions">
                        {self.detail.entries.iter().map(|entry| self.caption(entry)).collect_view()}
                    </ol>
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
            nav_link(href, visit.visit, visit.id == self.detail.submission.id)
        };
        let links = view! {
            <nav class="chips" aria-label="Their batches">
                <span>"Their batches:"</span>
                {self.detail.visits.iter().map(link).collect_view()}
            </nav>
        };
        (self.detail.visits.len() > 1).then(|| links.prerender())
    }

    /// Renders the form that sets a finished caption aside, or that takes it back.
    fn set_aside_form(&self, entry: &CaptionEntry) -> Option<AnyView> {
        if self.detail.submission.finished_at.is_none() || entry.stored.draft.problem.is_some() {
            return None;
        }
        let caption = view! { <input type="hidden" name="caption" value=entry.id.to_string() /> };
        if let Some(reason) = &entry.set_aside_reason {
            let form = view! {
                <form method="post" class="actions">
                    {caption}
                    {badge("bad", "set aside")}
                    <span>{reason.clone()}</span>
                    <button name="decision" value="take_back">
                        "Take it back"
                    </button>
                </form>
            };
            return Some(form.prerender());
        }
        let reason = Field::new("reason", "Why this caption is set aside")
            .id(format!("set-aside-{}", entry.id))
            .hint("It leaves the results, and the photo is not offered again. Pay is not affected.")
            .required();
        let form = view! {
            <details>
                <summary>"Set aside"</summary>
                <form method="post">
                    {caption} {reason.text()} <button class="bad" name="decision" value="set_aside">
                        "Set this caption aside"
                    </button>
                </form>
            </details>
        };
        Some(form.prerender())
    }

    /// Renders one photo with its caption, its time and its earlier texts.
    fn caption(&self, entry: &CaptionEntry) -> AnyView {
        let draft = &entry.stored.draft;
        let active =
            Duration::from_millis(self.detail.timeline.millis_at(entry.stored.position).into());
        let mut details = vec![
            entry.image_name.clone(),
            plural(count_words(&draft.text), "word"),
        ];
        if !active.is_zero() {
            details.push(duration::short(duration::whole_seconds(active)));
        }
        if entry.pasted > 0 {
            details.push(format!("{} pasted", plural(entry.pasted, "character")));
        }
        if entry.was_begun_after_leaving {
            details.push("begun after leaving the page".into());
        }
        let earlier = self
            .detail
            .earlier
            .iter()
            .filter(|earlier| earlier.position == entry.stored.position);
        let quotes: Vec<_> = earlier
            .map(|earlier| view! { <blockquote>{earlier.text.clone()}</blockquote> })
            .collect();
        let earlier = (!quotes.is_empty()).then(|| {
            view! {
                <details>
                    <summary>"Earlier text"</summary>
                    {quotes}
                </details>
            }
        });
        view! {
            <li class="card">
                <a href=routes::PHOTO
                    .path(&entry.photo.digest)>{parts::photo(&entry.photo, &entry.image_name)}</a>
                <div>
                    {draft
                        .problem
                        .map(|problem| badge(
                            "warn",
                            problem.phrase().english(self.study.settings.recruitment),
                        ))} <p class="caption" dir="auto">
                        {draft.text.clone()}
                    </p> <p class="hint">{details.join(" · ")}</p> {earlier}
                    {self.set_aside_form(entry)}
                </div>
            </li>
        }
        .prerender()
    }

    /// Shows the link that a worker needs if they have lost it, and their browser's cookie too.
    fn own_link(&self) -> Option<AnyView> {
        let submission = &self.detail.submission;
        let id = submission.participant_id.as_ref();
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
                <code class="copy">{url}</code>
            </details>
        };
        let is_of_use = id.is_some() && submission.status != Status::Erased;
        (is_of_use && submission.recruitment.needs_own_link(id)).then(|| details.prerender())
    }

    /// Lists how the submission was made. Its condition stays folded away.
    fn facts(&self, frame: &Frame) -> AnyView {
        let submission = &self.detail.submission;
        let recruitment = self.study.settings.recruitment;
        let id = |id: Option<String>| view! { <code>{id.unwrap_or(NO_VALUE.into())}</code> };
        let participant = id(submission.participant_id.as_ref().map(ToString::to_string));
        let on_prolific = id(submission
            .prolific_submission_id
            .as_ref()
            .map(ToString::to_string));
        let placement = match submission.placement {
            Placement::Shared => "Shared with another worker",
            Placement::Again => "Begun again in another browser",
            Placement::Free | Placement::Preview => "Free",
        };
        let pasted = submission
            .pasted_percent
            .map(|percent| format!("{percent}%"));
        view! {
            <dl class="facts">
                {recruitment.has_ids().then(|| fact("Participant", participant))}
                {self.study.settings.uses_prolific().then(|| fact("Submission", on_prolific))}
                {fact("Consented", moment(submission.consented_at))}
                {fact("Last heard", moment(submission.last_seen_at))}
                {fact("Time", time(submission))} {fact("Pasted", pasted.unwrap_or(NO_VALUE.into()))}
                {fact(
                    "Device",
                    submission.device.map_or(NO_VALUE.into(), |device| device.to_string()),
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
