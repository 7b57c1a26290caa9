//! Measures how long someone has spoken, from the sound as it arrives.
//!
//! Speech is sound that rises well above the quietest moment of the last second, which a hum or a hiss never does.
//! The meter cannot tell it from music, or from another person's voice.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::SAMPLES_PER_SECOND;

/// Loudness is taken over 25 milliseconds.
pub(super) const FRAME: usize = SAMPLES_PER_SECOND / 40;
const FRAMES_REMEMBERED: usize = SAMPLES_PER_SECOND / FRAME;
/// About 55 dB below full scale. Real workers' speech can peak at only six times this.
const LEAST_LOUDNESS: u32 = 60;
const LEAST_RISE: u32 = 3;
/// Anything shorter is a click.
const SHORTEST_SOUND: usize = 3 * FRAME;
/// Looking and thinking are part of describing, so this much of each pause counts.
pub const PAUSE_SECONDS: usize = 5;
/// Knocks with pauses between them must not pass, so pauses count for at most this many times the speech.
const PAUSE_FOR_EACH_SOUND: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    recent: VecDeque<u32>,
    /// These are all numbers of samples.
    recorded: usize,
    loud_for: usize,
    quiet_for: usize,
    speech: usize,
    pauses: usize,
}

/// Returns the root of the mean square around the mean, which a microphone's offset does not change.
pub(super) fn loudness(frame: &[i16]) -> u32 {
    let count = i64::try_from(frame.len()).unwrap_or(i64::MAX).max(1);
    let mean = frame.iter().map(|&sample| i64::from(sample)).sum::<i64>() / count;
    let squares: i64 = frame
        .iter()
        .map(|&sample| (i64::from(sample) - mean).pow(2))
        .sum();
    u32::try_from((squares / count).isqrt()).unwrap_or(u32::MAX)
}

impl Meter {
    pub fn of(samples: &[i16]) -> Self {
        let mut meter = Self::default();
        meter.add(samples);
        meter
    }

    pub fn add(&mut self, samples: &[i16]) {
        for frame in samples.chunks(FRAME) {
            self.add_frame(frame);
        }
    }

    fn add_frame(&mut self, frame: &[i16]) {
        let loudness = loudness(frame);
        if self.recent.len() == FRAMES_REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(loudness);
        let floor = self.recent.iter().copied().min().unwrap_or(0);
        let is_loud = loudness >= LEAST_LOUDNESS.max(LEAST_RISE * floor);
        self.loud_for = if is_loud {
            self.loud_for + frame.len()
        } else {
            0
        };
        self.recorded += frame.len();
        if self.loud_for >= SHORTEST_SOUND {
            self.speech += frame.len();
            self.quiet_for = 0;
        } else {
            self.quiet_for += frame.len();
            if self.has_speech() && self.quiet_for <= PAUSE_SECONDS * SAMPLES_PER_SECOND {
                self.pauses += frame.len();
            }
        }
    }

    pub fn has_speech(&self) -> bool {
        self.speech > 0
    }

    /// Tells whether it has heard about as much as a few words, which is more than a knock.
    pub fn has_heard_words(&self) -> bool {
        self.speech >= SAMPLES_PER_SECOND / 3
    }

    pub fn recorded_samples(&self) -> usize {
        self.recorded
    }

    pub fn spoken_samples(&self) -> usize {
        self.speech + self.pauses.min(PAUSE_FOR_EACH_SOUND * self.speech)
    }

    /// Returns the time since the last speech, or since the beginning.
    pub fn quiet_seconds(&self) -> usize {
        self.quiet_for / SAMPLES_PER_SECOND
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::speech::generated::{silence, speech};

    fn seconds(samples: &[i16]) -> usize {
        Meter::of(samples).spoken_samples() / SAMPLES_PER_SECOND
    }

    #[test]
    fn quiet_speech_counts_with_its_short_pauses_and_not_with_its_long_ones() {
        assert_eq!(seconds(&speech(21, 100)), 20);
        let with_pauses = [
            silence(9),
            speech(4, 100),
            silence(3),
            speech(4, 100),
            silence(60),
        ];
        assert_eq!(seconds(&with_pauses.concat()), 15);
    }

    #[test]
    fn silence_a_hum_a_hiss_and_clicks_are_no_speech() {
        let mut rng = StdRng::seed_from_u64(1);
        let length = 0..10 * SAMPLES_PER_SECOND;
        let hum: Vec<_> = length
            .clone()
            .map(|at| if at % 320 < 160 { 9_000 } else { -9_000 })
            .collect();
        let hiss: Vec<_> = length
            .clone()
            .map(|_| rng.random_range(-5_000..5_000))
            .collect();
        let clicks: Vec<_> = length
            .map(|at| if at % 8_000 < 100 { 20_000 } else { 0 })
            .collect();
        for sound in [silence(10), hum, hiss, clicks] {
            assert!(!Meter::of(&sound).has_speech());
        }
    }

    #[test]
    fn a_short_sound_every_few_seconds_counts_for_little() {
        let knock = [&speech(1, 9_000)[..3_200], &silence(4)].concat();
        assert!(seconds(&knock.repeat(15)) < 15);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

        #[test]
        fn it_never_counts_more_than_was_recorded_however_the_sound_is_cut(size in 1..9_000_usize, loudness in 0..i16::MAX) {
            let sound = [speech(1, loudness), silence(1)].concat();
            let mut meter = Meter::default();
            sound.chunks(size).for_each(|part| meter.add(part));
            prop_assert_eq!(meter.recorded_samples(), sound.len());
            prop_assert!(meter.spoken_samples() <= sound.len());
        }
    }
}
