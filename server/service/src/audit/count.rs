//! Counting a corpus's keywords. It needs no database.

use anyhow::{Result, ensure};
use tacit_domain::audit::{Audit, MAX_SAMPLED_HITS, Reservoir};
use tacit_domain::objects::Tallier;
use tacit_domain::study::lexicon::{Finder, Keyword, Lexicon};
use tacit_domain::words::truncate;
use tacit_formats::corpus::{Caption, Corpus, Findings, Progress, Sink};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::omissions;

/// Lengths up to this are counted in a list, which is quicker than the histogram.
const SHORT: usize = 512;
const LONGEST_SAMPLED_TEXT: usize = 2_000;
/// Each sample has a stream of priorities of its own. A type's is its place in the lexicon.
const STREAM_OF_TEXTS: usize = 1_000;
pub(super) const STREAM_OF_OMISSIONS: usize = 1_001;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub seed: u64,
    /// This many hits of each type are drawn.
    pub size: usize,
}

/// Reads a file of objects. That takes long, so it is done while the corpus is first looked through.
pub type ReadObjects<'a> = &'a (dyn Fn() -> Result<Tallier> + Sync);

/// Counts the captions and their hits. With `objects` it also counts those that they name, and with
/// `sampling` it draws the samples. It fails as soon as the result is no longer wanted.
pub fn count(
    corpus: &Corpus,
    lexicon: &Lexicon,
    objects: Option<ReadObjects<'_>>,
    sampling: Option<Sampling>,
    progress: Progress,
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Result<(Audit, Findings)> {
    let seed = sampling.map(|sampling| sampling.seed);
    let size = sampling.map_or(0, |sampling| sampling.size);
    let largest = MAX_SAMPLED_HITS / lexicon.types.len();
    ensure!(
        size <= largest,
        "with {} types, a sample has at most {largest} hits of each",
        lexicon.types.len()
    );
    let finder = lexicon.finder();
    let counter = || Counter {
        finder: &finder,
        is_wanted,
        seed,
        audit: Audit::new(lexicon, size),
        short: [0; SHORT],
        found: Vec::new(),
    };
    let mut omissions = None;
    let (counters, findings) = if let Some(objects) = objects {
        let (counters, found, findings) =
            omissions::scan(corpus, objects, seed, counter, progress)?;
        omissions = Some(found);
        (counters, findings)
    } else {
        corpus.scan(counter, progress)?
    };
    let mut audit = Audit {
        bad_records: findings.bad_records,
        ..Audit::new(lexicon, size)
    };
    for counter in counters {
        audit
            .words
            .merge(&counter.short.into_iter().enumerate().collect());
        audit.merge(counter.audit)?;
    }
    audit.objects = omissions;
    let first = findings
        .problems
        .first()
        .map(|problem| {
            format!(
                ": {}, {}",
                corpus.files[problem.file].display(),
                problem.message
            )
        })
        .unwrap_or_default();
    ensure!(
        audit.captions() > 0 || audit.bad_records == 0,
        "no caption could be read{first}"
    );
    Reservoir::edit_items(
        audit
            .types
            .iter_mut()
            .map(|count| &mut count.sample)
            .chain(&mut audit.texts)
            .collect(),
        |examples| corpus.find_images(examples),
    )?;
    Reservoir::edit_items(audit.texts.iter_mut().collect(), |examples| {
        // Only the words and the photos matter, and thousands of paths would fill a shard.
        for example in examples {
            example.file.clear();
            example.text = truncate(&example.text, LONGEST_SAMPLED_TEXT).into();
        }
    });
    Ok((audit, findings))
}

/// Returns a random number that is fixed by the seed, the caption and its place. It does not depend on
/// the file's name, so shards give the sample of the whole wherever they lie.
pub(super) fn priority(caption: &Caption<'_>, seed: u64, stream: usize) -> u64 {
    let place = [caption.record, caption.part, stream as u64].map(u64::to_le_bytes);
    xxh3_64_with_seed(
        caption.text.as_bytes(),
        xxh3_64_with_seed(place.as_flattened(), seed),
    )
}

pub(super) fn is_empty(caption: &Caption<'_>, words: usize) -> bool {
    words == 0 && caption.text.trim().is_empty()
}

struct Counter<'a> {
    finder: &'a Finder,
    is_wanted: &'a (dyn Fn() -> bool + Sync),
    seed: Option<u64>,
    audit: Audit,
    short: [usize; SHORT],
    found: Vec<Keyword>,
}

impl Sink for Counter<'_> {
    fn is_wanted(&self) -> bool {
        (self.is_wanted)()
    }

    #[inline]
    fn take(&mut self, caption: &Caption<'_>) {
        let words = self.finder.distinct(caption.text, &mut self.found);
        match self.short.get_mut(words) {
            _ if is_empty(caption, words) => self.audit.empty += 1,
            Some(captions) => *captions += 1,
            None => self.audit.words.add(words, 1),
        }
        if let Some((seed, texts)) = self
            .seed
            .zip(self.audit.texts.as_mut())
            .filter(|_| words > 0)
        {
            texts.offer(priority(caption, seed, STREAM_OF_TEXTS), || {
                caption.example()
            });
        }
        for of_type in self.found.chunk_by(|a, b| a.of_type == b.of_type) {
            let at = of_type[0].of_type;
            let count = &mut self.audit.types[at];
            count.hits += 1;
            for keyword in of_type {
                count.by_keyword[keyword.index] += 1;
            }
            if let Some(seed) = self.seed {
                count
                    .sample
                    .offer(priority(caption, seed, at), || caption.example());
            }
        }
    }
}
