//! A study's pay: what is owed, what to do about it, and the ledger.

mod by_person;
pub mod mismatches;
mod on_prolific;
pub mod payment;

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::collect::submission::Submission;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::Payment;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::listing::{Difference, Project};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::{grouped, plural};

use self::payment::state_badge;
use super::frame::{Frame, Tab};
use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::{Empty, badge, moment, post_button};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::routes;

const PER_PAGE: usize = 100;

pub struct PayPage {
    pub study: Study,
    pub payroll: Payroll,
    pub has_token: bool,
    pub page: Option<usize>,
    pub now: Timestamp,
    pub differences: Vec<Difference>,
    pub error: Option<String>,
    /// What was typed as paid lines.
    pub lines: String,
    /// The projects to choose from, once a draft has been asked for.
    pub projects: Vec<Project>,
}

impl PayPage {
    pub fn page(self, frame: &Frame) -> Page {
        let main = if self.study.state == StudyState::Loaded {
            view! {
                <Empty title="This study has nobody to pay">
                    <p>
                        "It was loaded from a report, whose data/workers.csv has what the original’s workers earned."
                    </p>
                </Empty>
            }
            .prerender()
        } else if self.study.settings.uses_prolific() {
            self.on_prolific(frame)
        } else {
            self.by_person(frame)
        };
        let body = (
            refusal(self.error.clone()),
            self.held_work(),
            main,
            self.ledger(),
        )
            .prerender();
        frame
            .study_page(&self.study, Tab::Pay, body)
            .with_staff_islands()
    }

    fn money(&self, amount: Money) -> String {
        self.study.settings.terms.currency.format(amount)
    }

    fn button(&self, action: &'static str, class: &'static str, label: &'static str) -> AnyView {
        post_button(
            routes::PAY.path(&self.study.settings.slug),
            ("action", action),
            class,
            label,
        )
    }

    /// Names the finished work that none of the lists below holds.
    fn held_work(&self) -> AnyView {
        let list = routes::SUBMISSIONS.path(&self.study.settings.slug);
        let held = self.payroll.held_warning().map(|text| {
            view! {
                <p class="notice warn">
                    {text}" "<a href=format!("{list}?show=pending")>"Look at it"</a>
                </p>
            }
        });
        let refused = self.payroll.refused_warning();
        (
            held,
            refused.map(|text| view! { <p class="notice warn">{text}</p> }),
        )
            .prerender()
    }

    fn open_payments(&self) -> AnyView {
        let notice = |payment: &Payment| {
            let text = format!(
                "{} is {}, and left out of what is due. Last changed by {}. ",
                self.money(payment.total()),
                payment.state(),
                payment.last().actor
            );
            view! {
                <p class="notice warn">
                    {text}
                    <a href=routes::PAYMENT
                        .path(
                            &self.study.settings.slug,
                            payment.id,
                        )>{format!("Settle payment {}", payment.id)}</a>
                </p>
            }
        };
        self.payroll
            .payments
            .iter()
            .filter(|payment| payment.state().is_open())
            .map(notice)
            .collect_view()
            .prerender()
    }

    /// Renders what is due, and the ways to pay it.
    fn ways_to_pay(&self) -> AnyView {
        let settings = &self.study.settings;
        let count = self.payroll.count_due();
        let can_use_api = self.has_token
            && settings.uses_prolific()
            && self
                .payroll
                .other_currency(settings.terms.currency)
                .is_none();
        let warning = self
            .study
            .bonus_warning()
            .filter(|_| self.payroll.is_any_bonus_due());
        let what = if settings.uses_prolific() {
            "A bonus"
        } else {
            "Pay"
        };
        let ways = (count > 0).then(|| {
            view! {
                <div class="actions">
                    {can_use_api
                        .then(|| self.button("quote", "primary", "Pay through Prolific…"))}
                    {self
                        .button(
                            "reserve",
                            if can_use_api { "" } else { "primary" },
                            "Reserve and get the lines",
                        )}
                </div>
            }
        });
        let lines = Field::new("lines", "Lines that were paid")
            .value(&self.lines)
            .hint("id,amount on each line.");
        view! {
            <p>
                {if count == 0 {
                    "Nothing is due.".into()
                } else {
                    format!("{what} is due to {}.", plural(count, "worker"))
                }}
            </p>
            {warning.map(|text| view! { <p class="notice warn">{text}</p> })}
            {ways}
            <details open=!self.lines.is_empty()>
                <summary>"Record lines paid some other way"</summary>
                <form method="post" action=routes::PAY.path(&self.study.settings.slug)>
                    {lines.required().area(3)}
                    {(!self.lines.is_empty())
                        .then(|| checkbox("again", "These were paid a second time", false))}
                    <button name="action" value="record">
                        "Record as paid"
                    </button>
                </form>
            </details>
        }
        .prerender()
    }

    fn worker(&self, submission: &Submission) -> AnyView {
        view! {
            <a href=routes::SUBMISSION
                .path(&self.study.settings.slug, submission.id)>{submission.name()}</a>
        }
        .prerender()
    }

    fn rates(&self, frame: &Frame) -> Option<AnyView> {
        let settings = &self.study.settings;
        let rates = self.payroll.hourly_rates();
        let minimum = if settings.uses_prolific() {
            settings.terms.currency.prolific_minimum()
        } else {
            Money::ZERO
        };
        let warning = rates.iter().any(|rate| rate.base < minimum).then(|| {
            let text = format!("The base alone comes to less than Prolific’s minimum of {} an hour, which bonuses do not count towards. Raise the estimate.", self.money(minimum));
            view! { <p class="notice warn">{text}</p> }
        });
        let rows: Vec<_> = rates
            .iter()
            .map(|rate| {
                let low = (rate.base < minimum).then(|| badge("warn", "under the minimum"));
                cells![
                    rate.condition
                        .as_deref()
                        .map_or_else(|| "All".prerender(), |name| frame.condition(name)),
                    grouped(rate.submissions),
                    (low, self.money(rate.base)),
                    self.money(rate.with_bonus)
                ]
            })
            .collect();
        let columns = [
            Column::text("Condition"),
            Column::number(if settings.lets_workers_return() {
                "Batches"
            } else {
                "Workers"
            }),
            Column::number("Base, over the whole time"),
            Column::number("With bonus, over active time"),
        ];
        (!rows.is_empty()).then(|| {
            (
                view! { <h2>"Median hourly rate"</h2> },
                warning,
                table("Hourly rates", columns, rows),
            )
                .prerender()
        })
    }

    fn ledger(&self) -> Option<AnyView> {
        let row = |payment: &Payment| {
            let href = routes::PAYMENT.path(&self.study.settings.slug, payment.id);
            let last = payment.last();
            cells![
                view! { <a href=href>{format!("Payment {}", payment.id)}</a> },
                state_badge(last.state),
                moment(last.at),
                last.actor.clone(),
                grouped(self.payroll.count_payees(&payment.lines)),
                self.money(payment.total())
            ]
        };
        let mut columns = ["Payment", "State", "Since", "By"]
            .map(Column::text)
            .to_vec();
        columns.extend(["Workers", "Amount"].map(Column::number));
        let payments = &self.payroll.payments;
        (!payments.is_empty()).then(|| {
            (
                view! { <h2>"Ledger"</h2> },
                table("Ledger", columns, payments.iter().map(row)),
            )
                .prerender()
        })
    }
}
