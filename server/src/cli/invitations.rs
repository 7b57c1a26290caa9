//! `tacit study invite`.

use std::path::PathBuf;

use anyhow::Result;
use tacit_app::routes;
use tacit_domain::collect::invitation::{Invitation, read_names};
use tacit_domain::limit::NAME_LIST;
use tacit_formats::invitations::write_links;
use tacit_formats::table_writer::Dialect;
use tacit_service::collect::invitations;
use tacit_service::{Actor, Core, study};

use super::console::{print, warn};
use super::input::EncodingOption;
use crate::http::PublicUrl;

#[derive(clap::Args)]
pub(super) struct Args {
    slug: String,
    /// Their names, one on each line. Someone who is invited already keeps their link
    file: PathBuf,
    /// The address at which they reach the server. Without it, each link is only a path
    #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    #[command(flatten)]
    text: EncodingOption,
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let study = study::get(core, &args.slug).await?;
    let names = (args.text).parse_file(&args.file, NAME_LIST, |file, decoding| {
        read_names(&decoding.lines(file)?)
    })?;
    let invited = invitations::invite(core, &Actor::command_line(), &study, &names).await?;
    let origin = args
        .public_url
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    let link = |one: &Invitation| origin.clone() + &routes::invitation(&study.settings.slug, one);
    print(write_links(&invited.invitations, &link, Dialect::Report)?.trim_end())?;
    tell!(
        "{} The study admits only its invitations’ links.",
        invited.summary()
    );
    warn(invited.warning);
    warn(match &args.public_url {
        None => {
            Some("Put your server’s address before each link, or run this again with --public-url.")
        }
        Some(url) if url.reach().link("").is_none() => {
            Some("With that address, the links work only on the server’s own computer.")
        }
        Some(_) => None,
    });
    Ok(())
}
