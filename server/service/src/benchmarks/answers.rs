//! Importing a model's answers from a file.

use tacit_domain::benchmarks::{Benchmark, GivenAnswer, Reading, ScoredModel, parse_label};
use tacit_domain::id::ScoredModelId;
use tacit_domain::jobs::JobReport;
use tacit_domain::words::{grouped, plural};
use tacit_formats::benchmarks::answers_file::{self, AnswerRows};
use tacit_store::Conn;
use tacit_store::benchmarks::{answers, items, scored_models};

use super::description::Description;
use super::lookup;
use super::removal::require_no_run;
use crate::{Actor, Core, Error, Result, blocking, changes};

pub struct AnswersFile {
    pub rows: AnswerRows,
    pub label: String,
    pub description: Description,
    /// The file takes the place of all the model's answers to the benchmark, and does not add to them.
    pub replaces: bool,
}

const HOW_TO_REPLACE: &str =
    "Give another label, or choose to replace them (on the command line, with --replace)";

pub async fn import_answers(
    core: &Core,
    actor: &Actor,
    benchmark: &Benchmark,
    file: AnswersFile,
) -> Result<JobReport> {
    let AnswersFile {
        rows,
        label,
        description,
        replaces,
    } = file;
    let label = parse_label(&label)?;
    if ["chance", "people"].contains(&label.to_lowercase().as_str()) {
        return Err(Error::invalid(
            "chance and people have a row of their own; give the model another label",
        ));
    }
    let all_items = items::all(&mut core.db.read().await?, benchmark.id).await?;
    let given = blocking(move || answers_file::check(rows, &all_items)).await??;

    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, benchmark.id).await?;
    let model = scored_models::find_or_add(&mut tx, &label).await?;
    require_no_run(&mut tx, Some(&label)).await?;
    let earlier_description = described(&mut tx, model).await?;
    description.store(&mut tx, model).await?;
    let is_described_anew =
        earlier_description.is_some() && earlier_description != described(&mut tx, model).await?;
    let sets = answers::sets(&mut tx).await?;
    let mut kept = Vec::new();
    let mut removed = 0;
    if let Some(earlier) = sets
        .iter()
        .find(|set| set.benchmark == benchmark.id && set.model.id == model)
    {
        kept = answers::readings(&mut tx, earlier.id).await?;
        if replaces || !earlier.has_answers {
            removed = std::mem::take(&mut kept).len();
            answers::delete_set(&mut tx, earlier.id).await?;
        } else if earlier.model_id.is_some() {
            return Err(Error::conflict(format!(
                "“{label}” has answers to this benchmark from a run. {HOW_TO_REPLACE}"
            )));
        }
    }
    let new = new_among(&given, &kept, &label)?;
    let set = answers::find_or_add_set(&mut tx, benchmark.id, model, None).await?;
    answers::put(&mut tx, set, &new).await?;

    let mut text = format!(
        "Imported {} of “{label}” to “{}”",
        plural(new.len(), "answer"),
        benchmark.name
    );
    if removed > 0 {
        text = format!("{text}, in place of {}", grouped(removed));
    } else if new.len() < given.len() {
        text = format!(
            "{text}; already there: {}",
            grouped(given.len() - new.len())
        );
    }
    changes::commit(core, tx, actor, None, text.clone()).await?;

    let answered = kept.len() + new.len();
    let refused = given
        .iter()
        .filter(|given| !given.outcome.is_scored())
        .count();
    let unreadable = given
        .iter()
        .filter(|given| given.answer.choice.is_none() && given.outcome.is_scored())
        .count();
    let warnings = [ is_described_anew.then(|| format!("This changed the compute, group or training data of “{label}” on all benchmarks.")),
        (answered < benchmark.item_count).then(|| {
            format!(
                "The run is partial: {} of {} items.",
                grouped(answered),
                grouped(benchmark.item_count)
            )
        }),
        (refused > 0).then(|| {
            format!("Not scored, since the model refused, so that the run is partial: {}.", plural(refused, "item"))
        }),
        (unreadable > 0).then(|| {
            format!(
                "Counted as wrong, since the reply is empty or names no one option, or the scores are tied: {}.",
                plural(unreadable, "answer")
            )
        }),
    ];
    Ok(JobReport::new(format!("{text}.")).with_warnings(warnings.into_iter().flatten()))
}

/// Returns the model as it is described, if it has answers already.
async fn described(conn: &mut Conn, model: ScoredModelId) -> Result<Option<ScoredModel>> {
    Ok(scored_models::all(conn)
        .await?
        .into_iter()
        .find(|stored| stored.id == model))
}

/// Returns the answers to items that have none. It refuses if any other differs from the stored one.
fn new_among(given: &[GivenAnswer], stored: &[Reading], label: &str) -> Result<Vec<GivenAnswer>> {
    let mut new = Vec::new();
    let mut differing = 0;
    for given in given {
        match stored.binary_search_by_key(&given.answer.item, |reading| reading.item) {
            Ok(place) => {
                let earlier = &stored[place];
                let is_same = earlier.read_as == given.answer.choice
                    && earlier.outcome.is_scored() == given.outcome.is_scored();
                differing += usize::from(!is_same);
            }
            Err(_) => new.push(given.clone()),
        }
    }
    if differing > 0 {
        return Err(Error::conflict(format!(
            "“{label}” already has answers to this benchmark, and the file differs from them on {}. {HOW_TO_REPLACE}",
            plural(differing, "item")
        )));
    }
    Ok(new)
}
