//! What workers were offered, what they earned, and how much of it is known to be paid.

use itertools::Itertools;

use super::{Block, Methods, paragraph};
use crate::collect::submission::Submission;
use crate::duration;
use crate::money::Money;
use crate::prolific::ProlificStatus;
use crate::recruitment::Recruitment;
use crate::study::pay_terms::Terms;
use crate::words::plural;

impl Methods<'_> {
    pub(super) fn pay(&self) -> Vec<Block> {
        let mut offers = Vec::new();
        for submission in self.finished() {
            if !offers.contains(&submission.terms) {
                offers.push(submission.terms);
            }
        }
        if offers.is_empty() {
            return Vec::new();
        }
        let money = |amount| self.payroll.currency.format(amount);
        let times = self
            .finished()
            .filter_map(|submission| Some(submission.times.credit?.time))
            .collect();
        let count = |test: fn(&Submission) -> bool| {
            self.finished().filter(|finished| test(finished)).count()
        };
        let without_pay =
            count(|finished| finished.base() == Money::ZERO && !finished.terms.is_unpaid());
        let set_by_hand = count(|finished| finished.grant_in_force().is_some());
        let unapproved = count(awaits_approval);
        let outstanding: Money = self.finished().map(outstanding).sum();
        let rates = self.payroll.hourly_rates().pop();
        vec![paragraph([
            (offers.len() > 1).then(|| "The terms changed during the study, and each worker kept those in force at consent.".into()),
            Some(offers.into_iter().map(describe_offer).join(" ")),
            duration::median(times).map(|time| format!("Over all finished batches, analysed or not, the median time credited was {}.", duration::in_words(time))),
            rates.map(|rates| format!(
                "Over the {} that earned pay, the median rate earned was {} an hour of credited time with bonuses, and the base alone came to {} an hour from start to finish.",
                plural(rates.submissions, "submission"), money(rates.with_bonus), money(rates.base)
            )),
            (set_by_hand > 0).then(|| format!("A researcher set the bonus of {}.", plural(set_by_hand, "finished submission"))),
            (without_pay > 0).then(|| format!("No base pay went to {}, for which it was held back, or which were returned or rejected.", plural(without_pay, "finished submission"))),
            (outstanding > Money::ZERO).then(|| format!("[Of what finished work earned, {} is not yet recorded as paid.]", money(outstanding))),
            (unapproved > 0).then(|| format!("[Prolific pays the base on approval, which is not yet recorded for {}.]", plural(unapproved, "submission"))),
            self.grants_for_unfinished_work(),
        ])]
    }

    fn grants_for_unfinished_work(&self) -> Option<String> {
        let money = |amount| self.payroll.currency.format(amount);
        let granted = self.payroll.submissions.iter().filter(|submission| {
            submission.times.finished_at.is_none() && submission.bonus() > Money::ZERO
        });
        let total: Money = granted.clone().map(Submission::bonus).sum();
        let unpaid: Money = granted.clone().map(outstanding).sum();
        let reminder = (unpaid > Money::ZERO).then(|| {
            format!(
                " [Of those grants, {} is not yet recorded as paid.]",
                money(unpaid)
            )
        });
        (total > Money::ZERO).then(|| {
            format!(
                "Apart from that, {} was granted for {}.{}",
                money(total),
                plural(granted.count(), "unfinished submission"),
                reminder.unwrap_or_default()
            )
        })
    }
}

fn outstanding(submission: &Submission) -> Money {
    let balance = submission.balance();
    balance.owed.less(balance.paid())
}

fn awaits_approval(submission: &Submission) -> bool {
    submission.identity.recruitment == Recruitment::Prolific
        && submission.base() > Money::ZERO
        && submission.prolific.reported.status != Some(ProlificStatus::Approved)
}

fn describe_offer(terms: Terms) -> String {
    if terms.is_unpaid() {
        return "The work was offered without pay.".into();
    }
    let money = |amount| terms.currency.format(amount);
    let base = format!(
        "The base pay offered for a batch was {}, which is {} an hour for an estimated {}.",
        money(terms.base()),
        money(terms.hourly_rate),
        duration::in_words(terms.estimate)
    );
    if terms.bonus_cap == Money::ZERO {
        return base;
    }
    format!(
        "{base} Active time beyond that earned a bonus at the same rate, of up to {}. [Say whether workers were told of the bonus. Tacit’s own texts do not mention it.]",
        money(terms.bonus_cap)
    )
}
