//! The figures' font, of which a PDF holds only the glyphs that it uses.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::{Face, GlyphId};
use xxhash_rust::xxh3::xxh3_64;

pub const NAME: Name<'_> = Name(b"DejaVuSansCondensed");
/// The empty box that stands for a character that the font lacks.
pub const MISSING_GLYPH: u16 = 0;
const GLYPH_IDS_AS_CODES: SystemInfo<'_> = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

/// The font's objects follow the page's.
pub const FONT: Ref = Ref::new(5);
const GLYPHS: Ref = Ref::new(6);
const DESCRIPTOR: Ref = Ref::new(7);
const FONT_FILE: Ref = Ref::new(8);
const CHARACTER_MAP: Ref = Ref::new(9);
const GLYPH_MAP: Ref = Ref::new(10);

pub struct Font {
    file: &'static [u8],
    face: Face<'static>,
    /// The character of each glyph that was used.
    characters: BTreeMap<u16, char>,
}

impl Font {
    pub fn new() -> io::Result<Self> {
        let file = dejavu::sans_condensed::regular();
        Ok(Self {
            file,
            face: Face::parse(file, 0).map_err(io::Error::other)?,
            characters: BTreeMap::new(),
        })
    }

    /// Returns a character's glyph in the whole font. A page shows text by these numbers, so that it is
    /// drawn by the same bytes however the font is cut down.
    pub fn use_glyph(&mut self, character: char) -> u16 {
        let (glyph, selected) = match self.face.glyph_index(character) {
            Some(GlyphId(glyph)) => (glyph, character),
            None => (MISSING_GLYPH, char::REPLACEMENT_CHARACTER),
        };
        self.characters.insert(glyph, selected);
        glyph
    }

    /// Converts a length in the font's units to thousandths of its size.
    fn thousandths(&self, length: impl Into<f32>) -> f32 {
        1000.0 * length.into() / f32::from(self.face.units_per_em())
    }

    pub fn glyph_width(&self, glyph: u16) -> f32 {
        self.thousandths(self.face.glyph_hor_advance(GlyphId(glyph)).unwrap_or(0))
    }

    pub fn embed(&self, pdf: &mut Pdf) -> io::Result<()> {
        let subset = self.subset()?;
        let name = Name(&subset.name);
        pdf.type0_font(FONT)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(GLYPHS)
            .to_unicode(CHARACTER_MAP);

        let mut glyphs = pdf.cid_font(GLYPHS);
        glyphs
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(GLYPH_IDS_AS_CODES)
            .font_descriptor(DESCRIPTOR)
            .cid_to_gid_map_stream(GLYPH_MAP);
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
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(ascent)
            .descent(self.thousandths(self.face.descender()))
            .cap_height(ascent)
            .stem_v(0.0)
            .font_file2(FONT_FILE);

        let length = i32::try_from(subset.file.len()).map_err(io::Error::other)?;
        pdf.stream(FONT_FILE, &compressed(&subset.file)?)
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), length);
        pdf.stream(GLYPH_MAP, &compressed(subset.glyph_map.as_flattened())?)
            .filter(Filter::FlateDecode);
        Ok(())
    }

    fn subset(&self) -> io::Result<Subset> {
        let mut kept = GlyphRemapper::new();
        let mut glyph_map = Vec::new();
        for &glyph in self.characters.keys() {
            glyph_map.resize(glyph.into(), MISSING_GLYPH.to_be_bytes());
            glyph_map.push(kept.remap(glyph).to_be_bytes());
        }
        let file = subsetter::subset(self.file, 0, &kept).map_err(io::Error::other)?;
        // Six capitals before its name tell a subset from the others in a document.
        let tag = xxh3_64(&file).to_be_bytes().map(|byte| b'A' + byte % 26);
        let name = [&tag[..6], b"+", NAME.0].concat();
        Ok(Subset {
            name,
            file,
            glyph_map,
        })
    }
}

struct Subset {
    name: Vec<u8>,
    file: Vec<u8>,
    /// Each glyph's number in the subset, at its place in the whole font.
    glyph_map: Vec<[u8; 2]>,
}

fn compressed(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
