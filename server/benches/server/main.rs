//! The server's speed. `docs/performance.md` says how to run each part.

mod crowd;
mod held_saves;
mod large_study;
mod models;
mod potato;
mod returning;
mod scale;
mod speaking;
mod support;

use anyhow::{Result, bail};
use reqwest::{Client, redirect};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    tacit_clients::tls::install_provider();
    let client = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .build()?;
    match std::env::args().nth(1).as_deref() {
        Some("potato") => potato::run(&client).await,
        Some("crowd") => crowd::run(&client).await,
        Some("speaking") => speaking::run(&client, std::env::var("TACIT_DATABASE_URL").ok()).await,
        Some("models") => models::run(&client).await,
        Some("scale") => scale::run(&client).await,
        Some("held-saves") => {
            held_saves::run(&client, std::env::var("TACIT_DATABASE_URL").ok()).await
        }
        Some("returning") => {
            returning::run(&client, std::env::var("TACIT_DATABASE_URL").ok()).await
        }
        _ => bail!("name a part: potato, crowd, speaking, returning, models, scale or held-saves"),
    }
}
