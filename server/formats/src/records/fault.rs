//! Why one record, or a whole file, cannot be read.

use std::fmt::{self, Display};

use tacit_domain::parse::Invalid;

/// Why a record is bad.
#[derive(Debug)]
pub enum Fault {
    /// The record ends too soon. At the end of a stream, that means that the stream is cut off.
    Short(String),
    Other(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Short(fault) | Self::Other(fault)) = self;
        f.write_str(fault)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let without_place = message.split(" at line ").next().unwrap_or_default();
        let fault = format!("it is not valid JSON: {without_place}");
        if error.is_eof() {
            Self::Short(fault)
        } else {
            Self::Other(fault)
        }
    }
}

impl From<Fault> for Invalid {
    fn from(fault: Fault) -> Self {
        Self(fault.to_string())
    }
}

/// Words a failure for whoever gave the file.
pub fn refusal(error: impl Into<anyhow::Error>) -> Invalid {
    Invalid(format!("{:#}", error.into()))
}
