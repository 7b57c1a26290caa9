//! `tacit models`.

use std::io::{BufWriter, stdout};

use anyhow::Result;
use tacit_domain::audit::subject::Subject;
use tacit_domain::models::{Limits, Model, Temperature};
use tacit_domain::parse::{self, Slug};
use tacit_domain::results::judging::DEFAULT_MARGIN;
use tacit_domain::words::plural;
use tacit_formats::results::report::{self, Style, terminal_table};
use tacit_service::models::{self, Assignment, Task};
use tacit_service::results::quality;
use tacit_service::speech::transcribing;
use tacit_service::{Actor, Core, study};

use super::arguments::{SubjectName, number_up_to};
use super::console::{print, warn};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add a model that is served by an OpenAI-compatible API
    Add(Add),
    /// List the models
    List,
    /// Send the model one drawn image, and say what is wrong if anything is
    Check {
        name: String,
        /// It is a transcriber, so send it a second of sound
        #[arg(long)]
        speech: bool,
    },
    /// Remove a model. What it has written and judged stays
    Remove { name: String },
    /// Have a model caption a study's photos, into the conditions CONDITION-NAME
    Caption {
        slug: String,
        /// A condition whose instructions it gets [default: all that workers get]
        #[arg(long = "condition", value_name = "NAME")]
        conditions: Vec<String>,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Have a model predict which hits are true. People's labels still decide the figure
    Judge {
        #[command(flatten)]
        subject: SubjectName,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Have a model say whether each caption is true. That orders the staff's queue, and decides nothing
    CheckCaptions {
        slug: String,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Have a model pick each caption's photo out of its lookalikes, in a study with task = "guess"
    Guess {
        slug: String,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Have a study's transcriber do all the recordings that are waiting. A running server does that by itself
    Transcribe { slug: String },
    /// Have a model list the objects in those of a study's photos that have none
    Objects {
        slug: String,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Have a model suggest types, from what a sample of a study's captions leaves out
    Suggest {
        slug: String,
        #[command(flatten)]
        options: StudyRunOptions,
    },
    /// Print every request's prompt, settings and raw reply, as JSON Lines
    Requests(SubjectName),
}

#[derive(clap::Args)]
pub(super) struct Add {
    name: Slug,
    // These two are parsed later, because clap would quote a key that was typed into them.
    /// The API's address, which ends before /chat/completions
    #[arg(long, value_name = "BASE")]
    url: String,
    /// Accept a plain-http address on another machine, over a network that you trust
    #[arg(long)]
    allow_http: bool,
    /// The environment variable that holds the key. The key itself is never stored
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// The endpoint's name for the model
    #[arg(long, value_name = "ID")]
    model: String,
    /// How many requests are under way at once
    #[arg(long, value_name = "N", default_value = "4", value_parser = number_up_to(Limits::MAX_CONCURRENCY))]
    concurrency: usize,
    /// The longest reply, with any thinking
    #[arg(long, value_name = "N", default_value = "1024", value_parser = number_up_to(Limits::MAX_TOKENS))]
    max_tokens: usize,
    /// From 0 to 2. Some models, such as Gemini's, may loop below 1
    #[arg(long, value_name = "T", default_value_t)]
    temperature: Temperature,
}

#[derive(clap::Args)]
pub(super) struct RunOptions {
    /// A model that has been added
    #[arg(long, value_name = "NAME")]
    model: String,
    /// Only say how many requests it would make, and where they would go
    #[arg(long)]
    dry_run: bool,
    /// How many requests are under way at once [default: as the model was added]
    #[arg(long, value_name = "N", value_parser = number_up_to(Limits::MAX_CONCURRENCY))]
    concurrency: Option<usize>,
    /// The longest reply [default: as the model was added]
    #[arg(long, value_name = "N", value_parser = number_up_to(Limits::MAX_TOKENS))]
    max_tokens: Option<usize>,
}

impl RunOptions {
    /// Says what the run would send, and then makes it unless it is a dry one. Tells whether it did.
    pub async fn start(&self, core: &Core, task: Task, retries: bool) -> Result<bool> {
        let assignment = Assignment {
            model: self.model(core).await?,
            task,
            retries,
        };
        if !self.dry_run {
            assignment.wait_for_earlier(core).await?;
        }
        let plan = assignment.plan(core).await?;
        tell!("{plan}");
        if self.dry_run || plan.requests == 0 {
            return Ok(false);
        }
        let report = assignment
            .start(core, &Actor::command_line(), plan.requests)
            .await?;
        tell!("{}", report.text);
        warn(report.warnings);
        Ok(true)
    }

    /// Returns the model, with the limits for this run.
    async fn model(&self, core: &Core) -> Result<Model> {
        let mut model = models::get(core, &self.model).await?;
        model.limits = Limits {
            concurrency: self.concurrency.unwrap_or(model.limits.concurrency),
            max_tokens: self.max_tokens.unwrap_or(model.limits.max_tokens),
        };
        Ok(model)
    }
}

#[derive(clap::Args)]
pub(super) struct StudyRunOptions {
    #[command(flatten)]
    run: RunOptions,
    /// Also ask again where the reply was refused, empty, cut off or unreadable
    #[arg(long)]
    retry: bool,
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::Add(args) => add(core, args).await?,
        Command::List => list(core).await?,
        Command::Check { name, speech: true } => {
            let model = models::get(core, &name).await?;
            tell!("Sending a second of silence to {}.", model.url.host());
            transcribing::check(&model).await?;
            tell!(
                "“{}” answers as a transcriber. Try a spoken condition to see how well it hears.",
                model.name
            );
        }
        Command::Guess { slug, options } => {
            let task = Task::Guess(study::get(core, &slug).await?.into());
            if options.run.start(core, task, options.retry).await? {
                tell!("See how often it was right with: tacit results {slug}");
            }
        }
        Command::Transcribe { slug } => {
            let study = study::get(core, &slug).await?;
            let takes = transcribing::catch_up(core, &study).await;
            warn(quality::untranscribed(core, &study).await?);
            tell!("Transcribed {}.", plural(takes?, "take"));
        }
        Command::Check { name, .. } => check(core, &name).await?,
        Command::Remove { name } => {
            let model = models::get(core, &name).await?;
            models::remove(core, &Actor::command_line(), &model).await?;
            tell!(
                "Removed “{}”. What it has written and judged stays.",
                model.name
            );
        }
        Command::Caption {
            slug,
            conditions,
            options,
        } => {
            let study = study::get(core, &slug).await?.into();
            let task = Task::Caption { study, conditions };
            options.run.start(core, task, options.retry).await?;
        }
        Command::Judge { subject, options } => {
            let task = Task::Judge(subject.get(core).await?);
            options.run.start(core, task, options.retry).await?;
            if !options.run.dry_run {
                show_assisted(core, subject.get(core).await?).await?;
            }
        }
        Command::CheckCaptions { slug, options } => {
            let task = Task::Check(study::get(core, &slug).await?.into());
            options.run.start(core, task, options.retry).await?;
        }
        Command::Objects { slug, options } => {
            let task = Task::ListObjects(study::get(core, &slug).await?.into());
            options.run.start(core, task, options.retry).await?;
        }
        Command::Suggest { slug, options } => suggest(core, &slug, &options).await?,
        Command::Requests(subject) => {
            models::write_requests(core, &subject.get(core).await?, BufWriter::new(stdout()))
                .await?;
        }
    }
    Ok(())
}

async fn check(core: &Core, name: &str) -> Result<()> {
    let model = models::get(core, name).await?;
    tell!(
        "Sending one drawn image to {}. A local model may take minutes to load.",
        model.url.host()
    );
    let checked = models::check(&model).await?;
    print(checked.reply.replace(char::is_control, " "))?;
    tell!(
        "“{}” works. The picture shows {}; if the reply fits none of these, the model may not see images.",
        model.name,
        checked.drawn.join(", ")
    );
    warn(
        checked
            .usage
            .is_none()
            .then_some("The endpoint does not say how many tokens it uses."),
    );
    Ok(())
}

async fn suggest(core: &Core, slug: &str, options: &StudyRunOptions) -> Result<()> {
    let study = study::get(core, slug).await?;
    options
        .run
        .start(core, Task::Suggest(study.clone().into()), options.retry)
        .await?;
    let suggested = models::suggested(core, &study).await?;
    if suggested.is_empty() {
        return Ok(());
    }
    let rows = suggested.into_iter().map(|one| {
        vec![
            one.name,
            one.model,
            one.times.to_string(),
            one.keywords.join(", "),
        ]
    });
    print(terminal_table(
        ["type", "model", "times", "keywords"]
            .map(String::from)
            .into(),
        rows,
    ))
}

async fn add(core: &Core, args: Add) -> Result<()> {
    let model = Model {
        name: args.name,
        url: args.url.parse()?,
        model_id: parse::line(&args.model, 500)?,
        key_variable: args.key_env.as_deref().map(str::parse).transpose()?,
        temperature: args.temperature,
        limits: Limits {
            concurrency: args.concurrency,
            max_tokens: args.max_tokens,
        },
    };
    anyhow::ensure!(
        args.allow_http || !model.url.is_exposed(),
        "the address is not https, so photos, captions and any key would travel unencrypted. Use https or an SSH tunnel, or on a network that you trust add --allow-http"
    );
    models::add(core, &Actor::command_line(), &model).await?;
    tell!(
        "Added “{0}”. Try it with: tacit models check {0} (with --speech, if it is a transcriber)",
        model.name
    );
    Ok(())
}

async fn list(core: &Core) -> Result<()> {
    let rows = models::all(core).await?.into_iter().map(|model| {
        vec![
            model.name.to_string(),
            model.model_id,
            model.url.to_string(),
            model
                .key_variable
                .map(|variable| variable.to_string())
                .unwrap_or_default(),
            model.limits.concurrency.to_string(),
            model.limits.max_tokens.to_string(),
            model.temperature.to_string(),
        ]
    });
    print(terminal_table(
        [
            "name",
            "model",
            "address",
            "key variable",
            "at once",
            "max tokens",
            "temperature",
        ]
        .map(String::from)
        .into(),
        rows,
    ))
}

/// Prints an audit's assisted figures, or says where a study's are.
async fn show_assisted(core: &Core, subject: Subject) -> Result<()> {
    match subject {
        Subject::Audit(saved) => print(
            report::write(
                &models::assisted_table(core, &saved, DEFAULT_MARGIN).await?,
                Style::Txt,
            )?
            .trim_end(),
        ),
        Subject::Study(study) => {
            tell!(
                "Label some hits under Review, and then see: tacit results {} --table assisted",
                study.settings.slug
            );
            Ok(())
        }
    }
}
