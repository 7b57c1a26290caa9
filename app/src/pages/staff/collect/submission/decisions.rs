//! The forms by which a researcher decides on a submission and its worker.

use leptos::prelude::*;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::Status;

use super::{DecisionForm, RefusedForm, SubmissionPage};
use crate::components::fields::{Field, checkbox, confirmation};
use crate::components::html::Prerender;
use crate::components::parts::{fact, post_button};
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
        if let Some(reason) = self.detail.submission.exclusion_reason.clone() {
            return view! {
                <h3>
                    {if self.detail.submission.is_excluded_alone {
                        "This batch is excluded"
                    } else {
                        "Excluded"
                    }}
                </h3>
                <blockquote>{reason}</blockquote>
                {post_button(action, ("decision", "restore"), "", "Restore")}
            }
            .prerender();
        }
        let warning = self.detail.would_displace.map(|other| {
            let text = format!(
                "Worker {other} has since done this batch. Accepting makes their captions surplus; \
                 excluding this submission keeps them."
            );
            view! { <p class="notice warn">{text}</p> }
        });
        let outcome = if self
            .detail
            .entries
            .iter()
            .all(|entry| entry.stored.draft.problem.is_some())
        {
            "Every photo was reported. If you accept, the batch is done with no caption at all. To have someone else do it, exclude this submission."
        } else {
            "Reported photos have no caption. If you accept, the rest count and the batch is done."
        };
        let ends_hold = self.detail.submission.pay_hold == Some(PayHold::MostlyReported);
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
            "All their captions leave the results, their batches are offered again, and they get no more. Pay is not affected."
        } else {
            "The captions leave the results and the batch is offered again. Pay is not affected."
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
        let (text, button) = if submission.is_barred {
            (
                "They are barred from further batches.",
                post_button(action, ("decision", "lift_bar"), "", "Let them come back"),
            )
        } else {
            (
                "A bar keeps their captions, and lets them finish a batch that they have begun.",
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

    /// Renders the bonus, with the form that changes it.
    pub(super) fn bonus_form(&self) -> AnyView {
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
            amount_field = amount_field.value(submission.terms.currency.number(grant.amount));
            reason_field = reason_field.value(&grant.reason);
        }
        view! {
            <dl class="facts">
                {(!self.study.settings.uses_prolific())
                    .then(|| fact("Base", money(submission.base())))}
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
                            "Deletes all their captions, drafts and comments in this study, and the labels on them, for good. The ids and times stay for the pay record, and their batches are offered again."
                        </p>
                        {confirmation("confirm", &submission.worker.to_string())}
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
