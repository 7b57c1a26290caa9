//! Lengths of time, as people write and read them.

use std::time::Duration;

use crate::Timestamp;
use crate::parse::Invalid;

const LONGEST: Duration = Duration::from_hours(7 * 24);

/// Reads "10m", "10 minutes" or "1h 30m", in whole seconds from one second to a week.
pub fn parse(typed: &str) -> Result<Duration, Invalid> {
    // The text is put in lower case, because to `humantime` a capital M is a month.
    let duration = humantime::parse_duration(&typed.trim().to_lowercase()).map_err(|_| {
        Invalid::value(
            typed,
            "is not a length of time with a unit, such as “10m” or “90s”",
        )
    })?;
    if duration < Duration::from_secs(1) || duration > LONGEST {
        return Err(Invalid::value(
            typed,
            "is not between one second and seven days",
        ));
    }
    Ok(Duration::from_secs(duration.as_secs()))
}

/// Writes a duration as "10m" or "1h 30m", which [`parse`] reads back.
pub fn short(duration: Duration) -> String {
    humantime::format_duration(Duration::from_secs(duration.as_secs())).to_string()
}

/// Writes a duration for a worker, as "45 seconds" or "10 minutes". Minutes are rounded up.
pub fn in_words(duration: Duration) -> String {
    let with_unit =
        |count: u64, unit: &str| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    match duration.as_secs() {
        seconds @ 0..60 => with_unit(seconds, "second"),
        seconds => with_unit(seconds.div_ceil(60), "minute"),
    }
}

/// Returns the time from one moment to another, or zero if the clock was set back between them.
pub fn between(from: Timestamp, to: Timestamp) -> Duration {
    (to - from).to_std().unwrap_or_default()
}

/// Returns the milliseconds as the browser counts them, which is good for 49 days.
pub fn millis(duration: Duration) -> u32 {
    duration.as_millis().try_into().unwrap_or(u32::MAX)
}

/// Rounds up to whole seconds, in the worker's favour.
pub fn whole_seconds(duration: Duration) -> Duration {
    Duration::from_secs(duration.as_secs() + u64::from(duration.subsec_nanos() > 0))
}

pub fn median(mut durations: Vec<Duration>) -> Option<Duration> {
    durations.sort_unstable();
    let above = *durations.get(durations.len() / 2)?;
    let below = durations[(durations.len() - 1) / 2];
    Some((below + above) / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings_and_never_guesses_a_unit() {
        for typed in ["10m", "10M", "10 min", "10 Minutes", "600s", "9m 60s"] {
            assert_eq!(parse(typed), Ok(Duration::from_mins(10)), "{typed}");
        }
        for typed in ["10", "0s", "500ms", "8 days", "-1m", "soon"] {
            assert!(parse(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn the_median_of_an_even_number_lies_between_the_middle_two() {
        let of =
            |seconds: &[u64]| median(seconds.iter().copied().map(Duration::from_secs).collect());
        assert_eq!(of(&[]), None);
        assert_eq!(of(&[9, 1, 2]), Some(Duration::from_secs(2)));
        assert_eq!(of(&[9, 1, 2, 4]), Some(Duration::from_secs(3)));
    }
}
