//! `tacit pay`.

pub mod prolific;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::id::PaymentId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::pay::ledger::{IdKind, Outcome};
use tacit_domain::words::plural;

use super::arguments::one_of;
use super::console::{print, warn};
use super::input::EncodingOption;
use crate::formats::pay::paid_lines;
use crate::formats::results::report::terminal_table;
use crate::service::collect::submissions;
use crate::service::pay::HoldDecision;
use crate::service::study::listings;
use crate::service::{Actor, Core, pay, study};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print what is due as id,amount lines: bonuses for Prolific's bulk box, or elsewhere each
    /// person's whole pay. It changes nothing
    Due(List),
    /// Print the ids to approve
    Approvals(List),
    /// Record that the lines in this file have been paid
    Record {
        slug: String,
        file: PathBuf,
        /// Also take lines that repeat a recorded one, because they were paid a second time
        #[arg(long)]
        again: bool,
        #[command(flatten)]
        text: EncodingOption,
    },
    /// Set a worker's whole bonus, or grant one
    Set {
        slug: String,
        /// Their id or their pseudonym. For one of several submissions, add its number: w0012/2
        worker: String,
        amount: String,
        #[arg(long)]
        reason: String,
    },
    /// Pay for work that is held, as when most of its photos were reported
    Allow(HeldWork),
    /// Decide against paying for work that is held
    Refuse(HeldWork),
    /// List the payments
    Ledger { slug: String },
    /// Say whether a reserved or uncertain payment was made
    Settle {
        slug: String,
        payment: i64,
        /// "mistaken" takes back one that was recorded as paid
        #[arg(value_parser = one_of::<Outcome>())]
        outcome: Outcome,
    },
}

#[derive(clap::Args)]
pub(super) struct List {
    slug: String,
    /// Which of a worker's ids to print
    #[arg(long, default_value = "submission", value_parser = one_of::<IdKind>())]
    ids: IdKind,
}

#[derive(clap::Args)]
pub(super) struct HeldWork {
    slug: String,
    /// Their id or their pseudonym. For one of several submissions, add its number: w0012/2
    worker: String,
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Due(list) => print_due(core, list).await?,
        Command::Approvals(List { slug, ids }) => {
            let study = study::get(core, &slug).await?;
            listings::require_prolific(&study)?;
            let payroll = pay::payroll(core, &study).await?;
            stdout().write_all(
                payroll
                    .approval_lines(ids.check(&study.settings)?)
                    .as_bytes(),
            )?;
            warn(payroll.held_warning());
            warn(payroll.refused_warning());
        }
        Command::Allow(work) => decide_on_hold(core, work, HoldDecision::Allow).await?,
        Command::Refuse(work) => decide_on_hold(core, work, HoldDecision::Refuse).await?,
        Command::Record {
            slug,
            file,
            again,
            text,
        } => {
            let study = study::get(core, &slug).await?;
            let currency = study.settings.terms.currency;
            let paid = text.parse_file(&file, TABLE_FILE, |bytes, decoding| {
                paid_lines::read(bytes, &study.settings, decoding)
            })?;
            let recorded = pay::record(core, &actor, &study, &paid, again).await;
            match recorded.with_context(|| file.display().to_string())? {
                Some(payment) => {
                    let workers = pay::payroll(core, &study)
                        .await?
                        .count_payees(&payment.lines);
                    tell!(
                        "Recorded {} to {}.",
                        currency.number(payment.total()),
                        plural(workers, "worker")
                    );
                }
                None => {
                    tell!(
                        "{} has no line of id,amount, so nothing was recorded.",
                        file.display()
                    );
                }
            }
        }
        Command::Set {
            slug,
            worker,
            amount,
            reason,
        } => {
            let study = study::get(core, &slug).await?;
            let submission = submissions::find_one(core, &study, &worker).await?;
            let id = submission.id;
            let bonus = pay::set_bonus(core, &actor, &study, id, &amount, &reason).await?;
            tell!(
                "The bonus of {} is {}.",
                submission.name(),
                study.settings.terms.currency.format(bonus)
            );
            warn(
                submission
                    .shortfall_warning()
                    .filter(|_| !amount.trim().is_empty()),
            );
        }
        Command::Ledger { slug } => print_ledger(core, &slug).await?,
        Command::Settle {
            slug,
            payment,
            outcome,
        } => {
            pay::settle(
                core,
                &actor,
                &study::get(core, &slug).await?,
                PaymentId(payment),
                outcome,
                "",
            )
            .await?;
            tell!("Payment {payment} is {}.", outcome.state());
        }
    }
    Ok(())
}

async fn decide_on_hold(core: &Core, work: HeldWork, decision: HoldDecision) -> Result<()> {
    let study = study::get(core, &work.slug).await?;
    let submission = submissions::find_one(core, &study, &work.worker).await?;
    pay::decide_on_hold(
        core,
        &Actor::command_line(),
        &study,
        submission.id,
        decision,
    )
    .await?;
    match decision {
        HoldDecision::Allow => tell!("The pay of {} is not held.", submission.name()),
        HoldDecision::Refuse => tell!("The pay of {} is refused.", submission.name()),
    }
    Ok(())
}

async fn print_due(core: &Core, List { slug, ids }: List) -> Result<()> {
    let study = study::get(core, &slug).await?;
    let payroll = pay::payroll(core, &study).await?;
    stdout().write_all(payroll.due_lines(ids.check(&study.settings)?).as_bytes())?;
    warn(payroll.other_currency(study.settings.terms.currency));
    warn(payroll.held_warning());
    warn(study.bonus_warning().filter(|_| payroll.is_any_bonus_due()));
    if study.settings.uses_prolific() && core.prolific().is_ok() && payroll.due().next().is_some() {
        tell!(
            "Prolific was not asked. To leave out what was paid there by hand, first run: tacit prolific sync {slug}"
        );
    }
    for payment in payroll
        .payments
        .iter()
        .filter(|payment| payment.state().is_open())
    {
        tell!(
            "Payment {} is {}, and what it holds is left out.",
            payment.id,
            payment.state()
        );
    }
    Ok(())
}

async fn print_ledger(core: &Core, slug: &str) -> Result<()> {
    let payroll = pay::payroll(core, &study::get(core, slug).await?).await?;
    let rows = payroll.payments.iter().rev().map(|payment| {
        let last = payment.last();
        vec![
            payment.id.to_string(),
            last.state.to_string(),
            payroll.currency.number(payment.total()),
            payroll.count_payees(&payment.lines).to_string(),
            last.at.format("%FT%TZ").to_string(),
            last.actor.clone(),
        ]
    });
    print(terminal_table(
        ["payment", "state", "amount", "workers", "since", "by"]
            .map(String::from)
            .into(),
        rows,
    ))
}
