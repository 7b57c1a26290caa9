//! Draws charts as SVG. The same SVG goes into a page, where it takes the page's text colour, and
//! into a file.

use svg::node::element::{Group, Line, Path, Rectangle, Text, Title};
use svg::{Document, Node};
use tacit_domain::report::{Bar, Chart, Panel};
use tacit_domain::stats::real;
use tacit_domain::words::truncate;

/// These are Okabe and Ito's colours, which colour-blind people can tell apart.
pub(super) const COLOURS: [&str; 7] = [
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#f0e442",
];
const PANEL_WIDTH: f64 = 560.0;
const LABEL_WIDTH: f64 = 140.0;
const PLOT_WIDTH: f64 = 340.0;
const ROW_HEIGHT: f64 = 24.0;
const HEADER_HEIGHT: f64 = 52.0;

/// Draws the chart, with its panels in one or two columns.
pub fn svg(chart: &Chart) -> String {
    let columns = chart.panels.len().clamp(1, 2);
    let ticks = ticks(chart.panels.iter().flat_map(|panel| &panel.bars));

    let mut document = headed_document(&chart.title, 60 * columns, &chart.legend);
    let mut top = HEADER_HEIGHT;
    for row in chart.panels.chunks(columns) {
        for (column, panel) in row.iter().enumerate() {
            let place = format!(
                "translate({} {top})",
                real(column) * PANEL_WIDTH + LABEL_WIDTH
            );
            document.append(draw_panel(panel, &ticks).set("transform", place));
        }
        let most_bars = row.iter().map(|panel| panel.bars.len()).max().unwrap_or(0);
        top += ROW_HEIGHT * (real(most_bars) + 2.5);
    }
    finish(document, PANEL_WIDTH * real(columns), top)
}

/// Begins a drawing with its title, of which `room` characters fit, and its legend.
pub(super) fn headed_document(title: &str, room: usize, legend: &str) -> Document {
    let heading = text(&shortened(title, room), 8.0, 20.0)
        .set("font-weight", "bold")
        .set("font-size", 15);
    Document::new()
        .add(Title::new(title))
        .add(heading)
        .add(text(legend, 8.0, 40.0).set("font-size", 12))
}

/// Gives a drawing its size and its type, and writes it out.
pub(super) fn finish(document: Document, width: f64, height: f64) -> String {
    document
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "system-ui, Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .set("fill", "currentColor")
        .to_string()
}

/// Returns round numbers for the axis, from zero to beyond everything that is drawn.
fn ticks<'a>(bars: impl Iterator<Item = &'a Bar>) -> Vec<f64> {
    let ends = bars.flat_map(|bar| [bar.value, bar.whisker.map(|whisker| whisker.high), bar.mark]);
    let most = ends.flatten().fold(1.0, f64::max);
    let power = 10f64.powf((most / 5.0).log10().floor()).max(1.0);
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|step| 5.0 * step * power >= most)
        .unwrap_or(10.0)
        * power;
    (0..=5)
        .map(|index| f64::from(index) * step)
        .take_while(|tick| tick - step < most)
        .collect()
}

fn draw_panel(panel: &Panel, ticks: &[f64]) -> Group {
    let x = |value: f64| (PLOT_WIDTH * value / ticks[ticks.len() - 1] * 10.0).round() / 10.0;
    let bottom = ROW_HEIGHT * real(panel.bars.len() + 1);
    let mut group =
        Group::new().add(text(&panel.title, 0.0, ROW_HEIGHT - 8.0).set("font-weight", "bold"));
    for &tick in ticks {
        group.append(vertical_line(x(tick), ROW_HEIGHT, bottom).set("stroke-opacity", 0.2));
        group.append(
            text(&tick.to_string(), x(tick), bottom + 15.0)
                .set("text-anchor", "middle")
                .set("font-size", 11),
        );
    }
    for (index, bar) in panel.bars.iter().enumerate() {
        let y = ROW_HEIGHT * (real(index) + 1.5);
        group.append(text(&shortened(&bar.label, 17), -8.0, y + 4.0).set("text-anchor", "end"));
        group.append(text(bar.figure.text(), PLOT_WIDTH + 62.0, y + 4.0).set("text-anchor", "end"));
        if let Some(value) = bar.value {
            let shape = Rectangle::new()
                .set("y", y - 8.0)
                .set("height", 16)
                .set("width", x(value));
            group.append(shape.set("fill", COLOURS[bar.series % COLOURS.len()]));
        }
        if let Some(whisker) = bar.whisker {
            let low = x(whisker.low);
            let high = x(whisker.high);
            for stroke in [
                horizontal_line(y, low, high),
                vertical_line(low, y - 4.0, y + 4.0),
                vertical_line(high, y - 4.0, y + 4.0),
            ] {
                group.append(stroke.set("stroke-width", 1.5));
            }
        }
        if let Some(mark) = bar.mark {
            group.append(Path::new().set("d", format!("M{} {y}m0-6 6 6-6 6-6-6z", x(mark))));
        }
    }
    group
}

pub(super) fn text(content: &str, x: f64, y: f64) -> Text {
    Text::new(content).set("x", x).set("y", y)
}

pub(super) fn horizontal_line(y: f64, left: f64, right: f64) -> Line {
    line(left, y, right, y)
}

pub(super) fn vertical_line(x: f64, top: f64, bottom: f64) -> Line {
    line(x, top, x, bottom)
}

pub(super) fn line(x1: f64, y1: f64, x2: f64, y2: f64) -> Line {
    Line::new()
        .set("x1", x1)
        .set("y1", y1)
        .set("x2", x2)
        .set("y2", y2)
        .set("stroke", "currentColor")
}

/// Cuts the text to `limit` characters, of which the last is then an ellipsis.
pub(super) fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() > limit {
        format!("{}…", truncate(text, limit - 1))
    } else {
        text.into()
    }
}
