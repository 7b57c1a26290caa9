//! The smallest difference that a study's design can detect.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use tacit_domain::stats::permutation::power::Design;

use crate::{Result, blocking};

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
