//! One submission: its captions, how it was made, and the decision whether it counts.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::collect::submission::{CaptionEntry, Placement, Status, SubmissionDetail};
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Study;
use tacit_domain::words::{count_words, plural};
use tacit_domain::{Timestamp, duration};

use super::submissions::{status_badge, time};
use crate::components::fields::{Field, confirmation};
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::notice::refusal;
use crate::components::parts::{self, badge, fact, moment, post_button};
use crate::components::shell::Page;
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct SubmissionPage {
    pub study: Study,
    pub detail: SubmissionDetail,
    pub now: Timestamp,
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
    Exclude { reason: String },
    Restore,
    Accept,
    Erase { confirm: String },
    Bonus { amount: String, why: String },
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
                form: DecisionForm::Exclude { .. } | DecisionForm::Bonus { .. },
                ..
            })
            | None => None,
            Some(refused) => Some(refused.error.clone()),
        };
        let body = view! {
            <div class="heading">
                <h2>{format!("Worker {}", submission.id.pseudonym())}</h2>
                {status_badge(submission, &self.study, self.now)}
            </div>
            {refusal(error)}
            <div class="with-aside">
                <div>
                    {signals.collect_view()} {comment}
                    <ol class="captions">
                        {self.detail.entries.iter().map(|entry| self.caption(entry)).collect_view()}
                    </ol>
                </div>
                <div>
                    <section class="card">{self.decision_forms()}</section>
                    <section class="card">{self.bonus_form()}</section>
                    <section class="card">{self.facts()}{self.erasure_form()}</section>
                </div>
            </div>
        };
        frame.study_page(&self.study, Tab::Submissions, body.prerender())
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
                    {draft.problem.map(|problem| badge("warn", problem.description()))}
                    <p class="caption" dir="auto">
                        {draft.text.clone()}
                    </p> <p class="hint">{details.join(" · ")}</p> {earlier}
                </div>
            </li>
        }
        .prerender()
    }

    /// Renders the forms that accept, exclude or restore the submission, as its status allows.
    fn decision_forms(&self) -> AnyView {
        let action = routes::SUBMISSION.path(&self.study.settings.slug, self.detail.submission.id);
        if self.detail.submission.status == Status::Erased {
            return view! {
                <p>
                    "What this worker wrote has been erased. Their ids and times are kept, for the pay record."
                </p>
            }.prerender();
        }
        if let Some(reason) = self.detail.submission.exclusion_reason.clone() {
            return view! {
                <h3>"Excluded"</h3>
                <blockquote>{reason}</blockquote>
                {post_button(action, ("decision", "restore"), "", "Restore")}
            }
            .prerender();
        }
        let warning = self.detail.would_displace.map(|other| {
            let text = format!(
                "Worker {} has since done this batch. Accepting makes their captions surplus; \
                 excluding this submission keeps them.",
                other.pseudonym()
            );
            view! { <p class="notice warn">{text}</p> }
        });
        let outcome = if self
            .detail
            .entries
            .iter()
            .all(|entry| entry.stored.draft.problem.is_some())
        {
            "Every photo was reported. If you accept, the batch is done with no caption at all. To have someone else do it, exclude this submission; its worker is paid either way."
        } else {
            "Reported photos have no caption. If you accept, the rest count and the batch is done."
        };
        let accept = (self.detail.submission.status == Status::Pending).then(|| {
            view! {
                <p>{outcome}</p>
                {warning}
                {post_button(action.clone(), ("decision", "accept"), "primary", "Accept with gaps")}
                <hr />
            }
        });
        let mut reason = Field::new("reason", "Reason to exclude")
            .hint("The captions leave the results and the batch is offered again. Pay is not affected.")
            .required();
        if let Some(RefusedForm {
            form: DecisionForm::Exclude { reason: typed },
            error,
        }) = &self.refused
        {
            reason = reason.value(typed).error(Some(error.clone()));
        }
        view! {
            {accept}
            <form method="post" action=action>
                {reason.text()}
                <button class="bad" name="decision" value="exclude">
                    "Exclude"
                </button>
            </form>
        }
        .prerender()
    }

    /// Renders the bonus, with the form that changes it.
    fn bonus_form(&self) -> AnyView {
        let submission = &self.detail.submission;
        let money = |amount| submission.terms.currency.format(amount);
        let grant = submission.grant_in_force();
        let hint = format!(
            "The whole bonus. Empty, it is the {} that they earned.",
            money(submission.earned_bonus())
        );
        let mut amount_field = Field::new("amount", "Bonus").hint(hint);
        let mut reason_field = Field::new("why", "Reason for the change");
        let mut was_refused = false;
        if let Some(RefusedForm {
            form: DecisionForm::Bonus { amount, why },
            error,
        }) = &self.refused
        {
            was_refused = true;
            amount_field = amount_field.value(amount);
            reason_field = reason_field.value(why);
            let lacks_reason = !amount.trim().is_empty() && why.trim().is_empty();
            if lacks_reason {
                reason_field = reason_field.error(Some(error.clone()));
            } else {
                amount_field = amount_field.error(Some(error.clone()));
            }
        } else if let Some(grant) = grant {
            amount_field = amount_field.value(grant.amount.to_string());
            reason_field = reason_field.value(&grant.reason);
        }
        view! {
            <dl class="facts">
                {fact("Bonus", money(submission.bonus()))}
                {grant.map(|grant| fact("Changed because", grant.reason.clone()))}
                {fact("Paid", money(submission.balance().paid()))}
                {submission.on_prolific.status.map(|status| fact("On Prolific", status.label()))}
            </dl>
            <details open=was_refused>
                <summary>"Change the bonus"</summary>
                {submission
                    .shortfall_warning()
                    .map(|text| view! { <p class="notice warn">{text}</p> })}
                <form method="post">
                    {amount_field.text()} {reason_field.text()}
                    <button name="decision" value="bonus">
                        "Set bonus"
                    </button>
                </form>
            </details>
        }
        .prerender()
    }

    /// Renders the form that erases the submission, and links to the participant's other studies.
    fn erasure_form(&self) -> AnyView {
        let submission = &self.detail.submission;
        let elsewhere = self.detail.also_in.iter().map(|other| {
            view! {
                <p class="hint">
                    "They also took part in "
                    <a href=routes::SUBMISSION
                        .path(&other.study, other.id)>{other.study.to_string()}</a>"."
                </p>
            }
        });
        let form = (submission.status != Status::Erased).then(|| {
            view! {
                <details open=matches!(
                    self.refused,
                    Some(RefusedForm { form: DecisionForm::Erase { .. }, .. })
                )>
                    <summary>"Erase on request"</summary>
                    <form method="post">
                        <p>
                            "Deletes their captions, drafts, comment and the labels on them, for good. The ids and times stay for the pay record, and the batch is offered again."
                        </p>
                        {confirmation("confirm", &submission.id.pseudonym())}
                        <button class="bad" name="decision" value="erase">
                            "Erase"
                        </button>
                    </form>
                </details>
            }
        });
        (form, elsewhere.collect_view()).prerender()
    }

    /// Lists how the submission was made. Its condition stays folded away.
    fn facts(&self) -> AnyView {
        let submission = &self.detail.submission;
        let id = |id: &Option<ProlificId>| {
            view! { <code>{id.as_ref().map_or(NO_VALUE.into(), ToString::to_string)}</code> }
        };
        let placement = match submission.placement {
            Placement::Shared => "Shared with another worker",
            Placement::Free | Placement::Preview => "Free",
        };
        let pasted = submission
            .pasted_percent
            .map(|percent| format!("{percent}%"));
        view! {
            <dl class="facts">
                {fact("Participant", id(&submission.participant_id))}
                {fact("Submission", id(&submission.prolific_submission_id))}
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
                <h3>{submission.condition.clone()}</h3>
                <Markdown text=self.detail.instructions.clone() />
            </details>
            <details>
                <summary>"The consent text they saw"</summary>
                <Markdown text=self.detail.consent.clone() />
            </details>
        }
        .prerender()
    }
}
