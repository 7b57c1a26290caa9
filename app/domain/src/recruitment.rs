//! Where a study's workers come from, and how they get back there.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::parse::{self, Invalid};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Recruitment {
    Prolific,
    /// Each person's id comes in a parameter of the link.
    Panel,
    /// Anyone with the link can take part, and nobody has an id.
    Open,
}

impl Recruitment {
    pub fn label(self) -> &'static str {
        match self {
            Self::Prolific => "Prolific",
            Self::Panel => "A panel or class list, with an id in the link",
            Self::Open => "Anyone with the link",
        }
    }

    pub fn has_ids(self) -> bool {
        self != Self::Open
    }

    /// Names the participants' ids in a sentence for staff.
    pub fn id_name(self) -> &'static str {
        match self {
            Self::Prolific => "Prolific id",
            Self::Panel | Self::Open => "participant id",
        }
    }
}

/// Reads the name of the parameter that holds a person's id in a panel's link.
pub fn parameter_name(typed: &str) -> Result<String, Invalid> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    if typed.len() <= 64 && typed.chars().all(is_allowed) {
        return Ok(typed.to_owned());
    }
    Err(Invalid::value(
        typed,
        "is not a parameter’s name, such as “id” or “participantId”",
    ))
}

/// The address that a finisher is sent to, with placeholders for their id and the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReturnUrl(String);

impl ReturnUrl {
    const PARTICIPANT: &str = "{participant}";
    const CODE: &str = "{code}";

    pub fn has_code(&self) -> bool {
        self.0.contains(Self::CODE)
    }

    /// Returns the address with both values escaped, so that neither can add to its path or query.
    pub fn for_finisher(&self, participant: &str, code: &str) -> String {
        // A plus sign stands for a space only in a query, and the value may be in the path.
        let escaped = |value: &str| {
            let encoded: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            encoded.replace('+', "%20")
        };
        self.0
            .replace(Self::PARTICIPANT, &escaped(participant))
            .replace(Self::CODE, &escaped(code))
    }
}

impl FromStr for ReturnUrl {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let address = Self(parse::line(typed, 2_000)?);
        let known = [Self::PARTICIPANT, Self::CODE];
        if let Some(unknown) = parse::placeholders(typed).find(|found| !known.contains(found)) {
            return Err(parse::unknown(unknown, "is not a placeholder", known));
        }
        let origin_with = |value| {
            let filled = address.for_finisher(value, value);
            let url = Url::parse(&filled).ok()?;
            (matches!(url.scheme(), "http" | "https") && filled.contains("://"))
                .then(|| url.origin())
        };
        match (origin_with("a"), origin_with("b")) {
            (Some(one), Some(other)) if one == other => Ok(address),
            (Some(_), Some(_)) => Err(Invalid::value(typed, "has a placeholder in its host")),
            _ => Err(Invalid::value(
                typed,
                "is not a web address that starts with https:// or http://",
            )),
        }
    }
}

impl fmt::Display for ReturnUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn only_a_web_address_with_a_fixed_host_and_known_placeholders_is_taken() {
        for (typed, complaint) in [
            ("javascript:alert(1)", "is not a web address"),
            ("panel.example/done", "is not a web address"),
            ("https://{participant}.example/", "placeholder in its host"),
            (
                "https://panel.example/?id={participants}",
                "did you mean “{participant}”",
            ),
        ] {
            let problem = typed.parse::<ReturnUrl>().unwrap_err().0;
            assert!(problem.contains(complaint), "{problem}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_panel_reads_back_exactly_the_id_that_it_sent(id in "([&#?/=+% \"<]|\\{code\\}|\\PC){1,12}") {
            let address: ReturnUrl = "https://panel.example/done?who={participant}&code={code}".parse().unwrap();
            let url = Url::parse(&address.for_finisher(&id, "C1")).unwrap();
            let values: Vec<_> = url.query_pairs().map(|(_, value)| value.into_owned()).collect();
            prop_assert_eq!(values, [id, "C1".into()]);
        }
    }
}
