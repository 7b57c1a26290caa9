//! A user's own tokens for the API.

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::accounts::Token;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::copyable;
use crate::components::parts::{badge, moment};
use crate::components::table::{Column, cells, table};
use crate::routes;

pub struct Tokens {
    pub tokens: Vec<Token>,
    pub now: Timestamp,
    /// This is the secret of the token that has just been made, or why none was.
    pub made: Option<Result<String, String>>,
}

impl Tokens {
    pub(super) fn view(self) -> AnyView {
        let action = routes::OWN_TOKENS.path();
        let made = self.made.and_then(|made| match made {
            Ok(secret) => Some(
                view! {
                    <div class="notice good" role="status">
                        <p>"Copy the token now. It is not shown again."</p>
                        {copyable("the token", secret)}
                    </div>
                }
                .prerender(),
            ),
            Err(error) => refusal(Some(error)),
        });
        let row = |token: Token| {
            let expiry = if token.has_expired(self.now) {
                badge("bad", "expired")
            } else {
                moment(token.expires_at)
            };
            cells![
                token.id.to_string(),
                token.note,
                moment(token.created_at),
                expiry,
                view! { <form method="post" action=action class="inline"><button class="bad" name="revoke" value=token.id.to_string()>"Revoke"</button></form> },
            ]
        };
        let columns = ["Token", "Used for", "Made", "Expires", "Action"].map(Column::text);
        let list = (!self.tokens.is_empty())
            .then(|| table("Tokens", columns, self.tokens.into_iter().map(row)));
        view! {
            <h2>"Tokens for the API"</h2>
            <p class="muted">
                "With a token, a notebook can read what your role may read. It can change nothing. "
                {format!(
                    "It ends after {} days, or when your password changes.",
                    Token::LIFETIME_DAYS,
                )}
            </p>
            {made}
            {list}
            <form method="post" action=action class="filters">
                {Field::new("note", "What it is for").text()}
                <button>"Make a token"</button>
            </form>
        }
        .prerender()
    }
}
