//! Fetches photos for an import.

use tacit_clients::photo_host::{Downloader, Failure};
use tacit_formats::images::image_files::{MAX_FILE_BYTES, too_large};

use crate::{Error, Result};

/// Downloads one photo. The inner error is about this photo alone. The outer one means that the
/// host cannot be reached, so that going on would only fail for every other photo too.
pub(super) async fn fetch(downloader: &Downloader, url: &str) -> Result<Result<Vec<u8>, String>> {
    match downloader.download(url, MAX_FILE_BYTES).await {
        Ok(photo) => Ok(Ok(photo)),
        Err(Failure::NotAnAddress) => Ok(Err(format!("{url} is not a web address"))),
        Err(Failure::TooLarge) => Ok(Err(too_large().to_string())),
        Err(Failure::Answered { status, .. }) => Ok(Err(format!("{url} answered {status}"))),
        Err(Failure::NoAnswer(error)) => {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            Err(Error::outside(format!(
                "cannot download {url}: {cause}. Run this again to resume"
            )))
        }
    }
}
