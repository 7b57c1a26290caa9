//! A submission's bonus, with the form that changes it.

use leptos::prelude::*;
use tacit_domain::money::Money;

use super::{BonusForm, DecisionForm, RefusedForm, SubmissionPage};
use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::parts::fact;

impl SubmissionPage {
    pub(super) fn bonus_form(&self) -> AnyView {
        let submission = &self.detail.submission;
        let money = |amount| submission.terms.currency.format(amount);
        let grant = submission.grant_in_force();
        let for_base = submission.shortfall_in_bonus();
        let refused = match &self.refused {
            Some(RefusedForm {
                form: DecisionForm::Bonus(form),
                error,
            }) => Some((form, error)),
            _ => None,
        };
        let is_whole = refused.map_or_else(
            || grant.is_some_and(|grant| grant.is_whole),
            |(form, _)| form.without_shortfall.is_some(),
        );
        let shortfall_box = (submission.shortfall() > Money::ZERO).then(|| {
            checkbox(
                "without_shortfall",
                "Add nothing, since their base is paid in full",
                is_whole,
            )
        });
        view! {
            <dl class="facts">
                {(!self.study.settings.uses_prolific())
                    .then(|| fact("Base", money(submission.base())))}
                {fact("Bonus", money(submission.bonus()))}
                {(for_base > Money::ZERO).then(|| fact("Of it, for the base", money(for_base)))}
                {grant.map(|grant| fact("Changed because", grant.reason.clone()))}
                {fact("Paid", money(submission.balance().paid()))}
                {submission
                    .prolific
                    .reported
                    .status
                    .map(|status| fact("On Prolific", status.label()))}
            </dl>
            <details open=refused.is_some()>
                <summary>"Change the bonus"</summary>
                <form method="post">
                    <input type="hidden" name="replaces" value=submission.grant_as_text() />
                    {self.bonus_fields(refused)}
                    {shortfall_box}
                    {refused.and_then(|(form, _)| self.large_bonus_box(form))}
                    <button name="decision" value="bonus">
                        "Set bonus"
                    </button>
                </form>
            </details>
        }
        .prerender()
    }

    fn bonus_fields(&self, refused: Option<(&BonusForm, &String)>) -> AnyView {
        let submission = &self.detail.submission;
        let currency = submission.terms.currency;
        let shortfall = submission.shortfall();
        let earned = currency.format(submission.earned_bonus().less(shortfall));
        let hint = match shortfall {
            Money::ZERO => format!(
                "In place of the {earned} that they earned. Leave it empty to go back to that."
            ),
            _ => format!(
                "In place of the {earned} that they earned for their time. Leave it empty to go back to that. Prolific’s reward is {} short of their base, which is added.",
                currency.format(shortfall)
            ),
        };
        let mut amount = Field::new("amount", "Bonus").hint(hint);
        let mut reason = Field::new("why", "Reason for the change");
        if let Some((form, error)) = refused {
            amount = amount.value(&form.amount);
            reason = reason.value(&form.why);
            if !form.amount.trim().is_empty() && form.why.trim().is_empty() {
                reason = reason.error(Some(error.clone()));
            } else {
                amount = amount.error(Some(error.clone()));
            }
        } else if let Some(grant) = submission.grant_in_force() {
            amount = amount.value(currency.number(grant.amount));
            reason = reason.value(&grant.reason);
        }
        (amount.text(), reason.text()).prerender()
    }

    /// Renders the box that confirms a large amount. It holds the amount, and so confirms no other.
    fn large_bonus_box(&self, form: &BonusForm) -> Option<AnyView> {
        let submission = &self.detail.submission;
        let currency = submission.terms.currency;
        let amount = Money::parse(form.amount.trim(), currency).ok()?;
        submission.is_large_grant(amount).then(|| {
            view! {
                <label class="check">
                    <input type="checkbox" name="confirmed" value=currency.number(amount) />
                    {format!("Yes, {}", currency.format(amount))}
                </label>
            }
            .prerender()
        })
    }
}
