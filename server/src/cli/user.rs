//! `tacit user`.

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use tacit_app::domain::account::{NewPassword, Role, UserName};

use super::one_of;
use crate::service::{Actor, Core, accounts};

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
    /// Set an account's password, which signs it out everywhere
    Password {
        name: UserName,
        #[command(flatten)]
        password: PasswordSource,
    },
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
        Command::Add { name, role, password } => {
            accounts::add(core, &actor, &name, role, password.read()?).await?;
            tell!("Added “{name}” as {role}.");
        }
        Command::Password { name, password } => {
            accounts::set_password(core, &actor, &name, password.read()?).await?;
            tell!("Set the password of “{name}”.");
        }
    }
    Ok(())
}

impl PasswordSource {
    fn read(self) -> Result<NewPassword> {
        if self.password_stdin {
            return Ok(stdin().lines().next().transpose()?.unwrap_or_default().parse()?);
        }
        ensure!(
            stdin().is_terminal(),
            "there is no terminal to ask for a password on; use --password-stdin"
        );
        let typed = rpassword::prompt_password("Password: ")?;
        let password = typed.parse()?;
        ensure!(typed == rpassword::prompt_password("Once more: ")?, "the two passwords differ");
        Ok(password)
    }
}
