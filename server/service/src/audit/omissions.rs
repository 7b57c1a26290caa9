//! Counting the objects that a corpus's captions name, in the pass that counts their keywords.

use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;
use tacit_domain::audit::Example;
use tacit_domain::objects::{Omissions, Tallier, Tally};
use tacit_domain::words::{MAX_CAPTION_CHARS, clean, truncate};
use tacit_formats::corpus::{Caption, Corpus, Findings, ImageNames, Progress, Sink};
use tacit_formats::records::Column;

use super::count::{ReadObjects, STREAM_OF_OMISSIONS, priority};

struct WithObjects<'a, S> {
    other: S,
    tallier: &'a Tallier,
    images: &'a ImageNames<'a>,
    seed: Option<u64>,
    tally: Tally,
}

impl<S: Sink> Sink for WithObjects<'_, S> {
    const COLUMNS: Option<&'static [Column]> = Some(&[]);

    fn take(&mut self, caption: &Caption<'_>) {
        self.other.take(caption);
        if !caption.text.trim().is_empty() {
            let image = self.images.of(caption);
            let priority = self
                .seed
                .map(|seed| priority(caption, seed, STREAM_OF_OMISSIONS));
            let example = || Example {
                image: truncate(&clean(&image), 2_000).into(),
                text: truncate(caption.text, MAX_CAPTION_CHARS).into(),
                ..caption.example()
            };
            self.tallier
                .add(&mut self.tally, &image, caption.text, priority, example);
        }
    }

    fn is_wanted(&self) -> bool {
        self.other.is_wanted()
    }
}

/// Does as [`Corpus::scan`], and also returns the omissions.
pub(super) fn scan<S: Sink>(
    corpus: &Corpus,
    objects: ReadObjects<'_>,
    seed: Option<u64>,
    new_sink: impl Fn() -> S + Sync,
    progress: Progress,
) -> Result<(Vec<S>, Omissions, Findings)> {
    let (tallier, images) = thread::scope(|scope| {
        let images = scope.spawn(|| ImageNames::read(corpus));
        (
            objects(),
            images.join().unwrap_or_else(|panic| resume_unwind(panic)),
        )
    });
    let (tallier, images) = (&tallier?, &images?);
    let with_objects = || WithObjects {
        other: new_sink(),
        tallier,
        images,
        seed,
        tally: tallier.new_tally(),
    };
    let (sinks, findings) = corpus.scan(with_objects, progress)?;
    let (sinks, by_thread): (Vec<_>, Vec<_>) = sinks
        .into_iter()
        .map(|sink| (sink.other, sink.tally))
        .unzip();
    Ok((sinks, tallier.finish(&by_thread), findings))
}
