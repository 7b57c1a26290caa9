//! Where a study's workers come from, and how they get back there.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use url::Url;

use crate::parse::{self, Invalid};
use crate::participant::ParticipantId;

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
    /// Each person has a link of their own, and their name is their id.
    Invited,
}

impl Recruitment {
    pub fn label(self) -> &'static str {
        match self {
            Self::Prolific => "Prolific",
            Self::Panel => "A panel or class list, with an id in the link",
            Self::Open => "Anyone with the link",
            Self::Invited => "People whom I invite by name",
        }
    }

    pub fn has_ids(self) -> bool {
        self != Self::Open
    }

    /// Tells whether the study's link is too easy to come by to open this person's work. It then
    /// takes their own link, or their browser's cookie.
    pub fn needs_own_link(self, id: Option<&ParticipantId>) -> bool {
        match self {
            Self::Prolific | Self::Invited => false,
            Self::Panel => id.is_some_and(is_guessable),
            Self::Open => true,
        }
    }

    /// Names the participants' ids in a sentence for staff.
    pub fn id_name(self) -> &'static str {
        match self {
            Self::Prolific => "Prolific id",
            Self::Panel | Self::Open => "participant id",
            Self::Invited => "name",
        }
    }
}

/// Mechanical Turk puts this in the link while a worker only looks at a task, and has not accepted it.
pub const NOT_YET_ACCEPTED: &str = "ASSIGNMENT_ID_NOT_AVAILABLE";

/// Tells whether someone else could think of this id. Only one that is long and looks random is
/// safe: a name, an email address or a serial number is not, however long.
pub fn is_guessable(id: &ParticipantId) -> bool {
    const MIN_CHARS: usize = 20;
    const MIN_SWITCHES: usize = 4;
    let symbols = id.as_str().chars().filter(|c| c.is_alphanumeric());
    let is_digit = symbols.clone().map(|c| c.is_ascii_digit());
    let switches = is_digit.tuple_windows().filter(|(a, b)| a != b).count();
    let is_hexadecimal = switches > 0 && symbols.clone().all(|c| c.is_ascii_hexdigit());
    let looks_random = is_hexadecimal || switches >= MIN_SWITCHES;
    symbols.count() < MIN_CHARS || !looks_random || id.as_str().contains('@')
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

/// An address that leads back to a panel, with placeholders for their id and the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReturnUrl(String);

impl ReturnUrl {
    const PARTICIPANT: &str = "{participant}";
    const CODE: &str = "{code}";

    pub fn has_code(&self) -> bool {
        self.0.contains(Self::CODE)
    }

    /// Returns the address with both values escaped, so that neither can add to its path or query.
    pub fn filled(&self, participant: &str, code: &str) -> String {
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

/// Reads the address for those who are turned away, which must not give them a finisher's credit.
pub fn screen_out_url(typed: &str, finishers: Option<&ReturnUrl>) -> Result<ReturnUrl, Invalid> {
    let address: ReturnUrl = typed.parse()?;
    if address.has_code() || Some(&address) == finishers {
        return Err(Invalid::value(
            typed,
            "would give a finisher’s credit for no work; it must differ from the return address, and hold no {code}",
        ));
    }
    Ok(address)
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
            let filled = address.filled(value, value);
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

    #[test]
    fn only_a_long_random_id_cannot_be_guessed() {
        let is_guessable = |id: &str| is_guessable(&id.parse().unwrap());
        for id in [
            "48213",
            "bob_smith",
            "k7mq2x9w",
            "psychology2026student0042",
            "202620272028202920302031",
            "a1b2c3.d4e5f6@students.example.org",
        ] {
            assert!(is_guessable(id), "{id}");
        }
        for id in [
            "7F3A9C0B51D24E6A8B90C1D2E3F40516",
            "3f2c8a1e-77b0-4c55-9d21-0a6be4f19c83",
            "k7mq2x9wt4hz8rv3np6s",
        ] {
            assert!(!is_guessable(id), "{id}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_panel_reads_back_exactly_the_id_that_it_sent(id in "([&#?/=+% \"<]|\\{code\\}|\\PC){1,12}") {
            let address: ReturnUrl = "https://panel.example/done?who={participant}&code={code}".parse().unwrap();
            let url = Url::parse(&address.filled(&id, "C1")).unwrap();
            let values: Vec<_> = url.query_pairs().map(|(_, value)| value.into_owned()).collect();
            prop_assert_eq!(values, [id, "C1".into()]);
        }
    }
}
