//! Staff accounts: the list, one account, one's own password, and the first admin.

pub mod log;
pub mod login;
pub mod tokens;

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::accounts::{NewPassword, Role, User};

use self::tokens::Tokens;
use super::frame::{Frame, Section};
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::{self, Notice, refusal};
use crate::components::parts::{badge, post_button};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::routes;

pub struct Users {
    pub users: Vec<User>,
    /// The form for a new account holds this name and this role.
    pub name: String,
    pub role: Role,
    pub error: Option<String>,
}

impl Users {
    pub fn page(self, frame: &Frame) -> Page {
        let row = |user: User| {
            cells![
                view! { <a href=routes::USER.path(user.id)>{user.name.to_string()}</a> },
                user.role.to_string(),
                state_badge(&user)
            ]
        };
        let columns = ["Name", "Role", "State"].map(Column::text);
        let body = view! {
            <div class="heading">
                <h1>"Accounts"</h1>
            </div>
            {refusal(self.error)}
            <div class="with-aside">
                <div>{table("Accounts", columns, self.users.into_iter().map(row))}</div>
                <form method="post" class="card">
                    <h2>"Add an account"</h2>
                    {Field::new("name", "Name").value(self.name).required().text()}
                    {role_field(self.role)}
                    {new_password_field("Password")}
                    <button class="primary">"Add account"</button>
                </form>
            </div>
        };
        frame.page(Section::Accounts, "Accounts", body.prerender())
    }
}

/// Shows one account to an admin. `outcome` is that of the last change, if there was one.
pub fn user(frame: &Frame, user: &User, outcome: Option<Result<(), String>>) -> Page {
    let action = routes::USER.path(user.id);
    let access = if user.is_disabled {
        post_button(action, ("action", "enable"), "", "Enable")
    } else {
        post_button(action, ("action", "disable"), "bad", "Disable")
    };
    let body = view! {
        <div class="heading">
            <h1>{user.name.to_string()}</h1>
            {state_badge(user)}
        </div>
        <div class="narrow-column">
            {outcome_notice(outcome, "The account is changed.")} <form method="post" class="card">
                {role_field(user.role)}
                <button name="action" value="role">
                    "Change role"
                </button>
            </form> <form method="post" class="card">
                {new_password_field("New password")}
                <p>"A reset signs the account out everywhere, and ends its tokens for the API."</p>
                <button name="action" value="password">
                    "Reset password"
                </button>
            </form> <section class="card">
                <p>
                    "A disabled account is signed out everywhere and cannot sign in. Its labels stay."
                </p>
                {access}
            </section>
        </div>
    };
    frame.page(Section::Accounts, user.name.as_str(), body.prerender())
}

/// Shows users their account, where they change their password and make tokens.
pub fn own_account(frame: &Frame, outcome: Option<Result<(), String>>, tokens: Tokens) -> Page {
    let body = view! {
        <div class="heading">
            <h1>{frame.user.name.to_string()}</h1>
            {badge("plain", frame.user.role)}
        </div>
        {frame.notice.as_ref().map(Notice::view)}
        <div class="narrow-column">
            {outcome_notice(
                outcome,
                "Your password is changed, and your other sessions and your tokens have ended.",
            )} <form method="post" class="card">
                {Field::new("current", "Current password")
                    .required()
                    .input("password", "current-password")}
                {new_password_field("New password")}
                <button class="primary">"Change password"</button>
            </form>
        </div>
        {tokens.view()}
    };
    frame.page(None, "Your account", body.prerender())
}

pub fn first_admin(name: String, error: Option<String>) -> Page {
    let body = view! {
        <main class="sheet narrow">
            <p class="brand">"Tacit"</p>
            <h1>"Make the first admin"</h1>
            {refusal(error)}
            <form method="post">
                {Field::new("name", "Name")
                    .value(name)
                    .required()
                    .focused()
                    .input("text", "username")} {new_password_field("Password")}
                <button class="primary large">"Make account"</button>
            </form>
        </main>
    };
    Page::new("First admin · Tacit", body)
}

/// Says `done` after a change that worked, or else why it was refused.
fn outcome_notice(outcome: Option<Result<(), String>>, done: &'static str) -> Option<AnyView> {
    notice::outcome(outcome.map(|result| result.map(|()| done)))
}

fn state_badge(user: &User) -> AnyView {
    if user.is_disabled {
        badge("bad", "disabled")
    } else {
        badge("good", "active")
    }
}

fn role_field(role: Role) -> AnyView {
    let hint = "A reviewer labels hits, and sees no conditions or workers’ ids. A researcher also runs studies, exports and pays. An admin also manages accounts.";

    Field::new("role", "Role")
        .value(role.to_string())
        .hint(hint)
        .choice(None, Role::VARIANTS)
}

fn new_password_field(label: &'static str) -> AnyView {
    let hint = format!("At least {} characters.", NewPassword::MIN_CHARS);
    Field::new("password", label)
        .hint(hint)
        .required()
        .input("password", "new-password")
}
