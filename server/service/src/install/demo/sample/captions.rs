//! Generates captions of the drawn scenes, and knows which of their claims are true.

use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tacit_domain::review::label::Reason;
use tacit_imaging::scenes::{self, Thing};

use crate::images::Candidate;

const COUNTS: [&str; 6] = ["no", "one", "two", "three", "four", "five"];
/// For each of the paper's conditions, the chance of a sentence of each type in the paper's lexicon.
const CHANCES: [[f64; 4]; 4] = [
    [0.1, 0.25, 0.05, 0.03],
    [0.25, 0.45, 0.05, 0.03],
    [0.3, 0.5, 0.15, 0.03],
    [0.3, 0.65, 0.8, 0.7],
];
/// A worker's captions begin in different ways, or they would get the signal for nearly identical text.
const OPENINGS: [&str; 7] = [
    "A simple drawing of",
    "This flat and colourful illustration has",
    "Someone has sketched, in a childlike style,",
    "Bright shapes make up",
    "Here we see an outdoor cartoon featuring",
    "The computer graphic depicts",
    "My picture contains",
];
/// These say why a false sentence of each type is false.
const REASONS: [Reason; 4] = [
    Reason::NotInImage,
    Reason::NotInImage,
    Reason::WrongSense,
    Reason::WrongSense,
];

/// What each scene shows, by its image's name.
pub(super) struct Scenes(HashMap<String, Scene>);

struct Scene {
    number: usize,
    things: [Thing; 3],
}

/// What a caption's sentence of one type is worth.
#[derive(Clone, Copy)]
pub(super) enum Truth {
    True,
    False(Reason),
}

pub(super) struct Generated {
    pub text: String,
    /// This has an entry for each type of which the caption has a sentence.
    pub truths: [Option<Truth>; 4],
}

impl Scenes {
    pub fn new(count: u64) -> Self {
        let scene = |(number, index)| {
            (
                Candidate::scene(index).name().to_owned(),
                Scene {
                    number,
                    things: scenes::things(index),
                },
            )
        };
        Self((0..).zip(1..=count).map(scene).collect())
    }

    /// Writes one worker's captions. They depend on nothing but the condition and the images, so
    /// every demo has the same results.
    pub fn captions(&self, condition: usize, images: &[&str]) -> Vec<Generated> {
        let seeded = |number: usize| StdRng::seed_from_u64((1000 * condition + number) as u64);
        let first = images
            .iter()
            .map(|image| self.0[*image].number)
            .min()
            .unwrap_or(0);
        let style = seeded(500 + first).random_range(0.6..1.4);
        let of_image = |image: &&str| {
            let scene = &self.0[*image];
            let opening = OPENINGS[(scene.number + condition) % OPENINGS.len()];
            caption(
                opening,
                &scene.things,
                CHANCES[condition].map(|chance| chance * style),
                &mut seeded(scene.number),
            )
        };
        images.iter().map(of_image).collect()
    }
}

fn caption(opening: &str, things: &[Thing; 3], chances: [f64; 4], rng: &mut StdRng) -> Generated {
    let [left, middle, right] = things.map(|thing| thing.name);
    let countable: Vec<_> = things.iter().filter(|thing| thing.count > 1).collect();
    // Each type has a false sentence, and then a true one.
    let sentences = [
        Some([right, left].map(|thing| format!("It shows {thing} to the left of {middle}."))),
        countable.choose(rng).map(|thing| {
            [2 + (thing.count - 1) % 4, thing.count]
                .map(|count| format!("There are {} {}.", COUNTS[count], thing.counted))
        }),
        Some(["I can’t say who drew it.", "It is not a city street."].map(String::from)),
        Some(
            [
                "The sky stretches out before the viewer.",
                "It is after dawn, since the sky is light.",
            ]
            .map(String::from),
        ),
    ];
    let mut generated = Generated {
        text: format!("{opening} {left}, {middle} and {right}."),
        truths: [None; 4],
    };
    for (index, choices) in sentences.iter().enumerate() {
        if let Some(choices) = choices.as_ref().filter(|_| rng.random_bool(chances[index])) {
            let is_true = rng.random_bool(0.75);
            generated.text.extend([" ", &choices[usize::from(is_true)]]);
            generated.truths[index] = Some(if is_true {
                Truth::True
            } else {
                Truth::False(REASONS[index])
            });
        }
    }
    generated
}
