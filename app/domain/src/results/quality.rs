//! How far a study's captions can be trusted: their checks and guesses, their transcripts, and their writers' quality signals.
//!
//! These figures are apart from [`super::Results`], because a report's data is not enough to work them out again.

use std::collections::{BTreeMap, HashSet};

use strum::VariantArray;

use crate::checks::results::CheckResults;
use crate::collect::signals::Signal;
use crate::parse::Invalid;
use crate::report::{Figure, Grid, Table};
use crate::speech::figures::SpeechFigures;
use crate::study::ConditionSpec;
use crate::tasks::guess::results::{self as guesses, Guessing};
use crate::words::{grouped, listed, plural};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum QualityTable {
    Checks,
    ChecksByWorker,
    Checkers,
    Signals,
    Guesses,
    Speech,
}

#[derive(Clone, Debug, Default)]
pub struct Quality {
    /// Absent until a caption has been checked.
    pub checks: Option<CheckResults>,
    /// One for each condition in which a worker counts.
    pub signals: Vec<ConditionSignals>,
    /// For each study that guesses its photos, newest first: its workers, and then each model.
    pub guesses: Vec<Guessing>,
    /// Absent unless a condition is spoken.
    pub speech: Option<SpeechFigures>,
}

/// A condition's workers whose captions count.
#[derive(Clone, Debug)]
pub struct ConditionSignals {
    pub spec: ConditionSpec,
    pub workers: usize,
    /// The signals of each worker who has any, from all their submissions.
    pub flagged: Vec<HashSet<Signal>>,
}

impl ConditionSignals {
    pub fn with(&self, signal: Signal) -> usize {
        self.flagged
            .iter()
            .filter(|signals| signals.contains(&signal))
            .count()
    }

    pub fn by_name(&self) -> BTreeMap<&'static str, usize> {
        let counts = Signal::VARIANTS
            .iter()
            .map(|&signal| (signal.into(), self.with(signal)));
        counts.filter(|&(_, workers)| workers > 0).collect()
    }
}

impl Quality {
    pub const PASTING_BLOCKED: &str = "Pasting was blocked in browsers that ran scripts.";

    /// Lists the guessers who have answered.
    pub fn guessed(&self) -> impl Iterator<Item = &Guessing> {
        self.guesses
            .iter()
            .filter(|guessing| !guessing.guesses.is_empty())
    }

    /// Says what is missing for want of a transcript, if anything is.
    pub fn untranscribed(&self) -> Option<String> {
        self.speech.as_ref()?.backlog.notice()
    }

    pub fn flagged(&self) -> usize {
        self.signals
            .iter()
            .map(|condition| condition.flagged.len())
            .sum()
    }

    fn signals_found(&self) -> impl Iterator<Item = (Signal, usize)> {
        let with = |signal| {
            self.signals
                .iter()
                .map(|condition| condition.with(signal))
                .sum()
        };
        let counts = Signal::VARIANTS
            .iter()
            .map(move |&signal| (signal, with(signal)));
        counts.filter(|&(_, workers)| workers > 0)
    }

    pub fn table(&self, name: QualityTable) -> Result<Table, Invalid> {
        let checks = self
            .checks
            .as_ref()
            .ok_or_else(|| Invalid("nobody has checked a caption of this study yet".into()));
        Ok(match name {
            QualityTable::Checks => checks?.by_condition(),
            QualityTable::ChecksByWorker => checks?.by_writer(),
            QualityTable::Checkers => checks?.by_checker(),
            QualityTable::Signals => self.signals_table(),
            QualityTable::Guesses if self.guesses.is_empty() => {
                return Err(Invalid(
                    "no study guesses the photos of these captions".into(),
                ));
            }
            QualityTable::Guesses => guesses::table(&self.guesses),
            QualityTable::Speech => {
                let speech = self.speech.as_ref();
                speech
                    .ok_or_else(|| Invalid("no condition of this study is spoken".into()))?
                    .table()
            }
        })
    }

    fn signals_table(&self) -> Table {
        let row = |label: &str, count: &dyn Fn(&ConditionSignals) -> usize| {
            let figures = self
                .signals
                .iter()
                .map(|condition| Figure::of(count(condition)));
            [Figure::of(label)].into_iter().chain(figures).collect()
        };
        let mut rows = vec![
            row("All", &|condition| condition.workers),
            row("With any signal", &|condition| condition.flagged.len()),
        ];
        rows.extend(
            self.signals_found()
                .map(|(signal, _)| row(signal.label(), &|condition| condition.with(signal))),
        );
        Table {
            title: "Quality signals by condition".into(),
            notes: vec![
                "Workers whose captions count. A signal is a reason to look, and excludes nobody."
                    .into(),
            ],
            shown: Grid::new(
                &["Workers"],
                self.signals.iter().map(|condition| condition.spec.label()),
                rows,
            ),
            data: None,
        }
    }

    /// Sums the signals up for the methods and for a datasheet, unless no worker counts.
    pub fn signals_in_words(&self) -> Option<String> {
        let workers: usize = self.signals.iter().map(|condition| condition.workers).sum();
        let all = plural(workers, "worker");
        if self.flagged() == 0 {
            return (workers > 0).then(|| format!("Tacit’s quality signals, such as pasting or haste, flagged none of the {all} whose captions count."));
        }
        let by_condition = self.signals.iter().map(|condition| {
            format!(
                "{} of {} in “{}”",
                grouped(condition.flagged.len()),
                grouped(condition.workers),
                condition.spec.label()
            )
        });
        let by_signal = self
            .signals_found()
            .map(|(signal, workers)| format!("“{}” ({})", signal.label(), grouped(workers)));
        Some(format!(
            "Tacit’s quality signals flagged {} of the {all} whose captions count: {}. The signals were {}. A signal by itself excluded nobody.",
            grouped(self.flagged()),
            listed(by_condition),
            listed(by_signal)
        ))
    }
}
