//! A drawing as a PDF of one page, with its font embedded, as publishers ask.

mod font;

use std::io;

use pdf_writer::types::TextRenderingMode;
use pdf_writer::{Content, Pdf, Rect, Ref, Str};
use tacit_domain::drawing::fill::{Colour, Fill};
use tacit_domain::drawing::{Anchor, Drawing, Label, Position, Shape};

use self::font::{FONT, Font, MISSING_GLYPH};

const CATALOG: Ref = Ref::new(1);
const PAGES: Ref = Ref::new(2);
const PAGE: Ref = Ref::new(3);
const CONTENT: Ref = Ref::new(4);

pub struct PdfFigure {
    pub bytes: Vec<u8>,
    /// The part of the bytes that draws the page. Unlike the compressed font, it is the same on every machine.
    pub drawing: Vec<u8>,
    /// The font lacks a character of these labels, or they need a script's rules for joining letters.
    pub miswritten: Vec<String>,
}

pub fn write(drawing: &Drawing) -> io::Result<PdfFigure> {
    let mut page = Page {
        height: drawing.height,
        font: Font::new()?,
        content: Content::new(),
        miswritten: Vec::new(),
    };
    for shape in &drawing.shapes {
        page.draw(shape);
    }

    let mut pdf = Pdf::new();
    // pdfTeX includes no later version without a warning.
    pdf.set_version(1, 5);
    pdf.catalog(CATALOG).pages(PAGES);
    pdf.pages(PAGES).kids([PAGE]).count(1);
    pdf.page(PAGE)
        .parent(PAGES)
        .media_box(Rect::new(
            0.0,
            0.0,
            real(drawing.width),
            real(drawing.height),
        ))
        .contents(CONTENT)
        .resources()
        .fonts()
        .pair(font::NAME, FONT);
    page.font.embed(&mut pdf)?;
    let content = page.content.finish();
    pdf.stream(CONTENT, &content);
    Ok(PdfFigure {
        bytes: pdf.finish(),
        drawing: content.to_vec(),
        miswritten: page.miswritten,
    })
}

struct Page {
    height: f64,
    font: Font,
    content: Content,
    miswritten: Vec<String>,
}

impl Page {
    /// A PDF has its origin at the bottom.
    fn place(&self, position: Position) -> [f32; 2] {
        [real(position.x), real(self.height - position.y)]
    }

    fn draw(&mut self, shape: &Shape) {
        self.content.save_state();
        match *shape {
            Shape::Text(ref label) => self.draw_text(label),
            Shape::Line {
                from,
                to,
                width,
                is_faint,
            } => {
                let [from_x, from_y] = self.place(from);
                let [to_x, to_y] = self.place(to);
                self.content
                    .set_stroke_gray(if is_faint { 0.85 } else { 0.0 })
                    .set_line_width(real(width));
                self.content
                    .move_to(from_x, from_y)
                    .line_to(to_x, to_y)
                    .stroke();
            }
            Shape::Rectangle {
                corner,
                width,
                height,
                fill,
            } => self.draw_rectangle(corner, width, height, fill),
            Shape::Link { .. } => {}
            Shape::Diamond { centre, radius } => {
                let [x, y] = self.place(centre);
                let radius = real(radius);
                self.content.set_fill_gray(1.0).set_line_width(radius / 5.0);
                self.content
                    .move_to(x - radius, y)
                    .line_to(x, y + radius)
                    .line_to(x + radius, y)
                    .line_to(x, y - radius)
                    .close_fill_nonzero_and_stroke();
            }
        }
        self.content.restore_state();
    }

    fn draw_rectangle(&mut self, corner: Position, width: f64, height: f64, fill: Fill) {
        let shares = |colour: Colour| colour.0.map(|part| f32::from(part) / 255.0);
        let [x, y] = self.place(corner);
        let [red, green, blue] = shares(fill.colour);
        self.content
            .set_fill_rgb(red, green, blue)
            .rect(x, y, real(width), -real(height))
            .fill_nonzero();
        let Some(stripes) = fill.stripes(corner, width, height) else {
            return;
        };
        let [red, green, blue] = shares(stripes.colour);
        self.content
            .set_stroke_rgb(red, green, blue)
            .set_line_width(real(stripes.width));
        for ends in stripes.lines {
            let [[from_x, from_y], [to_x, to_y]] = ends.map(|end| self.place(end));
            self.content.move_to(from_x, from_y).line_to(to_x, to_y);
        }
        self.content.stroke();
    }

    fn draw_text(&mut self, label: &Label) {
        let mut glyphs = Vec::new();
        for character in label.text.chars() {
            let glyph = self.font.use_glyph(character);
            if (glyph == MISSING_GLYPH || needs_shaping(character))
                && !self.miswritten.contains(&label.text)
            {
                self.miswritten.push(label.text.clone());
            }
            glyphs.push(glyph);
        }
        let size = real(label.size);
        let width = glyphs
            .iter()
            .map(|&glyph| self.font.glyph_width(glyph))
            .sum::<f32>()
            * size
            / 1000.0;
        let [x, y] = self.place(label.position);
        let left = match label.anchor {
            Anchor::Start => x,
            Anchor::Middle => x - width / 2.0,
            Anchor::End => x - width,
        };
        if label.is_heading {
            // An outline makes it bold without a second font.
            self.content
                .set_line_width(size / 30.0)
                .set_text_rendering_mode(TextRenderingMode::FillStroke);
        }
        let codes: Vec<u8> = glyphs.into_iter().flat_map(u16::to_be_bytes).collect();
        self.content
            .begin_text()
            .set_font(font::NAME, size)
            .next_line(left, y)
            .show(Str(&codes))
            .end_text();
    }
}

/// Tells whether it is of a script that runs from right to left or joins its letters, from Hebrew to Lao.
fn needs_shaping(character: char) -> bool {
    ('\u{590}'..='\u{eff}').contains(&character)
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a PDF's numbers have single precision"
)]
fn real(number: f64) -> f32 {
    number as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure(text: &str) -> PdfFigure {
        let label = Label {
            position: Position { x: 5.0, y: 20.0 },
            text: text.into(),
            size: 10.0,
            anchor: Anchor::Start,
            is_heading: false,
        };
        let drawing = Drawing {
            width: 200.0,
            height: 30.0,
            shapes: vec![Shape::Text(label)],
        };
        write(&drawing).unwrap()
    }

    #[test]
    fn a_figure_is_small_and_shows_its_text_as_stored_reports_do() {
        let figure = figure("Aé Ωж");
        assert!(figure.bytes.len() < 10_000, "{}", figure.bytes.len());
        assert!(figure.miswritten.is_empty());
        // The check of a report looks for these numbers, which are those of the whole font.
        let drawing = String::from_utf8(figure.drawing).unwrap();
        assert!(drawing.contains("<002400AB0003"), "{drawing}");
    }

    #[test]
    fn a_character_that_the_font_lacks_is_reported_and_not_selected_as_another() {
        let figure = figure("猫犬");
        assert_eq!(figure.miswritten, ["猫犬"]);
        assert!(String::from_utf8_lossy(&figure.bytes).contains("<0000> <FFFD>"));
    }
}
