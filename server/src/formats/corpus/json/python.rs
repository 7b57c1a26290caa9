//! Python writes `NaN` and `Infinity`, which JSON does not have. Here they become `null`.

use std::borrow::Cow;

const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

pub fn with_nulls(json: &str) -> Cow<'_, str> {
    if WORDS.iter().any(|word| json.contains(word)) {
        Mender::default().mend(json).into()
    } else {
        json.into()
    }
}

/// Mends a text piece by piece. No piece may end within one of the words.
#[derive(Default)]
pub struct Mender {
    is_in_string: bool,
    is_escaped: bool,
}

impl Mender {
    pub fn mend(&mut self, piece: &str) -> String {
        let mut mended = String::with_capacity(piece.len());
        let mut copied = 0;
        for (at, byte) in piece.bytes().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                b'N' | b'I' | b'-' if !self.is_in_string && at >= copied => {
                    if let Some(word) = WORDS.iter().find(|word| piece[at..].starts_with(**word)) {
                        mended.extend([&piece[copied..at], "null"]);
                        copied = at + word.len();
                    }
                }
                _ => {}
            }
        }
        mended + &piece[copied..]
    }
}
