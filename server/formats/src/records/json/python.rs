//! Python writes `NaN` and `Infinity`, which JSON does not have. Here they become `null`.

use std::borrow::Cow;

const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

pub fn with_nulls(json: &str) -> Cow<'_, str> {
    if !WORDS.iter().any(|word| json.contains(word)) {
        return json.into();
    }
    let mut mended = String::with_capacity(json.len());
    let mut copied = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for (at, byte) in json.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'N' | b'I' | b'-' if !is_in_string && at >= copied => {
                if let Some(word) = WORDS.iter().find(|word| json[at..].starts_with(**word)) {
                    mended.extend([&json[copied..at], "null"]);
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    (mended + &json[copied..]).into()
}
