//! An item as a person is shown it, which tells nothing of the right answer.

use super::Options;
use crate::images::Photo;

/// It has neither the right answer nor the image's name, which may give that away.
#[derive(Clone, Debug)]
pub struct BlindItem {
    pub position: usize,
    pub photo: Photo,
    pub options: Options,
    /// This random number gives the order of the items, and that of this one's options.
    pub place: u32,
}

/// How far one person has come on a benchmark.
#[derive(Clone, Debug)]
pub struct Turn {
    pub answered: usize,
    /// This is the item that they answered last.
    pub last: Option<usize>,
    /// These are the item to answer now and the one after it, as far as there are any.
    pub upcoming: Vec<BlindItem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyedOption {
    /// This is the option's place in the file.
    pub choice: usize,
    pub key: char,
    pub text: String,
}

impl BlindItem {
    /// Lists the options in the order that models get, with their keys. Counts up to ten have their digits.
    pub fn keyed_options(&self) -> Vec<KeyedOption> {
        let texts = self.options.texts();
        let choices = self.options.shown_order(self.place);
        let counts = self.options.counts().map(|counts| counts.numbers);
        // Ten goes on the key 0, which follows 9 on a keyboard.
        let fits_digits = |numbers: &Vec<usize>| {
            numbers.iter().all(|&number| number <= 10)
                && !(numbers.contains(&0) && numbers.contains(&10))
        };
        let digits = counts.filter(fits_digits);
        let keyed = |(shown_at, choice): (usize, usize)| KeyedOption {
            choice,
            key: digits
                .as_ref()
                .map_or(Options::letter(shown_at), |numbers| {
                    char::from(b"01234567890"[numbers[choice]])
                }),
            text: texts[choice].clone(),
        };
        choices.into_iter().enumerate().map(keyed).collect()
    }
}
