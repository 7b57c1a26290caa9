//! Draws points and fitted lines on logarithmic axes, as SVG.

use svg::Node;
use svg::node::element::{Circle, Group, Path, Title};
use tacit_domain::drawing::fill::Fill;
use tacit_domain::report::{Point, Scatter};
use tacit_domain::stats::real;

use super::chart::{
    finish, headed_document, horizontal_line, line, shortened, text, vertical_line,
};

const WIDTH: f64 = 720.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 56.0;
const BOTTOM: f64 = 376.0;
const KEY_TOP: f64 = BOTTOM + 62.0;
const KEY_COLUMNS: usize = 3;
const MOST_TICKS: usize = 8;
/// A square, a diamond, a cross and four triangles, each from its centre.
const OUTLINES: [&str; 7] = [
    "m-4-4h8v8h-8z",
    "m0-6 6 6-6 6-6-6z",
    "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
    "m0-6 5 9h-10z",
    "m0 6 5-9h-10z",
    "m6 0-9 5v-10z",
    "m-6 0 9 5v-10z",
];

pub fn svg(chart: &Scatter) -> String {
    let ends = chart.lines.iter().flat_map(|trend| [trend.from, trend.to]);
    let points: Vec<_> = chart.dots.iter().map(|dot| dot.point).chain(ends).collect();
    let across = Axis::spanning(points.iter().map(|point| point.x), LEFT, RIGHT);
    let up = Axis::spanning(points.iter().map(|point| point.y), BOTTOM, TOP);
    let place = |point: Point| (across.place(point.x), up.place(point.y));

    let mut document =
        headed_document(&chart.title, 76, &chart.legend).add(axes(chart, &across, &up));
    for trend in &chart.lines {
        let (x1, y1) = place(trend.from);
        let (x2, y2) = place(trend.to);
        let dashes = if trend.is_dashed { "6 4" } else { "none" };
        document.append(
            line(x1, y1, x2, y2)
                .set("stroke", colour(trend.series))
                .set("stroke-width", 1.5)
                .set("stroke-dasharray", dashes),
        );
    }
    for dot in &chart.dots {
        let (x, y) = place(dot.point);
        document.append(marker(x, y, dot.series, dot.is_filled).add(Title::new(dot.label.clone())));
    }
    for (series, name) in chart.series.iter().enumerate() {
        let x = LEFT + 215.0 * real(series % KEY_COLUMNS);
        let y = KEY_TOP + 20.0 * real(series / KEY_COLUMNS);
        document.append(marker(x, y - 4.0, Some(series), true));
        document.append(text(&shortened(name, 26), x + 10.0, y));
    }
    let key_rows = chart.series.len().div_ceil(KEY_COLUMNS);
    finish(document, WIDTH, KEY_TOP - 10.0 + 20.0 * real(key_rows))
}

fn colour(series: Option<usize>) -> String {
    series.map_or("currentColor".into(), |series| {
        Fill::of_series(series).colour.to_string()
    })
}

/// Draws a point. Series of the same colour have different shapes.
fn marker(x: f64, y: f64, series: Option<usize>, is_filled: bool) -> Group {
    let group = Group::new()
        .set("stroke", colour(series))
        .set("stroke-width", 1.5)
        .set("fill", colour(series))
        .set("fill-opacity", u8::from(is_filled));
    let round = series.map_or(0, |series| Fill::of_series(series).round);
    match round.checked_sub(1) {
        None => group.add(Circle::new().set("cx", x).set("cy", y).set("r", 4.5)),
        Some(index) => {
            let outline = OUTLINES[index % OUTLINES.len()];
            group.add(Path::new().set("d", format!("M{x} {y}{outline}")))
        }
    }
}

fn axes(chart: &Scatter, across: &Axis, up: &Axis) -> Group {
    let mut group = Group::new().set("text-anchor", "middle");
    for tick in across.ticks() {
        let x = across.place(tick);
        group.append(vertical_line(x, TOP, BOTTOM).set("stroke-opacity", 0.2));
        group.append(text(&format!("{tick:e}"), x, BOTTOM + 16.0).set("font-size", 11));
    }
    for tick in up.ticks() {
        let y = up.place(tick);
        group.append(horizontal_line(y, LEFT, RIGHT).set("stroke-opacity", 0.2));
        group.append(
            text(&tick.to_string(), LEFT - 6.0, y + 4.0)
                .set("font-size", 11)
                .set("text-anchor", "end"),
        );
    }
    let turned = format!("translate(18 {}) rotate(-90)", f64::midpoint(TOP, BOTTOM));
    group
        .add(horizontal_line(BOTTOM, LEFT, RIGHT))
        .add(vertical_line(LEFT, TOP, BOTTOM))
        .add(text(
            &format!("{} (log scale)", chart.x_label),
            f64::midpoint(LEFT, RIGHT),
            BOTTOM + 38.0,
        ))
        .add(text(&format!("{} (log scale)", chart.y_label), 0.0, 0.0).set("transform", turned))
}

/// A logarithmic axis. `low` and `high` are logarithms to base ten, and the other two are pixels.
struct Axis {
    low: f64,
    high: f64,
    start: f64,
    end: f64,
}

impl Axis {
    fn spanning(values: impl Iterator<Item = f64> + Clone, start: f64, end: f64) -> Self {
        let low = values.clone().fold(f64::MAX, f64::min).log10();
        let high = values.fold(f64::MIN_POSITIVE, f64::max).log10();
        // Without a least margin, a level line would be stretched until it looked steep.
        let margin = ((high - low) * 0.06).max(0.03);
        Self {
            low: low - margin,
            high: high + margin,
            start,
            end,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value.log10() - self.low) / (self.high - self.low);
        ((self.start + share * (self.end - self.start)) * 10.0).round() / 10.0
    }

    /// Returns round numbers on the axis: the roundest of which there are at least three.
    #[expect(clippy::cast_possible_truncation, reason = "exponents are small")]
    fn ticks(&self) -> Vec<f64> {
        let exponents = self.low.floor() as i32..=self.high.floor() as i32;
        let with_mantissas = |tenths: Vec<u8>| -> Vec<f64> {
            // Parsing gives the very number that is printed, which multiplying would not.
            let in_decade = |exponent: i32| {
                tenths
                    .iter()
                    .filter_map(move |tenth| format!("{tenth}e{}", exponent - 1).parse().ok())
            };
            exponents
                .clone()
                .flat_map(in_decade)
                .filter(|tick: &f64| (self.low..=self.high).contains(&tick.log10()))
                .collect()
        };
        let every = |step| (10..100).step_by(step).collect();
        let mut ticks = Vec::new();
        for tenths in [vec![10], vec![10, 20, 50], every(10), every(5), every(1)] {
            ticks = with_mantissas(tenths);
            if ticks.len() >= 3 {
                break;
            }
        }
        let step = ticks.len().div_ceil(MOST_TICKS).max(1);
        ticks.into_iter().step_by(step).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_round_ticks_whether_it_spans_decades_or_a_few_points() {
        let ticks = |low: f64, high: f64| Axis::spanning([low, high].into_iter(), 0.0, 1.0).ticks();
        assert_eq!(ticks(2e9, 3e12), [1e10, 1e11, 1e12]);
        assert_eq!(ticks(22.0, 48.0), [30.0, 40.0, 50.0]);
        assert_eq!(ticks(85.0, 85.0), [80.0, 85.0, 90.0]);
    }
}
