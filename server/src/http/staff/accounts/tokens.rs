//! Making and revoking one's own tokens for the API.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::accounts::{self as pages, tokens::Tokens};
use tacit_app::routes;
use tacit_domain::id::TokenId;
use tacit_service::accounts::tokens;
use tacit_service::{Core, Result};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::Reviewer;

pub(in crate::http) fn routes() -> Routes {
    Routes::default().post(routes::OWN_TOKENS, change)
}

pub(super) async fn own_tokens(core: &Core, staff: &Reviewer) -> Result<Tokens> {
    Ok(Tokens {
        tokens: tokens::list(core, Some(&staff.frame.user.name)).await?,
        now: core.clock.now(),
        made: None,
    })
}

/// The form revokes a token if it names one, and otherwise makes one.
#[derive(Deserialize)]
struct TokenForm {
    revoke: Option<TokenId>,
    #[serde(default)]
    note: String,
}

async fn change(
    staff: Reviewer,
    State(core): State<Core>,
    Form(form): Form<TokenForm>,
) -> Result<Response> {
    let owner = &staff.frame.user.name;
    if let Some(id) = form.revoke {
        tokens::revoke(&core, &staff.actor(), Some(owner), id).await?;
        return staff
            .report(
                routes::OWN_ACCOUNT.path(),
                Notice::done(format!("Token {id} is revoked.")),
            )
            .await;
    }
    // The secret goes straight onto the page, since a redirect would store it in the session.
    let made = refusal(tokens::add(&core, &staff.actor(), owner, &form.note).await)?
        .map(|token| token.secret);
    let is_made = made.is_ok();
    let tokens = Tokens {
        made: Some(made),
        ..own_tokens(&core, &staff).await?
    };
    let build = || pages::own_account(&staff.frame, None, tokens);
    Ok(if is_made { page(build) } else { refused(build) })
}
