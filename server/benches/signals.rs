//! How often honest captions get a quality signal. `docs/quality.md` gives the figures.
//!
//! Each corpus is dealt at random into batches of ten, as if each batch were one worker's in one study.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use tacit_domain::collect::activity::Inserted;
use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::collect::signals::Signal;
use tacit_domain::stats::real;
use tacit_domain::tasks::caption::signals::{self, Written};
use tacit_formats::corpus::{Caption, Corpus, Sink, Wanted};

const BATCH: usize = 10;

struct Texts(Vec<String>);

impl Sink for Texts {
    fn take(&mut self, caption: &Caption<'_>) {
        self.0.push(caption.example().text);
    }
}

fn main() -> Result<()> {
    let paths = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .collect_vec();
    ensure!(!paths.is_empty(), "name at least one corpus");
    for path in paths {
        let corpus = Corpus {
            files: vec![PathBuf::from(&path)],
            wanted: Wanted::Captions,
            encoding: None,
            threads: 1,
        };
        let (sinks, _) = corpus.scan(|| Texts(Vec::new()), Arc::new(drop))?;
        let mut texts = sinks.into_iter().flat_map(|sink| sink.0).collect_vec();
        texts.shuffle(&mut StdRng::seed_from_u64(14));
        let found = signals_of(&texts.chunks_exact(BATCH).collect_vec());
        let marked = found.iter().filter(|signals| !signals.is_empty()).count();
        let by_signal = found.iter().flatten().map(ToString::to_string).counts();
        println!(
            "{path}: {marked} of {} batches, {:.2}%: {:?}",
            found.len(),
            100.0 * real(marked) / real(found.len()),
            by_signal.into_iter().sorted().collect_vec()
        );
    }
    Ok(())
}

/// Returns each batch's signals. Only those that come from the text can apply.
fn signals_of(batches: &[&[String]]) -> Vec<Vec<Signal>> {
    let mut holders: HashMap<PlainWords, Vec<usize>> = HashMap::new();
    for (place, batch) in batches.iter().enumerate() {
        for caption in batch.iter().map(|text| PlainWords::new(text)).unique() {
            holders.entry(caption).or_default().push(place);
        }
    }
    let of_batch = |(place, batch): (usize, &&[String])| {
        let written = batch.iter().map(|text| Written {
            is_spoken: false,
            text,
            inserted: Inserted::default(),
            was_begun_after_leaving: false,
        });
        let mut found = signals::detect(&written.collect_vec(), Duration::from_hours(1));
        let captions = batch
            .iter()
            .map(|text| PlainWords::new(text))
            .unique()
            .collect_vec();
        let in_common = captions
            .iter()
            .flat_map(|caption| holders[caption].iter().map(move |&other| (other, caption)));
        let by_other = in_common
            .filter(|&(other, _)| other != place)
            .into_group_map();
        found.extend(
            by_other
                .values()
                .any(|common| signals::is_shared_text(common))
                .then_some(Signal::SharedText),
        );
        found
    };
    batches.iter().enumerate().map(of_batch).collect()
}
