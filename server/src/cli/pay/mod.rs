//! `tacit pay`.

pub mod prolific;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::id::PaymentId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{IdKind, Outcome};
use tacit_domain::words::plural;
use tacit_formats::pay::paid_lines;
use tacit_formats::results::report::terminal_table;
use tacit_service::collect::submissions;
use tacit_service::pay::HoldDecision;
use tacit_service::study::listings;
use tacit_service::{Actor, Core, pay, study};

use super::arguments::one_of;
use super::console::{print, warn};
use super::input::EncodingOption;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print what is due as id,amount lines: bonuses for Prolific's bulk box, or elsewhere each
    /// person's whole pay. It reserves nothing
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
    /// Set a worker's bonus, or grant one
    Set(Bonus),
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
pub(super) struct Bonus {
    slug: String,
    /// Their id or their pseudonym. For one of several submissions, add its number: w0012/2
    worker: String,
    amount: String,
    #[arg(long)]
    reason: String,
    /// The amount once more, which a large one needs
    #[arg(long, value_name = "AMOUNT")]
    confirm: Option<String>,
    /// Add nothing for a reward on Prolific that is below their base
    #[arg(long)]
    without_shortfall: bool,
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
        Command::Due(list) => print_due(core, &actor, list).await?,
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
            warn(payroll.unlisted_warning());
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
        Command::Set(bonus) => set_bonus(core, &actor, &bonus).await?,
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
    let hold = pay::decide_on_hold(
        core,
        &Actor::command_line(),
        &study,
        submission.id,
        decision,
    )
    .await?;
    let name = submission.name();
    match hold {
        None => tell!("The pay of {name} is allowed."),
        Some(PayHold::Refused | PayHold::RefusedRepeat) => tell!("The pay of {name} is refused."),
        Some(_) => tell!(
            "The pay of {name} is still held: they finished the same photos twice, and are paid for the other time. Allow it again to pay both."
        ),
    }
    Ok(())
}

async fn set_bonus(core: &Core, actor: &Actor, bonus: &Bonus) -> Result<()> {
    let study = study::get(core, &bonus.slug).await?;
    let id = submissions::find_one(core, &study, &bonus.worker).await?.id;
    let typed = pay::TypedBonus {
        amount: &bonus.amount,
        reason: &bonus.reason,
        without_shortfall: bonus.without_shortfall,
        confirmed: bonus.confirm.as_deref(),
        replaces: None,
    };
    let submission = pay::set_bonus(core, actor, &study, id, typed).await?;
    let currency = submission.terms.currency;
    let for_base = match submission.shortfall_in_bonus() {
        Money::ZERO => String::new(),
        shortfall => format!(
            ", of which {} makes up their base",
            currency.format(shortfall)
        ),
    };
    tell!(
        "The bonus of {} is {}{for_base}.",
        submission.name(),
        currency.format(submission.bonus())
    );
    Ok(())
}

async fn print_due(core: &Core, actor: &Actor, List { slug, ids }: List) -> Result<()> {
    let study = study::get(core, &slug).await?;
    pay::ask_what_is_paid(core, actor, &study).await?;
    let payroll = pay::payroll(core, &study).await?;
    stdout().write_all(payroll.due_lines(ids.check(&study.settings)?).as_bytes())?;
    warn(payroll.other_currency(study.settings.terms.currency));
    warn(payroll.held_warning());
    warn(study.bonus_warning().filter(|_| payroll.is_any_bonus_due()));
    warn(pay::unchecked_warning(core, &study, &payroll));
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
