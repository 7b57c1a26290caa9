//! `tacit images`.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_domain::limit::{NAME_LIST, TABLE_FILE};
use tacit_domain::parse::Slug;
use tacit_domain::tags::TagName;
use tacit_formats::images::{coco, image_files, name_list, tags_file};
use tacit_formats::results::report::terminal_table;
use tacit_service::images::{self, Candidate, Selection, objects, tags};
use tacit_service::{Actor, Core};
use url::Url;

use super::console::{print, warn};
use super::input::{EncodingOption, cannot_read};
use super::jobs::PROGRESS_BAR;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add images to a set. Running it again adds nothing twice, and resumes a stopped import
    Import(Box<Import>),
    /// Give images tags, which the gallery filters by and exports have as columns
    Tag(Tagging),
    /// Give images their objects, so that results can say which of them the captions leave out
    Objects(ObjectsArgs),
    /// List the image sets
    List,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).args(["file", "from_folders", "remove"]))]
pub(super) struct Tagging {
    set: Slug,
    /// A table with the column `image`. Each further column is a tag
    file: Option<PathBuf>,
    /// Give each image the folder that it was imported from, as the tag `folder`
    #[arg(long)]
    from_folders: bool,
    /// Take this tag off every image
    #[arg(long, value_name = "TAG")]
    remove: Option<TagName>,
    #[command(flatten)]
    text: EncodingOption,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true).args(["file", "names", "remove"]))]
pub(super) struct ObjectsArgs {
    set: Slug,
    /// A COCO instances file
    file: Option<PathBuf>,
    /// Other names for the objects: a category on each line, with its other names after commas
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Take all objects off, with those that a model has listed
    #[arg(long, conflicts_with_all = ["file", "names"])]
    remove: bool,
    #[command(flatten)]
    text: EncodingOption,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("names").multiple(true).args(["annotations", "list", "only_lost"]))]
pub(super) struct Import {
    /// The set's name. It is made if it is new
    set: Slug,
    /// A folder or a zip
    #[arg(required_unless_present = "download")]
    path: Option<PathBuf>,
    /// Take the images that this COCO annotation file names, with their licences
    #[arg(long, value_name = "COCO.json")]
    annotations: Option<PathBuf>,
    /// Take the images that this file names, in its order: lines, a table, JSON or Parquet
    #[arg(long, value_name = "NAMES.txt")]
    list: Option<PathBuf>,
    /// Download the named images that PATH lacks
    #[arg(long, requires = "names")]
    download: bool,
    /// Where to download an image by name, if no annotation gives its address
    #[arg(long, env = "TACIT_COCO_URL", default_value = coco::TRAIN_2017_URL, value_name = "URL")]
    coco_url: Url,
    /// Take only images under this licence, by its id or name in the annotations. Repeatable
    #[arg(
        long,
        visible_alias = "license",
        requires = "annotations",
        value_delimiter = ','
    )]
    licence: Vec<String>,
    /// Take this many at random
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The same seed draws the same sample
    #[arg(long, default_value = "0", requires = "sample")]
    seed: u64,
    /// Restore the set's missing or damaged photos, and add no image
    #[arg(long, conflicts_with_all = ["list", "licence", "sample"])]
    only_lost: bool,
    #[command(flatten)]
    text: EncodingOption,
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::Import(args) => {
            let set = args.set.clone();
            let candidates = if args.only_lost {
                let lost = images::lost_names(core, &set).await?;
                if lost.is_empty() {
                    tell!("Set “{set}” has lost no photo.");
                    return Ok(());
                }
                images::plan_restoring(selection(*args)?, lost)?
            } else {
                images::plan(&selection(*args)?)?
            };
            import(core, &set, candidates).await
        }
        Command::Tag(args) => tag(core, args).await,
        Command::Objects(args) => give_objects(core, args).await,
        Command::List => {
            let sets = images::sets(core).await?.into_iter();
            let rows = sets.map(|set| vec![set.name.to_string(), set.images.to_string()]);
            print(terminal_table(vec!["set".into(), "images".into()], rows))
        }
    }
}

async fn tag(core: &Core, args: Tagging) -> Result<()> {
    let set = images::set(core, &args.set).await?;
    let actor = Actor::command_line();
    let done = match (args.file, args.remove) {
        (Some(path), _) => {
            let rows = args.text.parse_file(&path, TABLE_FILE, tags_file::read)?;
            let tagged = tags::from_table(core, &actor, &set, rows).await;
            tagged.with_context(|| path.display().to_string())?
        }
        (None, Some(name)) => tags::remove_everywhere(core, &actor, &set, name).await?,
        (None, None) => tags::from_folders(core, &actor, &set).await?,
    };
    tell!("{done}");
    Ok(())
}

async fn give_objects(core: &Core, args: ObjectsArgs) -> Result<()> {
    let set = images::set(core, &args.set).await?;
    let actor = Actor::command_line();
    let names = args
        .names
        .as_deref()
        .map(|path| args.text.object_names(path))
        .transpose()?;
    let report = match (args.file, names) {
        (Some(path), names) => {
            objects::import(core, &actor, &set, &args.text.instances(&path)?, names).await?
        }
        (None, Some(names)) => objects::rename(core, &actor, &set, names).await?,
        (None, None) => objects::remove(core, &actor, &set).await?,
    };
    tell!("{}", report.text);
    warn(report.warnings);
    Ok(())
}

fn selection(args: Import) -> Result<Selection> {
    let text = args.text;
    let files = |path: &Path| {
        text.decode(path, |decoding| image_files::list_with(path, decoding))
            .with_context(|| cannot_read(path))
    };
    let annotations = |path: &Path| {
        text.decode(path, |decoding| {
            anyhow::Ok(coco::read(File::open(path)?, decoding)?)
        })
        .with_context(|| cannot_read(path))
    };
    let list = |path: &Path| text.parse_file(path, NAME_LIST, name_list::read);
    Ok(Selection {
        files: args.path.as_deref().map_or(Ok(Vec::new()), files)?,
        annotations: args.annotations.as_deref().map(annotations).transpose()?,
        list: args.list.as_deref().map(list).transpose()?,
        download_from: args.download.then_some(args.coco_url),
        licences: args.licence,
        sample: args.sample,
        seed: args.seed,
    })
}

/// Imports the images, and names each file that is skipped.
pub(super) async fn import(core: &Core, set: &Slug, candidates: Vec<Candidate>) -> Result<()> {
    let notify = |skipped: Option<String>| {
        if let Some(file) = skipped {
            PROGRESS_BAR.suspend(|| tell!("Skipped {file}"));
        }
    };
    let import = images::Import::begin(core, &Actor::command_line(), set, candidates).await?;
    tell!("Set “{set}”: {}.", import.run(notify).await?);
    Ok(())
}
