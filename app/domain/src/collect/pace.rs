//! How quickly a study's batches are being done, and when the last may be.

use std::time::Duration;

use crate::stats::real;
use crate::{Timestamp, duration};

/// The forecast goes by this many of the latest finishes.
pub const RECENT_FINISHES: usize = 20;
/// Fewer finishes say too little of the pace.
const FEWEST_FINISHES: usize = 3;

#[derive(Clone, Debug)]
pub struct Pace {
    /// The first consent.
    pub began: Timestamp,
    /// When each counted submission was finished, earliest first.
    pub finishes: Vec<Timestamp>,
    pub now: Timestamp,
}

/// How many batches were done by a moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DoneBy {
    pub at: Timestamp,
    pub done: usize,
}

impl Pace {
    /// Estimates how long it takes until this many batches are done in all. The time since the last
    /// finish counts, so the estimate grows while nobody comes.
    pub fn time_until(&self, batches: usize) -> Option<Duration> {
        let done = self.finishes.len();
        if done < FEWEST_FINISHES || done >= batches {
            return None;
        }
        let recent = done.min(RECENT_FINISHES);
        let before_recent = &self.finishes[..done - recent];
        let since = before_recent.last().copied().unwrap_or(self.began);
        let each = duration::between(since, self.now).div_f64(real(recent));
        Some(each.mul_f64(real(batches - done)))
    }

    /// Returns at most `most` of the finishes, evenly spread, of which the last is the latest.
    pub fn points(&self, most: usize) -> Vec<DoneBy> {
        let all = self.finishes.len();
        let count = all.min(most);
        let point = |number: usize| {
            let done = number * all / count;
            DoneBy {
                at: self.finishes[done - 1],
                done,
            }
        };
        (1..=count).map(point).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(finished_at_minutes: impl IntoIterator<Item = u64>, now: u64) -> Pace {
        let at = |minutes| Timestamp::default() + Duration::from_mins(minutes);
        Pace {
            began: at(0),
            finishes: finished_at_minutes.into_iter().map(at).collect(),
            now: at(now),
        }
    }

    #[test]
    fn the_forecast_follows_the_recent_pace_and_grows_in_a_lull() {
        let minutes = |pace: Pace, batches| Some(pace.time_until(batches)?.as_secs() / 60);
        assert_eq!(minutes(pace([10, 20], 20), 10), None);
        assert_eq!(minutes(pace([10, 20, 30], 30), 3), None);
        assert_eq!(minutes(pace([10, 20, 30], 30), 10), Some(70));
        assert_eq!(minutes(pace([10, 20, 30], 60), 10), Some(140));
        assert_eq!(minutes(pace(1_000..=1_020, 1_020), 31), Some(10));
    }

    #[test]
    fn the_points_end_with_the_latest_finish() {
        let done = |pace: Pace| {
            pace.points(4)
                .iter()
                .map(|point| point.done)
                .collect::<Vec<_>>()
        };
        assert_eq!(done(pace(1..=10, 10)), [2, 5, 7, 10]);
        assert_eq!(done(pace(1..=2, 10)), [1, 2]);
        assert_eq!(done(pace([], 10)), [0; 0]);
    }
}
