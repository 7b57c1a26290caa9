//! What a study's design can detect, and how many workers it needs.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use tacit_domain::results::Choices;
use tacit_domain::results::power::{Assumptions, Power};
use tacit_domain::stats::permutation::power::Design;
use tacit_domain::study::Study;

use crate::{Core, Error, Result, blocking, study};

/// A simulation is too slow to repeat whenever an Overview refreshes, and depends on the design alone.
static SIMULATED: LazyLock<Mutex<HashMap<Design, Option<usize>>>> = LazyLock::new(Mutex::default);

pub async fn detectable_points(design: Design) -> Result<Option<usize>> {
    let simulated = || SIMULATED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&points) = simulated().get(&design) {
        return Ok(points);
    }
    let points = blocking(move || design.detectable_points()).await?;
    simulated().insert(design, points);
    Ok(points)
}

/// What a researcher asks of a study's power.
#[derive(Clone, Debug)]
pub struct Question {
    pub points: usize,
    /// The short name of a study to take the rates from.
    pub pilot: Option<String>,
    pub type_name: Option<String>,
}

pub async fn of(core: &Core, study: &Study, question: &Question) -> Result<Power> {
    let spec = study::spec(core, study).await?;
    let list = study::plan_checklist(core, study).await?;
    let assumptions = match (&question.pilot, question.type_name.as_deref()) {
        (Some(slug), type_name) => {
            let pilot = super::of(core, &study::get(core, slug).await?, Choices::default()).await?;
            Assumptions::from_pilot(question.points, &spec, &pilot, type_name)?
        }
        (None, Some(_)) => {
            return Err(Error::invalid(
                "a type matters only with a pilot to take its rate from",
            ));
        }
        (None, None) => Assumptions::without_pilot(question.points),
    };
    Ok(blocking(move || Power::new(&spec, &list, assumptions)).await??)
}
