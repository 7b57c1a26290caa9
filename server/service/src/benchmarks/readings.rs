//! How a model's replies were read, and a researcher's corrections to that.

use tacit_domain::benchmarks::{BenchmarkResults, Correction, ModelAnswers, Reading};
use tacit_store::benchmarks::answers;

use super::lookup;
use crate::{Actor, Core, Error, Result, changes};

/// What a researcher says of one reply.
#[derive(Clone, Copy, Debug)]
pub enum NewReading {
    /// It chose the option that has this place in the file.
    Chose(usize),
    ChoseNone,
    /// Any correction is taken back.
    AsRead,
}

/// Lists the model's answers with their texts, in the order of the items.
pub async fn readings(core: &Core, model: &ModelAnswers) -> Result<Vec<Reading>> {
    Ok(answers::readings(&mut core.db.read().await?, model.id).await?)
}

/// Corrects the reading of the model's reply to an item, and says what was done.
pub async fn correct(
    core: &Core,
    actor: &Actor,
    results: &BenchmarkResults,
    model: &ModelAnswers,
    item: usize,
    reading: NewReading,
) -> Result<String> {
    let options = results
        .items
        .get(item)
        .ok_or_else(|| Error::not_found("item"))?
        .options
        .texts();
    let reply = format!(
        "the reply of “{}” to item {item} of “{}”",
        model.model.label, results.benchmark.name
    );
    let correction = |choice| Correction {
        by: actor.to_string(),
        choice,
    };
    let (correction, action) = match reading {
        NewReading::Chose(choice) => {
            let text = options
                .get(choice)
                .ok_or_else(|| Error::invalid("the item has no such option"))?;
            (
                Some(correction(Some(choice))),
                format!("Read {reply} as “{text}”"),
            )
        }
        NewReading::ChoseNone => (
            Some(correction(None)),
            format!("Read {reply} as choosing no option"),
        ),
        NewReading::AsRead => (None, format!("Went back to Tacit’s own reading of {reply}")),
    };
    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, results.benchmark.id).await?;
    if !answers::correct(&mut tx, model.id, item, correction.as_ref()).await? {
        return Err(Error::conflict(
            "there is no reply to that item, so nothing to read",
        ));
    }
    changes::commit(core, tx, actor, None, action.clone()).await?;
    Ok(format!("{action}."))
}
