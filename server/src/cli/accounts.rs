//! `tacit user`.

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use tacit_domain::accounts::{NewPassword, Role, UserName};
use tacit_domain::id::TokenId;
use tacit_formats::results::report::terminal_table;
use tacit_service::accounts::{self, Access, tokens};
use tacit_service::{Actor, Core};

use super::arguments::one_of;
use super::console::print;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add an account
    Add {
        name: UserName,
        #[arg(long, value_parser = one_of::<Role>(), ignore_case = true)]
        role: Role,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Set an account's password, which signs it out everywhere and ends its tokens
    Password {
        name: UserName,
        #[command(flatten)]
        password: PasswordSource,
    },
    /// Change an account's role
    Role {
        name: UserName,
        #[arg(value_parser = one_of::<Role>(), ignore_case = true)]
        role: Role,
    },
    /// End an account's sessions, and keep it from signing in
    Disable { name: UserName },
    /// Let a disabled account sign in again
    Enable { name: UserName },
    /// List the accounts
    List,
    /// Manage personal tokens for the API
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Subcommand)]
pub(super) enum TokenCommand {
    /// Make a token for an account, and print it. It is never shown again
    Add {
        /// The account's name
        name: UserName,
        /// What the token is for
        #[arg(long, default_value = "", hide_default_value = true)]
        note: String,
    },
    /// List the tokens, each with its id and its expiry
    List,
    /// End a token
    Revoke { id: TokenId },
}

#[derive(clap::Args)]
pub(super) struct PasswordSource {
    /// Read the password from the first line of standard input, and do not ask for it
    #[arg(long)]
    password_stdin: bool,
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Add {
            name,
            role,
            password,
        } => {
            accounts::add(core, &actor, &name, role, password.read()?).await?;
            tell!("Added “{name}” as {role}.");
        }
        Command::Password { name, password } => {
            accounts::set_password(core, &actor, &name, password.read()?).await?;
            tell!("Set the password of “{name}”, and ended its sessions and tokens.");
        }
        Command::Role { name, role } => {
            accounts::set_access(core, &actor, &name, Access::Role(role)).await?;
            tell!("“{name}” has the role {role}.");
        }
        Command::Disable { name } => {
            accounts::set_access(core, &actor, &name, Access::Disabled).await?;
            tell!("Disabled “{name}”.");
        }
        Command::Enable { name } => {
            accounts::set_access(core, &actor, &name, Access::Enabled).await?;
            tell!("Enabled “{name}”.");
        }
        Command::Token(command) => manage_tokens(core, &actor, command).await?,
        Command::List => {
            let rows = accounts::list(core).await?.into_iter().map(|user| {
                let state = if user.is_disabled {
                    "disabled"
                } else {
                    "active"
                };
                vec![user.name.to_string(), user.role.to_string(), state.into()]
            });
            print(terminal_table(
                ["name", "role", "state"].map(String::from).into(),
                rows,
            ))?;
        }
    }
    Ok(())
}

async fn manage_tokens(core: &Core, actor: &Actor, command: TokenCommand) -> Result<()> {
    match command {
        TokenCommand::Add { name, note } => {
            let token = tokens::add(core, actor, &name, &note).await?;
            tell!(
                "Made token {} for “{name}”, which expires on {}. Keep it now, since it is never shown again.",
                token.id,
                token.expires_at.format("%F")
            );
            print(token.secret)
        }
        TokenCommand::List => {
            let rows = tokens::list(core, None).await?.into_iter().map(|token| {
                vec![
                    token.id.to_string(),
                    token.owner.to_string(),
                    token.created_at.format("%F").to_string(),
                    token.note,
                    token.expires_at.format("%F").to_string(),
                ]
            });
            print(terminal_table(
                ["id", "account", "made", "note", "expires"]
                    .map(String::from)
                    .into(),
                rows,
            ))
        }
        TokenCommand::Revoke { id } => {
            let token = tokens::revoke(core, actor, None, id).await?;
            tell!("Revoked token {id} of “{}”.", token.owner);
            Ok(())
        }
    }
}

impl PasswordSource {
    fn read(self) -> Result<NewPassword> {
        if self.password_stdin {
            return Ok(stdin()
                .lines()
                .next()
                .transpose()?
                .unwrap_or_default()
                .parse()?);
        }
        ensure!(
            stdin().is_terminal(),
            "there is no terminal to ask for a password on; use --password-stdin"
        );
        let typed = rpassword::prompt_password("Password: ")?;
        let password = typed.parse()?;
        ensure!(
            typed == rpassword::prompt_password("Once more: ")?,
            "the two passwords differ"
        );
        Ok(password)
    }
}
