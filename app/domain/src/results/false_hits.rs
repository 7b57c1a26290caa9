//! Why hits were false.

use itertools::{Itertools, chain};

use super::{ConditionResult, Results, percent};
use crate::report::{Figure, Grid, Table};
use crate::review::label::{Label, Reason, Verdict};
use crate::stats::real;

/// False hits, by the reason that their labels give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FalseReasons {
    pub wrong_sense: usize,
    pub not_in_image: usize,
}

impl FalseReasons {
    /// Counts a false hit, given the labels that hold for it, oldest first. A ruling's reason decides.
    /// Otherwise the hit has a reason only if all who gave one gave the same.
    pub fn add(&mut self, holding: &[&Label]) {
        let ruled = holding
            .iter()
            .rfind(|label| label.is_ruling)
            .and_then(|ruling| ruling.reason);
        let given = holding
            .iter()
            .filter(|label| !label.is_ruling && label.verdict == Verdict::False)
            .filter_map(|label| label.reason);
        match ruled.or_else(|| given.dedup().exactly_one().ok()) {
            Some(Reason::WrongSense) => self.wrong_sense += 1,
            Some(Reason::NotInImage) => self.not_in_image += 1,
            None => {}
        }
    }
}

impl ConditionResult {
    /// Counts a type's hits that are true or false, the false ones, those with each reason, and those with none.
    fn false_hit_counts(&self, type_index: usize) -> [usize; 5] {
        let counts = self.types[type_index].counts;
        let FalseReasons {
            wrong_sense,
            not_in_image,
        } = self.counts.false_reasons[type_index];
        [
            counts.decided(),
            counts.false_hits,
            wrong_sense,
            not_in_image,
            self.false_without_reason(type_index),
        ]
    }

    pub fn false_without_reason(&self, type_index: usize) -> usize {
        let reasons = self.counts.false_reasons[type_index];
        self.types[type_index].counts.false_hits - reasons.wrong_sense - reasons.not_in_image
    }
}

impl Results {
    pub(super) fn false_hits(&self) -> Table {
        let row = |condition: &ConditionResult| {
            let by_type =
                (0..condition.types.len()).map(|type_index| condition.false_hit_counts(type_index));
            let [decided, parts @ ..] = by_type
                .reduce(|sum, more| std::array::from_fn(|column| sum[column] + more[column]))?;
            let with_share =
                |hits| Figure::of(hits).with(format!("{}%", percent(real(hits) / real(decided))));
            (decided > 0).then(|| {
                chain!(
                    [condition.figure(), Figure::of(decided)],
                    parts.map(with_share)
                )
                .collect()
            })
        };
        let headings = [
            "Hits judged",
            "False",
            Reason::WrongSense.label(),
            Reason::NotInImage.label(),
            "No one reason",
        ];
        Table {
            title: "Why hits were false".into(),
            notes: vec!["All types together, with each count’s share of the hits that were judged true or false. The last column has those for which no reason was given, or reviewers gave different ones.".into()],
            shown: Grid::new(&["Condition"], headings, self.conditions.iter().filter_map(row)),
            data: Some(self.long_grid(["decided", "false", "wrong_sense", "not_in_image", "no_reason"], |condition, type_index| condition.false_hit_counts(type_index).map(Figure::of))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(labels: &[(Option<Reason>, bool)]) -> [usize; 2] {
        let labels = labels
            .iter()
            .map(|&(reason, is_ruling)| Label {
                reviewer: String::new(),
                verdict: Verdict::False,
                reason,
                note: None,
                is_ruling,
                keywords: Vec::new(),
            })
            .collect_vec();
        let mut reasons = FalseReasons::default();
        reasons.add(&labels.iter().collect_vec());
        [reasons.wrong_sense, reasons.not_in_image]
    }

    #[test]
    fn a_hit_has_the_reason_of_its_ruling_or_the_one_that_reviewers_share() {
        let sense = (Some(Reason::WrongSense), false);
        let image = (Some(Reason::NotInImage), false);
        assert_eq!(counted(&[sense, (None, false), sense]), [1, 0]);
        assert_eq!(counted(&[sense, image]), [0, 0]);
        assert_eq!(counted(&[sense, (Some(Reason::NotInImage), true)]), [0, 1]);
        assert_eq!(counted(&[image, (None, true)]), [0, 1]);
    }
}
