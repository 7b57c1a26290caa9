//! Draws charts as SVG. The same SVG goes into a page, where it takes the page's text colour, and
//! into a file.

use svg::node::element::{Group, Line, Path, Rectangle, Text, Title};
use svg::{Document, Node};
use tacit_domain::drawing::bars::Layout;
use tacit_domain::drawing::fill::Fill;
use tacit_domain::drawing::{Label, Position, Shape};
use tacit_domain::report::Chart;
use tacit_domain::words::truncate;

pub fn svg(chart: &Chart) -> String {
    svg_in(Layout::SCREEN, chart)
}

pub(super) fn svg_in(layout: Layout, chart: &Chart) -> String {
    let drawing = layout.draw(chart);
    let mut document = Document::new().add(Title::new(&chart.title));
    let has_links = drawing
        .shapes
        .iter()
        .any(|shape| matches!(shape, Shape::Link { .. }));
    for shape in drawing.shapes {
        document.append(element(shape));
    }
    // A screen reader would not go into an image for its links.
    let document = sized(document, drawing.width, drawing.height);
    if has_links {
        document.set("role", "group")
    } else {
        document
    }
    .to_string()
}

fn element(shape: Shape) -> Box<dyn Node> {
    match shape {
        Shape::Text(Label {
            text: content,
            position,
            size,
            anchor,
            is_heading,
        }) => {
            let Position { x, y } = rounded(position);
            text(&content, x, y)
                .set("font-size", size.round())
                .set("text-anchor", <&str>::from(anchor))
                .set("font-weight", if is_heading { "bold" } else { "normal" })
                .into()
        }
        Shape::Line {
            from,
            to,
            width,
            is_faint,
        } => {
            let [from, to] = [from, to].map(rounded);
            line(from.x, from.y, to.x, to.y)
                .set("stroke-width", width)
                .set("stroke-opacity", if is_faint { 0.2 } else { 1.0 })
                .into()
        }
        Shape::Rectangle {
            corner,
            width,
            height,
            fill,
        } => rectangle(corner, width, height, fill),
        Shape::Link {
            top,
            width,
            height,
            address,
            name,
        } => {
            let row = Rectangle::new()
                .set("y", tenths(top))
                .set("width", width)
                .set("height", tenths(height))
                .set("fill-opacity", 0);
            svg::node::element::Anchor::new()
                .set("href", address)
                .set("aria-label", name)
                .add(row)
                .into()
        }
        Shape::Diamond { centre, radius } => {
            let Position { x, y } = rounded(centre);
            let r = tenths(radius);
            Path::new()
                .set("d", format!("M{x} {y}m0-{r} {r} {r}-{r} {r}-{r}-{r}z"))
                .into()
        }
    }
}

/// Draws the square that stands for a series beside its name.
pub(super) fn swatch(series: usize) -> String {
    const SIDE: f64 = 12.0;
    let corner = Position { x: 0.0, y: 0.0 };
    rectangle(corner, SIDE, SIDE, Fill::of_series(series)).to_string()
}

fn rectangle(corner: Position, width: f64, height: f64, fill: Fill) -> Box<dyn Node> {
    let Position { x, y } = rounded(corner);
    let rectangle = Rectangle::new()
        .set("x", x)
        .set("y", y)
        .set("width", tenths(width))
        .set("height", tenths(height))
        .set("fill", fill.colour.to_string());
    let Some(stripes) = fill.stripes(corner, width, height) else {
        return rectangle.into();
    };
    let lines = stripes.lines.iter().map(|ends| {
        let [from, to] = ends.map(rounded);
        format!("M{} {}L{} {}", from.x, from.y, to.x, to.y)
    });
    let path = Path::new()
        .set("d", lines.collect::<Vec<_>>().concat())
        .set("stroke", stripes.colour.to_string())
        .set("stroke-width", tenths(stripes.width));
    Group::new().add(rectangle).add(path).into()
}

fn rounded(Position { x, y }: Position) -> Position {
    Position {
        x: tenths(x),
        y: tenths(y),
    }
}

fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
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
    sized(document, width, height).to_string()
}

fn sized(document: Document, width: f64, height: f64) -> Document {
    document
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "system-ui, Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .set("fill", "currentColor")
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
