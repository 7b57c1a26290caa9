//! The plan, and every departure from it.

use super::{Block, Methods, paragraph};
use crate::change::amendment::Amendment;
use crate::words::{grouped, listed, plural};

impl Methods<'_> {
    pub(super) fn plan(&self) -> Vec<Block> {
        let results = self.results;
        let exploratory = (!results.exploratory.is_empty()).then(|| {
            format!(
                "These types were found in the study’s own captions, and are exploratory: {}.",
                listed(&results.exploratory)
            )
        });
        let mut blocks = Vec::new();
        if !results.plan.is_empty() {
            let label = |name: &str| {
                let named = results
                    .conditions
                    .iter()
                    .find(|condition| condition.name() == name);
                named.map_or(name, |condition| condition.label()).to_owned()
            };
            let baseline = label(results.plan.baseline.as_deref().unwrap_or_default());
            let primary = listed(results.plan.primary.iter().map(|planned| {
                format!("“{}” in {}", label(&planned.condition), planned.type_name)
            }));
            // The digest is longer than a line, and must be able to break.
            let frozen = results.frozen_plan.as_ref().map(|frozen| {
                let digest = frozen.digest.to_string();
                let parts: Vec<_> = (0..digest.len()).step_by(16).filter_map(|start| digest.get(start..start + 16)).collect();
                format!("It was {}, and is in plan.md, with the SHA-256 digest {}. [Say where it was registered.]", frozen.stamp(), parts.join(" "))
            });
            blocks.push(paragraph([
                Some(format!(
                    "The plan named as primary, against “{baseline}”: {primary}."
                )),
                results.plan.margin.map(|margin| {
                    format!(
                        "Its margin for a loss in any other comparison was {}.",
                        plural(margin, "point")
                    )
                }),
                frozen,
                results
                    .plan
                    .hypothesis
                    .as_ref()
                    .map(|_| "Its hypothesis was:".into()),
            ]));
            blocks.extend(results.plan.hypothesis.clone().map(Block::Quotation));
            blocks.push(match self.departures().as_slice() {
                [] => Block::Paragraph("We did not depart from the plan.".into()),
                departures => Block::Paragraph(format!(
                    "We departed from the plan as follows. {}",
                    departures.join(" ")
                )),
            });
        }
        blocks.extend(exploratory.map(Block::Paragraph));
        blocks
    }

    fn departures(&self) -> Vec<String> {
        let results = self.results;
        let mut all = results.plan_caveats();
        let Some(frozen) = &results.frozen_plan else {
            return all;
        };
        if !frozen.changes.is_empty() {
            all.push(format!(
                "After it was frozen, we {}.",
                frozen.changes.join("; ")
            ));
        }
        let otherwise = results.own_conditions().filter(|condition| {
            frozen.conditions.contains(&condition.counts.spec.name)
                && condition.captions != frozen.captions_planned
        });
        let sizes = listed(otherwise.map(|condition| {
            format!("{} in “{}”", grouped(condition.captions), condition.label())
        }));
        if !sizes.is_empty() {
            all.push(format!(
                "It asked for {} in each condition, and we analysed {sizes}.",
                plural(frozen.captions_planned, "caption")
            ));
        }
        let hits = results.all_hits();
        if hits.decided() < hits.hits() {
            all.push(format!(
                "Of {}, {} had no verdict of true or false.",
                plural(hits.hits(), "hit"),
                grouped(hits.hits() - hits.decided())
            ));
        }
        if let Some(margin) = results
            .margin_of_loss()
            .filter(|&margin| Some(margin) != results.plan.margin)
        {
            all.push(format!(
                "The margin of {} was not in it.",
                plural(margin, "point")
            ));
        }
        all.extend(
            results
                .by_tag
                .as_ref()
                .map(|by| format!("The results by “{}” were not in it.", by.tag)),
        );
        let lent = results
            .conditions
            .iter()
            .find(|condition| condition.counts.other_study.is_some());
        all.extend(lent.map(|condition| {
            format!("The comparison with “{}” was not in it.", condition.label())
        }));
        if self
            .amendments
            .iter()
            .any(|dated| matches!(dated.amendment, Amendment::Data { .. }))
        {
            all.push("We also changed which captions count, as listed under the changes after the first caption.".into());
        }
        all
    }
}
