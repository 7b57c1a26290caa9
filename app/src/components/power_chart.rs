//! Draws power against the number of workers, with what they cost.

use svg::node::element::{Circle, Path, Title};
use svg::{Document, Node};
use tacit_domain::results::power::{Power, Size};
use tacit_domain::stats::permutation::power::POWER;
use tacit_domain::stats::real;
use tacit_domain::words::grouped;

use super::chart::{finish, horizontal_line, text};

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 280.0;
const LEFT: f64 = 48.0;
const RIGHT: f64 = WIDTH - 44.0;
const TOP: f64 = 24.0;
const BOTTOM: f64 = HEIGHT - 62.0;
/// Numbers on the axis that are closer than this would touch.
const LABEL_WIDTH: f64 = 72.0;

pub fn svg(power: &Power) -> String {
    let most = power.curve.last().map_or(1, |size| size.workers);
    let x = |size: &Size| (LEFT + (RIGHT - LEFT) * real(size.workers) / real(most)).round();
    let y = |share: f64| (BOTTOM - (BOTTOM - TOP) * share).round();
    let mut document = Document::new().add(Title::new("Power by the number of workers"));
    for share in [0.0, 0.2, 0.4, 0.6, POWER, 1.0] {
        document.append(horizontal_line(y(share), LEFT, RIGHT).set("stroke-opacity", 0.2));
        document.append(
            text(
                &format!("{:.0}%", 100.0 * share),
                LEFT - 8.0,
                y(share) + 4.0,
            )
            .set("text-anchor", "end"),
        );
    }
    document.append(horizontal_line(y(POWER), LEFT, RIGHT).set("stroke-dasharray", "4 4"));
    let line = power
        .curve
        .iter()
        .map(|size| format!("{} {}", x(size), y(size.power)))
        .collect::<Vec<_>>()
        .join("L");
    document.append(
        Path::new()
            .set("class", "curve")
            .set("d", format!("M{line}")),
    );

    let own = Some(&power.own).filter(|_| !power.is_own_a_bound);
    let mut labelled: Vec<f64> = Vec::new();
    for size in power.needed.iter().chain(own).chain(&power.curve) {
        let is_own = size.workers == power.own.workers;
        document.append(
            Circle::new()
                .set("cx", x(size))
                .set("cy", y(size.power))
                .set("r", if is_own { 6 } else { 3 }),
        );
        if labelled
            .iter()
            .all(|other| (other - x(size)).abs() >= LABEL_WIDTH)
        {
            labelled.push(x(size));
            let cost = size
                .cost
                .map(|cost| power.currency.format(cost))
                .unwrap_or_default();
            for (label, below) in [(grouped(size.workers), 18.0), (cost, 35.0)] {
                document.append(text(&label, x(size), BOTTOM + below).set("text-anchor", "middle"));
            }
        }
    }
    document.append(text(
        "Workers in all. The large dot is the study as it is set up.",
        LEFT,
        HEIGHT - 4.0,
    ));
    finish(document, WIDTH, HEIGHT)
}
