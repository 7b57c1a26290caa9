//! Spoken captions: taking their sound in, playing it, and having it transcribed.

pub mod playing;
pub mod receiving;
pub mod transcribing;

/// Each file of sound begins with this many random bytes. No two are then the same, so no worker's file
/// outlives their erasure for being another's too, and nobody can work out its name from a recording.
const PREFIX_BYTES: usize = 16;
