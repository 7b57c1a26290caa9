//! The statistics behind the results. `docs/review.md` gives the methods.

pub mod interval;
pub mod power;

/// A count as a real number. Counts here are far below 2^53, where this stops being exact.
#[expect(clippy::cast_precision_loss)]
pub fn real(count: usize) -> f64 {
    count as f64
}
