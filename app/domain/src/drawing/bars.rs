//! Lays a chart out as panels of horizontal bars. A long name takes more lines, and is never cut off.

use std::ops::Range;

use itertools::Itertools;

use super::fill::Fill;
use super::{Anchor, Drawing, Label, Position, Shape};
use crate::report::{Bar, Chart, Panel};
use crate::stats::real;

/// Text is wrapped as if each character were this many times as wide as the type is high.
const CHARACTER_WIDTH: f64 = 0.6;
const LINE_HEIGHT: f64 = 1.25;
/// A figure such as "≈ 100.0" needs this many times the height of the type.
const FIGURE_WIDTH: f64 = 4.4;
/// A panel's title and its axis need at most this many times the height of the type.
const ROOM_AROUND_BARS: f64 = 9.0;

/// The room that a chart has.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    width: f64,
    font_size: f64,
    /// The bars' names wrap after this many characters.
    name_characters: usize,
    panels_in_row: usize,
    has_title: bool,
}

impl Layout {
    /// This is in pixels.
    pub const SCREEN: Self = Self {
        width: 1144.0,
        font_size: 13.0,
        name_characters: 26,
        panels_in_row: 4,
        has_title: true,
    };
    /// In pixels, for a phone.
    pub const NARROW_SCREEN: Self = Self {
        width: 340.0,
        name_characters: 12,
        panels_in_row: 1,
        ..Self::SCREEN
    };
    /// This is in points, and 7.7 cm wide. A paper has the title in the figure's caption.
    pub const COLUMN: Self = Self {
        width: 218.0,
        font_size: 7.0,
        name_characters: 13,
        panels_in_row: 2,
        has_title: false,
    };
    /// In points, and 17 cm wide.
    pub const PAGE: Self = Self {
        width: 482.0,
        font_size: 7.5,
        name_characters: 22,
        panels_in_row: 4,
        has_title: false,
    };

    pub fn draw(self, chart: &Chart) -> Drawing {
        let whole = self.draw_in_parts(chart, f64::INFINITY).pop();
        whole.unwrap_or_default()
    }

    /// Draws the chart on one scale, in as many parts as it takes for none to be above `tallest`.
    pub fn draw_in_parts(self, chart: &Chart, tallest: f64) -> Vec<Drawing> {
        let bars = || chart.panels.iter().flat_map(|panel| &panel.bars);
        let longest_name = bars()
            .map(|bar| textwrap::core::display_width(&bar.label))
            .max()
            .unwrap_or(0);
        let mut canvas = Canvas {
            layout: self,
            names_width: self.font_size
                * (CHARACTER_WIDTH * real(longest_name.min(self.name_characters)) + 0.5),
            ticks: ticks(bars()),
            top: 0.0,
            shapes: Vec::new(),
        };
        if self.has_title {
            canvas.add_paragraph(&chart.title, true);
            canvas.add_paragraph(&chart.legend, false);
        }
        // Panels side by side share one column of names.
        let names = |panel: &Panel| panel.bars.iter().map(|bar| bar.label.clone()).collect_vec();
        let columns = if chart.panels.iter().map(names).all_equal() {
            chart.panels.len().clamp(1, self.panels_in_row)
        } else {
            1
        };
        let mut parts = Vec::new();
        for row in chart.panels.chunks(columns) {
            for bars in self.bar_groups(&row[0].bars, tallest - ROOM_AROUND_BARS * self.font_size) {
                let (top, shapes) = (canvas.top, canvas.shapes.len());
                canvas.add_row(row, bars.clone(), columns);
                if canvas.top > tallest && shapes > 0 {
                    canvas.top = top;
                    canvas.shapes.truncate(shapes);
                    parts.push(canvas.take_drawing());
                    canvas.add_row(row, bars, columns);
                }
            }
        }
        parts.push(canvas.take_drawing());
        parts
    }

    /// Returns the height of a bar whose name has this many lines.
    fn bar_height(self, lines: usize) -> f64 {
        self.font_size * (LINE_HEIGHT * real(lines) + 0.35)
    }

    /// Cuts the bars into runs that fit in `room`.
    fn bar_groups(self, bars: &[Bar], room: f64) -> Vec<Range<usize>> {
        let mut groups = Vec::new();
        let (mut start, mut used) = (0, 0.0);
        for (index, bar) in bars.iter().enumerate() {
            let height = self.bar_height(wrap_at(&bar.label, self.name_characters).len());
            if used + height > room && index > start {
                groups.push(start..index);
                (start, used) = (index, 0.0);
            }
            used += height;
        }
        groups.push(start..bars.len());
        groups
    }
}

/// A drawing that grows downwards.
struct Canvas {
    layout: Layout,
    names_width: f64,
    ticks: Vec<f64>,
    /// All above this is drawn.
    top: f64,
    shapes: Vec<Shape>,
}

/// Where one panel's scale begins, and how long it is.
#[derive(Clone, Copy)]
struct Scale {
    left: f64,
    length: f64,
    highest: f64,
}

impl Scale {
    fn x(self, value: f64) -> f64 {
        self.left + self.length * value / self.highest
    }
}

impl Canvas {
    /// Ends the drawing, and begins the next.
    fn take_drawing(&mut self) -> Drawing {
        Drawing {
            width: self.layout.width,
            height: std::mem::take(&mut self.top).ceil(),
            shapes: std::mem::take(&mut self.shapes),
        }
    }

    fn add_paragraph(&mut self, text: &str, is_heading: bool) {
        let lines = wrap(text, self.layout.width, self.layout.font_size);
        self.top += self.add_lines(
            &lines,
            Position {
                x: 0.0,
                y: self.top,
            },
            is_heading,
        );
    }

    /// Adds lines of text below `corner`, and returns their height.
    fn add_lines(&mut self, lines: &[String], corner: Position, is_heading: bool) -> f64 {
        let size = self.layout.font_size;
        for (index, line) in lines.iter().enumerate() {
            let y = corner.y + size * (LINE_HEIGHT * real(index) + 1.0);
            self.shapes.push(Shape::Text(Label {
                text: line.clone(),
                position: Position { y, ..corner },
                size,
                anchor: Anchor::Start,
                is_heading,
            }));
        }
        size * LINE_HEIGHT * real(lines.len())
    }

    fn add_row(&mut self, panels: &[Panel], bars: Range<usize>, columns: usize) {
        let size = self.layout.font_size;
        let panel_width = (self.layout.width - self.names_width) / real(columns);
        // A panel begins with its figures, which then stand beside their own bars and no others.
        let figures_width = FIGURE_WIDTH * size;
        let length = panel_width - figures_width - size;
        let scale = |column| Scale {
            left: self.names_width + panel_width * real(column) + figures_width,
            length,
            highest: self.ticks[self.ticks.len() - 1],
        };
        let scales = (0..panels.len()).map(scale).collect_vec();

        self.top += 0.5 * size;
        let mut heading_height: f64 = 0.0;
        for (panel, scale) in panels.iter().zip(&scales) {
            let corner = Position {
                x: scale.left,
                y: self.top,
            };
            heading_height = heading_height.max(self.add_lines(
                &wrap(&panel.title, length + size, size),
                corner,
                true,
            ));
        }
        self.top += heading_height + 0.2 * size;

        let names = panels[0].bars[bars.clone()]
            .iter()
            .map(|bar| wrap_at(&bar.label, self.layout.name_characters))
            .collect_vec();
        let layout = self.layout;
        let height_of = |name: &Vec<String>| layout.bar_height(name.len());
        let bottom = self.top + names.iter().map(height_of).sum::<f64>();
        for &scale in &scales {
            self.add_axis(scale, bottom);
        }
        for (index, name) in bars.zip(&names) {
            self.add_lines(
                name,
                Position {
                    x: 0.0,
                    y: self.top + 0.15 * size,
                },
                false,
            );
            for (panel, &scale) in panels.iter().zip(&scales) {
                self.add_bar(&panel.bars[index], scale, self.top + height_of(name) / 2.0);
            }
            let Bar { link, label, .. } = &panels[0].bars[index];
            self.shapes.extend(link.clone().map(|address| Shape::Link {
                top: self.top,
                width: layout.width,
                height: height_of(name),
                address,
                name: label.clone(),
            }));
            self.top += height_of(name);
        }
        self.top += 1.4 * size;
    }

    fn add_axis(&mut self, scale: Scale, bottom: f64) {
        let size = self.layout.font_size;
        // Where the numbers would touch, every other tick goes without one.
        let numbered_every = if scale.x(self.ticks[1]) - scale.left < 1.7 * size {
            2
        } else {
            1
        };
        for (index, tick) in self.ticks.iter().enumerate() {
            let x = scale.x(*tick);
            self.shapes.push(Shape::Line {
                from: Position { x, y: self.top },
                to: Position { x, y: bottom },
                width: size / 13.0,
                is_faint: true,
            });
            if index % numbered_every != 0 {
                continue;
            }
            self.shapes.push(Shape::Text(Label {
                text: tick.to_string(),
                position: Position {
                    x,
                    y: bottom + size,
                },
                size: 0.85 * size,
                anchor: Anchor::Middle,
                is_heading: false,
            }));
        }
    }

    /// Adds a bar whose middle is at the height `y`, with its whisker, its mark and its figure.
    fn add_bar(&mut self, bar: &Bar, scale: Scale, y: f64) {
        let size = self.layout.font_size;
        if let Some(value) = bar.value {
            self.shapes.push(Shape::Rectangle {
                corner: Position {
                    x: scale.left,
                    y: y - 0.6 * size,
                },
                width: scale.x(value) - scale.left,
                height: 1.2 * size,
                fill: Fill::of_series(bar.series),
            });
        }
        if let Some(whisker) = bar.whisker {
            let at = |value, offset: f64| Position {
                x: scale.x(value),
                y: y + offset * size,
            };
            let stroke = |from, to| Shape::Line {
                from,
                to,
                width: size / 10.0,
                is_faint: false,
            };
            self.shapes
                .push(stroke(at(whisker.low, 0.0), at(whisker.high, 0.0)));
            self.shapes
                .extend([whisker.low, whisker.high].map(|end| stroke(at(end, -0.3), at(end, 0.3))));
        }
        if let Some(mark) = bar.mark {
            self.shapes.push(Shape::Diamond {
                centre: Position {
                    x: scale.x(mark),
                    y,
                },
                radius: 0.45 * size,
            });
        }
        self.shapes.push(Shape::Text(Label {
            text: bar.figure.text().into(),
            position: Position {
                x: scale.left - 0.6 * size,
                y: y + 0.35 * size,
            },
            size,
            anchor: Anchor::End,
            is_heading: false,
        }));
    }
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a line holds a few hundred characters"
)]
fn wrap(text: &str, width: f64, font_size: f64) -> Vec<String> {
    wrap_at(text, (width / font_size / CHARACTER_WIDTH) as usize)
}

fn wrap_at(text: &str, characters: usize) -> Vec<String> {
    textwrap::wrap(text, characters)
        .into_iter()
        .map(Into::into)
        .collect()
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_letter_of_a_name_is_drawn(name in "[a-zé汉 -]{1,100}") {
            let bars = vec![Bar { label: name.clone(), ..Bar::default() }];
            let chart = Chart { title: String::new(), legend: String::new(), panels: vec![Panel { title: String::new(), bars }] };
            let drawing = Layout::COLUMN.draw(&chart);
            let mut drawn = String::new();
            for shape in &drawing.shapes {
                if let Shape::Text(label) = shape && label.anchor == Anchor::Start {
                    prop_assert!(label.position.y < drawing.height);
                    drawn.push_str(&label.text);
                }
            }
            prop_assert_eq!(drawn.replace(' ', ""), name.replace(' ', ""));
        }

        #[test]
        fn the_parts_of_a_chart_fit_and_have_every_bar(bars in 1..52_usize, panels in 1..21_usize, name in "[a-z ]{1,100}", title in "[a-z]{1,40}") {
            let panel = Panel { title, bars: vec![Bar { label: name, value: Some(1.0), ..Bar::default() }; bars] };
            let chart = Chart { title: String::new(), legend: String::new(), panels: vec![panel; panels] };
            let parts = Layout::PAGE.draw_in_parts(&chart, 440.0);
            prop_assert!(parts.iter().all(|part| part.height <= 440.0));
            let shapes = parts.iter().flat_map(|part| &part.shapes);
            prop_assert_eq!(shapes.filter(|shape| matches!(shape, Shape::Rectangle { .. })).count(), bars * panels);
        }
    }
}
