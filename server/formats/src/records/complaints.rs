//! Gathers what is wrong with a file's rows, so that they can all be mended at once.

use std::fmt::Display;

use tacit_domain::parse::Invalid;
use tacit_domain::words::plural;

#[derive(Debug, Default)]
pub struct Complaints {
    lines: Vec<String>,
    count: usize,
}

impl Complaints {
    const MAX_NAMED: usize = 20;
    pub const MAX_COUNTED: usize = 1_000;

    /// Takes over `count` bad rows that were found elsewhere, of which the first are named in `lines`.
    pub fn of(lines: Vec<String>, count: usize) -> Self {
        Self {
            lines,
            count: count.min(Self::MAX_COUNTED),
        }
    }

    pub fn add(&mut self, line: usize, problem: impl Display) {
        self.add_at(format_args!("line {line}"), problem);
    }

    /// Does as [`Self::add`], for a place that is not a line.
    pub fn add_at(&mut self, place: impl Display, problem: impl Display) {
        self.count += 1;
        if self.count <= Self::MAX_NAMED {
            self.lines.push(format!("{place}: {problem}"));
        }
    }

    pub fn check<T>(&mut self, line: usize, read: Result<T, Invalid>) -> Option<T> {
        read.map_err(|problem| self.add(line, problem)).ok()
    }

    /// Ends the reading of a file with so many bad rows that counting the rest would help nobody.
    pub fn stop_if_many(&mut self) -> Result<(), Invalid> {
        if self.count < Self::MAX_COUNTED {
            return Ok(());
        }
        Err(std::mem::take(self).describe("at least "))
    }

    pub fn finish(self) -> Result<(), Invalid> {
        if self.count == 0 {
            Ok(())
        } else {
            Err(self.into_error())
        }
    }

    pub fn into_error(self) -> Invalid {
        self.describe("")
    }

    fn describe(mut self, at_least: &str) -> Invalid {
        if self.count > Self::MAX_NAMED {
            self.lines.push(format!(
                "and {at_least}{}",
                plural(self.count - Self::MAX_NAMED, "more row")
            ));
        }
        Invalid(format!("nothing was imported:\n{}", self.lines.join("\n")))
    }
}
