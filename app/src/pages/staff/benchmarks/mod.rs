//! The pages of benchmarks: all of them, one of them, one model on one, a run, and the console.

pub mod benchmark;
pub mod console;
pub mod model;
pub mod overview;
mod parts;
pub mod readings;
pub mod run;
