//! `tacit results`.

use anyhow::Result;

use super::print;
use crate::formats;
use crate::service::{Core, results, studies};

#[derive(clap::Args)]
pub(super) struct Args {
    slug: String,
    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let results = results::of(core, &studies::get(core, &args.slug).await?).await?;
    if args.json {
        print(format_args!("{:#}", formats::results::json(&results)))
    } else {
        print(formats::results::text(&results))
    }
}
