//! Carries what an action did across its redirect.
//!
//! The text is kept in the session, so that no link can make a page claim anything. The address holds
//! only its number, so that another tab, or the request of an upload, does not use it up.

use axum::extract::Query;
use axum::http::Uri;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tacit_app::components::notice::Notice;
use tacit_service::study::Applied;
use tacit_service::{Error, Result};
use tower_sessions::Session;

use crate::http::page::see_other;

/// The name of the session's entry, and of the query's parameter.
const KEY: &str = "notice";

#[derive(Serialize, Deserialize)]
struct NumberedNotice {
    number: u64,
    notice: Notice,
}

/// Says what was `done` to a study, and what else that has changed.
pub(super) fn of_change(done: &str, applied: Applied) -> Notice {
    let draft = if applied.has_updated_draft {
        " The draft on Prolific is updated too."
    } else {
        ""
    };
    Notice::done(format!("{done}{draft}")).with_warnings(applied.warnings)
}

/// Leads to `path`, and has that page show the notice.
pub(super) async fn redirect(session: &Session, path: &str, notice: Notice) -> Result<Response> {
    let number = last_notice(session).await.map_or(1, |last| last.number + 1);
    let done = notice.text.trim_end_matches('.').to_owned();
    let stored = async {
        session
            .insert(KEY, NumberedNotice { number, notice })
            .await?;
        // If only the session's layer stored it, a failure would be an empty page.
        session.save().await
    };
    stored.await.map_err(|error| {
        Error::Internal(error.into())
            .with_effect(format!("{done}. Only going on to the next page failed"))
    })?;
    let separator = if path.contains('?') { '&' } else { '?' };
    Ok(see_other(format!("{path}{separator}{KEY}={number}")))
}

#[derive(Deserialize)]
struct Asked {
    notice: u64,
}

/// Returns the notice that this address asks for, if it is still the last one.
pub(super) async fn asked_for(session: &Session, uri: &Uri) -> Option<Notice> {
    let Query(Asked { notice: number }) = Query::try_from_uri(uri).ok()?;
    last_notice(session)
        .await
        .filter(|last| last.number == number)
        .map(|last| last.notice)
}

async fn last_notice(session: &Session) -> Option<NumberedNotice> {
    session.get(KEY).await.ok().flatten()
}
