//! Keeps a job's transactions short, since a worker's save may have to wait for one.
//!
//! A step is one transaction, and does one or more rounds of work. A round cannot be cut short, so it
//! is small. A commit costs much the same however many rounds it has, so a step has as many as fit.

use std::time::{Duration, Instant};

/// How long a round should take, with its share of the commit.
const ROUND: Duration = Duration::from_millis(40);
/// How long a step should take with its commit.
const STEP: Duration = Duration::from_millis(150);
/// This leaves time for a commit that is much slower than the last.
const LONGEST_WORK: Duration = Duration::from_millis(100);

const FEWEST_ROWS: usize = 50;
/// This bounds the round that comes to costly rows after many cheap ones.
const MOST_ROWS: usize = 2_000;

pub(super) struct Pace {
    /// How many rows a round may take.
    pub rows: usize,
    /// For how long the next step may begin further rounds.
    work_time: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            rows: 250,
            work_time: Duration::ZERO,
        }
    }
}

/// The time that one step has had.
pub(super) struct StepTimer {
    began: Instant,
    allowed: Duration,
    rounds: u32,
    /// How long it had taken when it last asked for another round.
    worked: Duration,
}

impl StepTimer {
    /// Tells whether there is time for another round, and counts it if so.
    pub fn begin_round(&mut self) -> bool {
        self.worked = self.began.elapsed();
        let has_time = self.worked < self.allowed;
        self.rounds += u32::from(has_time);
        has_time
    }
}

impl Pace {
    pub fn begin_step(&self) -> StepTimer {
        StepTimer {
            began: Instant::now(),
            allowed: self.work_time,
            rounds: 1,
            worked: Duration::ZERO,
        }
    }

    /// Sets the size of the next step by how long this one took to be committed.
    pub fn after_step(&mut self, step: &StepTimer) {
        self.adjust(step.rounds, step.worked, step.began.elapsed());
    }

    fn adjust(&mut self, rounds: u32, worked: Duration, took: Duration) {
        let micros = took.as_micros().max(1);
        let fitting = self.rows as u128 * (ROUND * rounds).as_micros() / micros;
        let fitting = usize::try_from(fitting).unwrap_or(usize::MAX);
        self.rows = fitting.min(2 * self.rows).clamp(FEWEST_ROWS, MOST_ROWS);
        let growth = STEP.div_duration_f64(took.max(STEP / 2));
        self.work_time = worked.mul_f64(growth).min(LONGEST_WORK);
    }

    /// Starts again from a small step, because the rows of the next kind of work may cost more.
    pub fn restart(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_settle_on_the_target_whatever_a_row_costs() {
        for micros_per_row in [40, 100, 700] {
            let mut pace = Pace::default();
            let took = |pace: &Pace| Duration::from_micros(micros_per_row * pace.rows as u64);
            for _ in 0..5 {
                pace.adjust(1, Duration::ZERO, took(&pace));
            }
            assert!(
                took(&pace).abs_diff(ROUND) < Duration::from_millis(1),
                "{micros_per_row}"
            );
        }
    }

    #[test]
    fn a_step_of_many_rounds_fills_its_time_even_if_the_commit_takes_most_of_it() {
        for (micros_per_row, commit_per_work) in [(5, 0), (20, 1), (20, 4), (300, 1)] {
            let mut pace = Pace::default();
            let mut took = Duration::ZERO;
            for _ in 0..20 {
                let round = Duration::from_micros(micros_per_row * pace.rows as u64);
                let rounds = (1..1_000)
                    .find(|&rounds| round * rounds >= pace.work_time)
                    .unwrap();
                took = round * rounds * (1 + commit_per_work);
                assert!(took <= STEP + ROUND, "{micros_per_row}: {took:?}");
                pace.adjust(rounds, round * rounds, took);
            }
            assert!(took >= LONGEST_WORK, "{micros_per_row}: {took:?}");
        }
    }
}
