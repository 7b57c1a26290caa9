//! What arrives in a Prolific link, and the addresses that lead back there.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::money::Money;
use crate::parse::Invalid;

/// This is the query of a study's link. Prolific replaces its placeholders with a worker's ids.
pub const LINK_TEMPLATE: &str =
    "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}";

/// A participant's, study's or submission's id on Prolific: 24 hexadecimal digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProlificId(String);

impl ProlificId {
    pub const LENGTH: usize = 24;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ProlificId {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let id = typed.trim();
        if id.len() == Self::LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(id.to_ascii_lowercase()))
        } else {
            Err(Invalid::value(
                typed,
                "is not a Prolific id, which has 24 digits and letters a to f",
            ))
        }
    }
}

impl fmt::Display for ProlificId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The ids of a real participant's link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    pub id: ProlificId,
    pub submission: ProlificId,
    /// One study may arrive under several of Prolific's, so this is only recorded.
    pub study: Option<ProlificId>,
}

/// Who followed a study's link from Prolific.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProlificVisitor {
    Participant(Participant),
    /// A researcher is trying the study from Prolific, which then sends ids of another shape.
    Preview,
}

impl ProlificVisitor {
    /// Tells a participant from a preview. Returns `None` if the link is broken: an id is missing
    /// or cut short, or its placeholder was never replaced.
    pub fn from_link(participant: &str, study: &str, submission: &str) -> Option<Self> {
        if [participant, submission]
            .iter()
            .any(|id| !is_filled_in(id) || is_mangled(id))
        {
            return None;
        }
        match (participant.parse(), submission.parse()) {
            (Ok(id), Ok(submission)) => Some(Self::Participant(Participant {
                id,
                submission,
                study: study.parse().ok(),
            })),
            // Beside a real id, even a few hexadecimal digits are what is left of another real one.
            (Ok(_), _) if is_hex(submission) => None,
            (_, Ok(_)) if is_hex(participant) => None,
            _ => Some(Self::Preview),
        }
    }
}

/// Returns whether this is a real id that lost or gained characters. If it were taken for a
/// preview, its worker would work unrecorded.
fn is_mangled(id: &str) -> bool {
    const PREVIEW_LEN: usize = 12;
    let id = id.trim();
    let hex_digits = id.bytes().take_while(u8::is_ascii_hexdigit).count();
    hex_digits > PREVIEW_LEN && id.parse::<ProlificId>().is_err()
}

fn is_hex(id: &str) -> bool {
    id.trim().bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns whether this is a plain value, and not an empty one or a placeholder.
fn is_filled_in(id: &str) -> bool {
    let id = id.trim();
    let is_plain = id
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_empty_value = ["", "undefined", "null"]
        .iter()
        .any(|word| id.eq_ignore_ascii_case(word));
    is_plain && id.len() <= 64 && !is_empty_value
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum ProlificStatus {
    Reserved,
    Active,
    AwaitingReview,
    Approved,
    PartiallyApproved,
    Rejected,
    Returned,
    TimedOut,
    ScreenedOut,
    Unknown,
}

impl ProlificStatus {
    /// Finds the status with this name, in any letter case and with anything between its words.
    pub fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| {
            name.replace(|c: char| !c.is_alphabetic(), "")
                .to_lowercase()
        };
        <Self as strum::VariantArray>::VARIANTS
            .iter()
            .copied()
            .find(|status| letters(&status.to_string()) == letters(name))
    }

    pub fn label(self) -> String {
        self.to_string().replace('_', " ")
    }

    /// Returns whether the work leaves the results and earns nothing.
    pub fn is_withdrawn(self) -> bool {
        matches!(self, Self::Returned | Self::Rejected | Self::ScreenedOut)
    }

    /// Returns whether nothing is left to decide about the base pay.
    pub fn is_decided(self) -> bool {
        self.is_withdrawn() || matches!(self, Self::Approved | Self::PartiallyApproved)
    }

    /// Ranks the statuses. A submission only ever moves to a higher stage, unless a researcher
    /// steps in.
    fn stage(self) -> u8 {
        match self {
            Self::Unknown | Self::Reserved | Self::Active => 0,
            Self::TimedOut => 1,
            Self::AwaitingReview => 2,
            Self::Returned | Self::Rejected | Self::ScreenedOut => 3,
            Self::Approved | Self::PartiallyApproved => 4,
        }
    }
}

/// What Prolific last said of a submission.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OnProlific {
    pub status: Option<ProlificStatus>,
    pub code: Option<String>,
    /// This includes lingering on the last page, so nothing is paid by it.
    pub time: Option<Duration>,
    pub bonus: Money,
}

impl OnProlific {
    /// Returns whether this status is at an earlier stage than the other, and so is out of date.
    pub fn is_older_than(&self, other: &Self) -> bool {
        self.status.map(ProlificStatus::stage) < other.status.map(ProlificStatus::stage)
    }

    pub fn is_withdrawn(&self) -> bool {
        self.status.is_some_and(ProlificStatus::is_withdrawn)
    }
}

/// A submission in Prolific's export or from its API.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reported {
    pub submission: ProlificId,
    pub participant: ProlificId,
    pub study: Option<ProlificId>,
    /// `study` is a part of this study with quotas.
    pub parent_study: Option<ProlificId>,
    /// This is `None` for a status that Tacit does not know, such as `PROCESSING`.
    pub status: Option<ProlificStatus>,
    pub code: Option<String>,
    pub time: Option<Duration>,
    /// This is `None` where Prolific did not say, which must never be taken for zero.
    pub bonus: Option<Money>,
}

impl Reported {
    /// Returns what is known after this report. What the report leaves out stays as it was.
    pub fn applied_to(&self, known: &OnProlific) -> OnProlific {
        let status = self
            .status
            .filter(|&status| status != ProlificStatus::Unknown);
        OnProlific {
            status: status.or(known.status).or(Some(ProlificStatus::Unknown)),
            code: self.code.clone().or_else(|| known.code.clone()),
            time: self.time.or(known.time),
            // A bonus cannot be taken back, so a lower sum is only a later report of an earlier time.
            bonus: self
                .bonus
                .map_or(known.bonus, |bonus| bonus.max(known.bonus)),
        }
    }
}

/// The code with which a worker shows Prolific how they left the study.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompletionCode(String);

impl CompletionCode {
    const URL: &str = "https://app.prolific.com/submissions/complete?cc=";

    /// Compares two codes without regard to letter case, because workers type them by hand.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }

    /// Returns the address that hands this code to Prolific.
    pub fn url(&self) -> String {
        format!("{}{}", Self::URL, self.0)
    }
}

impl FromStr for CompletionCode {
    type Err = Invalid;

    /// Reads a code, or the whole address, which is what Prolific offers to copy.
    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let code = typed.trim().trim_start_matches(Self::URL);
        if is_filled_in(code) {
            Ok(Self(code.to_owned()))
        } else {
            Err(Invalid::value(
                typed,
                "is not a code of letters and digits, such as “C1A2B3C4”",
            ))
        }
    }
}

impl fmt::Display for CompletionCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REAL: &str = "5f3e2d1c0b0a998877665544";

    #[test]
    fn a_link_is_real_a_preview_or_broken() {
        let visitor = |participant: &str, submission: &str| {
            ProlificVisitor::from_link(participant, "", submission)
        };
        assert!(matches!(
            visitor(REAL, REAL),
            Some(ProlificVisitor::Participant(_))
        ));
        assert_eq!(visitor(&REAL.to_uppercase(), REAL), visitor(REAL, REAL));
        assert_eq!(
            visitor(REAL, "0x9kq2mzp7wt"),
            Some(ProlificVisitor::Preview)
        );
        for broken in [
            "",
            "undefined",
            "{{%SESSION_ID%}}",
            "a\0b",
            &REAL[..23],
            &REAL[..12],
            &REAL[..1],
            &format!("{REAL}xyz"),
        ] {
            assert_eq!(visitor(REAL, broken), None, "{broken:?}");
            assert_eq!(visitor(broken, REAL), None, "{broken:?}");
        }
    }

    #[test]
    fn a_code_cannot_add_to_its_address() {
        let code: CompletionCode = "C1A2B3C4".parse().unwrap();
        assert_eq!(code.url().parse(), Ok(code));
        assert!("C1&next=x".parse::<CompletionCode>().is_err());
    }
}
