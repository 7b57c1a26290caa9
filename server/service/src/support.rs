//! Small steps that several features share.

use sha2::{Digest as _, Sha256};
use tacit_domain::images::Digest;

use super::{Error, Result};

pub(super) fn digest(content: impl AsRef<[u8]>) -> Digest {
    <[u8; 32]>::from(Sha256::digest(content)).into()
}

/// Runs heavy work away from the threads that answer requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Internal(error.into()))
}

/// Refuses an action that cannot be undone, unless the name of what it destroys was typed.
pub(super) fn confirm(typed: &str, name: &str) -> Result<()> {
    let is_confirmed = typed.trim().eq_ignore_ascii_case(name);
    is_confirmed
        .then_some(())
        .ok_or_else(|| Error::invalid(format!("type “{name}” to confirm")))
}
