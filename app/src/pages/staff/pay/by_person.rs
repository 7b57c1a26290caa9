//! The Pay tab of a study that recruits elsewhere than on Prolific. The lab pays base and bonus itself.

use leptos::prelude::*;
use tacit_domain::collect::submission::Submission;
use tacit_domain::duration;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::Balance;
use tacit_domain::words::grouped;

use super::{PER_PAGE, PayPage};
use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::{Empty, stat};
use crate::components::table::{Column, cells, table};
use crate::pages::staff::Frame;

impl PayPage {
    pub(super) fn by_person(&self, frame: &Frame) -> AnyView {
        let payroll = &self.payroll;
        let owed = payroll.total(|balance| balance.owed);
        if self.study.settings.terms.is_unpaid() && owed == Money::ZERO {
            return view! {
                <Empty title="This study is unpaid">
                    <p>
                        "Its hourly rate is 0. To see who finished, as for course credit, export the workers."
                    </p>
                </Empty>
            }
            .prerender();
        }
        let base = payroll.total_base();
        let ways_to_pay = if self.study.is_purged {
            view! { <p>"The participant ids have been purged, so nothing more can be recorded as paid."</p> }.prerender()
        } else {
            self.ways_to_pay()
        };
        view! {
            {self.open_payments()}
            <dl class="stats">
                {stat("Base pay", self.money(base), "for finished batches")}
                {stat("Bonuses", self.money(owed.less(base)), "earned or granted")}
                {stat(
                    "Paid",
                    self.money(payroll.total(Balance::paid)),
                    format!("of {}", self.money(owed)),
                )} {stat("Due now", self.money(payroll.total(Balance::due)), "base and bonus")}
            </dl>
            <section class="card">{ways_to_pay}</section>
            {self.rates(frame)}
            {self.people()}
        }
        .prerender()
    }

    fn people(&self) -> AnyView {
        let people = self.payroll.by_person();
        let paging = Paging::new(self.page, PER_PAGE, people.len());
        let rows = people
            .values()
            .skip(paging.rows().start)
            .take(PER_PAGE)
            .map(|submissions| self.person(submissions));
        let mut columns = vec![Column::text("Worker")];
        columns.extend(
            [
                "Batches finished",
                "Time",
                "Base",
                "Bonus",
                "Total",
                "Paid",
                "Due",
            ]
            .map(Column::number),
        );
        view! {
            <h2>"People"</h2>
            <p class="muted">
                "To change or grant a bonus, open its worker. A worker is listed from the moment they consent."
            </p>
            {(!people.is_empty()).then(|| table("Pay by person", columns, rows))}
            {paging.links("")}
        }
        .prerender()
    }

    fn person(&self, submissions: &[&Submission]) -> Vec<AnyView> {
        let sum =
            |part: fn(&Submission) -> Money| submissions.iter().copied().map(part).sum::<Money>();
        let times = submissions
            .iter()
            .filter_map(|submission| Some(submission.times.credit?.time));
        let id = submissions[0]
            .identity
            .participant_id
            .as_ref()
            .map(|id| view! { <small>{id.to_string()}</small> });
        let held = sum(|submission| submission.pay.reserved);
        let held = (held > Money::ZERO)
            .then(|| view! { <small>{format!("{} set aside", self.money(held))}</small> });
        cells![
            (self.worker(submissions[0]), id),
            grouped(times.clone().count()),
            duration::short(times.sum()),
            self.money(sum(Submission::base)),
            self.money(sum(Submission::bonus)),
            self.money(sum(|submission| submission.balance().owed)),
            self.money(sum(|submission| submission.balance().paid())),
            (
                self.money(sum(|submission| submission.balance().due())),
                held
            ),
        ]
    }
}
