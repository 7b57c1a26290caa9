//! Prepares photos for workers, and draws the demo's scenes.
//!
//! This is a crate of its own so that debug builds can optimise it. The codecs are generic, so they
//! are compiled with their caller's settings.

mod cmyk;
mod colours;
mod jpeg;
mod prepare;
pub mod scenes;

pub use colours::colours;
pub use prepare::{Error, MAX_PIXELS, MAX_SIDE, Prepared, prepare, upright_size};
