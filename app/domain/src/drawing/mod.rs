//! Charts as shapes, so that SVG and PDF show the same picture.

pub mod bars;

/// These are Okabe and Ito's colours, which colour-blind people can tell apart.
const COLOURS: [Colour; 7] = [
    Colour([0x56, 0xb4, 0xe9]),
    Colour([0xe6, 0x9f, 0x00]),
    Colour([0x00, 0x9e, 0x73]),
    Colour([0xcc, 0x79, 0xa7]),
    Colour([0x00, 0x72, 0xb2]),
    Colour([0xd5, 0x5e, 0x00]),
    Colour([0xf0, 0xe4, 0x42]),
];

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// Returns the colour of a series. After seven, the colours repeat.
    pub fn of_series(series: usize) -> Self {
        COLOURS[series % COLOURS.len()]
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", hex::encode(self.0))
    }
}

/// A picture whose origin is at its top left.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Text(Label),
    Line {
        from: Position,
        to: Position,
        width: f64,
        is_faint: bool,
    },
    Rectangle {
        corner: Position,
        width: f64,
        height: f64,
        colour: Colour,
    },
    Diamond {
        centre: Position,
        radius: f64,
    },
}

/// One line of text.
#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// This is on the baseline.
    pub position: Position,
    pub size: f64,
    pub anchor: Anchor,
    pub is_heading: bool,
}

/// The part of a label that is at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Anchor {
    Start,
    Middle,
    End,
}
