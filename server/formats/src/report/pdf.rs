//! A drawing as a PDF of one page, with its font embedded, as publishers ask.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, TextRenderingMode, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str};
use tacit_domain::drawing::fill::{Colour, Fill};
use tacit_domain::drawing::{Anchor, Drawing, Label, Position, Shape};
use ttf_parser::{Face, GlyphId};

const FONT_NAME: Name<'_> = Name(b"DejaVuSansCondensed");
const GLYPH_IDS_AS_CODES: SystemInfo<'_> = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

const CATALOG: Ref = Ref::new(1);
const PAGES: Ref = Ref::new(2);
const PAGE: Ref = Ref::new(3);
const CONTENT: Ref = Ref::new(4);
const FONT: Ref = Ref::new(5);
const GLYPHS: Ref = Ref::new(6);
const DESCRIPTOR: Ref = Ref::new(7);
const FONT_FILE: Ref = Ref::new(8);
const CHARACTER_MAP: Ref = Ref::new(9);

pub struct PdfFigure {
    pub bytes: Vec<u8>,
    /// The part of the bytes that draws the page. Unlike the compressed font, it is the same on every machine.
    pub drawing: Vec<u8>,
    /// The font lacks a character of these labels, or they need a script's rules for joining letters.
    pub miswritten: Vec<String>,
}

pub fn write(drawing: &Drawing) -> io::Result<PdfFigure> {
    let font_file = dejavu::sans_condensed::regular();
    let mut page = Page {
        height: drawing.height,
        face: Face::parse(font_file, 0).map_err(io::Error::other)?,
        content: Content::new(),
        characters: BTreeMap::new(),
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
        .pair(FONT_NAME, FONT);
    page.embed_font(&mut pdf, font_file)?;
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
    face: Face<'static>,
    content: Content,
    /// This holds the character of each glyph that was used.
    characters: BTreeMap<u16, char>,
    miswritten: Vec<String>,
}

impl Page {
    /// A PDF has its origin at the bottom.
    fn place(&self, position: Position) -> [f32; 2] {
        [real(position.x), real(self.height - position.y)]
    }

    /// Converts a length in the font's units to thousandths of its size.
    fn thousandths(&self, length: impl Into<f32>) -> f32 {
        1000.0 * length.into() / f32::from(self.face.units_per_em())
    }

    fn glyph_width(&self, glyph: u16) -> f32 {
        self.thousandths(self.face.glyph_hor_advance(GlyphId(glyph)).unwrap_or(0))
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
            let glyph = self.face.glyph_index(character).map_or(0, |glyph| glyph.0);
            if (glyph == 0 || needs_shaping(character)) && !self.miswritten.contains(&label.text) {
                self.miswritten.push(label.text.clone());
            }
            self.characters.insert(glyph, character);
            glyphs.push(glyph);
        }
        let size = real(label.size);
        let width = glyphs
            .iter()
            .map(|&glyph| self.glyph_width(glyph))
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
            .set_font(FONT_NAME, size)
            .next_line(left, y)
            .show(Str(&codes))
            .end_text();
    }

    fn embed_font(&self, pdf: &mut Pdf, font_file: &[u8]) -> io::Result<()> {
        pdf.type0_font(FONT)
            .base_font(FONT_NAME)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(GLYPHS)
            .to_unicode(CHARACTER_MAP);

        let mut glyphs = pdf.cid_font(GLYPHS);
        glyphs
            .subtype(CidFontType::Type2)
            .base_font(FONT_NAME)
            .system_info(GLYPH_IDS_AS_CODES)
            .font_descriptor(DESCRIPTOR)
            .cid_to_gid_map_predefined(Name(b"Identity"));
        let mut widths = glyphs.widths();
        let mut character_map = UnicodeCmap::<u16>::new(Name(b"Characters"), GLYPH_IDS_AS_CODES);
        for (&glyph, &character) in &self.characters {
            widths.consecutive(glyph, [self.glyph_width(glyph)]);
            character_map.pair(glyph, character);
        }
        drop(widths);
        drop(glyphs);
        pdf.cmap(CHARACTER_MAP, &character_map.finish());

        let bounds = self.face.global_bounding_box();
        let [left, bottom, right, top] = [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max]
            .map(|end| self.thousandths(end));
        let ascent = self.thousandths(self.face.ascender());
        pdf.font_descriptor(DESCRIPTOR)
            .name(FONT_NAME)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(ascent)
            .descent(self.thousandths(self.face.descender()))
            .cap_height(ascent)
            .stem_v(0.0)
            .font_file2(FONT_FILE);

        let mut compressed = ZlibEncoder::new(Vec::new(), Compression::default());
        compressed.write_all(font_file)?;
        let length = i32::try_from(font_file.len()).map_err(io::Error::other)?;
        pdf.stream(FONT_FILE, &compressed.finish()?)
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), length);
        Ok(())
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
