//! Writes JSON, with long lists an item at a time.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value};

/// Converts output to JSON with the keys of every object in alphabetical order, which is the order
/// in which they were released.
pub fn sorted_json(output: &impl Serialize) -> Value {
    serde_json::to_value(output).expect("output has only strings and numbers as keys")
}

/// An object that is written a member at a time, so that a member can be a [`JsonList`].
pub struct JsonObject<W> {
    out: W,
    members: usize,
}

impl<W: Write> JsonObject<W> {
    pub fn begin(mut out: W) -> io::Result<Self> {
        out.write_all(b"{")?;
        Ok(Self { out, members: 0 })
    }

    pub fn member(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        self.key(key)?;
        write_ascii(&mut self.out, value)
    }

    /// Begins a member that is a list. The caller must end the list.
    pub fn list(&mut self, key: &str) -> io::Result<JsonList<&mut W>> {
        self.key(key)?;
        JsonList::begin(&mut self.out)
    }

    pub fn end(mut self) -> io::Result<()> {
        self.out.write_all(b"}\n")
    }

    fn key(&mut self, key: &str) -> io::Result<()> {
        if self.members > 0 {
            self.out.write_all(b",")?;
        }
        self.members += 1;
        write_ascii(&mut self.out, &key)?;
        self.out.write_all(b":")
    }
}

/// A list that is written an item at a time, each on its own line.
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

    /// Closes the list, and returns the number of its items.
    pub fn end(mut self) -> io::Result<usize> {
        self.out.write_all(b"\n]\n")?;
        self.out.flush().map(|()| self.items)
    }
}

/// Writes JSON with everything but ASCII escaped. Training code opens these files without naming an
/// encoding, and Python on Windows would then misread UTF-8.
fn write_ascii(out: impl Write, value: &impl Serialize) -> io::Result<()> {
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
