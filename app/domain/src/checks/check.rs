//! One check, and what all of a caption's checks come to.
//!
//! A check is about one text: the caption as written, or an earlier check's edit of it. So a caption's
//! checks form a tree, which is followed for as long as the checkers of each text agree.

use itertools::Itertools;

use crate::Timestamp;
use crate::id::{CaptionId, CheckId};
use crate::participant::Pseudonym;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckVerdict {
    Right,
    Edited,
    Wrong,
}

impl From<CheckVerdict> for usize {
    fn from(verdict: CheckVerdict) -> Self {
        verdict as Self
    }
}

/// What the checks of a caption come to.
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
pub enum CheckOutcome {
    Right,
    Edited,
    Wrong,
    /// Its checkers disagree, and nobody has ruled.
    Disputed,
}

impl CheckOutcome {
    pub fn has_final_text(self) -> bool {
        matches!(self, Self::Right | Self::Edited)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checker {
    Worker(Pseudonym),
    Staff(String),
}

impl std::fmt::Display for Checker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Worker(pseudonym) => pseudonym.fmt(f),
            Self::Staff(name) => name.fmt(f),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub id: CheckId,
    pub caption: CaptionId,
    /// The edit whose text was shown, unless that was the text as written.
    pub basis: Option<CheckId>,
    pub verdict: CheckVerdict,
    /// Present in an edit.
    pub text: Option<String>,
    pub checker: Checker,
    /// A researcher gave it with the other checks in view. Its verdict is about the text as written.
    pub is_ruling: bool,
    pub counts: bool,
    pub made_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conclusion {
    pub outcome: CheckOutcome,
    /// The edit that has the final text, if the outcome is an edit.
    pub edit: Option<CheckId>,
}

impl From<CheckOutcome> for Conclusion {
    fn from(outcome: CheckOutcome) -> Self {
        Self {
            outcome,
            edit: None,
        }
    }
}

/// Works out what one caption's checks, oldest first, come to. Returns `None` if none counts.
pub fn conclude(checks: &[Check]) -> Option<Conclusion> {
    let counted = || checks.iter().filter(|check| check.counts);
    let mut on_text = match counted().rfind(|check| check.is_ruling) {
        Some(ruling) => vec![ruling],
        None => counted().filter(|check| check.basis.is_none()).collect(),
    };
    let mut so_far = None;
    while let Some(first) = on_text.first() {
        if !(on_text.iter().map(|check| (check.verdict, &check.text))).all_equal() {
            return Some(CheckOutcome::Disputed.into());
        }
        match first.verdict {
            CheckVerdict::Right => return so_far.or(Some(CheckOutcome::Right.into())),
            CheckVerdict::Wrong => return Some(CheckOutcome::Wrong.into()),
            CheckVerdict::Edited => {}
        }
        so_far = Some(Conclusion {
            outcome: CheckOutcome::Edited,
            edit: Some(first.id),
        });
        let is_on_edit = |check: &&Check| on_text.iter().any(|edit| check.basis == Some(edit.id));
        on_text = counted()
            .filter(|check| !check.is_ruling)
            .filter(is_on_edit)
            .collect();
    }
    so_far
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Reads `right`, `wrong` or an edit's text, after any `2>` for the basis, `!` for a ruling and `-` if it does not count.
    fn checks(short: &[&str]) -> Vec<Check> {
        let read = |(id, short): (i64, &&str)| {
            let (basis, rest) = short.split_once('>').unwrap_or(("", short));
            let word = rest.trim_start_matches(['!', '-']);
            let verdict = word.parse().unwrap_or(CheckVerdict::Edited);
            Check {
                id: CheckId(id),
                caption: CaptionId(1),
                basis: basis.parse().ok(),
                verdict,
                text: (verdict == CheckVerdict::Edited).then(|| word.into()),
                checker: Checker::Worker(Pseudonym(id)),
                is_ruling: rest.contains('!'),
                counts: !rest.contains('-'),
                made_at: Timestamp::UNIX_EPOCH,
            }
        };
        (1..).zip(short).map(read).collect()
    }

    #[test]
    fn checks_are_followed_for_as_long_as_they_agree() {
        for (short, expected) in [
            (&[][..], ""),
            (&["-wrong"], ""),
            (&["right", "right", "-wrong"], "right"),
            (&["right", "right", "wrong"], "disputed"),
            (&["a", "b"], "disputed"),
            (&["a", "right"], "disputed"),
            (&["a", "1>right"], "edited 1"),
            (&["a", "a", "2>b"], "edited 3"),
            (&["a", "1>wrong"], "wrong"),
            (&["a", "1>right", "1>wrong"], "disputed"),
            (&["-a", "1>b"], ""),
            (&["a", "b", "2>!b", "wrong"], "edited 3"),
            (&["a", "b", "!c", "3>d"], "edited 4"),
            (&["wrong", "!wrong", "!right"], "right"),
            (&["a", "1>-!wrong"], "edited 1"),
        ] {
            let found = conclude(&checks(short))
                .map_or(String::new(), |Conclusion { outcome, edit }| {
                    format!("{outcome} {}", edit.iter().join(""))
                });
            assert_eq!(found.trim(), expected, "{short:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_order_of_independent_checks_does_not_change_the_outcome(
            short in prop::collection::vec(prop::sample::select(vec!["right", "wrong", "a", "b", "-a"]), 0..6),
        ) {
            let outcome = |short: &[&str]| conclude(&checks(short)).map(|found| found.outcome);
            prop_assert_eq!(outcome(&short), outcome(&short.iter().rev().copied().collect_vec()));
        }
    }
}
