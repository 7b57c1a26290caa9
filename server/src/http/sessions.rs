//! The session cookie, who is signed in by it, and its store in Tacit's own database.

use std::fmt;

use async_trait::async_trait;
use tacit_domain::Timestamp;
use tacit_domain::accounts::User;
use tacit_service::accounts::{self, Pass, sessions};
use tacit_service::{self as service, Core};
use tower_sessions::cookie::SameSite;
use tower_sessions::cookie::time::Duration;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result};
use tower_sessions::{Expiry, Session, SessionManagerLayer, SessionStore};

use crate::http::App;

const LIFETIME: Duration = Duration::days(14);
const PASS: &str = "pass";

/// Returns the layer that reads and sets the session cookie.
pub(super) fn layer(app: &App) -> SessionManagerLayer<Store> {
    SessionManagerLayer::new(Store(app.core.clone()))
        .with_name("tacit_session")
        // `Strict` would sign out whoever arrives by a link, and `Secure` anyone on plain http.
        .with_same_site(SameSite::Lax)
        .with_secure(app.config.public_url.is_https())
        .with_expiry(Expiry::OnInactivity(LIFETIME))
}

pub(super) async fn signed_in_user(
    core: &Core,
    session: &Session,
) -> service::Result<Option<User>> {
    match session.get(PASS).await.map_err(anyhow::Error::from)? {
        Some(pass) => accounts::holder(core, pass).await,
        None => Ok(None),
    }
}

/// Signs the session in. It gets a new id, so that one planted in the browser beforehand gains
/// nothing.
pub(super) async fn begin_session(session: &Session, pass: Pass) -> service::Result<()> {
    session.cycle_id().await.map_err(anyhow::Error::from)?;
    Ok(session
        .insert(PASS, pass)
        .await
        .map_err(anyhow::Error::from)?)
}

#[derive(Clone)]
pub(super) struct Store(Core);

#[async_trait]
impl SessionStore for Store {
    /// Stores a new session. Ids are 128 random bits, so none is ever taken already.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        // The data leaves out the id, which is stored only as a digest.
        let data =
            serde_json::to_string(&(&record.data, record.expiry_date)).map_err(backend_error)?;
        let expires_at: Timestamp = self.0.clock.now() + LIFETIME.unsigned_abs();
        sessions::save(&self.0, &record.id.to_string(), &data, expires_at)
            .await
            .map_err(backend_error)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let Some(stored) = sessions::load(&self.0, &id.to_string())
            .await
            .map_err(backend_error)?
        else {
            return Ok(None);
        };
        let (data, expiry_date) = serde_json::from_str(&stored).map_err(backend_error)?;
        Ok(Some(Record {
            id: *id,
            data,
            expiry_date,
        }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        sessions::delete(&self.0, &id.to_string())
            .await
            .map_err(backend_error)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Store")
    }
}

fn backend_error(error: impl fmt::Display) -> Error {
    Error::Backend(error.to_string())
}
