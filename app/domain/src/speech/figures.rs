//! What came of a study's speech: its microphone check, its recordings and their transcripts.

use strum::VariantArray;

use super::microphone::MicrophoneOutcome;
use super::recording::TranscriptUse;
use crate::report::{Figure, Grid, Table};
use crate::stats::Histogram;
use crate::study::ConditionSpec;
use crate::words::{grouped, listed, plural};

/// A number of counted captions that are alike in these ways.
#[derive(Clone, Debug)]
pub struct SpokenCaptions {
    pub transcript_use: TranscriptUse,
    pub spoken_seconds: usize,
    pub transcriber: Option<String>,
    pub captions: usize,
}

#[derive(Clone, Debug)]
pub struct SpokenCondition {
    pub spec: ConditionSpec,
    pub captions: Vec<SpokenCaptions>,
}

impl SpokenCondition {
    pub fn seconds(&self) -> Histogram {
        self.captions
            .iter()
            .map(|some| (some.spoken_seconds, some.captions))
            .collect()
    }

    pub fn with(&self, wanted: TranscriptUse) -> usize {
        self.captions
            .iter()
            .filter(|some| some.transcript_use == wanted)
            .map(|some| some.captions)
            .sum()
    }
}

/// The speech that a transcriber has yet to turn into text.
#[derive(Clone, Debug, Default)]
pub struct Backlog {
    /// Finished items that have no caption until it has.
    pub awaited_captions: usize,
    /// Finished items whose transcripts made no caption.
    pub failed_captions: usize,
    /// What the transcriber last said, if it has failed on something that it will be given again.
    pub failure: Option<String>,
}

impl Backlog {
    pub fn failed_in_words(&self) -> Option<String> {
        (self.failed_captions > 0).then(|| {
            format!(
                "No caption came of {}, for want of a transcript that was neither empty nor too long.",
                plural(self.failed_captions, "recording")
            )
        })
    }

    pub fn notice(&self) -> Option<String> {
        let awaited = (self.awaited_captions > 0).then(|| {
            format!(
                "Still to be transcribed, and so in no results or exports yet: {}.",
                plural(self.awaited_captions, "spoken caption")
            )
        });
        let failed = self.failed_in_words().map(|failed| {
            format!(
                "{failed} While there are recordings, “tacit models transcribe” tries them again."
            )
        });
        let failure = self
            .failure
            .as_ref()
            .map(|failure| format!("The transcriber has failed, and is tried again: {failure}."));
        awaited
            .into_iter()
            .chain(failed)
            .chain(failure)
            .reduce(|first, second| format!("{first} {second}"))
    }
}

#[derive(Clone, Debug)]
pub struct SpeechFigures {
    pub conditions: Vec<SpokenCondition>,
    /// Those who agreed to take part, and got no further than the check.
    pub stopped_at_check: Vec<(MicrophoneOutcome, usize)>,
    /// Without ids, someone who comes again cannot be told from a new person.
    pub has_ids: bool,
    pub backlog: Backlog,
}

impl SpeechFigures {
    pub fn check_in_words(&self) -> String {
        let stopped: usize = self.stopped_at_check.iter().map(|(_, people)| people).sum();
        let reasons = self
            .stopped_at_check
            .iter()
            .map(|(outcome, people)| format!("{} {}", grouped(*people), outcome.reason()));
        let others = match stopped {
            0 => "Nobody was lost there.".into(),
            _ if self.has_ids => format!(
                "Another {} agreed to take part and got no further: {}.",
                grouped(stopped),
                listed(reasons)
            ),
            _ => format!(
                "{} ended there: {}. The link was open to anyone, so some of these may have come again.",
                plural(stopped, "visit"),
                listed(reasons)
            ),
        };
        format!(
            "Everyone passed a microphone check before they were assigned to a condition. {others}"
        )
    }

    pub fn table(&self) -> Table {
        let row = |condition: &SpokenCondition| {
            let seconds = condition.seconds();
            let uses = TranscriptUse::VARIANTS
                .iter()
                .map(|&one| Figure::of(condition.with(one)));
            let first = [
                Figure::of(condition.spec.label()),
                Figure::of(seconds.count()),
                Figure::real(seconds.quantile(0.5), 1),
            ];
            first.into_iter().chain(uses).collect()
        };
        let headings = [
            "Captions",
            "Median seconds",
            "Transcript accepted",
            "Corrected",
            "Typed by the worker",
            "Not seen by the worker",
        ];
        Table {
            title: "Spoken captions".into(),
            notes: [self.check_in_words()]
                .into_iter()
                .chain(self.backlog.notice())
                .collect(),
            shown: Grid::new(&["Condition"], headings, self.conditions.iter().map(row)),
            data: None,
        }
    }
}
