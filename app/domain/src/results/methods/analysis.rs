//! What models did, and how the captions were compared.

use super::{Block, Methods, ModelUse, paragraph};
use crate::results::texts::WordResults;
use crate::results::{ConditionResult, Results};
use crate::words::plural;

impl Methods<'_> {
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
                    format!("was asked to caption photos for “{condition}”"),
                    "Each request held a photo and this prompt",
                ),
                None => (
                    "was asked to judge hits of the analysed captions".into(),
                    "Each request held the photo and a prompt such as this",
                ),
            };
            // The schema of structured output is longer than a line, and must be able to break.
            let settings = settings.replace(",\"", ", \"");
            blocks.push(Block::Paragraph(format!("The model “{model}” ({model_id}) {task}, in {} with the settings {settings}. {prompt_is}:", plural(*requests, "request"))));
            blocks.push(Block::Prompt(prompt.clone()));
        }
        blocks.extend(self.results.model_notes().map(Block::Paragraph));
        if !self.results.judgings.is_empty() {
            blocks.push(paragraph([
                Some("Tacit counted none of these verdicts as a label. For the assisted estimate they sorted the hits into strata, and reviewers’ labels gave the true share of each stratum.".into()),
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
        let estimates = vec![
            Some("True occurrence is the percentage of captions with at least one true hit of a type.".into()),
            (hits.decided() < hits.hits()).then(|| "Where some hits were neither true nor false, it was estimated as the percentage with a hit times the true share of a random sample of the hits, which was the labelled front of their random order.".into()),
            (hits.outside_sample.hits() > 0).then(|| format!("That left out {}, which only bounded the rate. Where there was no such sample, only the bounds are given.", plural(hits.outside_sample.hits(), "labelled hit"))),
            results.conditions.iter().any(|condition| condition.counts.workers.len() > 1).then(|| "Its 95% interval is Wilson’s, with a t quantile, on an effective sample size that allows for clustering by worker, by the jackknife. Where few workers wrote that type, the design effect was raised towards that of an intraclass correlation of 0.2, or of up to 0.4 if their numbers of captions differed.".into()),
            results.conditions.iter().any(ConditionResult::has_plain_intervals).then(|| "A condition with a single author has a plain 95% Wilson interval.".into()),
            baseline.map(|baseline| format!("Each condition was compared with “{baseline}”, for each type of which the labels told enough.")),
        ];
        let mut sentences: Vec<_> = results.test_descriptions().into_iter().map(Some).collect();
        sentences.push((!results.efforts.is_empty()).then(|| "Density, in keywords of true hits for each 100 words, was tested in the same way, with an allowance for the sides’ numbers of words. So were length, time and cost, where they are known.".into()));
        let mut further = Vec::new();
        further.push(
            results
                .words
                .as_ref()
                .filter(|words| words.compared > 0)
                .map(|_| WordResults::method()),
        );
        further.extend(results.objects.iter().map(|objects| Some(objects.method())));
        further.push(results.by_tag.as_ref().map(|by| {
            format!(
                "Results are also given by the photos’ “{}”. {}",
                by.tag,
                Results::TAG_TEST
            )
        }));
        further.push(Some(format!(
            "All figures were computed with Tacit {}.",
            self.version
        )));
        let further = further.into_iter().flatten().map(Block::Paragraph);
        let is_said = |sentences: &Vec<Option<String>>| sentences.iter().any(Option::is_some);
        [estimates, sentences]
            .into_iter()
            .filter(is_said)
            .map(paragraph)
            .chain(further)
            .collect()
    }
}
