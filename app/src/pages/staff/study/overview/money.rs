//! What a running study has spent, and what it is likely to.

use leptos::prelude::*;
use tacit_domain::pay::spending::FINISHERS_FOR_A_PROJECTION;
use tacit_domain::words::plural;

use super::Overview;
use crate::components::html::Prerender;
use crate::components::parts::stat;

impl Overview {
    fn batches_left(&self) -> usize {
        let total = self.progress.total();
        let planned = if self.progress.expects_more {
            self.checklist.batches
        } else {
            0
        };
        total.batches.max(planned) - total.counted
    }

    pub(super) fn money(&self) -> Option<AnyView> {
        let settings = &self.study.settings;
        let finances = self.finances.as_ref()?;
        let spending = finances.spending;
        let money = |amount| settings.terms.currency.format(amount);
        let spent = settings.with_fee(spending.earned);
        let parts = if settings.uses_prolific() {
            format!(
                "{} earned + {} fee",
                money(spending.earned),
                money(spent.less(spending.earned))
            )
        } else {
            "earned by workers".into()
        };
        let budget = settings.budget.map(|budget| {
            let held = settings
                .with_fee(spending.earned + spending.reserved)
                .less(spent);
            let detail = if spent > budget {
                format!("overspent by {}", money(spent.less(budget)))
            } else {
                format!(
                    "{} held for unsettled work, {} free",
                    money(held),
                    money(budget.less(spent + held))
                )
            };
            stat("Budget", money(budget), detail)
        });
        let projection = (self.ending().is_none()).then(|| {
            let basis = match spending.finishers {
                ..FINISHERS_FOR_A_PROJECTION => "by the estimated time".into(),
                finishers => format!("by the times of {}", plural(finishers, "submission")),
            };
            stat(
                "Projected total",
                money(spending.projected(settings, self.batches_left())),
                basis,
            )
        });
        let each = finances.caption_cost.and_then(|cost| {
            let with_checks = if cost.includes_checks {
                ", with their checks"
            } else {
                ""
            };
            Some(stat(
                "Each usable caption",
                money(cost.each()?),
                format!(
                    "{} for {}{with_checks}",
                    money(cost.total),
                    plural(cost.usable, "caption")
                ),
            ))
        });
        Some(view! { <dl class="stats">{stat("Spent", money(spent), parts)}{budget}{projection}{each}</dl> }.prerender())
    }

    /// Says why nobody is admitted, while there is work and no money for it.
    pub(super) fn lack_of_money(&self) -> Option<String> {
        self.finances
            .as_ref()?
            .spending
            .lack_of_room(&self.study.settings)
    }

    /// Says what has become of the listing on Prolific, or should.
    pub(super) fn listing_notice(&self) -> Option<&'static str> {
        let finances = self
            .finances
            .as_ref()
            .filter(|_| self.study.settings.uses_prolific() && self.ending().is_none())?;
        match (finances.has_paused_listing, self.lack_of_money().is_some()) {
            (true, true) => Some(
                "Tacit has paused the listing on Prolific, and does not start it again by itself.",
            ),
            (true, false) => Some(
                "Tacit paused the listing on Prolific when the budget was reached. There is room again, so start it there.",
            ),
            (false, true) => Some(
                "Pause the listing on Prolific, or people will come and be turned away. With an API token, Tacit does that.",
            ),
            (false, false) => None,
        }
    }
}
