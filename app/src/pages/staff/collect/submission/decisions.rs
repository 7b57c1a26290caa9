//! The forms by which a researcher decides on a submission and its worker.

use leptos::prelude::*;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::Status;

use super::{DecisionForm, RefusedForm, SubmissionPage};
use crate::components::fields::{Field, checkbox, confirmation};
use crate::components::html::Prerender;
use crate::components::parts::post_button;
use crate::routes;

impl SubmissionPage {
    /// Renders the forms that accept, exclude or restore the submission, as its status allows.
    pub(super) fn decision_forms(&self) -> AnyView {
        let action = routes::SUBMISSION.path(&self.study.settings.slug, self.detail.submission.id);
        if self.detail.submission.status == Status::Erased {
            return view! {
                <p>
                    "What this worker wrote has been erased. Their ids and times are kept, for the pay record."
                </p>
            }.prerender();
        }
        if let Some(reason) = self.detail.submission.review.exclusion_reason.clone() {
            let warning = self.detail.would_displace.map(|other| {
                let text = format!(
                    "Worker {other} has since done this batch. Once this submission counts again, the work of {other} is surplus."
                );
                view! { <p class="notice warn">{text}</p> }
            });
            let (heading, decision) = if self.detail.submission.review.is_excluded_alone {
                ("This batch is excluded", "restore_batch")
            } else {
                ("Excluded", "restore")
            };
            return view! {
                <h3>{heading}</h3>
                <blockquote>{reason}</blockquote>
                {warning}
                {post_button(action, ("decision", decision), "", "Restore")}
            }
            .prerender();
        }
        let warning = self.detail.would_displace.map(|other| {
            let text = format!(
                "Worker {other} has since done this batch. Accepting makes the work of {other} surplus; \
                 excluding this submission keeps it."
            );
            view! { <p class="notice warn">{text}</p> }
        });
        let response = self.study.settings.task.description().response;
        let outcome = if self
            .detail
            .items
            .iter()
            .all(|item| item.draft().problem.is_some())
        {
            format!(
                "Every photo was reported. If you accept, the batch is done with no {response} at all. To have someone else do it, exclude this submission."
            )
        } else {
            format!(
                "Reported photos have no {response}. If you accept, the rest count and the batch is done."
            )
        };
        let ends_hold = self.detail.submission.pay.hold == Some(PayHold::MostlyReported);
        let accept = (self.detail.submission.status == Status::Pending).then(|| {
            view! {
                <p>{outcome}{ends_hold.then_some(" Accepting also allows their pay or credit.")}</p>
                {warning}
                {post_button(action.clone(), ("decision", "accept"), "primary", "Accept with gaps")}
                <hr />
            }
        });
        let may_have_several =
            self.study.settings.lets_workers_return() || self.detail.visits.len() > 1;
        let hint = if may_have_several {
            "All their work leaves the results, their batches are offered again, and they get no more. Pay is not affected."
        } else {
            "This work leaves the results and the batch is offered again. Pay is not affected."
        };
        let mut reason = Field::new("reason", "Reason to exclude")
            .hint(hint)
            .required();
        if let Some(RefusedForm {
            form: DecisionForm::Exclude { reason: typed, .. },
            error,
        }) = &self.refused
        {
            reason = reason.value(typed).error(Some(error.clone()));
        }
        view! {
            {accept}
            <form method="post" action=action>
                {reason.text()}
                {may_have_several
                    .then(|| checkbox("only_this_batch", "Exclude only this batch", false))}
                <button class="bad" name="decision" value="exclude">
                    "Exclude"
                </button>
            </form>
        }
        .prerender()
    }

    /// Renders the button that keeps the worker from further batches, where they could have any.
    pub(super) fn bar_form(&self) -> Option<AnyView> {
        let settings = &self.study.settings;
        let submission = &self.detail.submission;
        let can_come_back = settings.lets_workers_return() && submission.status != Status::Erased;
        if !can_come_back || !settings.recruitment.has_ids() {
            return None;
        }
        let action = routes::SUBMISSION.path(&settings.slug, submission.id);
        let (text, button) = if submission.identity.is_barred {
            (
                "They are barred from further batches.",
                post_button(action, ("decision", "lift_bar"), "", "Let them come back"),
            )
        } else {
            (
                "A bar keeps their work, and lets them finish a batch that they have begun.",
                post_button(action, ("decision", "bar"), "", "Bar from further batches"),
            )
        };
        Some(
            view! {
                <hr />
                <p class="hint">{text}</p>
                {button}
            }
            .prerender(),
        )
    }

    /// Renders the form that erases the submission, and links to the participant's other studies.
    pub(super) fn erasure_form(&self) -> AnyView {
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
                            "Deletes all their responses, drafts and comments in this study, with the labels, reasons and notes on them, for good. The ids, times and amounts stay for the pay record, and their batches are offered again."
                        </p>
                        {confirmation("confirm", &submission.identity.worker.to_string())}
                        <button class="bad" name="decision" value="erase">
                            "Erase"
                        </button>
                    </form>
                </details>
            }
        });
        (form, elsewhere.collect_view()).prerender()
    }
}
