//! The two pages on which money is spent: one payment of bonuses, and the approvals.

use leptos::prelude::*;
use tacit_domain::collect::submission::Submission;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Event, IdKind, Line, Payment, PaymentState, Quote};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::plural;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::copyable;
use crate::components::parts::{badge, fact, moment, post_button};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Tab, nav_link};
use crate::routes;

/// What both the payment's page and the approvals' page show.
pub struct PayView {
    pub study: Study,
    pub payroll: Payroll,
    pub id_kind: IdKind,
    pub error: Option<String>,
}

impl PayView {
    /// Shows one payment: what to do next, its history and its lines.
    pub fn payment(&self, frame: &Frame, payment: &Payment) -> Page {
        let line = |line: &Line| {
            let href = routes::SUBMISSION.path(&self.study.settings.slug, line.submission);
            // The id is not shown beside a reserved amount, which would hand a colleague the lines.
            let submission = self.payroll.get(line.submission);
            let id = submission.and_then(|submission| {
                submission
                    .payee(IdKind::Submission)
                    .filter(|id| *id != submission.identity.worker.to_string())
            });
            let id = id
                .filter(|_| payment.state() != PaymentState::Reserved)
                .map(|id| {
                    view! {
                        <small>
                            <code>{id}</code>
                        </small>
                    }
                });
            let shown = line
                .is_within(self.payroll.balance(line).seen)
                .then(|| view! { <small>"on Prolific"</small> });
            cells![
                view! { <a href=href>{submission.map(Submission::name)}</a>{id} },
                (self.money(line.amount), shown)
            ]
        };
        let event = |event: &Event| {
            cells![
                moment(event.at),
                state_badge(event.state),
                event.actor.clone(),
                event.note.clone()
            ]
        };
        let body = view! {
            {refusal(self.error.clone().or_else(|| failure_message(payment)))}
            <div class="heading">
                <h2>
                    {format!(
                        "Payment {}: {} to {}",
                        payment.id,
                        self.money(payment.total()),
                        plural(self.payroll.count_payees(&payment.lines), "worker"),
                    )}
                </h2>
                {state_badge(payment.state())}
            </div>
            {self.bonus_warning(payment)}
            {self.next_step(frame, payment)}
            <div class="with-aside">
                <div>
                    {table(
                        "History",
                        ["When", "State", "By", "Note"].map(Column::text),
                        payment.events.iter().map(event),
                    )}
                </div>
                <div>
                    {table(
                        "Lines",
                        [
                            Column::text("Worker"),
                            Column::number(
                                if self.study.settings.uses_prolific() { "Bonus" } else { "Amount" },
                            ),
                        ],
                        payment.lines.iter().map(line),
                    )}
                </div>
            </div>
        };
        frame.study_page(&self.study, Tab::Pay, body.prerender())
    }

    /// Shows whom to approve. With an API token, it offers to approve them on Prolific.
    pub fn approvals(&self, frame: &Frame, has_token: bool) -> Page {
        let count = self.payroll.to_approve().count();
        let base: Money = self.payroll.to_approve().map(Submission::base).sum();
        let total = base + self.study.settings.fee.on(base);
        let through_api = (has_token && count > 0).then(|| {
            view! {
                <form method="post" class="card">
                    <p>
                        "Approving pays each worker the study’s reward. Any that Prolific does not list as awaiting review are left for later."
                    </p>
                    <button class="primary" name="total" value=self.payroll.currency.number(total)>
                        {format!("Approve and pay {}", self.money(total))}
                    </button>
                </form>
            }
        });
        let body = view! {
            {refusal(self.error.clone())}
            <h2>
                {format!(
                    "{} to approve: {} in base pay, {} with the fee",
                    plural(count, "submission"),
                    self.money(base),
                    self.money(total),
                )}
            </h2>
            {self
                .payroll
                .unchecked_rewards()
                .map(|text| view! { <p class="notice warn">{text}</p> })}
            {through_api}
            <section class="card">
                <p>"To approve them by hand, paste these into Prolific’s bulk approval box."</p>
                {self.lines_to_paste(self.payroll.approval_lines(self.id_kind))}
            </section>
        };
        frame.study_page(&self.study, Tab::Pay, body.prerender())
    }

    /// Warns while the payment can still be held back, if it holds a bonus for someone who may return.
    fn bonus_warning(&self, payment: &Payment) -> Option<AnyView> {
        let has_bonus = |line: &Line| {
            self.payroll
                .get(line.submission)
                .is_some_and(|submission| submission.bonus() > submission.bonus_paid())
        };
        let is_unpaid = matches!(
            payment.state(),
            PaymentState::Reserved | PaymentState::Unconfirmed
        );
        let text = self
            .study
            .bonus_warning()
            .filter(|_| is_unpaid && payment.lines.iter().any(has_bonus))?;
        Some(view! { <p class="notice warn">{text}</p> }.prerender())
    }

    fn money(&self, amount: Money) -> String {
        self.study.settings.terms.currency.format(amount)
    }

    /// Renders lines to copy, with a download and on Prolific the choice of ids.
    fn lines_to_paste(&self, lines: String) -> AnyView {
        let link = |(kind, text): (IdKind, &str)| {
            nav_link(
                format!("?ids={}", <&str>::from(kind)),
                text,
                kind == self.id_kind,
            )
        };
        let has_choice =
            self.study.settings.uses_prolific() && !self.study.settings.lets_workers_return();
        let kinds = [
            (IdKind::Submission, "Submission ids"),
            (IdKind::Participant, "Participant ids"),
        ];
        view! {
            <nav class="chips" aria-label="Lines">
                {has_choice.then(|| kinds.map(link))}
                <a href=format!("?ids={}&download=true", <&str>::from(self.id_kind))>"Download"</a>
            </nav>
            {copyable("the lines", lines)}
        }
        .prerender()
    }

    /// Renders what can be done with the payment in its state, if anything can.
    fn next_step(&self, frame: &Frame, payment: &Payment) -> Option<AnyView> {
        let slug = &self.study.settings.slug;
        let content = match (payment.state(), &payment.quote) {
            (PaymentState::Reserved, _) => view! {
                {self.reserved_lines(frame, payment)}
                {settle_form(payment, Some("Mark as paid"), "Cancel: nothing was paid")}
            }
            .prerender(),
            (PaymentState::Unconfirmed, Some(quote)) => self.confirmation_form(payment, quote),
            (PaymentState::Unconfirmed, None) => view! {
                <p>"Prolific has given no quote for this, and nothing has been paid."</p>
                {settle_form(payment, None, "Cancel")}
            }
            .prerender(),
            (PaymentState::Uncertain, _) => view! {
                <p>
                    "It is not known whether Prolific paid this, and Tacit will not ask it to again. A sync marks it paid once Prolific shows the bonuses, which can take some minutes. To settle it by hand, look at these submissions on Prolific first."
                </p>
                {post_button(routes::PAY.path(slug), ("action", "sync"), "primary", "Sync now")}
                <details>
                    <summary>"Settle it by hand"</summary>
                    {settle_form(payment, Some("It was paid"), "It was not paid")}
                </details>
            }
            .prerender(),
            (PaymentState::Paid, _) => self.receipt(payment),
            (PaymentState::Cancelled, _) if payment.is_cancelled_reservation() => {
                self.cancelled_reservation(payment)
            }
            (PaymentState::Cancelled, _) => return None,
        };
        Some(view! { <section class="card">{content}</section> }.prerender())
    }

    fn receipt(&self, payment: &Payment) -> AnyView {
        let day = payment.last().at.format("%-d %B %Y");
        let paid = format!("Paid {} on {day}.", self.money(payment.total()));
        let correction = if payment.is_shown_by_prolific(|line| self.payroll.balance(line)) {
            view! { <p>"Prolific shows it."</p> }.prerender()
        } else {
            settle_form(payment, None, "Mark as not paid")
        };
        view! {
            <p class="lead">{paid}</p>
            {correction}
        }
        .prerender()
    }

    /// Says what has become of a cancelled reservation's amounts.
    fn cancelled_reservation(&self, payment: &Payment) -> AnyView {
        let slug = &self.study.settings.slug;
        let balance = |line: &Line| self.payroll.balance(line);
        let payments = self.payroll.payments.iter().rev();
        let later = payments.filter(|other| other.follows(payment));
        let links: Vec<_> = later
            .map(|other| {
                view! {
                    <li>
                        <a href=routes::PAYMENT
                            .path(slug, other.id)>{format!("Payment {}", other.id)}</a>
                        {format!(" is {}, by {}.", other.state(), other.last().actor)}
                    </li>
                }
            })
            .collect();
        let is_due = |line: &Line| line.amount <= balance(line).due();
        let is_recordable = payment.is_recordable(balance);
        let text = if !links.is_empty() {
            "A later payment goes to some or all of these workers. If you paid these lines too, tell whoever made it at once."
        } else if payment.lines.iter().all(is_due) {
            "Its amounts are due again. If you had already paid its lines, say so now, before someone pays them a second time."
        } else if is_recordable {
            "Prolific has since paid bonuses to some or all of these workers. If you paid these lines, say so."
        } else {
            "Some of its amounts are no longer due."
        };
        let paid = is_recordable.then(|| {
            let action = routes::PAYMENT.path(slug, payment.id);
            post_button(action, ("action", "paid"), "", "They were paid after all")
        });
        view! {
            <p>{text}</p>
            {(!links.is_empty()).then(|| view! { <ul>{links}</ul> })}
            {paid}
        }
        .prerender()
    }

    /// Renders Prolific's quote, with the buttons that pay it or cancel it.
    fn confirmation_form(&self, payment: &Payment, quote: &Quote) -> AnyView {
        view! {
            <dl class="facts narrow-column">
                {fact("Bonuses", self.money(payment.total()))}
                {fact("Prolific’s fees and tax", self.money(quote.total.less(payment.total())))}
                {fact("Total", self.money(quote.total))}
            </dl>
            {self
                .payroll
                .unchecked_currency(self.study.settings.terms.currency)
                .map(|text| view! { <p class="notice warn">{text}</p> })}
            <p>"A bonus cannot be taken back."</p>
            <form method="post" class="actions">
                <input type="hidden" name="total" value=self.payroll.currency.number(quote.total) />
                <button class="primary" name="action" value="confirm">
                    {format!("Pay {} now", self.money(quote.total))}
                </button>
                <button name="action" value="cancelled">
                    "Cancel"
                </button>
            </form>
        }
        .prerender()
    }

    /// Renders a reserved payment's lines for whoever reserved it. Others are told whom to ask.
    fn reserved_lines(&self, frame: &Frame, payment: &Payment) -> AnyView {
        let holder = &payment.last().actor;
        if !payment.is_reserved_by(frame.user.name.as_str()) {
            return view! {
                <p>
                    {format!(
                        "These lines are with {holder}. Ask whether they have been paid before you settle this.",
                    )}
                </p>
            }.prerender();
        }
        let stale = self.payroll.is_overtaken(payment).then(|| {
            view! {
                <p class="notice bad">
                    "Some of these are no longer due. Unless you have paid them already, cancel and get new lines."
                </p>
            }
        });
        let other_currency = (self
            .payroll
            .other_currency(self.study.settings.terms.currency))
        .map(|difference| {
            view! {
                <p class="notice bad">
                    {difference.to_string()}" Convert these amounts before you paste them."
                </p>
            }
        });
        let unchecked = payment.last().note.clone().map(|note| {
            view! {
                <p class="notice warn" role="alert">
                    {note}
                </p>
            }
        });
        let instruction = if self.study.settings.uses_prolific() {
            "Paste these into Prolific’s bulk bonus box".into()
        } else {
            format!("Pay each person their amount in {}", self.payroll.currency)
        };
        view! {
            {stale}
            {other_currency}
            {unchecked}
            <p>
                {format!(
                    "{instruction}, once, and then mark them as paid. Until then nobody else is given them.",
                )}
            </p>
            {self.lines_to_paste(self.payroll.lines_of(&payment.lines, self.id_kind))}
        }
        .prerender()
    }
}

/// Renders the form by which a person says that the payment was paid, or that it was not.
fn settle_form(
    payment: &Payment,
    paid_label: Option<&'static str>,
    unpaid_label: &'static str,
) -> AnyView {
    let (unpaid_action, note_label) = if payment.state().is_open() {
        ("cancelled", "Note (optional)")
    } else {
        ("mistaken", "If this is a mistake, say why (optional)")
    };
    view! {
        <form method="post">
            {Field::new("note", note_label).text()} <div class="actions">
                // Enter presses the first button, and must settle nothing.
                <button disabled hidden></button>
                {paid_label
                    .map(|label| {
                        view! {
                            <button class="primary" name="action" value="paid">
                                {label}
                            </button>
                        }
                    })}
                <button name="action" value=unpaid_action>
                    {unpaid_label}
                </button>
            </div>
        </form>
    }
    .prerender()
}

/// Says that the pay call paid nothing, so that nobody takes the page that follows Pay for a receipt.
fn failure_message(payment: &Payment) -> Option<String> {
    let cause = payment
        .last()
        .note
        .as_ref()
        .map(|note| format!(" ({note})"))
        .unwrap_or_default();
    payment
        .has_failed()
        .then(|| format!("nothing was paid{cause}. These bonuses became due again"))
}

pub(crate) fn state_badge(state: PaymentState) -> AnyView {
    let tone = match state {
        PaymentState::Paid => "good",
        PaymentState::Cancelled => "plain",
        PaymentState::Uncertain => "bad",
        PaymentState::Reserved | PaymentState::Unconfirmed => "warn",
    };
    badge(tone, state)
}
