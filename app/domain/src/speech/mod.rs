//! Spoken captions: measuring the sound, cutting it for a transcriber, and what a recording makes of its caption.
//!
//! Sound is always one channel of 16-bit samples, which the browser makes itself, so there is no container to read.

pub mod cutting;
pub mod figures;
pub mod meter;
pub mod microphone;
pub mod recording;

/// Speech recognisers are trained on this rate.
pub const SAMPLES_PER_SECOND: usize = 16_000;
/// The limit on one photo's recording. PixMo's workers spoke for a minute or two.
pub const MAX_SECONDS: usize = 600;
/// The limit on how often Record is pressed for one photo.
pub const MAX_TAKES: usize = 200;
/// The limit on the sound in one request. A browser sends two seconds, or ten after a lost connection.
pub const MAX_BYTES_AT_ONCE: usize = 2 * 30 * SAMPLES_PER_SECOND;

/// Reads samples that come with their low byte first.
pub fn samples_in(bytes: &[u8]) -> Vec<i16> {
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(i16::from_le_bytes)
        .collect()
}

/// Generates sound for tests.
#[cfg(test)]
mod generated {
    use super::SAMPLES_PER_SECOND;

    /// Four bursts a second, as syllables are.
    pub fn speech(seconds: usize, loudness: i16) -> Vec<i16> {
        let sample = |at: usize| match (at % 4_000 < 1_200, at % 80 < 40) {
            (true, _) => 0,
            (false, true) => loudness,
            (false, false) => -loudness,
        };
        (0..seconds * SAMPLES_PER_SECOND).map(sample).collect()
    }

    pub fn silence(seconds: usize) -> Vec<i16> {
        vec![0; seconds * SAMPLES_PER_SECOND]
    }
}
