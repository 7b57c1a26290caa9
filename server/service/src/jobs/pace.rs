//! Keeps a job's transactions short, and leaves gaps between them for workers' saves.

use std::time::Duration;

/// How long one step should hold the database. A save may wait for about this long.
const TARGET: Duration = Duration::from_millis(50);

const FEWEST_ROWS: usize = 50;
/// This bounds the step that comes to costly rows after many cheap ones.
const MOST_ROWS: usize = 2_000;

pub(super) struct Pace {
    /// How many rows the next step may take.
    pub rows: usize,
    /// How long to leave the database alone before that step.
    pub pause: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            rows: 250,
            pause: Duration::ZERO,
        }
    }
}

impl Pace {
    /// Sets the size of the next step by how long the last one took.
    pub fn after_step(&mut self, took: Duration) {
        let fitting = self.rows as u128 * TARGET.as_micros() / took.as_micros().max(1);
        let fitting = usize::try_from(fitting).unwrap_or(usize::MAX);
        self.rows = fitting.min(2 * self.rows).clamp(FEWEST_ROWS, MOST_ROWS);
        // SQLite keeps no queue among processes. One that finds the database busy tries again
        // after about half as long as it has waited, so a shorter gap could be missed each time.
        self.pause = (took / 2).min(Duration::from_millis(100)) + Duration::from_millis(10);
    }

    /// Starts again from a small step, because the rows of the next kind of work may cost more.
    pub fn restart(&mut self) {
        self.rows = Self::default().rows;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_settle_on_the_target_whatever_a_row_costs() {
        for micros_per_row in [40, 100, 900] {
            let mut pace = Pace::default();
            let took = |pace: &Pace| Duration::from_micros(micros_per_row * pace.rows as u64);
            for _ in 0..5 {
                pace.after_step(took(&pace));
            }
            assert!(
                took(&pace).abs_diff(TARGET) < Duration::from_millis(1),
                "{micros_per_row}"
            );
        }
    }
}
