//! Cuts sound into the parts that a transcriber is sent.
//!
//! Some endpoints drop whatever comes after 30 seconds, with no sign, and Whisper invents words where nobody speaks.

use std::ops::Range;

use super::SAMPLES_PER_SECOND;
use super::meter::{FRAME, loudness};

const FRAMES_PER_SECOND: usize = SAMPLES_PER_SECOND / FRAME;
const LONGEST_PART: usize = 28 * FRAMES_PER_SECOND;
/// A cut is looked for from here on, so that a part has enough words to make sense.
const EARLIEST_CUT: usize = 14 * FRAMES_PER_SECOND;
/// The quietest stretch of this length is taken for a pause between words.
const PAUSE: usize = FRAMES_PER_SECOND / 2;
/// So much is kept on each side of speech, for the soft sounds that the meter misses.
const MARGIN: usize = 2 * FRAMES_PER_SECOND;
/// These are below the meter's, since speech that is too faint to count must still be transcribed.
const LEAST_LOUDNESS: u32 = 15;
const LEAST_RISE: u32 = 2;
const SHORTEST_SOUND: usize = 3;

/// Returns parts of under 30 seconds that hold all the speech, without the middle of long pauses.
pub fn parts(samples: &[i16]) -> Vec<Vec<i16>> {
    let frames = around_speech(samples);
    let levels: Vec<_> = frames
        .iter()
        .map(|(frame, _)| u64::from(loudness(frame)))
        .collect();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    while frames.len() - start > LONGEST_PART {
        let level_at = |cut: &usize| levels[cut - PAUSE / 2..].iter().take(PAUSE).sum::<u64>();
        let latest = start + LONGEST_PART;
        let cut = (start + EARLIEST_CUT..=latest)
            .rev()
            .min_by_key(level_at)
            .unwrap_or(latest);
        ranges.push(start..cut);
        start = cut;
    }
    ranges.push(start..frames.len());
    let parts = ranges.into_iter().map(|range| &frames[range]);
    parts
        .filter(|part| part.iter().any(|&(_, is_speech)| is_speech))
        .map(|part| part.iter().flat_map(|(frame, _)| *frame).copied().collect())
        .collect()
}

/// Lists the frames that may be speech or are near it, and tells of each whether it may be.
fn around_speech(samples: &[i16]) -> Vec<(&[i16], bool)> {
    let levels: Vec<_> = samples.chunks(FRAME).map(loudness).collect();
    let may_be_speech = |index: usize| {
        let around = index.saturating_sub(FRAMES_PER_SECOND + SHORTEST_SOUND)
            ..levels.len().min(index + FRAMES_PER_SECOND);
        let floor = levels[around].iter().copied().min().unwrap_or(0);
        let sound = levels.get(index..index + SHORTEST_SOUND);
        sound.is_some_and(|sound| {
            sound
                .iter()
                .all(|&level| level >= LEAST_LOUDNESS.max(LEAST_RISE * floor))
        })
    };
    let frames: Vec<_> = samples
        .chunks(FRAME)
        .enumerate()
        .map(|(index, frame)| (frame, may_be_speech(index)))
        .collect();
    let is_near_speech = |&index: &usize| {
        let near = index.saturating_sub(MARGIN)..frames.len().min(index + MARGIN);
        frames[near].iter().any(|&(_, is_speech)| is_speech)
    };
    (0..frames.len())
        .filter(is_near_speech)
        .map(|index| frames[index])
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::speech::generated::{silence, speech};

    #[test]
    fn a_cut_falls_in_a_pause_and_silence_is_not_sent() {
        let sound = [
            speech(20, 1_000),
            silence(1),
            speech(20, 2_000),
            silence(90),
        ]
        .concat();
        let loudest: Vec<_> = parts(&sound)
            .iter()
            .map(|part| *part.iter().max().unwrap())
            .collect();
        assert_eq!(loudest, [1_000, 2_000]);
        assert!(!parts(&sound)[1].contains(&1_000));
        assert!(parts(&silence(40)).is_empty());
    }

    #[test]
    fn speech_that_is_too_faint_to_count_is_sent() {
        let sound = [speech(3, 1_000), speech(12, 30)].concat();
        assert_eq!(parts(&sound), [sound]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, ..crate::seeded() })]

        #[test]
        fn the_parts_are_short_and_hold_all_the_speech_in_order(stretches in prop::collection::vec((1..35_usize, 0..9_usize, prop_oneof![20..60_i16, 60..9_000_i16]), 1..4)) {
            let sound: Vec<_> = stretches.iter().flat_map(|&(spoken, pause, loudness)| [speech(spoken, loudness), silence(pause)].concat()).collect();
            let parts = parts(&sound);
            prop_assert!(parts.iter().all(|part| part.len() < 30 * SAMPLES_PER_SECOND));
            let is_sound = |sample: &&i16| **sample != 0;
            prop_assert!(parts.iter().flatten().filter(is_sound).eq(sound.iter().filter(is_sound)));
        }
    }
}
