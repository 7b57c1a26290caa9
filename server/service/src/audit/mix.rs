//! A fine-tuning set with a given share of one type, and its control. It needs no database.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde_json::Value;
use tacit_domain::audit::mix::{in_turns, targeted_needed};
use tacit_domain::audit::{Example, Reservoir};
use tacit_domain::study::lexicon::{Finder, Keyword, Lexicon, ReasoningType};
use tacit_domain::words::grouped;
use tacit_formats::audit::training_record::{self, llava_from};
use tacit_formats::corpus::{Caption, Corpus, Findings, Progress, Sink};
use tacit_formats::records::Column;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::count::{is_empty, priority};

pub struct Recipe {
    pub targeted: Corpus,
    pub general: Corpus,
    pub reasoning_type: ReasoningType,
    pub size: usize,
    /// How many of them are to be hits.
    pub hits: usize,
    /// Takes as many targeted examples for each keyword.
    pub is_balanced: bool,
    pub seed: u64,
}

pub struct Mix {
    /// The mix and the control are LLaVA records.
    pub mix: Vec<Value>,
    pub control: Vec<Value>,
    pub control_hits: usize,
    /// How many targeted examples have each keyword as their first in the lexicon.
    pub targeted: Vec<usize>,
    pub targeted_findings: Findings,
    pub general_findings: Findings,
}

/// Draws the mix and its control. The mix's general examples are the first of the control's, so the two
/// differ in nothing else.
pub fn mix(recipe: &Recipe, progress: &Progress) -> Result<Mix> {
    let finder = Lexicon {
        types: vec![recipe.reasoning_type.clone()],
    }
    .finder();
    let keywords = recipe.reasoning_type.keywords.len();
    let draw = |corpus: &Corpus, size, pools, taken: Option<&HashSet<u64>>| {
        let sampler = || Sampler {
            finder: &finder,
            seed: recipe.seed,
            taken,
            pools: vec![Reservoir::new(size); pools],
            found: Vec::new(),
        };
        let (samplers, findings) = corpus.scan(sampler, progress.clone())?;
        let mut all = sampler().pools;
        for sampler in samplers {
            all.iter_mut()
                .zip(sampler.pools)
                .for_each(|(pool, threads_pool)| pool.merge(threads_pool));
        }
        Reservoir::edit_items(all.iter_mut().collect(), |drawn| {
            corpus.find_images(drawn.into_iter().map(|drawn| &mut drawn.example).collect())
        })?;
        anyhow::Ok((all, findings))
    };
    let (general, general_findings) = draw(&recipe.general, recipe.size, 1, None)?;
    let general = general[0].items();
    let taken = general.iter().map(|drawn| drawn.identity).collect();
    let pools = if recipe.is_balanced { keywords } else { 1 };
    let (targeted, targeted_findings) = draw(&recipe.targeted, recipe.hits, pools, Some(&taken))?;
    let targeted = in_turns(&targeted.iter().map(Reservoir::items).collect::<Vec<_>>());
    ensure!(
        general.len() == recipe.size,
        "the general source has only {} examples, too few for the control",
        grouped(general.len())
    );
    let are_hits: Vec<_> = general
        .iter()
        .map(|drawn| drawn.keyword.is_some())
        .collect();
    let targeted = &targeted[..targeted_needed(&are_hits, recipe.hits, targeted.len())?];

    let records = |source: &str, drawn: &[&Drawn]| -> Vec<_> {
        drawn
            .iter()
            .zip(1..)
            .map(|(drawn, number)| llava_from(&drawn.example, &format!("{source}-{number}")))
            .collect()
    };
    let control = records("general", &general);
    let mut mix = [
        &records("targeted", targeted),
        &control[..recipe.size - targeted.len()],
    ]
    .concat();
    mix.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(recipe.seed));
    Ok(Mix {
        mix,
        control,
        control_hits: are_hits.iter().filter(|&&is_hit| is_hit).count(),
        targeted: (0..keywords)
            .map(|at| {
                targeted
                    .iter()
                    .filter(|drawn| drawn.keyword == Some(at))
                    .count()
            })
            .collect(),
        targeted_findings,
        general_findings,
    })
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Drawn {
    example: Example,
    /// The first keyword that the example holds, if it is a hit.
    keyword: Option<usize>,
    /// This hash is the same for the same record in either source.
    identity: u64,
}

struct Sampler<'a> {
    finder: &'a Finder,
    seed: u64,
    /// When the targeted source is read, these are the general examples, which must not come twice.
    taken: Option<&'a HashSet<u64>>,
    /// There is one pool, or one for each keyword if the mix is balanced.
    pools: Vec<Reservoir<Drawn>>,
    found: Vec<Keyword>,
}

impl Sink for Sampler<'_> {
    const COLUMNS: Option<&'static [Column]> = Some(training_record::COLUMNS);

    fn take(&mut self, caption: &Caption<'_>) {
        let words = self.finder.distinct(caption.text, &mut self.found);
        let keyword = self.found.first().map(|keyword| keyword.index);
        let identity = || {
            let parts = [caption.text, caption.image, caption.json];
            parts
                .iter()
                .fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
        };
        let is_wanted = match self.taken {
            Some(taken) => keyword.is_some() && !taken.contains(&identity()),
            None => !is_empty(caption, words),
        };
        if is_wanted {
            let pool = keyword.filter(|_| self.pools.len() > 1).unwrap_or(0);
            let priority = priority(caption, self.seed, self.taken.is_none().into());
            self.pools[pool].offer(priority, || {
                let example = Example {
                    json: caption.json.into(),
                    ..caption.example()
                };
                Drawn {
                    example,
                    keyword,
                    identity: identity(),
                }
            });
        }
    }
}
