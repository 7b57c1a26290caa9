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
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::count::{is_empty, priority};
use crate::formats::audit::training_record::llava_from;
use crate::formats::corpus::{Caption, Corpus, Findings, Progress, Sink};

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
    /// LLaVA records.
    pub mix: Vec<Value>,
    pub control: Vec<Value>,
    pub control_hits: usize,
    /// How many targeted examples have each keyword as their first in the lexicon.
    pub targeted: Vec<usize>,
    /// Of the targeted source and of the general one.
    pub findings: [Findings; 2],
}

/// The mix's general examples are the first of the control's, so the two differ in nothing else.
pub fn mix(recipe: &Recipe, progress: &Progress) -> Result<Mix> {
    let finder = Lexicon {
        types: vec![recipe.reasoning_type.clone()],
    }
    .finder();
    let keywords = recipe.reasoning_type.keywords.len();
    let draw = |corpus: &Corpus, size, pools, taken: Option<&HashSet<u64>>| {
        let drawer = || Drawer {
            finder: &finder,
            seed: recipe.seed,
            taken,
            pools: vec![Reservoir::new(size); pools],
            found: Vec::new(),
        };
        let (drawers, findings) = corpus.scan(drawer, progress.clone())?;
        let mut all = drawer().pools;
        for drawer in drawers {
            all.iter_mut()
                .zip(drawer.pools)
                .for_each(|(all, own)| all.merge(own));
        }
        Reservoir::change(all.iter_mut().collect(), |drawn| {
            let mut examples: Vec<_> = drawn.into_iter().map(|drawn| &mut drawn.example).collect();
            Corpus::find_records(&mut examples)?;
            Corpus::find_images(examples)
        })?;
        anyhow::Ok((all, findings))
    };
    let (general, of_general) = draw(&recipe.general, recipe.size, 1, None)?;
    let general = general[0].items();
    let taken = general.iter().map(|drawn| drawn.identity).collect();
    let pools = if recipe.is_balanced { keywords } else { 1 };
    let (targeted, of_targeted) = draw(&recipe.targeted, recipe.hits, pools, Some(&taken))?;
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
        findings: [of_targeted, of_general],
    })
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Drawn {
    example: Example,
    /// Its first, if it is a hit.
    keyword: Option<usize>,
    /// The same for the same record in either source.
    identity: u64,
}

struct Drawer<'a> {
    finder: &'a Finder,
    seed: u64,
    /// For the targeted source, the general examples, which the mix must not hold twice.
    taken: Option<&'a HashSet<u64>>,
    /// One, or one for each keyword.
    pools: Vec<Reservoir<Drawn>>,
    found: Vec<Keyword>,
}

impl Sink for Drawer<'_> {
    fn take(&mut self, caption: &Caption<'_>) {
        let words = self.finder.distinct(caption.text, &mut self.found);
        let keyword = self.found.first().map(|keyword| keyword.index);
        let identity = || {
            let parts = [caption.text, caption.image, caption.json];
            // A Parquet row comes as its text alone, and many answers are just "2".
            let row = if caption.is_text_alone() {
                caption.record
            } else {
                0
            };
            parts
                .iter()
                .fold(row, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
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
