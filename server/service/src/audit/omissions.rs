//! Counting the objects that a corpus's captions name, in the pass that counts their keywords.

use anyhow::Result;
use tacit_domain::objects::{Omissions, Tallier, Tally};
use tacit_formats::corpus::{Caption, Corpus, Findings, ImageNames, Progress, Sink};
use tacit_formats::records::Column;

struct WithObjects<'a, S> {
    other: S,
    tallier: &'a Tallier,
    images: &'a ImageNames<'a>,
    tally: Tally,
}

impl<S: Sink> Sink for WithObjects<'_, S> {
    const COLUMNS: Option<&'static [Column]> = Some(&[]);

    fn take(&mut self, caption: &Caption<'_>) {
        self.other.take(caption);
        if !caption.text.trim().is_empty() {
            self.tallier
                .add(&mut self.tally, &self.images.of(caption), caption.text);
        }
    }

    fn is_wanted(&self) -> bool {
        self.other.is_wanted()
    }
}

/// Does as [`Corpus::scan`], and also returns the omissions.
pub(super) fn scan<S: Sink>(
    corpus: &Corpus,
    tallier: &Tallier,
    new_sink: impl Fn() -> S + Sync,
    progress: Progress,
) -> Result<(Vec<S>, Omissions, Findings)> {
    let images = &ImageNames::read(corpus)?;
    let with_objects = || WithObjects {
        other: new_sink(),
        tallier,
        images,
        tally: tallier.new_tally(),
    };
    let (sinks, findings) = corpus.scan(with_objects, progress)?;
    let (sinks, by_thread): (Vec<_>, Vec<_>) = sinks
        .into_iter()
        .map(|sink| (sink.other, sink.tally))
        .unzip();
    Ok((sinks, tallier.finish(&by_thread), findings))
}
