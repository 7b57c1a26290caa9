//! Writes results and messages. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

/// Writes a line to standard error.
macro_rules! tell {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stderr(), $($message)*).ok();
    }};
}

/// Writes a line to standard output.
pub fn print(result: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{result}")?)
}

pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        tell!("warning: {warning}");
    }
}
