//! A JSON list that is written an item at a time, and LLaVA's layout for an item.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value, json};

pub struct JsonList<W> {
    out: W,
    items: usize,
}

impl<W: Write> JsonList<W> {
    pub fn begin(mut out: W) -> io::Result<Self> {
        out.write_all(b"[")?;
        Ok(Self { out, items: 0 })
    }

    pub fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.out
            .write_all(if self.items == 0 { b"\n" } else { b",\n" })?;
        self.items += 1;
        write_ascii(&mut self.out, item)
    }

    /// Returns the number of items.
    pub fn end(mut self) -> io::Result<usize> {
        self.out.write_all(b"\n]\n")?;
        self.out.flush().map(|()| self.items)
    }
}

/// Writes JSON with all else than ASCII escaped. Training code opens these files without naming an
/// encoding, and Python on Windows would then misread UTF-8.
pub fn write_ascii(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, AsciiOnly))?)
}

struct AsciiOnly;

impl Formatter for AsciiOnly {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.is_ascii() {
            return out.write_all(text.as_bytes());
        }
        text.encode_utf16()
            .try_for_each(|unit| match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => out.write_all(&[byte]),
                _ => write!(out, "\\u{unit:04x}"),
            })
    }
}

/// The prompt is always the same, so that a model learns to say these things unasked.
pub const DESCRIBE: &str = "Describe this image.";

/// LLaVA's loader takes any record with an `image` key for one that has an image.
pub fn llava_record(id: &str, image: Option<&str>, turns: Vec<Value>) -> Value {
    let mut record = json!({ "id": id, "conversations": Value::Array(turns) });
    if let Some(image) = image {
        record["image"] = image.into();
    }
    record
}

pub fn llava_turn(speaker: &str, text: &str) -> Value {
    json!({ "from": speaker, "value": text })
}

/// The question gets the token that stands for the image, if there is one.
pub fn llava_exchange(has_image: bool, question: &str, answer: &str) -> Vec<Value> {
    let token = if has_image && !question.contains("<image>") {
        "<image>\n"
    } else {
        ""
    };
    vec![
        llava_turn("human", &format!("{token}{question}")),
        llava_turn("gpt", answer),
    ]
}
