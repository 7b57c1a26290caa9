//! A second study, of generated captions and labels, so that a newcomer sees review and results at
//! once. No person wrote or judged any of it.

use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::study::{Study, StudyPreset};
use tacit_imaging::scenes::{self, Thing};

use crate::formats::collect::CaptionFile;
use crate::formats::review::read_labels;
use crate::formats::table_writer::{Cell, Dialect, TableWriter};
use crate::formats::text::Decoding;
use crate::service::collect::caption_import;
use crate::service::images::{Candidate, Import};
use crate::service::review::label_import;
use crate::service::{Actor, Core, Result, blocking, study};
use crate::store::Pages;
use crate::store::results::finished::{CaptionRow, Whose};

pub const SLUG: &str = "sample";
const SCENES: u8 = 40;
const PER_WORKER: u8 = 5;
const COUNTS: [&str; 6] = ["no", "one", "two", "three", "four", "five"];

/// For each of the paper's conditions, the chance of a sentence of each type in the paper's lexicon.
const CHANCES: [[f64; 4]; 4] = [
    [0.1, 0.25, 0.05, 0.03],
    [0.25, 0.45, 0.05, 0.03],
    [0.3, 0.5, 0.15, 0.03],
    [0.2, 0.45, 0.6, 0.5],
];

async fn stored_captions(core: &Core, study: &Study) -> Result<Vec<CaptionRow>> {
    let mut conn = core.db.snapshot().await?;
    let mut pages =
        Pages::<CaptionRow>::new(study::selection(&mut conn, study, Whose::Counted, "").await?);
    let mut stored = Vec::new();
    while let Some(page) = pages.next(&mut conn).await? {
        stored.extend(page);
    }
    Ok(stored)
}

/// Makes the study. One that exists is left as it is.
pub async fn study(core: &Core) -> Result<()> {
    let actor = Actor::command_line();
    if study::find(core, SLUG).await?.is_some() {
        return Ok(());
    }
    let set = "sample-scenes".parse()?;
    let candidates = (1..=SCENES.into()).map(Candidate::scene).collect();
    Import::begin(core, &actor, &set, candidates)
        .await?
        .run(drop)
        .await?;

    let mut spec = StudyPreset::Paper.spec(&set, &core.random.completion_code());
    spec.settings.slug = SLUG.parse()?;
    spec.settings.title = "Generated sample data, not a real study".into();
    for condition in &mut spec.conditions {
        condition.has_workers = false;
    }
    let names: Vec<_> = spec
        .conditions
        .iter()
        .map(|condition| condition.name.clone())
        .collect();
    let study = study::create(core, &actor, spec).await?;

    let mut rng = StdRng::seed_from_u64(1);
    let scenes = blocking(|| {
        (1..=SCENES)
            .map(|number| (number, scenes::things(number.into())))
            .collect::<Vec<_>>()
    })
    .await?;
    let mut captions = Vec::new();
    let mut truths = HashMap::new();
    for (name, chances) in names.iter().zip(CHANCES) {
        for (worker, batch) in scenes.chunks(PER_WORKER.into()).enumerate() {
            let workers_factor = rng.random_range(0.6..1.4);
            for (number, things) in batch {
                let (text, truth) = caption(
                    things,
                    chances.map(|chance| chance * workers_factor),
                    &mut rng,
                );
                let image = Candidate::scene((*number).into()).name().to_owned();
                truths.insert((name.clone(), image.clone()), truth);
                captions.push([name.clone(), image, text, format!("{name} {worker}")]);
            }
        }
    }
    caption_import::import(
        core,
        &actor,
        &study,
        CaptionFile::default()
            .read(&csv(["condition", "image", "caption", "worker"], captions)?)?,
        caption_import::CaptionOptions::default(),
    )
    .await?;

    let stored = stored_captions(core, &study).await?;
    let lexicon = Lexicon::paper();
    let mut labels = Vec::new();
    for row in stored {
        let truth = truths[&(row.condition, row.image.name)];
        for (reasoning_type, is_true) in lexicon
            .types
            .iter()
            .zip(truth)
            .filter_map(|(reasoning_type, truth)| Some((reasoning_type, truth?)))
        {
            let mut label = |reviewer: &str, is_true: bool| {
                labels.push([
                    row.id.to_string(),
                    reasoning_type.name.clone(),
                    is_true.to_string(),
                    reviewer.into(),
                ]);
            };
            if rng.random_bool(0.85) {
                label("generator-a", is_true);
                if rng.random_bool(0.5) {
                    label("generator-b", is_true != rng.random_bool(0.06));
                }
            }
        }
    }
    label_import::import(
        core,
        &actor,
        &study,
        read_labels(
            &csv(["caption_id", "type", "label", "reviewer"], labels)?,
            &Decoding::default(),
        )?,
        label_import::Unnamed::Refuse,
    )
    .await
    .map(drop)
}

/// Writes a caption, and says whether its sentence of each type is true, if it has one.
fn caption(
    things: &[Thing; 3],
    chances: [f64; 4],
    rng: &mut StdRng,
) -> (String, [Option<bool>; 4]) {
    let [left, middle, right] = things.map(|thing| thing.name);
    let mut text = format!("A simple drawing of {left}, {middle} and {right} outdoors.");
    let truths = chances.map(|chance| rng.random_bool(chance).then(|| rng.random_bool(0.75)));
    let countable: Vec<_> = things.iter().filter(|thing| thing.count > 1).collect();
    let count = countable
        .choose(rng)
        .map(|thing| (thing.count, thing.counted));
    let sentences = [
        [
            format!("It shows {right} to the left of {middle}."),
            format!("It shows {left} to the left of {middle}."),
        ],
        count.map_or_else(Default::default, |(count, what)| {
            [2 + (count - 1) % 4, count].map(|count| format!("There are {} {what}.", COUNTS[count]))
        }),
        [
            "I can’t say who drew it.".into(),
            "It is not a city street.".into(),
        ],
        [
            "The sky stretches out before the viewer.".into(),
            "It is after dawn, since the sky is light.".into(),
        ],
    ];
    let truths = std::array::from_fn(|at| truths[at].filter(|_| !sentences[at][0].is_empty()));
    for (choices, is_true) in sentences
        .iter()
        .zip(truths)
        .filter_map(|(choices, truth)| Some((choices, truth?)))
    {
        text.extend([" ", &choices[usize::from(is_true)]]);
    }
    (text, truths)
}

fn csv(columns: [&str; 4], rows: Vec<[String; 4]>) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer = TableWriter::new(&mut file, &columns, Dialect::RawCsv)?;
    rows.into_iter()
        .try_for_each(|row| writer.row(&row.map(Cell::Text)))?;
    writer.finish()?;
    Ok(file)
}
