//! A model that has been added to an install.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::is_loopback;
use crate::parse::{Invalid, Slug};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub name: Slug,
    pub url: BaseUrl,
    /// The endpoint knows the model by this.
    pub model_id: String,
    /// The key itself is never stored.
    pub key_variable: Option<KeyVariable>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// This many requests are under way at once.
    pub concurrency: usize,
    /// A reply is cut off after this many tokens.
    pub max_tokens: usize,
}

impl Limits {
    pub const MAX_CONCURRENCY: usize = 256;
    pub const MAX_TOKENS: usize = 100_000;
}

/// The address of an OpenAI-compatible API, up to but without `/chat/completions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseUrl(Url);

impl BaseUrl {
    const CHAT: &str = "/chat/completions";

    pub fn chat_completions(&self) -> String {
        format!("{self}{}", Self::CHAT)
    }

    pub fn as_url(&self) -> &Url {
        &self.0
    }

    /// Returns the host, with its port if that is not the usual one.
    pub fn host(&self) -> &str {
        self.0.authority()
    }

    /// Tells whether requests would cross a network without encryption.
    pub fn is_exposed(&self) -> bool {
        self.0.scheme() == "http" && !is_loopback(&self.0)
    }
}

impl FromStr for BaseUrl {
    type Err = Invalid;

    /// The errors do not quote the address, which may have a key in it.
    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let base = typed
            .trim()
            .trim_end_matches('/')
            .trim_end_matches(Self::CHAT);
        let url = Url::parse(base)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        match url {
            None => Err(Invalid("the address must be like https://api.example.org/v1 or http://localhost:8000/v1".into())),
            Some(url) if url.authority().contains('@') || url.query().is_some() || url.fragment().is_some() => Err(Invalid(
                "the address is stored and shown, so it cannot have a password or a query; give a key with --key-env".into(),
            )),
            Some(url) => Ok(Self(url)),
        }
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

/// The name of the environment variable that holds a model's key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyVariable(String);

impl KeyVariable {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for KeyVariable {
    type Err = Invalid;

    /// Asks for capitals, so that a key which is given by mistake is not stored. Nor is it quoted.
    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let is_allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        if (1..=64).contains(&typed.len()) && typed.chars().all(is_allowed) {
            return Ok(Self(typed.to_owned()));
        }
        Err(Invalid("--key-env takes the name of a variable in capitals, such as OPENAI_API_KEY, and not the key".into()))
    }
}

impl fmt::Display for KeyVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_pasted_whole_but_not_with_a_secret() {
        for typed in [
            "http://localhost:8000/v1",
            "http://localhost:8000/v1/",
            " http://localhost:8000/v1/chat/completions",
        ] {
            let url: BaseUrl = typed.parse().unwrap();
            assert_eq!(
                url.chat_completions(),
                "http://localhost:8000/v1/chat/completions"
            );
            assert!(url.host() == "localhost:8000" && !url.is_exposed());
        }
        for typed in [
            "localhost:8000",
            "https://me:secret@x.example",
            "https://x.example/v1?key=secret",
        ] {
            assert!(!typed.parse::<BaseUrl>().unwrap_err().0.contains("secret"));
        }
        assert!(
            !"sk-secret"
                .parse::<KeyVariable>()
                .unwrap_err()
                .0
                .contains("secret")
        );
    }
}
