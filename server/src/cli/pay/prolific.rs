//! `tacit prolific`, and where the token comes from.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use tacit_clients::prolific::{API_URL, Client, Timeouts};
use tacit_domain::limit::{Megabytes, TABLE_FILE};
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Outcome, PaymentState};
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_formats::pay::prolific::export;
use tacit_formats::text::Decoding;
use tacit_service::pay::{self, api, approvals, mismatches, statuses};
use tacit_service::study::draft::{self, Drafted};
use tacit_service::{Actor, Core, study};
use url::Url;

use crate::cli::console::{print, warn};
use crate::cli::input::{EncodingOption, read_file};
use crate::http::PublicUrl;

/// The token has no flag, since other users of a machine can read those.
const TOKEN_VARIABLE: &str = "TACIT_PROLIFIC_TOKEN";

#[derive(clap::Args)]
#[command(next_help_heading = crate::cli::arguments::GLOBAL_HEADING)]
pub(crate) struct Access {
    /// A file with Prolific's API token. TACIT_PROLIFIC_TOKEN may hold the token itself
    #[arg(
        long,
        global = true,
        env = "TACIT_PROLIFIC_TOKEN_FILE",
        value_name = "FILE"
    )]
    #[allow(clippy::doc_markdown, reason = "this is help text")]
    prolific_token_file: Option<PathBuf>,

    /// The address of Prolific's API
    #[arg(long, global = true, env = "TACIT_PROLIFIC_URL", default_value = API_URL, value_name = "URL")]
    prolific_url: Url,
}

impl Access {
    pub fn client(self) -> Result<Option<Client>> {
        let token = match self.prolific_token_file {
            Some(path) => Some(Decoding::default().decode(&read_file(&path, Megabytes(1))?)?),
            None => std::env::var(TOKEN_VARIABLE)
                .ok()
                .filter(|token| !token.is_empty()),
        };
        token
            .map(|token| Client::new(self.prolific_url, &token, Timeouts::default()))
            .transpose()
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Take the statuses from Prolific's export of the study, and print the mismatches
    Import {
        slug: String,
        file: PathBuf,
        #[command(flatten)]
        text: EncodingOption,
    },
    /// Test the token
    Check,
    /// Make a draft of the study on Prolific, and print its id
    Create {
        slug: String,
        /// The address at which workers reach this server
        #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
        public_url: PublicUrl,
        /// The id or title of the project on Prolific that pays, if the account has several
        #[arg(long)]
        project: Option<String>,
    },
    /// Take the statuses from the API, and print the mismatches
    Sync { slug: String },
    /// Mark a submission's mismatches as dealt with. It changes no payment
    Clear {
        slug: String,
        /// The id with which the mismatch is printed
        submission: String,
    },
    /// Ask Prolific to approve those who finished and await review
    Approve(Spending),
    /// Pay the bonuses that are due, up to 200 at a time
    Pay(Spending),
}

#[derive(clap::Args)]
pub(crate) struct Spending {
    slug: String,
    /// The total to spend. Without it, the command only says what the total is
    #[arg(
        long,
        value_name = "TOTAL",
        default_value = "0",
        hide_default_value = true
    )]
    confirm: String,
}

impl Spending {
    async fn read(&self, core: &Core) -> Result<(Study, Money)> {
        let study = study::get(core, &self.slug).await?;
        let confirmed = Money::parse_total(&self.confirm)?;
        Ok((study, confirmed))
    }
}

pub(crate) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Import { slug, file, text } => {
            let study = study::get(core, &slug).await?;
            let reports = text.parse_file(&file, TABLE_FILE, export)?;
            let summary = statuses::import(core, &actor, &study, &reports).await;
            report(
                core,
                &study,
                &summary.with_context(|| file.display().to_string())?,
            )
            .await?;
        }
        Command::Check => {
            core.prolific()?.check_token().await?;
            tell!("The token works.");
        }
        Command::Create {
            slug,
            public_url,
            project,
        } => {
            let study = study::get(core, &slug).await?;
            let url = public_url.study_link(&study.settings);
            print_draft(draft::create(core, &actor, &study, url, project).await?)?;
            warn(study::differences(core, &study).await?);
        }
        Command::Sync { slug } => {
            let study = study::get(core, &slug).await?;
            report(core, &study, &statuses::sync(core, &actor, &study).await?).await?;
        }
        Command::Approve(spending) => {
            let (study, confirmed) = spending.read(core).await?;
            let approval = approvals::approve(core, &actor, &study, confirmed).await;
            warn(pay::payroll(core, &study).await?.unchecked_rewards());
            tell!("{}", approval?);
        }
        Command::Clear { slug, submission } => {
            let study = study::get(core, &slug).await?;
            let cleared =
                mismatches::set_cleared(core, &actor, &study, &submission, None, true).await?;
            tell!("Mismatches cleared: {cleared}.");
        }
        Command::Pay(spending) => {
            let (study, confirmed) = spending.read(core).await?;
            pay_bonuses(core, &actor, &study, confirmed).await?;
        }
    }
    Ok(())
}

fn print_draft(drafted: Drafted) -> Result<()> {
    let (id, place) = match drafted {
        Drafted::Made(id, project) => (id, format!("The draft is in “{project}”")),
        Drafted::Found(id) => (id, "An earlier request had made the draft".into()),
        Drafted::NeedsProject(projects) => {
            let mut lines = (projects.iter()).map(|project| format!("  {}  {project}", project.id));
            bail!(
                "no draft was made. Say with --project which of these is to pay:\n{}",
                lines.join("\n")
            );
        }
    };
    print(id)?;
    tell!("{place}. Set its screeners and publish it on Prolific.");
    Ok(())
}

async fn report(core: &Core, study: &Study, summary: &statuses::Summary) -> Result<()> {
    tell!("{summary}.");
    warn(&summary.terms_failure);
    warn(study::differences(core, study).await?);
    for mismatch in pay::payroll(core, study).await?.mismatches() {
        if !mismatch.is_cleared {
            print(format_args!(
                "{}  {}",
                mismatch.id,
                mismatch.kind.explanation()
            ))?;
        }
    }
    Ok(())
}

async fn pay_bonuses(core: &Core, actor: &Actor, study: &Study, confirmed: Money) -> Result<()> {
    let quoted = api::quote(core, actor, study).await?;
    warn(study.bonus_warning());
    let total = quoted
        .quote
        .as_ref()
        .map_or(Money::ZERO, |quote| quote.total);
    let what = format!(
        "{} to {}",
        study.settings.terms.currency.format(quoted.total()),
        plural(
            pay::payroll(core, study).await?.count_payees(&quoted.lines),
            "worker"
        )
    );
    if total != confirmed {
        warn(
            pay::payroll(core, study)
                .await?
                .unchecked_currency(study.settings.terms.currency),
        );
        pay::settle(
            core,
            actor,
            study,
            quoted.id,
            Outcome::Cancelled,
            "Not confirmed.",
        )
        .await?;
        let total = study.settings.terms.currency.number(total);
        bail!(
            "nothing was paid. {what} costs {total} with Prolific’s fees; to pay it, add --confirm {total}"
        );
    }
    let payment = api::pay(core, actor, study, quoted.id, confirmed).await?;
    match (
        payment.state(),
        payment.last().note.as_deref().unwrap_or_default(),
    ) {
        (PaymentState::Paid, _) => tell!(
            "Prolific has accepted {what}. A bonus is still due to {}.",
            plural(pay::payroll(core, study).await?.count_due(), "worker")
        ),
        (PaymentState::Uncertain, why) => bail!(
            "payment {} is uncertain: {why}. Sync in some minutes; do not pay it another way",
            payment.id
        ),
        (_, why) => bail!("nothing was paid: {why}"),
    }
    Ok(())
}
