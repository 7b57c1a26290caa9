//! `tacit demo`.

use std::path::PathBuf;

use anyhow::Result;
use tacit_app::routes;
use tacit_formats::images::coco;
use tacit_service::install::demo::{self, Source};
use tacit_service::{Core, study};
use url::Url;

use super::serve::{self, Server};
use crate::cli::console::print;
use crate::cli::images;
use crate::cli::input::EncodingOption;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use the photos in this folder or zip, in place of drawn scenes
    #[arg(long, value_name = "DIR", conflicts_with = "coco")]
    images: Option<PathBuf>,
    /// Download and use the 100 COCO photos of the paper's study
    #[arg(long)]
    coco: bool,
    /// Where --coco downloads from
    #[arg(long, env = "TACIT_COCO_URL", default_value = coco::TRAIN_2017_URL, value_name = "URL")]
    coco_url: Url,
    #[command(flatten)]
    text: EncodingOption,
    #[command(flatten)]
    serve: serve::Args,
}

pub(crate) async fn run(core: &Core, args: Args) -> Result<()> {
    let mut server = Server::bind(core, args.serve).await?;
    server.config.is_demo = true;
    let photos = args.images.clone().unwrap_or_default();
    let source = match args.images {
        Some(folder) => Source::Folder(folder),
        None if args.coco => Source::Coco(args.coco_url),
        None => Source::Scenes,
    };
    let slug = source.slug();
    let candidates = args
        .text
        .decode(&photos, |decoding| source.candidates(decoding))?;
    images::import(core, &slug, candidates).await?;
    Box::pin(Box::pin(demo::study(core, &slug))).await?;
    Box::pin(demo::sample::study(core)).await?;
    Box::pin(demo::ways::study(core)).await?;
    demo::benchmark::add(core).await?;
    let (name, password) = demo::account(core).await?;

    let settings = study::get(core, slug.as_str()).await?.settings;
    let url = &server.own_url;
    print(format_args!(
        "\nThe paper's study is running as “{slug}”. “{}” holds generated data, to show review and \
         results, and so does the benchmark “{}”. To speak, or to describe among lookalikes, try the instructions of “{}”.\n\n\
         Take part as a worker:\n  {}\n\n\
         Sign in as a researcher:\n  {url}{}\n  name: {name}\n  password: {password}\n",
        demo::sample::SLUG,
        demo::benchmark::NAME,
        demo::ways::SLUG,
        format_args!(
            "{url}{}?{}",
            routes::ARRIVE.path(&slug),
            demo::worker_query(core, &settings)
        ),
        routes::STUDIES.path(),
    ))?;
    server.run(core).await
}
