//! A paper's methods section, filled in from a study's data. It says only what the data shows.

pub mod amendments;
mod analysis;
mod attrition;
mod collection;
mod manner;
mod pay;
mod plan;
pub mod questions;
mod review;

pub use review::LabelCounts;

use super::Results;
use super::quality::Quality;
use crate::change::amendment::DatedAmendment;
use crate::lookalikes::Sources;
use crate::pay::payroll::Payroll;
use crate::study::StudySpec;

pub struct Section {
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Paragraph(String),
    /// This is what people were shown, in Markdown.
    Quotation(String),
    /// This is what a model was sent, to the letter.
    Prompt(String),
}

/// Makes a paragraph of the sentences that apply.
fn paragraph(sentences: impl IntoIterator<Item = Option<String>>) -> Block {
    Block::Paragraph(
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// What one model did for one condition, or as a judge.
#[derive(Clone, Debug)]
pub struct ModelUse {
    pub model: String,
    pub model_id: String,
    /// This is absent for judging.
    pub condition: Option<String>,
    /// These are the request's other parameters, as JSON.
    pub settings: String,
    /// This is the prompt of its first request.
    pub prompt: String,
    pub requests: usize,
}

/// What is counted while a report's data is written.
#[derive(Clone, Debug, Default)]
pub struct DataCounts {
    pub photos: usize,
    pub labels: LabelCounts,
    pub models: Vec<ModelUse>,
    pub respondents: questions::Respondents,
    /// For each number of photos that some condition's writers saw.
    pub lookalikes: Vec<(usize, Sources)>,
    /// The counted captions whose photo lacked a tag that their instructions took a text from.
    pub without_tag_text: usize,
}

pub struct Methods<'a> {
    pub spec: &'a StudySpec,
    pub results: &'a Results,
    pub quality: &'a Quality,
    pub payroll: &'a Payroll,
    pub data: &'a DataCounts,
    pub amendments: &'a [DatedAmendment],
    /// This is Tacit's version.
    pub version: &'a str,
}

impl Methods<'_> {
    fn questions(&self) -> Vec<Block> {
        let paragraphs = questions::summed_up(self.spec, &self.data.respondents);
        paragraphs.into_iter().map(Block::Paragraph).collect()
    }

    fn quality(&self) -> Vec<Block> {
        let no_pasting =
            (self.spec.settings.block_pasting).then(|| Quality::PASTING_BLOCKED.into());
        let signals = self
            .quality
            .signals_in_words()
            .map(|signals| paragraph([Some(signals), no_pasting]));
        let checks = self.quality.checks.as_ref().map(|checks| {
            let limit = "The results are of the captions as they were written, whatever their checks said, and the data does not hold the checks.";
            paragraph([checks.finding(), checks.method(), limit.into()].map(Some))
        });
        signals.into_iter().chain(checks).collect()
    }

    /// Returns the sections that have anything to say.
    pub fn sections(&self) -> Vec<Section> {
        let sections = [
            ("Design", self.design()),
            ("Plan", self.plan()),
            ("Instructions", self.instructions()),
            ("Speech", self.speech()),
            ("Lookalikes", self.lookalikes()),
            ("Recruitment", self.recruitment()),
            ("Questions to workers", self.questions()),
            ("Pay", self.pay()),
            ("Attrition and exclusions", self.attrition()),
            ("Quality control", self.quality()),
            ("Guessing the photo", self.guessing()),
            ("Review and agreement", self.review()),
            (
                "Changes after the first caption",
                amendments::blocks(self.amendments),
            ),
            ("Models and prompts", self.models()),
            ("Statistics", self.statistics()),
        ];
        sections
            .into_iter()
            .filter(|(_, blocks)| !blocks.is_empty())
            .map(|(title, blocks)| Section { title, blocks })
            .collect()
    }
}
