//! A list of differences that names the first few, and counts them all.

use std::fmt;

use tacit_domain::words::{grouped, truncate};

/// A name or a value is cut off after this many characters.
const LONGEST_QUOTE: usize = 300;

pub struct Listing {
    count: usize,
    first: Vec<String>,
    most_named: usize,
}

impl Listing {
    pub fn new(most_named: usize) -> Self {
        Self {
            count: 0,
            first: Vec::new(),
            most_named,
        }
    }

    pub fn add(&mut self, line: impl FnOnce() -> String) {
        self.count += 1;
        if self.count <= self.most_named {
            self.first.push(line());
        }
    }

    /// Adds that the report has one value at `place`, and that its data gives another.
    pub fn add_values(
        &mut self,
        place: &str,
        reported: Option<&(impl ToString + ?Sized)>,
        computed: Option<&(impl ToString + ?Sized)>,
    ) {
        self.add(|| {
            let place = truncate(place, LONGEST_QUOTE);
            match (reported.map(quoted), computed.map(quoted)) {
                (Some(reported), Some(computed)) => {
                    format!("{place} was {reported}, and is {computed}")
                }
                (Some(reported), None) => {
                    format!("{place} was {reported}, and the data gives no such thing")
                }
                (None, _) => format!("{place} is missing from the report"),
            }
        });
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

fn quoted(value: &(impl ToString + ?Sized)) -> String {
    truncate(&value.to_string(), LONGEST_QUOTE).to_owned()
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join("\n"))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            rest => write!(f, "\nand {} more", grouped(rest)),
        }
    }
}
