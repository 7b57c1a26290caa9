//! A study's pay: what is owed, what to do about it, and the ledger.

pub mod mismatches;
pub mod payment;

use leptos::prelude::*;
use tacit_domain::collect::submission::Submission;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Balance, Payment};
use tacit_domain::pay::payroll::{ApprovalCounts, Payroll};
use tacit_domain::prolific::ProlificStatus;
use tacit_domain::study::Study;
use tacit_domain::study::listing::Difference;
use tacit_domain::words::{grouped, plural};
use tacit_domain::{Timestamp, duration};

use self::payment::state_badge;
use super::NO_VALUE;
use super::collect::submissions::{status_badge, time};
use super::frame::{Frame, Tab};
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, checkbox, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::{Paging, badge, moment, post_button, stat};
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
}

impl PayPage {
    pub fn page(self, frame: &Frame) -> Page {
        let body = view! {
            {refusal(self.error.clone())}
            {self
                .differences
                .iter()
                .map(|difference| view! { <p class="notice warn">{difference.to_string()}</p> })
                .collect_view()}
            {self
                .payroll
                .unchecked_rewards()
                .map(|text| view! { <p class="notice warn">{text}</p> })}
            {self.open_payments()}
            {self.totals()}
            {self.steps()}
            {mismatches::tables(&self.study, &self.payroll)}
            {self.rates()}
            {self.submissions()}
            {self.ledger()}
        };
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

    fn open_payments(&self) -> AnyView {
        let notice = |payment: &Payment| {
            let text = format!(
                "{} is {}, and its workers are left out of what is due. Last changed by {}. ",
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

    fn totals(&self) -> AnyView {
        let (base, owed) = (
            self.payroll.total_base(),
            self.payroll.total(|balance| balance.owed),
        );
        let (fee, due) = (self.study.settings.fee, self.payroll.total(Balance::due));
        let cost = base
            + self
                .payroll
                .total(|balance| balance.owed.max(balance.paid()));
        view! {
            <dl class="stats">
                {stat("Base pay", self.money(base), "paid on approval")}
                {stat(
                    "Bonuses",
                    self.money(owed),
                    format!("{} paid", self.money(self.payroll.total(Balance::paid))),
                )}
                {stat(
                    "Due now",
                    self.money(due),
                    format!("{} with the fee", self.money(due + fee.on(due))),
                )}
                {stat(
                    "Total cost",
                    self.money(cost + fee.on(cost)),
                    format!("with a fee of {fee}%"),
                )}
            </dl>
        }
        .prerender()
    }

    fn steps(&self) -> AnyView {
        if self.study.is_purged {
            return view! { <p>"The Prolific ids have been purged, so nothing more can be synced or paid."</p> }.prerender();
        }
        view! {
            <div class="steps">
                <section class="card">
                    <h2>"1. Statuses"</h2>
                    {self.statuses()}
                </section>
                <section class="card">
                    <h2>"2. Approve"</h2>
                    {self.approval()}
                </section>
                <section class="card">
                    <h2>"3. Bonuses"</h2>
                    {self.bonuses()}
                </section>
            </div>
        }
        .prerender()
    }

    fn statuses(&self) -> AnyView {
        let link = &self.payroll.link;
        let file = Field::new("file", "Prolific’s export")
            .hint("“Download demographic data” on Prolific. No demographics are stored.");
        let import = upload_form(
            routes::PROLIFIC_IMPORT.path(&self.study.settings.slug),
            "Import",
            TABLE_FILE,
            (
                file.required().file(".csv,.txt,.xlsx"),
                encoding_field("prolific"),
            )
                .prerender(),
        );
        if !self.has_token {
            return import;
        }
        let may_be_deleted =
            link.draft.is_some() && self.payroll.listing(link.draft.as_ref()).is_none();
        let create_again = may_be_deleted.then(|| {
            view! {
                <details>
                    <summary>"If it has been deleted there"</summary>
                    {self.button("create", "", "Create the draft again")}
                </details>
            }
        });
        view! {
            <p>
                {link
                    .synced_at
                    .map_or_else(
                        || "Not synced yet.".prerender(),
                        |at| ("Synced ", moment(at)).prerender(),
                    )}
            </p>
            {refusal(
                link.failure.as_ref().map(|failure| format!("the last sync failed: {failure}")),
            )}
            <div class="actions">
                {self.button("sync", "", "Sync now")}
                {link
                    .draft
                    .is_none()
                    .then(|| self.button("create", "", "Create draft on Prolific"))}
            </div>
            {link
                .draft
                .as_ref()
                .map(|id| {
                    view! {
                        <p class="hint">
                            "Its study on Prolific is "<code>{id.to_string()}</code>"."
                        </p>
                    }
                })}
            {create_again}
            <details>
                <summary>"Import an export file"</summary>
                {import}
            </details>
        }
        .prerender()
    }

    fn approval(&self) -> AnyView {
        let slug = &self.study.settings.slug;
        let ApprovalCounts {
            to_approve: count,
            queued,
            not_open,
        } = self.payroll.approval_counts();
        let list = view! {
            <p>
                {format!(
                    "{} to approve: all who finished, surplus and excluded too.",
                    plural(count, "submission"),
                )}
            </p>
            <p>
                <a class="button" href=routes::APPROVE.path(slug)>
                    "See the list"
                </a>
            </p>
        };
        view! {
            {(count + queued + not_open == 0)
                .then(|| view! { <p>"Nobody is waiting for approval."</p> })}
            {(count > 0).then_some(list)}
            {(queued > 0)
                .then(|| {
                    view! {
                        <p>
                            {format!(
                                "Prolific has been asked to approve {}, and does not show it yet.",
                                plural(queued, "submission"),
                            )}
                        </p>
                    }
                })}
            {(not_open > 0)
                .then(|| {
                    view! {
                        <p>
                            {format!(
                                "Still active or timed out on Prolific, so not open for review: {}.",
                                plural(not_open, "finisher"),
                            )}
                        </p>
                    }
                })}
        }
        .prerender()
    }

    fn bonuses(&self) -> AnyView {
        let count = self.payroll.due().count();
        let can_use_api = self.has_token
            && self
                .payroll
                .other_currency(self.study.settings.terms.currency)
                .is_none();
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
                    format!("A bonus is due to {}.", plural(count, "worker"))
                }}
            </p>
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
                .path(&self.study.settings.slug, submission.id)>{submission.id.pseudonym()}</a>
        }
        .prerender()
    }

    fn rates(&self) -> Option<AnyView> {
        let (rates, minimum) = (
            self.payroll.hourly_rates(),
            self.study.settings.terms.currency.minimum_rate(),
        );
        let warning = rates.iter().any(|rate| rate.base < minimum).then(|| {
            let text = format!("The base alone comes to less than Prolific’s minimum of {} an hour, which bonuses do not count towards. Raise the estimate.", self.money(minimum));
            view! { <p class="notice warn">{text}</p> }
        });
        let rows: Vec<_> = rates
            .iter()
            .map(|rate| {
                let low = (rate.base < minimum).then(|| badge("warn", "under the minimum"));
                cells![
                    rate.condition.as_deref().unwrap_or("All").to_owned(),
                    grouped(rate.workers),
                    (low, self.money(rate.base)),
                    self.money(rate.with_bonus)
                ]
            })
            .collect();
        let columns = [
            Column::text("Condition"),
            Column::number("Workers"),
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

    fn submissions(&self) -> AnyView {
        let all = &self.payroll.submissions;
        let paging = Paging::new(self.page, PER_PAGE, all.len());
        let row = |submission: &Submission| {
            let (balance, there) = (submission.balance(), &submission.on_prolific);
            let mark = match submission.grant_in_force() {
                Some(_) => Some(badge("info", "changed")),
                None => submission.is_capped().then(|| badge("warn", "capped")),
            };
            let held = (balance.held > Money::ZERO).then(
                || view! { <small>{format!("{} set aside", self.money(balance.held))}</small> },
            );
            let shortfall = (submission.shortfall() > Money::ZERO && submission.grant_in_force().is_none())
                .then(|| view! { <small>{format!("{} of it for the base", self.money(submission.shortfall()))}</small> });
            let whole = submission
                .elapsed()
                .map(duration::whole_seconds)
                .map_or(NO_VALUE.into(), duration::short);
            cells![
                self.worker(submission),
                status_badge(submission, &self.study, self.now),
                there.status.map_or(NO_VALUE.into(), ProlificStatus::label),
                time(submission),
                (whole, there.time.map(|time| view! { <small>{format!("{} on Prolific", duration::short(time))}</small> })),
                self.money(submission.base()),
                (mark, self.money(balance.owed), shortfall),
                self.money(balance.paid()),
                (self.money(balance.due()), held),
            ]
        };
        let mut columns = ["Worker", "Here", "On Prolific"].map(Column::text).to_vec();
        columns.extend(["Active", "Elapsed", "Base", "Bonus", "Paid", "Due"].map(Column::number));
        let rows = all.iter().skip(paging.rows().start).take(PER_PAGE).map(row);
        view! {
            <h2>"Submissions"</h2>
            <p class="muted">
                "To change or grant a bonus, open its worker. A worker is listed from the moment they consent."
            </p>
            {(!all.is_empty()).then(|| table("Pay by submission", columns, rows))}
            {paging.links("")}
        }
        .prerender()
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
                grouped(payment.lines.len()),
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
