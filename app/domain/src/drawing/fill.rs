//! How each series looks: one of seven colours, and from the eighth series on also stripes.

use std::iter::successors;

use super::Position;

/// Okabe and Ito's colours, which colour-blind people can tell apart.
const COLOURS: [Colour; 7] = [
    Colour([0x56, 0xb4, 0xe9]),
    Colour([0xe6, 0x9f, 0x00]),
    Colour([0x00, 0x9e, 0x73]),
    Colour([0xcc, 0x79, 0xa7]),
    Colour([0x00, 0x72, 0xb2]),
    Colour([0xd5, 0x5e, 0x00]),
    Colour([0xf0, 0xe4, 0x42]),
];

/// One for each round of the colours, which is enough for all the conditions that a study may have.
const PATTERNS: [&[Direction]; 8] = [
    &[],
    &[Direction::Rising],
    &[Direction::Upright],
    &[Direction::Rising, Direction::Falling],
    &[Direction::Falling],
    &[Direction::Upright, Direction::Level],
    &[Direction::Level],
    &[Direction::Rising, Direction::Level],
];

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", hex::encode(self.0))
    }
}

#[derive(Clone, Copy, Debug)]
enum Direction {
    Rising,
    Falling,
    Upright,
    Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    pub colour: Colour,
    /// How many earlier series have the same colour.
    pub round: usize,
}

/// The lines across a filled rectangle.
pub struct Stripes {
    pub lines: Vec<[Position; 2]>,
    pub width: f64,
    pub colour: Colour,
}

impl Fill {
    pub fn of_series(series: usize) -> Self {
        Self {
            colour: COLOURS[series % COLOURS.len()],
            round: series / COLOURS.len(),
        }
    }

    /// Returns the stripes of the rectangle with this top left `corner`, unless it has none.
    pub fn stripes(self, corner: Position, width: f64, height: f64) -> Option<Stripes> {
        let gap = height / 2.0;
        let steps = |first: f64, end: f64| {
            successors(Some(first), move |at| Some(at + gap)).take_while(move |at| *at < end)
        };
        let at = |x: f64, y: f64| Position {
            x: corner.x + x,
            y: corner.y + y,
        };
        let mut lines = Vec::new();
        for direction in PATTERNS[self.round % PATTERNS.len()] {
            match direction {
                Direction::Upright => {
                    lines.extend(steps(gap / 2.0, width).map(|x| [at(x, 0.0), at(x, height)]));
                }
                Direction::Level => {
                    lines.extend(steps(gap / 2.0, height).map(|y| [at(0.0, y), at(width, y)]));
                }
                Direction::Rising | Direction::Falling => {
                    let is_rising = matches!(direction, Direction::Rising);
                    lines.extend(steps(gap - height, width).map(|start| {
                        [start.max(0.0), (start + height).min(width)].map(|x| {
                            let climbed = x - start;
                            at(x, if is_rising { height - climbed } else { climbed })
                        })
                    }));
                }
            }
        }
        (!lines.is_empty()).then(|| Stripes {
            lines,
            width: height / 8.0,
            // A whisker is black or white, by the page, and stands out from a shade either way.
            colour: Colour(self.colour.0.map(|part| part / 2)),
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::study::MAX_CONDITIONS;

    #[test]
    fn no_two_conditions_look_the_same_and_stripes_stay_inside_their_bar() {
        let look = |series| {
            let fill = Fill::of_series(series);
            let stripes = fill.stripes(Position { x: 0.0, y: 0.0 }, 13.0, 8.0);
            let lines = stripes.map(|stripes| stripes.lines).unwrap_or_default();
            for Position { x, y } in lines.as_flattened() {
                assert!((0.0..=13.0).contains(x) && (0.0..=8.0).contains(y));
            }
            format!("{} {lines:?}", fill.colour)
        };
        // Another study may lend one more.
        assert!((0..=MAX_CONDITIONS).map(look).all_unique());
    }
}
