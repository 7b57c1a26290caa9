//! One benchmark with all that has been answered on it.

use itertools::Itertools;

use super::{Answer, Benchmark, Item, ModelAnswers, PersonAnswer, Score, ScoredModel};
use crate::audit::SavedAudit;
use crate::audit::comparison::Row;
use crate::audit::estimate::Estimate;
use crate::id::AnswerSetId;
use crate::parse::{self, Invalid};
use crate::review::reviewer::comparable;
use crate::stats::real;

#[derive(Clone, Debug)]
pub struct BenchmarkResults {
    pub benchmark: Benchmark,
    pub items: Vec<Item>,
    /// Each of these has at least one answer.
    pub models: Vec<ModelAnswers>,
    pub people: Vec<PersonAnswer>,
}

impl BenchmarkResults {
    /// Finds a model's answers by its label, in any letter case.
    pub fn model_labelled(&self, label: &str) -> Result<&ModelAnswers, Invalid> {
        let found = self
            .models
            .iter()
            .find(|answers| comparable(&answers.model.label) == comparable(label));
        found.ok_or_else(|| {
            let labels = self
                .models
                .iter()
                .map(|answers| answers.model.label.as_str());
            parse::unknown(
                label,
                &format!("has no answers to “{}”", self.benchmark.name),
                labels,
            )
        })
    }

    /// Returns the chosen answers if they exist, and else the first model's.
    pub fn base(&self, chosen: Option<AnswerSetId>) -> Option<&ModelAnswers> {
        let found = self
            .models
            .iter()
            .find(|answers| Some(answers.id) == chosen);
        found.or(self.models.first())
    }

    pub fn others_than(&self, base: &ModelAnswers) -> Vec<&ModelAnswers> {
        self.models
            .iter()
            .filter(|other| other.id != base.id)
            .collect()
    }

    /// Returns `None` if the model has not answered this benchmark.
    pub fn score(&self, model: &ScoredModel) -> Option<Score> {
        let answers = self
            .models
            .iter()
            .find(|answers| answers.model.id == model.id)?;
        Some(Score {
            unscored: answers.unscored,
            corrected: answers.corrected,
            ..Score::of(&self.items, &answers.answers)?
        })
    }

    pub fn is_partial(&self, model: &ModelAnswers) -> bool {
        model.answers.len() < self.items.len()
    }

    /// Returns the accuracy of choosing at random.
    pub fn chance(&self) -> f64 {
        let chances = self
            .items
            .iter()
            .map(|item| 1.0 / real(item.options.texts().len()));
        chances.sum::<f64>() / real(self.items.len())
    }

    pub fn images(&self) -> usize {
        self.items.iter().unique_by(|item| &item.image).count()
    }

    /// Lists the answers that chose an option, but not the right one.
    pub fn wrong_answers(&self, model: &ModelAnswers) -> Vec<Answer> {
        let is_wrong = |answer: &Answer| answer.choice.is_some() && !answer.is_right(&self.items);
        model.answers.iter().copied().filter(is_wrong).collect()
    }

    /// Returns how often this benchmark's type occurs in the audit of the model's training data.
    pub(super) fn occurrence_in_training(
        &self,
        model: &ScoredModel,
        audits: &[SavedAudit],
    ) -> Option<Estimate> {
        let audit = audits
            .iter()
            .find(|audit| Some(&audit.name) == model.trained_on.as_ref())?;
        Row::of_audit(audit).estimate(&self.benchmark.type_name)
    }
}
