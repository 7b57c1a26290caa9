//! The decision on a submission that earns nothing without one.

use leptos::prelude::*;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::money::Money;

use super::SubmissionPage;
use crate::components::html::Prerender;
use crate::components::parts::post_button;
use crate::routes;

impl SubmissionPage {
    pub(super) fn pay_hold_form(&self) -> Option<AnyView> {
        let submission = &self.detail.submission;
        let hold = submission.hold_in_force()?;
        let settings = &self.study.settings;
        let (reward, allow, refuse) = if submission.terms.is_unpaid() {
            ("Credit", "Give credit", "Give no credit")
        } else {
            ("Pay", "Pay for it", "Do not pay")
        };
        let state = if hold.awaits_decision() {
            "held"
        } else {
            "refused"
        };
        let reason = match hold {
            PayHold::MostlyReported => {
                "They reported most of the photos, so they have no completion code and no way back yet. Their own link will show your decision."
            }
            PayHold::Repeated => {
                "They had already finished these photos in another browser, and are rewarded for that. Allowing this too rewards them twice."
            }
            PayHold::Refused if submission.base() > Money::ZERO => {
                "You decided against it, but it was approved on Prolific, which pays the base. No bonus is due."
            }
            PayHold::Refused if settings.uses_prolific() => {
                "You decided against it. Ask them on Prolific to return the study, or reject it there."
            }
            PayHold::RefusedRepeat => {
                "You decided against rewarding the same photos twice. They keep their code."
            }
            PayHold::Refused => "You decided against it, and their link says so.",
        };
        let action = routes::SUBMISSION.path(&settings.slug, submission.id);
        let refuse = hold
            .awaits_decision()
            .then(|| post_button(action.clone(), ("decision", "refuse_pay"), "bad", refuse));
        let form = view! {
            <section class="card">
                <h3>{format!("{reward} is {state}")}</h3>
                <p>{reason}</p>
                <div class="actions">
                    {post_button(action, ("decision", "allow_pay"), "", allow)} {refuse}
                </div>
            </section>
        };
        Some(form.prerender())
    }
}
