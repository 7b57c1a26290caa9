//! Draws how many batches were done over time, with where the recent pace leads.

use svg::Document;
use svg::node::element::{Path, Title};
use tacit_domain::collect::pace::{DoneBy, Pace};
use tacit_domain::stats::real;
use tacit_domain::words::grouped;
use tacit_domain::{Timestamp, duration};

use super::chart::{finish, horizontal_line, text};

const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 4.0;
const RIGHT: f64 = WIDTH - 4.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = HEIGHT - 24.0;
const MOST_STEPS: usize = 120;

/// Draws from the first consent up to `until`, and on to the likely finish if there is one.
pub fn svg(
    pace: &Pace,
    batches: usize,
    until: Timestamp,
    likely_finish: Option<Timestamp>,
) -> String {
    let end = likely_finish.unwrap_or(until);
    let seconds = |at| duration::between(pace.began, at).as_secs_f64();
    let x =
        |at| LEFT + (RIGHT - LEFT) * (seconds(at) / seconds(end).max(f64::MIN_POSITIVE)).min(1.0);
    let y = |done: usize| BOTTOM - (BOTTOM - TOP) * (real(done) / real(batches.max(1))).min(1.0);

    let step = |DoneBy { at, done }| format!("H{:.1}V{:.1}", x(at), y(done));
    let steps: Vec<_> = pace.points(MOST_STEPS).into_iter().map(step).collect();
    let line = format!("M{LEFT} {BOTTOM}{}H{:.1}", steps.concat(), x(until));
    let moment = |at: Timestamp| at.format("%-d %b, %H:%M").to_string();
    let done = pace.finishes.len();
    let mut document = Document::new()
        .add(Title::new(format!(
            "{} of {} done, over time",
            grouped(done),
            grouped(batches)
        )))
        .add(horizontal_line(TOP, LEFT, RIGHT).set("stroke-opacity", 0.2))
        .add(horizontal_line(BOTTOM, LEFT, RIGHT).set("stroke-opacity", 0.4))
        .add(
            Path::new()
                .set("class", "area")
                .set("d", format!("{line}V{BOTTOM}z")),
        )
        .add(Path::new().set("class", "done").set("d", line))
        .add(text(&format!("All {}", grouped(batches)), LEFT, TOP - 6.0))
        .add(text(&moment(pace.began), LEFT, HEIGHT - 6.0))
        .add(text(&format!("{} UTC", moment(end)), RIGHT, HEIGHT - 6.0).set("text-anchor", "end"));
    if likely_finish.is_some() {
        let ahead = format!("M{:.1} {:.1}L{RIGHT} {TOP}", x(until), y(done));
        document = document.add(Path::new().set("class", "ahead").set("d", ahead));
    }
    finish(document, WIDTH, HEIGHT)
}
