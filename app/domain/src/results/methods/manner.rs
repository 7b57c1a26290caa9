//! Speech, lookalikes, and the guesses that measure how well captions single their photo out.

use itertools::Itertools;

use super::{Block, Methods, paragraph};
use crate::lookalikes::Sources;
use crate::speech::figures::SpokenCondition;
use crate::speech::meter::PAUSE_SECONDS;
use crate::speech::recording::TranscriptUse;
use crate::words::{grouped, listed, plural};

impl Methods<'_> {
    pub(super) fn speech(&self) -> Vec<Block> {
        let Some(speech) = self
            .quality
            .speech
            .as_ref()
            .filter(|_| self.results.has_submissions())
        else {
            return Vec::new();
        };
        let awaited = speech.backlog.awaited_captions;
        let general = paragraph([
            Some("The consent text said that the voice might be recorded.".into()),
            Some(speech.check_in_words()),
            Some(format!(
                "The server measured speaking time from the sound’s loudness, with up to {PAUSE_SECONDS} seconds of each pause."
            )),
            (awaited > 0).then(|| {
                format!(
                    "Left out: {} that had yet to be transcribed.",
                    plural(awaited, "spoken caption")
                )
            }),
            speech.backlog.failed_in_words(),
            Some("The data holds the captions, and no recordings or transcripts.".into()),
        ]);
        [general]
            .into_iter()
            .chain(speech.conditions.iter().filter_map(spoken))
            .collect()
    }

    pub(super) fn lookalikes(&self) -> Vec<Block> {
        let of_size = |(among, sources): &(usize, Sources)| {
            let conditions = self
                .spec
                .conditions
                .iter()
                .filter(|spec| spec.manner.among == Some(*among));
            let names = listed(conditions.map(|spec| format!("“{}”", spec.label())));
            let tag = self.spec.settings.lookalikes_by.as_ref();
            paragraph([
                Some(format!(
                    "In {names}, the writer saw their photo marked in a group of {among}, in an order that was drawn for each writer."
                )),
                Some(sources.in_words()),
                tag.map(|tag| format!("The tag was “{tag}”.")),
            ])
        };
        self.data.lookalikes.iter().map(of_size).collect()
    }

    pub(super) fn guessing(&self) -> Vec<Block> {
        let mut blocks = self
            .quality
            .guessed()
            .map(|one| paragraph([one.method(), one.finding()].map(Some)))
            .collect_vec();
        if !blocks.is_empty() {
            blocks.push(Block::Paragraph("No difference between these shares was tested. The data has each guess. [Say how the guessers were recruited and paid.]".into()));
        }
        blocks
    }
}

fn spoken(condition: &SpokenCondition) -> Option<Block> {
    let median = condition.seconds().quantile(0.5)?;
    let transcribers = listed(
        condition
            .captions
            .iter()
            .filter_map(|some| some.transcriber.as_deref())
            .sorted()
            .dedup(),
    );
    let uses = [
        (
            TranscriptUse::Accepted,
            "the transcript, which the worker left as it was",
        ),
        (
            TranscriptUse::Corrected,
            "the transcript as the worker corrected it",
        ),
        (
            TranscriptUse::Typed,
            "wholly or partly what the worker typed after speaking",
        ),
        (
            TranscriptUse::Unseen,
            "wholly or partly a transcript that the worker never saw, and that was not held to the length rule",
        ),
    ];
    let uses = uses.iter().filter_map(|&(one, words)| {
        let captions = condition.with(one);
        (captions > 0).then(|| format!("{words} ({})", grouped(captions)))
    });
    Some(paragraph([
        Some(format!(
            "In “{}”, the median speaking time was {median} seconds.",
            condition.spec.label()
        )),
        (!transcribers.is_empty()).then(|| {
            format!("Recordings were transcribed by {transcribers}, in parts of under 30 seconds.")
        }),
        Some(format!(
            "The caption is {}.",
            uses.collect_vec().join("; or ")
        )),
    ]))
}
