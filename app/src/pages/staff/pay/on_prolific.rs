//! The Pay tab of a study on Prolific, which pays the base when a submission is approved.

use leptos::prelude::*;
use tacit_domain::collect::submission::Submission;
use tacit_domain::duration;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::Balance;
use tacit_domain::pay::payroll::ApprovalCounts;
use tacit_domain::prolific::ProlificStatus;
use tacit_domain::words::plural;

use super::{PER_PAGE, PayPage, mismatches};
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::paging::Paging;
use crate::components::parts::{badge, moment, stat};
use crate::components::table::{Column, cells, table};
use crate::pages::staff::Frame;
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::collect::submissions::{status_badge, time};
use crate::routes;

impl PayPage {
    pub(super) fn on_prolific(&self, frame: &Frame) -> AnyView {
        let warnings = self
            .differences
            .iter()
            .map(ToString::to_string)
            .chain(self.payroll.unchecked_rewards())
            .chain(self.payroll.link.draft_asked_at.map(|_| {
                "A draft may have been made on Prolific, whose answer has not come. Do not make one there by hand: create it here again, and Tacit looks for it first.".into()
            }));
        view! {
            {self.project_form()}
            {warnings.map(|text| view! { <p class="notice warn">{text}</p> }).collect_view()}
            {self.open_payments()}
            {self.totals()}
            {self.steps()}
            {mismatches::tables(&self.study, &self.payroll)}
            {self.rates(frame)}
            {self.submissions()}
        }
        .prerender()
    }

    fn project_form(&self) -> Option<AnyView> {
        let projects = self.projects.iter();
        let options = projects.map(|project| (project.id.clone(), project.to_string()));
        let field = Field::new("project", "Project on Prolific")
            .hint("The study is paid from the funds of this project’s workspace.")
            .required()
            .select(std::iter::once((String::new(), "Choose one".into())).chain(options));
        (!self.projects.is_empty()).then(|| {
            view! {
                <form method="post" class="card">
                    <h2>"Where should the draft go?"</h2>
                    {field}
                    <button class="primary" name="action" value="create">
                        "Create the draft there"
                    </button>
                </form>
            }
            .prerender()
        })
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
                    {self.ways_to_pay()}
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
                    "{} to approve: all who finished and are not held, surplus and excluded too.",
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

    fn submissions(&self) -> AnyView {
        let all = &self.payroll.submissions;
        let paging = Paging::new(self.page, PER_PAGE, all.len());
        let row = |submission: &Submission| {
            let (balance, there) = (submission.balance(), &submission.prolific.reported);
            let mark = match submission.grant_in_force() {
                Some(_) => Some(badge("info", "changed")),
                None => submission.is_capped().then(|| badge("warn", "capped")),
            };
            let held = (balance.held > Money::ZERO).then(
                || view! { <small>{format!("{} set aside", self.money(balance.held))}</small> },
            );
            let shortfall = (submission.shortfall_in_bonus() > Money::ZERO)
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
}
