//! How the captions were judged and compared, and what models did.

use itertools::Itertools;

use super::{Block, Methods, ModelUse, paragraph};
use crate::report::Figure;
use crate::results::ConditionResult;
use crate::results::judging::NOT_RANDOM;
use crate::words::{grouped, listed, plural};

impl Methods<'_> {
    pub(super) fn review(&self) -> Vec<Block> {
        let keywords = self.spec.lexicon.types.iter().map(|reasoning_type| {
            format!(
                "{} ({})",
                reasoning_type.name,
                reasoning_type.keywords.join(", ")
            )
        });
        let hits = self.results.all_hits();
        let data = self.data;
        let doubled = self
            .results
            .type_names
            .iter()
            .zip(&self.results.agreement)
            .filter(|(_, agreement)| agreement.hits > 0)
            .map(|(name, agreement)| {
                let [kappa, alpha] = [agreement.kappa, agreement.alpha]
                    .map(|value| Figure::real(value, 2).value.unwrap_or("undefined".into()));
                format!(
                    "{kappa} and {alpha} for {name} ({})",
                    plural(agreement.hits, "hit")
                )
            })
            .join("; ");
        let missed = self.spec.settings.miss_sample_percent;
        vec![
            paragraph([
                Some(format!("A hit is a caption that holds a keyword of one type. The types and their keywords were {}.", listed(keywords))),
                Some("A hit is true if it really expresses that type of reasoning and the photo bears it out.".into()),
                Some(format!("Of {}, {} counted as true, {} as false and {} as unsure, and {} had no label.", plural(hits.hits(), "hit"), grouped(hits.true_hits), grouped(hits.false_hits), grouped(hits.unsure), grouped(hits.unlabelled))),
                (missed > 0).then(|| format!("To estimate what the keywords miss, a random {missed}% of the captions without a hit were put up for review too.")),
            ]),
            paragraph([
                (data.reviewers > 0).then(|| format!("In all, {} gave {}.", plural(data.reviewers, "named reviewer"), plural(data.labels - data.unnamed_labels, "label"))),
                (data.unnamed_labels > 0).then(|| format!("No reviewer is named for {}.", plural(data.unnamed_labels, "label"))),
                (data.labels > data.imported_labels).then(|| "Tacit’s queue shows hits in random order, without their condition, their author or others’ labels.".into()),
                (data.imported_labels > 0).then(|| format!("Of all labels, {} came from a file. [Say how they were made.]", grouped(data.imported_labels))),
                Some(if doubled.is_empty() {
                    "No hit was labelled by two reviewers, so agreement was not measured.".into()
                } else {
                    format!("On the hits that were labelled twice, Cohen’s kappa and Krippendorff’s alpha were {doubled}. A hit on which reviewers disagreed counted as unsure unless it was adjudicated.")
                }),
                (data.hits_with_ruling > 0).then(|| format!("An adjudicator ruled on {}.", plural(data.hits_with_ruling, "hit"))),
            ]),
        ]
    }

    pub(super) fn models(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for ModelUse {
            model,
            model_id,
            condition,
            settings,
            prompt,
            requests,
        } in &self.data.models
        {
            let (task, prompt_is) = match condition {
                Some(condition) => (
                    format!("captioned photos for “{condition}”"),
                    "Each request held a photo and this prompt",
                ),
                None => (
                    "judged hits".into(),
                    "Each request held the photo and a prompt such as this",
                ),
            };
            blocks.push(Block::Paragraph(format!("The model “{model}” ({model_id}) {task}, in {} with the settings {settings}. {prompt_is}:", plural(*requests, "request"))));
            blocks.push(Block::Prompt(prompt.clone()));
        }
        blocks.extend(self.results.model_notes().map(Block::Paragraph));
        if !self.results.judgings.is_empty() {
            blocks.push(paragraph([
                Some("A model’s verdicts were never counted as labels. For the assisted estimate they sorted the hits into strata, and reviewers’ labels gave the true share of each stratum.".into()),
                self.results.review.has_picked_labels.then(|| format!("[{NOT_RANDOM}]")),
            ]));
        }
        blocks
    }

    pub(super) fn statistics(&self) -> Vec<Block> {
        let results = self.results;
        let hits = results.hits_of_all_conditions();
        let baseline = results
            .baseline
            .filter(|_| !results.comparisons.is_empty())
            .map(|index| results.conditions[index].label());
        let mut sentences = vec![
            Some("True occurrence is the percentage of captions with at least one true hit of a type.".into()),
            (hits.decided() < hits.hits()).then(|| "Where some hits were neither true nor false, it was estimated as the percentage with a hit times the true share of the judged hits.".into()),
            results.conditions.iter().any(|condition| condition.counts.workers.len() > 1).then(|| "Its 95% interval is Wilson’s, with a t quantile, on an effective sample size that allows for clustering by worker. The design effect was raised towards that of an intraclass correlation of 0.2 where few workers wrote that type.".into()),
            results.conditions.iter().any(ConditionResult::has_plain_intervals).then(|| "A condition with a single author has a plain 95% Wilson interval.".into()),
            baseline.map(|baseline| format!("Each condition was compared with “{baseline}”, for each type.")),
        ];
        sentences.extend(results.test_descriptions().into_iter().map(Some));
        sentences.push(Some(format!(
            "All figures were computed with Tacit {}.",
            self.version
        )));
        vec![paragraph(sentences)]
    }
}
