//! `tacit audit`, which counts a corpus, and `tacit audits`, for the saved ones.

pub mod corpus;
pub mod mix;

use std::io::{IsTerminal, Write, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tacit_domain::audit::{Audit, MAX_SAMPLED_HITS, SAMPLE_SIZE};
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Slug;
use tacit_formats::audit::audit_file;
use tacit_formats::corpus::STDIN;
use tacit_formats::results::report::{self, Style};
use tacit_service::audit::{self, Comparing};
use tacit_service::{Actor, Core};

use self::corpus::Reading;
use super::arguments::{number_up_to, one_of};
use super::console::{print, warn};
use super::input::{cannot_read, read_file};
use super::output::{self, Output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders. "-" or none is standard input
    files: Vec<PathBuf>,

    /// The captions' column, by name or by number from 1, or their path, such as "regions[].phrase"
    #[arg(long, value_name = "PATH")]
    column: Option<String>,

    #[command(flatten)]
    reading: Reading,

    /// Also count which of their photos' objects the captions name, from this COCO instances file
    #[arg(long, value_name = "FILE")]
    objects: Option<PathBuf>,

    /// Other names for the objects: a category on each line, with its other names after commas
    #[arg(long, value_name = "FILE", requires = "objects")]
    names: Option<PathBuf>,

    /// Keep the counts and a sample of the hits, for review
    #[arg(long, value_name = "NAME")]
    pub save: Option<Slug>,

    /// How many hits of each type to sample. A model can judge more than people can
    #[arg(long, value_name = "N", default_value_t = SAMPLE_SIZE, value_parser = number_up_to(MAX_SAMPLED_HITS))]
    sample: usize,
    /// Where the sample's images are, if not beside the corpus
    #[arg(long, value_name = "DIR", requires = "save")]
    images: Option<PathBuf>,

    /// Write the counts and the sample to this file, for --merge
    #[arg(long, value_name = "FILE")]
    shard: Option<PathBuf>,

    /// The files are from --shard: add them up
    #[arg(long, conflicts_with_all = ["column", "lexicon", "seed", "sample", "objects"], requires = "files")]
    merge: bool,

    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

/// Counts or merges. There is a `core` only if the audit is to be saved.
pub(super) async fn run(core: Option<&Core>, args: Args) -> Result<()> {
    let saving = core.zip(args.save.as_ref());
    if let Some((core, name)) = saving {
        audit::check_name(core, name).await?;
    }
    if let Some(folder) = &args.images {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    }
    // The shard's file is made before the count, which may take hours.
    let create = |path: &PathBuf| {
        // Each task of a job array may be the first.
        std::fs::create_dir_all(output::beside(path))?;
        Output::made_from(&args.files, path)
    };
    let shard = args.shard.as_ref().map(create).transpose()?;

    let audit = if args.merge {
        merge(&args.files)?
    } else {
        count(&args)?
    };
    ensure!(
        audit.captions() > 0 || shard.is_some(),
        "there is no caption to count"
    );
    if let Some(objects) = &audit.objects {
        // Another shard may have the annotated photos.
        warn(if shard.is_some() {
            objects.uncovered()
        } else {
            objects.check_coverage()?
        });
    }
    if let Some(mut shard) = shard {
        shard
            .as_file()
            .write_all(audit_file::write_shard(&audit).as_bytes())?;
        shard.finish()?;
    }
    if let Some((core, name)) = saving {
        let audit::SavedSample { hits, with_photo } = audit::save(
            core,
            &Actor::command_line(),
            name,
            &audit,
            audit::PhotoSource::Disk(args.images.as_deref()),
        )
        .await?;
        tell!(
            "Saved “{name}” with {hits} hits to review under Audits; {with_photo} have a local image."
        );
    }
    if args.json {
        return print(format_args!("{:#}", audit_file::figures(&audit)));
    }
    let of_objects = audit.objects.iter().flat_map(|objects| {
        [
            objects.size_table(),
            objects.category_table(),
            objects.counting_table(),
        ]
    });
    let tables: Vec<_> = (audit.tables().into_iter().chain(of_objects))
        .map(|table| report::write(&table, Style::Txt))
        .try_collect()?;
    print(tables.join("\n").trim_end())
}

fn count(args: &Args) -> Result<Audit> {
    ensure!(
        !args.files.is_empty() || !stdin().is_terminal(),
        "name a file or a folder, or pipe captions in"
    );
    let paths = if args.files.is_empty() {
        &[STDIN.into()]
    } else {
        &args.files[..]
    };
    let corpus = args.reading.corpus(paths, args.column.clone())?;
    let sampling = (args.save.is_some() || args.shard.is_some()).then_some(audit::Sampling {
        seed: args.reading.seed,
        size: args.sample,
    });
    let objects = args
        .objects
        .as_deref()
        .map(|path| move || args.reading.objects(path, args.names.as_deref()));
    let (audit, findings) = audit::count(
        &corpus,
        &args.reading.lexicon()?,
        objects.as_ref().map(|read| read as audit::ReadObjects<'_>),
        sampling,
        corpus::progress(&corpus.files)?,
        &|| true,
    )?;
    corpus::report(&corpus, &findings);
    Ok(audit)
}

fn merge(paths: &[PathBuf]) -> Result<Audit> {
    let mut merged: Option<Audit> = None;
    let mut seen = std::collections::HashMap::new();
    for path in tacit_formats::corpus::files(paths)? {
        let bytes = read_file(&path, TABLE_FILE)?;
        let audit = audit_file::read_shard(&bytes).with_context(|| cannot_read(&path))?;
        // Two shards are the same if they have the same counts from the same file, whatever the seed.
        let source = audit
            .types
            .iter()
            .flat_map(|count| count.sample.items())
            .map(|hit| hit.file.clone())
            .min();
        let identity = source.map(|source| (source, audit_file::figures(&audit).to_string()));
        if let Some(twin) = identity.and_then(|identity| seen.insert(identity, path.clone())) {
            bail!(
                "{} and {} are the same shard",
                twin.display(),
                path.display()
            );
        }
        match &mut merged {
            Some(all) => all
                .merge(audit)
                .with_context(|| format!("cannot merge {}", path.display()))?,
            None => merged = Some(audit),
        }
    }
    merged.context("there is no shard to merge")
}

#[derive(clap::Subcommand)]
pub(super) enum Saved {
    /// Print occurrence and estimated true occurrence, as in the paper's Table 1
    Table {
        /// [default: all]
        audits: Vec<String>,
        /// Add a weighted mean of audits, such as "training=coco:3,laion:1". Repeatable
        #[arg(long, value_name = "NAME=AUDIT:WEIGHT,…")]
        mix: Vec<String>,
        /// Add this study's conditions. Repeatable
        #[arg(long, value_name = "SLUG")]
        study: Vec<String>,
        /// Add the paper's figures
        #[arg(long)]
        paper: bool,
        #[arg(long, default_value = "txt", value_parser = one_of::<Style>(), ignore_case = true)]
        format: Style,
    },
    /// Print the words that differ between two audits
    Words {
        first: String,
        second: String,
        #[arg(long, default_value = "txt", value_parser = one_of::<Style>(), ignore_case = true)]
        format: Style,
    },
    /// Delete an audit with its labels
    Delete {
        name: String,
        /// Its name once more
        #[arg(long, value_name = "NAME")]
        confirm: String,
    },
}

pub(super) async fn saved(core: &Core, command: Saved) -> Result<()> {
    match command {
        Saved::Table {
            audits,
            mix,
            study,
            paper,
            format,
        } => {
            let mix_of = |typed: &String| {
                let (name, parts) = typed.split_once('=').unwrap_or(("mix", typed));
                let parts = parts
                    .split(',')
                    .map(|part| part.split_once(':').unwrap_or((part, "1")));
                audit::TypedMix {
                    name: name.to_owned(),
                    parts: parts
                        .map(|(audit, weight)| audit::TypedPart {
                            audit: audit.into(),
                            weight: weight.into(),
                        })
                        .collect(),
                }
            };
            let comparing = Comparing {
                audits,
                mixes: mix.iter().map(mix_of).collect(),
                studies: study,
                with_paper: paper,
            };
            let table = audit::table(core, &comparing).await?;
            ensure!(
                !table.shown.rows.is_empty(),
                "there is no saved audit; make one with: tacit audit FILE --save NAME"
            );
            print(report::write(&table, format)?.trim_end())
        }
        Saved::Words {
            first,
            second,
            format,
        } => print(
            report::write(
                &audit::words(core, [&first, &second]).await?.table(),
                format,
            )?
            .trim_end(),
        ),
        Saved::Delete { name, confirm } => {
            audit::delete(
                core,
                &Actor::command_line(),
                &audit::get(core, &name).await?,
                &confirm,
            )
            .await?;
            tell!("Deleted “{name}”.");
            Ok(())
        }
    }
}
