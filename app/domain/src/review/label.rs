//! Reviewers' verdicts on hits, and what a hit's labels come to.

use serde::{Deserialize, Serialize};

/// Whether a hit really expresses its type of reasoning, and the image bears it out.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    True,
    False,
    Unsure,
}

/// Why a hit is false.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    WrongSense,
    NotInImage,
}

impl Reason {
    pub fn label(self) -> &'static str {
        match self {
            Self::WrongSense => "Not that sense",
            Self::NotInImage => "Not so in the image",
        }
    }
}

pub const MAX_NOTE_CHARS: usize = 1_000;

/// Stands as the reviewer of labels that a command imported with nobody named. They may be anyone's,
/// so they never enter agreement, and are no hit's second label.
pub const UNNAMED_REVIEWER: &str = "(command line)";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub reviewer: String,
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub note: Option<String>,
    /// It is an adjudicator's word, which overrides the reviewers'.
    pub is_ruling: bool,
    /// These keywords were marked when it was given.
    pub keywords: Vec<String>,
}

impl Label {
    /// Tells whether just these keywords were marked when it was given.
    pub fn is_about(&self, keywords: &[String]) -> bool {
        self.keywords.len() == keywords.len()
            && keywords
                .iter()
                .all(|keyword| self.keywords.contains(keyword))
    }

    /// Tells whether it still holds now that the caption's keywords are these. A further keyword cannot
    /// make a true hit false, but may make a false one true; and the other way round for one fewer.
    pub fn applies_to(&self, keywords: &[String]) -> bool {
        let none_lost = self
            .keywords
            .iter()
            .all(|keyword| keywords.contains(keyword));
        let none_new = keywords
            .iter()
            .all(|keyword| self.keywords.contains(keyword));
        match self.verdict {
            Verdict::True => none_lost,
            // With no keyword left, the question is about the whole caption.
            Verdict::False if !keywords.is_empty() => none_new,
            Verdict::False | Verdict::Unsure => none_lost && none_new,
        }
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ruled = if self.is_ruling { " ruled" } else { "" };
        write!(f, "{}{ruled}: {}", self.reviewer, self.verdict)?;
        if let Some(reason) = self.reason {
            write!(f, " ({})", reason.label().to_lowercase())?;
        }
        self.note
            .iter()
            .try_for_each(|note| write!(f, ", “{note}”"))
    }
}

/// Whether a caption enters the results, which decides the queue that its hits are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Inclusion {
    Counted,
    /// Its submission is surplus, pending or excluded. It enters the results only on request.
    Uncounted,
    /// Its submission was returned or rejected on Prolific, which takes it out of every queue.
    Withdrawn,
}

/// What a hit is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    /// It waits for a first label, or a second one.
    Open,
    /// It waits for a ruling.
    Disputed,
    Done,
}

/// What a hit's labels come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub verdict: Option<Verdict>,
    pub stage: Stage,
}

impl Standing {
    const DISPUTED: Self = Self {
        verdict: Some(Verdict::Unsure),
        stage: Stage::Disputed,
    };

    fn decided(verdict: Verdict) -> Self {
        Self {
            verdict: Some(verdict),
            stage: Stage::Done,
        }
    }
}

/// Returns what a hit counts as, and what it waits for. `current` has each reviewer's current label, oldest
/// first, and `keywords` are the hit's. The last ruling decides; without one, labels that disagree make
/// the hit unsure.
pub fn standing(current: &[&Label], keywords: &[String], needs_two_labels: bool) -> Standing {
    let holds = |label: &&&Label| label.applies_to(keywords);
    if let Some(place) = current.iter().rposition(|label| label.is_ruling) {
        let ruling = current[place];
        if ruling.applies_to(keywords) {
            return Standing::decided(ruling.verdict);
        }
        // What a lapsed ruling overruled must not count again until someone has looked.
        if current[..place]
            .iter()
            .filter(holds)
            .any(|label| label.verdict != ruling.verdict)
        {
            return Standing::DISPUTED;
        }
    }
    let holding: Vec<_> = current.iter().filter(holds).collect();
    if let Some(ruling) = holding.iter().rfind(|label| label.is_ruling) {
        return Standing::decided(ruling.verdict);
    }
    // A change of keywords lapses one side of a dispute, which must not settle it for the other.
    let disputes_one_that_holds = |lapsed: &&Label| {
        let mut others = holding.iter();
        others.any(|other| other.verdict != lapsed.verdict && other.is_about(&lapsed.keywords))
    };
    let mut lapsed = current
        .iter()
        .filter(|label| !label.is_ruling && !holds(label));
    if lapsed.any(disputes_one_that_holds) {
        return Standing::DISPUTED;
    }
    let verdicts = holding.iter().map(|label| label.verdict);
    let verdict = verdicts.reduce(|first, second| {
        if first == second {
            first
        } else {
            Verdict::Unsure
        }
    });
    let named = holding
        .iter()
        .filter(|label| label.reviewer != UNNAMED_REVIEWER)
        .count();
    let stage = match verdict {
        None => Stage::Open,
        // This holds after an unsure too: doubling only the easy hits would flatter the agreement.
        Some(_) if needs_two_labels && named < 2 => Stage::Open,
        Some(Verdict::Unsure) => Stage::Disputed,
        Some(_) => Stage::Done,
    };
    Standing { verdict, stage }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{False, True, Unsure};
    use super::*;

    fn standing(
        current: &[&Label],
        keywords: &[String],
        needs_two_labels: bool,
    ) -> (Option<Verdict>, Stage) {
        let Standing { verdict, stage } = super::standing(current, keywords, needs_two_labels);
        (verdict, stage)
    }

    fn label(verdict: Verdict, is_ruling: bool) -> Label {
        let keywords = vec!["not".into(), "no".into()];
        Label {
            reviewer: "a".into(),
            verdict,
            reason: None,
            note: None,
            is_ruling,
            keywords,
        }
    }

    #[test]
    fn a_disputed_hit_is_neither_true_nor_false_until_a_ruling() {
        let yes = label(True, false);
        let no = label(False, false);
        let ruling = label(False, true);
        let standing =
            |labels: &[&Label], needs_two_labels| standing(labels, &yes.keywords, needs_two_labels);
        assert_eq!(standing(&[], false), (None, Stage::Open));
        assert_eq!(standing(&[&yes], true), (Some(True), Stage::Open));
        assert_eq!(standing(&[&yes, &yes], true), (Some(True), Stage::Done));
        assert_eq!(
            standing(&[&yes, &no, &yes], false),
            (Some(Unsure), Stage::Disputed)
        );
        assert_eq!(
            standing(&[&yes, &ruling, &yes], true),
            (Some(False), Stage::Done)
        );
    }

    #[test]
    fn a_lapsed_ruling_returns_the_hit_to_adjudication_unless_it_overruled_nothing() {
        let more = ["not", "no", "never"].map(String::from);
        let ruling = label(False, true);
        let overruled = label(True, false);
        assert_eq!(
            standing(&[&overruled, &ruling], &more, false),
            (Some(Unsure), Stage::Disputed)
        );
        assert_eq!(
            standing(&[&label(Unsure, false), &ruling], &more, false),
            (None, Stage::Open)
        );
    }

    #[test]
    fn a_change_of_keywords_settles_no_dispute() {
        let more = ["not", "no", "never"].map(String::from);
        let [yes, no] = [True, False].map(|verdict| label(verdict, false));
        for keywords in [&more[..], &more[..1]] {
            assert_eq!(
                standing(&[&yes, &no], keywords, false),
                (Some(Unsure), Stage::Disputed)
            );
        }
        let afresh = Label {
            keywords: more.to_vec(),
            ..yes
        };
        assert_eq!(
            standing(&[&no, &afresh], &more, false),
            (Some(True), Stage::Done)
        );
    }

    #[test]
    fn a_label_outlives_only_the_changes_that_cannot_overturn_it() {
        let holding = |keywords: &[&str]| {
            let keywords: Vec<_> = keywords.iter().map(|&keyword| keyword.into()).collect();
            [True, False, Unsure].map(|verdict| label(verdict, false).applies_to(&keywords))
        };
        assert_eq!(holding(&["no", "not"]), [true, true, true]);
        assert_eq!(holding(&["no", "not", "never"]), [true, false, false]);
        assert_eq!(holding(&["not"]), [false, true, false]);
        assert_eq!(holding(&[]), [false, false, false]);
    }
}
