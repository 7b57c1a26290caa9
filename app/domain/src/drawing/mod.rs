//! Charts as shapes, so that SVG and PDF show the same picture.

pub mod bars;
pub mod fill;

use fill::Fill;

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
        fill: Fill,
    },
    /// A row that opens an address.
    Link {
        top: f64,
        width: f64,
        height: f64,
        address: String,
        name: String,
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
