//! Payments, crashes and syncs in a random order.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::id::SubmissionId;
use tacit_domain::pay::ledger::{IdKind, Outcome, PaymentState};
use tacit_formats::pay::paid_lines;
use tacit_formats::text::Decoding;
use tacit_service::Actor;
use tacit_service::pay::{self, api, statuses};

use super::with_finishers;
use crate::support::prolific::{Fault, StandIn};
use crate::support::{Site, ids};

fn confirmed_bonus(amount: &str) -> pay::TypedBonus<'_> {
    pay::TypedBonus {
        amount,
        reason: "more",
        confirmed: Some(amount),
        ..Default::default()
    }
}

/// Pays the lines by hand and records them, which must work only once.
async fn paste_and_record(site: &Site, prolific: &StandIn, lines: &str) {
    let study = site.study().await;
    let actor = Actor::command_line();
    prolific.account().paste(lines);
    let paid = paid_lines::read(lines.as_bytes(), &study.settings, &Decoding::default()).unwrap();
    let record = || pay::record(&site.core, &actor, &study, &paid, true);
    record().await.unwrap();
    if !lines.is_empty() {
        let refusal = record().await.unwrap_err().to_string();
        assert!(
            refusal.contains("is more than the") || refusal.contains("in an open payment"),
            "{refusal}"
        );
    }
}

/// Asserts that each worker has had no more than the cents `owed`, and that the rest is still due.
async fn assert_nobody_is_overpaid(site: &Site, prolific: &StandIn, owed: [u64; 3]) {
    let payroll = pay::payroll(&site.core, &site.study().await).await.unwrap();
    assert_eq!(payroll.submissions.len(), owed.len());
    for (at, submission) in payroll.submissions.iter().enumerate() {
        let paid = prolific.paid(at + 1);
        let balance = submission.balance();
        assert!(paid <= owed[at], "paid {paid} of {}", owed[at]);
        assert!(
            balance.held.0 > 0 || paid + balance.due().0 == owed[at],
            "what is unpaid stays due"
        );
    }
}

/// The people in it are careless about order, but say truly whether a payment was made.
#[tokio::test(flavor = "multi_thread")]
async fn no_order_of_record_pay_crash_and_sync_pays_more_than_was_due() {
    let (site, prolific) = with_finishers(3, "").await;
    let core = &site.core;
    let study = &site.study().await;
    let actor = &Actor::command_line();
    let mut rng = StdRng::seed_from_u64(6);
    let mut owed = [100; 3];
    let mut really_paid = Vec::new();
    for _ in 0..600 {
        let payroll = pay::payroll(core, study).await.unwrap();
        let recent = payroll.payments.get(rng.random_range(0..2));
        let quoted = recent.and_then(|payment| Some((payment.id, payment.quote.as_ref()?.total)));
        match (rng.random_range(0..13), recent, quoted) {
            (0 | 1, ..) => {
                let worker = rng.random_range(0..3u8);
                owed[usize::from(worker)] += 100;
                let id = SubmissionId(i64::from(worker) + 1);
                let amount = (owed[usize::from(worker)] / 100).to_string();
                pay::set_bonus(core, actor, study, id, confirmed_bonus(&amount))
                    .await
                    .unwrap();
            }
            (2, ..) => {
                paste_and_record(&site, &prolific, &payroll.due_lines(IdKind::Submission)).await;
            }
            (3, ..) => {
                if let Ok(payment) = pay::reserve(core, actor, study).await
                    && rng.random()
                {
                    prolific
                        .account()
                        .paste(&payroll.lines_of(&payment.lines, IdKind::Submission));
                    really_paid.push(payment.id);
                }
            }
            (4 | 5, ..) => drop(api::quote(core, actor, study).await),
            (6 | 7, _, Some((id, total))) => {
                let fault = [
                    None,
                    Some(Fault::ActAndFail),
                    Some(Fault::Refuse(500)),
                    Some(Fault::Refuse(429)),
                ][rng.random_range(0..4)];
                prolific.account().faults =
                    fault.map(|fault| ("/pay/", fault)).into_iter().collect();
                if api::pay(core, actor, study, id, total).await.is_ok()
                    && !matches!(fault, Some(Fault::Refuse(_)))
                {
                    really_paid.push(id);
                }
            }
            // A crash, before the call or before its answer is recorded.
            (8, _, Some((id, total))) => {
                prolific.account().faults.clear();
                if let Ok(quote) = api::commit_to(core, actor, study, id, total).await
                    && rng.random()
                {
                    core.prolific().unwrap().pay(&quote).await.unwrap();
                    really_paid.push(id);
                }
            }
            (9, ..) => {
                site.wait(5 * 60);
                for payment in payroll
                    .payments
                    .iter()
                    .filter(|payment| payment.state().is_open())
                {
                    let outcome = if really_paid.contains(&payment.id) {
                        Outcome::Paid
                    } else {
                        Outcome::Cancelled
                    };
                    pay::settle(core, actor, study, payment.id, outcome, "")
                        .await
                        .unwrap();
                }
            }
            (10, ..) => prolific.account().show_bonuses(),
            // Part of a bonus is paid on Prolific, and only a sync tells of it.
            (11, ..) if payroll.submissions[0].balance().due().0 >= 10 => {
                prolific
                    .account()
                    .paste(&format!("{},0.10", ids(1).submission));
                prolific.account().show_bonuses();
                statuses::sync(core, actor, study).await.unwrap();
            }
            _ => drop(statuses::sync(core, actor, study).await.unwrap()),
        }

        assert_nobody_is_overpaid(&site, &prolific, owed).await;
    }
    let payments = pay::payroll(core, study).await.unwrap().payments;
    let was_uncertain = payments.iter().filter(|payment| {
        payment
            .events
            .iter()
            .any(|event| event.state == PaymentState::Uncertain)
    });
    assert!(
        was_uncertain.count() >= 10,
        "the run must reach the hard cases"
    );
}
