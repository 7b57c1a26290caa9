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
use crate::formats::pay::prolific::paid_lines_with;
use crate::formats::results::report::terminal_table;
use crate::service::collect::submissions;
use crate::service::{Actor, Core, pay, study};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print the bonuses that are due, as lines for Prolific's bulk bonus box. It changes nothing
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
        /// Their Prolific id or their pseudonym
        worker: String,
        amount: String,
        #[arg(long)]
        reason: String,
    },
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

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Due(list) => print_due(core, list).await?,
        Command::Approvals(List { slug, ids }) => {
            let payroll = pay::payroll(core, &study::get(core, &slug).await?).await?;
            stdout().write_all(payroll.approval_lines(ids).as_bytes())?;
        }
        Command::Record {
            slug,
            file,
            again,
            text,
        } => {
            let study = study::get(core, &slug).await?;
            let currency = study.settings.terms.currency;
            let paid = text.parse_file(&file, TABLE_FILE, |bytes, decoding| {
                paid_lines_with(bytes, currency, decoding)
            })?;
            let recorded = pay::record(core, &actor, &study, &paid, again).await;
            match recorded.with_context(|| file.display().to_string())? {
                Some(payment) => tell!(
                    "Recorded {} to {}.",
                    payment.total(),
                    plural(payment.lines.len(), "worker")
                ),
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
            let submission = submissions::find(core, &study, &worker).await?;
            let id = submission.id;
            let bonus = pay::set_bonus(core, &actor, &study, id, &amount, &reason).await?;
            tell!(
                "The bonus of {} is {}.",
                id.pseudonym(),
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

async fn print_due(core: &Core, List { slug, ids }: List) -> Result<()> {
    let study = study::get(core, &slug).await?;
    let payroll = pay::payroll(core, &study).await?;
    stdout().write_all(payroll.due_lines(ids).as_bytes())?;
    warn(payroll.other_currency(study.settings.terms.currency));
    if core.prolific().is_ok() && payroll.due().next().is_some() {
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
            "Payment {} is {}, and its workers are left out.",
            payment.id,
            payment.state()
        );
    }
    Ok(())
}

async fn print_ledger(core: &Core, slug: &str) -> Result<()> {
    let payments = pay::payroll(core, &study::get(core, slug).await?)
        .await?
        .payments;
    let rows = payments.iter().rev().map(|payment| {
        let last = payment.last();
        vec![
            payment.id.to_string(),
            last.state.to_string(),
            payment.total().to_string(),
            payment.lines.len().to_string(),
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
