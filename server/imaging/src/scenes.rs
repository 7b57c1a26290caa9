//! Simple drawn scenes for the demo, with things to count and to place.

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Transform};

const WIDTH: u16 = 720;
const HEIGHT: u16 = 480;
const HORIZON: f32 = 300.0;
/// The three things stand about this far from the left edge.
const CENTRES: [f32; 3] = [130.0, 360.0, 590.0];

type Colour = u32;
const PAINTS: [Colour; 5] = [0xD9_48_3B, 0xF2_B1_34, 0x3A_7C_C9, 0x8E_5B_B5, 0xEE_82_3A];
const WOOD: Colour = 0x7A_52_33;
const INK: Colour = 0x2B_2F_38;
const WHITE: Colour = 0xFF_FF_FF;

/// One of the three things in a scene.
#[derive(Clone, Copy, Debug)]
pub struct Thing {
    pub name: &'static str,
    /// The thing has `count` of these.
    pub counted: &'static str,
    pub count: usize,
}

/// Returns what the scene with this number shows, from left to right.
pub fn things(number: u64) -> [Thing; 3] {
    // One pixel is enough, since only the random choices matter.
    compose(number, 1, 1).things
}

struct Scene {
    pixmap: Pixmap,
    things: [Thing; 3],
}

/// A kind of thing that a scene can hold.
#[derive(Clone, Copy)]
struct ThingKind {
    draw: fn(&mut Canvas),
    name: &'static str,
    counted: &'static str,
}

const KINDS: [ThingKind; 6] = [
    ThingKind {
        draw: Canvas::house,
        name: "a house",
        counted: "windows",
    },
    ThingKind {
        draw: Canvas::trees,
        name: "some greenery",
        counted: "fir trees",
    },
    ThingKind {
        draw: Canvas::table,
        name: "a table",
        counted: "apples",
    },
    ThingKind {
        draw: Canvas::car,
        name: "a car",
        counted: "boxes on the car",
    },
    ThingKind {
        draw: Canvas::pond,
        name: "a pond",
        counted: "ducks",
    },
    ThingKind {
        draw: Canvas::balloons,
        name: "a bunch of balloons",
        counted: "balloons",
    },
];

/// Chooses and draws the scene with this number.
fn compose(number: u64, width: u16, height: u16) -> Scene {
    let pixmap = Pixmap::new(width.into(), height.into()).expect("the size is not zero");
    let rng = StdRng::seed_from_u64(number);
    let mut canvas = Canvas {
        pixmap,
        origin: Transform::identity(),
        rng,

        rows: Vec::new(),
    };
    canvas.backdrop();

    let mut kinds = KINDS;
    kinds.shuffle(&mut canvas.rng);
    let things = std::array::from_fn(|place| {
        let kind = kinds[place];
        let x = CENTRES[place] + canvas.rng.random_range(-12.0..12.0);
        let y = canvas.rng.random_range(360.0..430.0);
        canvas.origin = Transform::from_translate(x, y);
        canvas.rows.clear();
        (kind.draw)(&mut canvas);
        Thing {
            name: kind.name,
            counted: kind.counted,
            count: canvas.rows[0],
        }
    });
    Scene {
        pixmap: canvas.pixmap,
        things,
    }
}

/// Draws the scene with this number as a PNG file, the same every time.
pub fn draw(number: u64) -> Vec<u8> {
    let scene = compose(number, WIDTH, HEIGHT);
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(
            scene.pixmap.data(),
            WIDTH.into(),
            HEIGHT.into(),
            image::ExtendedColorType::Rgba8,
        )
        .expect("the buffer fits the size");
    png
}

/// Things are drawn around `origin`, the point where they touch the ground.
struct Canvas {
    pixmap: Pixmap,
    origin: Transform,
    rng: StdRng,
    /// This counts the items in each row of the thing that is being drawn.
    rows: Vec<usize>,
}

impl Canvas {
    fn backdrop(&mut self) {
        let skies = [
            (0xBF_E3_F7, 0x8C_C2_6B),
            (0xFA_D3_A8, 0xA9_B5_62),
            (0xD5_DD_E8, 0xF3_F6_F9),
        ];
        let (sky, ground) = skies[self.rng.random_range(0..skies.len())];
        self.rect(sky, 0.0, 0.0, WIDTH.into(), HORIZON);
        if self.rng.random_bool(0.6) {
            let x = self.rng.random_range(60.0..660.0);
            self.oval(0xFF_D8_4D, x, 62.0, 34.0, 34.0);
        }
        for x in self.row(0..=3, 230.0) {
            let x = x + self.rng.random_range(320.0..400.0);
            let y = self.rng.random_range(70.0..130.0);
            self.oval(WHITE, x, y, 56.0, 18.0);
            self.oval(WHITE, x - 8.0, y - 16.0, 30.0, 22.0);
        }
        self.rect(ground, 0.0, HORIZON, WIDTH.into(), HEIGHT.into());
    }

    fn house(&mut self) {
        let wall = self.random_colour();
        self.rect(wall, -85.0, -135.0, 170.0, 135.0);
        self.triangle(WOOD, [(-100.0, -135.0), (100.0, -135.0), (0.0, -205.0)]);
        self.rect(INK, -17.0, -58.0, 34.0, 58.0);
        for x in self.row(2..=4, 38.0) {
            self.rect(WHITE, x - 13.0, -115.0, 26.0, 32.0);
        }
    }

    fn trees(&mut self) {
        for x in self.row(1..=3, 70.0) {
            let height: f32 = self.rng.random_range(130.0..200.0);
            self.rect(WOOD, x - 7.0, -34.0, 14.0, 34.0);
            self.triangle(
                0x2F_7D_4F,
                [(x - 36.0, -30.0), (x + 36.0, -30.0), (x, -height)],
            );
        }
    }

    fn table(&mut self) {
        self.rect(WOOD, -90.0, -82.0, 180.0, 12.0);
        self.rect(WOOD, -80.0, -70.0, 10.0, 70.0);
        self.rect(WOOD, 70.0, -70.0, 10.0, 70.0);
        for x in self.row(0..=5, 32.0) {
            self.rect(INK, x - 1.0, -113.0, 3.0, 10.0);
            self.oval(PAINTS[0], x, -95.0, 14.0, 13.0);
        }
        for x in self.row(0..=2, 52.0) {
            let ball = self.random_colour();
            self.oval(ball, x, -21.0, 21.0, 21.0);
        }
    }

    fn car(&mut self) {
        let body = self.random_colour();
        self.rect(body, -90.0, -58.0, 180.0, 40.0);
        self.rect(body, -52.0, -94.0, 100.0, 38.0);
        for x in [-44.0, 2.0] {
            self.rect(WHITE, x, -86.0, 38.0, 26.0);
        }
        for x in [-52.0, 52.0] {
            self.oval(INK, x, -18.0, 19.0, 19.0);
            self.oval(WHITE, x, -18.0, 7.0, 7.0);
        }
        for x in self.row(0..=2, 42.0) {
            self.rect(WOOD, x - 19.0, -122.0, 34.0, 28.0);
        }
    }

    fn pond(&mut self) {
        self.oval(0x5F_A8_DC, 0.0, -8.0, 106.0, 40.0);
        for x in self.row(1..=4, 44.0) {
            let y = self.rng.random_range(-22.0..0.0);
            self.triangle(
                PAINTS[4],
                [
                    (x + 15.0, y - 18.0),
                    (x + 15.0, y - 11.0),
                    (x + 25.0, y - 14.0),
                ],
            );
            self.oval(0xFF_E0_66, x, y, 17.0, 10.0);
            self.oval(0xFF_E0_66, x + 9.0, y - 15.0, 8.0, 8.0);
            self.oval(INK, x + 11.0, y - 17.0, 1.5, 1.5);
        }
    }

    fn balloons(&mut self) {
        for x in self.row(2..=5, 44.0) {
            let colour = self.random_colour();
            let y = self.rng.random_range(-210.0..-140.0);
            self.triangle(INK, [(x - 0.8, y), (x + 0.8, y), (0.0, -20.0)]);
            self.oval(colour, x, y - 22.0, 20.0, 26.0);
        }
        self.rect(WOOD, -22.0, -30.0, 44.0, 30.0);
    }

    /// Returns evenly spaced places, centred on the origin, for a random number of items.
    fn row(&mut self, count: std::ops::RangeInclusive<u8>, gap: f32) -> Vec<f32> {
        let count = self.rng.random_range(count);
        self.rows.push(count.into());
        (0..count)
            .map(|index| (f32::from(index) - (f32::from(count) - 1.0) / 2.0) * gap)
            .collect()
    }

    fn random_colour(&mut self) -> Colour {
        PAINTS[self.rng.random_range(0..PAINTS.len())]
    }

    fn rect(&mut self, colour: Colour, x: f32, y: f32, width: f32, height: f32) {
        self.fill(
            colour,
            Rect::from_xywh(x, y, width, height).map(PathBuilder::from_rect),
        );
    }

    fn oval(&mut self, colour: Colour, x: f32, y: f32, across: f32, up: f32) {
        let bounds = Rect::from_ltrb(x - across, y - up, x + across, y + up);
        self.fill(colour, bounds.and_then(PathBuilder::from_oval));
    }

    fn triangle(&mut self, colour: Colour, [a, b, c]: [(f32, f32); 3]) {
        let mut path = PathBuilder::new();
        path.move_to(a.0, a.1);
        path.line_to(b.0, b.1);
        path.line_to(c.0, c.1);
        self.fill(colour, path.finish());
    }

    fn fill(&mut self, colour: Colour, path: Option<Path>) {
        let [_, red, green, blue] = colour.to_be_bytes();
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, u8::MAX);
        let path = path.expect("every shape has an area");
        self.pixmap
            .fill_path(&path, &paint, FillRule::Winding, self.origin, None);
    }
}
