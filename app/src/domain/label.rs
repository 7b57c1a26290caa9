//! Reviewers' verdicts on hits.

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

/// What a hit counts as, or `None` while it has no label. Labels that disagree make it unsure.
pub fn consensus(labels: impl IntoIterator<Item = Verdict>) -> Option<Verdict> {
    labels.into_iter().reduce(|a, b| if a == b { a } else { Verdict::Unsure })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disputed_hit_is_neither_true_nor_false() {
        assert_eq!(consensus([]), None);
        assert_eq!(consensus([Verdict::True, Verdict::True]), Some(Verdict::True));
        assert_eq!(
            consensus([Verdict::True, Verdict::False, Verdict::True]),
            Some(Verdict::Unsure)
        );
    }
}
