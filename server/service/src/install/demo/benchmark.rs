//! A small drawn benchmark with generated answers, so that the Benchmarks page shows something.

use itertools::iproduct;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::benchmarks::{NewItem, Options};
use tacit_domain::stats::real;
use tacit_formats::benchmarks::answers_file;
use tacit_formats::images::image_files::Found;
use tacit_formats::text::Decoding;
use tacit_imaging::scenes;

use crate::benchmarks::{self, AnswersFile, Description, NewBenchmark};
use crate::{Actor, Core, Result, blocking};

pub const NAME: &str = "generated-counting";

const SCENES: u64 = 20;
/// No thing in a scene has more parts to count.
const HIGHEST_COUNT: usize = 5;

/// A model that does not exist.
struct MadeUpModel {
    label: &'static str,
    compute: &'static str,
    /// It gets a count of zero right this often, and larger counts less often.
    skill: f64,
}

const MODELS: [MadeUpModel; 5] = [
    MadeUpModel {
        label: "Generated: tiny",
        compute: "1e9",
        skill: 0.3,
    },
    MadeUpModel {
        label: "Generated: small",
        compute: "8e9",
        skill: 0.5,
    },
    MadeUpModel {
        label: "Generated: medium",
        compute: "6e10",
        skill: 0.6,
    },
    MadeUpModel {
        label: "Generated: large",
        compute: "4e11",
        skill: 0.7,
    },
    MadeUpModel {
        label: "Generated: huge",
        compute: "3e12",
        skill: 0.85,
    },
];

/// Imports the benchmark and its answers. One that exists is left as it is.
pub async fn add(core: &Core) -> Result<()> {
    if benchmarks::all(core)
        .await?
        .iter()
        .any(|benchmark| benchmark.name.as_str() == NAME)
    {
        return Ok(());
    }
    let actor = Actor::command_line();
    let items = items()?;
    let draw = |scene| Found::in_memory(file_name(scene), scenes::draw(scene));
    let new = NewBenchmark {
        name: NAME.parse()?,
        type_name: "counting".into(),
        items: items.clone(),
        files: blocking(move || (1..=SCENES).map(draw).collect()).await?,
    };
    benchmarks::import(core, &actor, new).await?;

    let benchmark = benchmarks::get(core, NAME).await?;
    let mut rng = StdRng::seed_from_u64(1);
    for model in &MODELS {
        let file = AnswersFile {
            rows: answers_file::read(
                replies(model, &items, &mut rng).as_bytes(),
                &Decoding::default(),
            )?,
            label: model.label.into(),
            description: Description {
                compute: Some(model.compute.into()),
                ..Description::default()
            },
            replaces: false,
        };
        benchmarks::import_answers(core, &actor, &benchmark, file).await?;
    }
    Ok(())
}

fn file_name(scene: u64) -> String {
    format!("scene-{scene:03}.png")
}

/// Makes one item for each thing in each scene. An option's place is its count.
fn items() -> Result<Vec<NewItem>> {
    let item = |(scene, place): (u64, usize)| {
        let thing = scenes::things(scene)[place];
        let texts: Vec<_> = (0..=HIGHEST_COUNT)
            .map(|count| caption(count, thing.counted))
            .collect();
        Ok(NewItem {
            image: file_name(scene),
            options: Options::new(&texts)?,
            gold: thing.count,
        })
    };
    iproduct!(1..=SCENES, 0..3).map(item).collect()
}

fn caption(count: usize, counted: &str) -> String {
    let noun = match count {
        1 => counted
            .replace("boxes", "box")
            .trim_end_matches('s')
            .to_owned(),
        _ => counted.to_owned(),
    };
    // A car has windows too.
    let place = if counted == "windows" {
        " on the house"
    } else {
        ""
    };
    format!("{count} {noun}{place}")
}

/// Writes an answers file for the model.
fn replies(model: &MadeUpModel, items: &[NewItem], rng: &mut StdRng) -> String {
    let mut lines = vec!["item,reply".to_owned()];
    for (position, NewItem { gold, .. }) in items.iter().enumerate() {
        let reply = if rng.random_bool(model.skill * (1.0 - 0.05 * real(*gold))) {
            gold.to_string()
        } else if rng.random_bool(0.05) {
            "There are several.".into()
        } else {
            ((gold + rng.random_range(1..=HIGHEST_COUNT)) % (HIGHEST_COUNT + 1)).to_string()
        };
        lines.push(format!("{position},{reply}"));
    }
    lines.join("\n")
}
