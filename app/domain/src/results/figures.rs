//! How rates, intervals and p-values are written in the cells of tables.

use super::rate::{TrueRate, TypeResult, percent};
use crate::report::Figure;
use crate::stats::interval::Interval;

/// Returns what is written before a figure to show that it is an estimate.
fn estimate_mark(is_estimate: bool) -> &'static str {
    if is_estimate { "≈ " } else { "" }
}

/// Writes a p-value for people to read.
pub fn p_figure(p: Option<f64>) -> Figure {
    match p {
        Some(p) if p < 0.001 => Figure::of("< 0.001"),
        p => Figure::real(p, 3),
    }
}

/// Writes a share as a percentage with four decimals, for a program to read.
pub fn precise_percent(share: Option<f64>) -> Figure {
    Figure::real(share.map(|share| 100.0 * share), 4)
}

/// Writes an interval's low end and its high end, for a program to read.
pub fn interval_ends(interval: Option<Interval>) -> [Figure; 2] {
    [
        interval.map(|interval| interval.low),
        interval.map(|interval| interval.high),
    ]
    .map(precise_percent)
}

/// Writes the interval of a difference, whose ends may be negative.
pub fn signed_range(interval: Interval, decimals: usize) -> String {
    format!(
        "{:+.decimals$} to {:+.decimals$}",
        interval.low, interval.high
    )
}

impl TrueRate {
    /// Writes the rate as a percentage, with its interval.
    pub fn figure(self) -> Figure {
        let mark = estimate_mark(self.is_estimate);
        Figure::of(format!("{mark}{}", percent(self.share))).with(self.interval.in_percent())
    }
}

impl TypeResult {
    /// Writes the true rate, or its bounds while it is not known.
    pub(super) fn figure(&self) -> Figure {
        let bound = self.bounds.map(|bounds| {
            if self.has_only_bounds() {
                format!(
                    "between {} and {}",
                    percent(bounds.low),
                    percent(bounds.high)
                )
            } else {
                format!("not yet judged; at most {}", percent(bounds.high))
            }
        });
        let range = self
            .unsure_range
            .map(|range| format!("unsure: {}", range.in_percent()));
        self.true_rate
            .map_or_else(|| Figure::default().with(bound), TrueRate::figure)
            .with(range)
    }
}
