//! A model that has been added to an install.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::address::is_loopback;
use crate::parse::{self, Invalid, Slug};

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub name: Slug,
    pub url: BaseUrl,
    /// The endpoint knows the model by this.
    pub model_id: String,
    /// The key itself is never stored.
    pub key_variable: Option<KeyVariable>,
    pub temperature: Temperature,
    pub limits: Limits,
}

impl Model {
    /// Refuses to add to work that the model's name did as another model, or at another temperature.
    /// A request that had no temperature was to an endpoint that takes none.
    pub fn require_same_as(
        &self,
        model_id: &str,
        temperature: Option<Temperature>,
    ) -> Result<(), Invalid> {
        let earlier = match temperature {
            _ if model_id != self.model_id => model_id.to_owned(),
            Some(other) if other != self.temperature => {
                format!("{model_id} at temperature {other}")
            }
            _ => return Ok(()),
        };
        Err(Invalid(format!(
            "the name “{}” stood for {earlier} when it last worked here, and its work would be mixed with that; add the model under another name",
            self.name
        )))
    }
}

/// How freely a model chooses its words. At 0 it takes the likeliest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Temperature(f64);

impl FromStr for Temperature {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let number = parse::real_number(typed)?;
        if (0.0..=2.0).contains(&number) {
            return Ok(Self(number.abs()));
        }
        Err(Invalid::value(typed, "is not a temperature from 0 to 2"))
    }
}

impl fmt::Display for Temperature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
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
    const AUDIO: &str = "/audio/transcriptions";

    pub fn audio_transcriptions(&self) -> String {
        self.with_ending(Self::AUDIO)
    }

    pub fn chat_completions(&self) -> String {
        self.with_ending(Self::CHAT)
    }

    /// Tells whether it has an `api-version`, as Azure's addresses do.
    pub fn has_api_version(&self) -> bool {
        self.0.query().is_some()
    }

    fn with_ending(&self, ending: &str) -> String {
        let (path, query) = (
            &self.0[..Position::AfterPath],
            &self.0[Position::AfterPath..],
        );
        format!("{}{ending}{query}", path.trim_end_matches('/'))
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
        let mut url = Url::parse(typed.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Invalid("the address must be like https://api.example.org/v1 or http://localhost:8000/v1".into()))?;
        let has_other_query = url.query_pairs().any(|(name, _)| name != "api-version");
        if url.authority().contains('@') || has_other_query || url.fragment().is_some() {
            return Err(Invalid(
                "the address is stored and shown, so it cannot have a password, or any query but api-version; give a key with --key-env".into(),
            ));
        }
        let path = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches(Self::CHAT)
            .trim_end_matches(Self::AUDIO)
            .to_owned();
        url.set_path(&path);
        Ok(Self(url))
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.with_ending(""))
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
    fn an_azure_address_keeps_its_version_at_the_end() {
        let whole =
            "https://x.example/openai/deployments/d/chat/completions?api-version=2024-10-21";
        for typed in [whole, &whole.replace("/chat/completions", "/")] {
            let stored = typed.parse::<BaseUrl>().unwrap().to_string();
            assert_eq!(stored.parse::<BaseUrl>().unwrap().chat_completions(), whole);
        }
    }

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
            "https://x.example/v1?api-version=1&api-key=secret",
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
