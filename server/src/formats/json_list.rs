//! A JSON list that is written an item at a time, and LLaVA's layout for an item.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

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
        self.out.write_all(if self.items == 0 { b"\n" } else { b",\n" })?;
        self.items += 1;
        Ok(serde_json::to_writer(&mut self.out, item)?)
    }

    /// Returns the number of items.
    pub fn end(mut self) -> io::Result<usize> {
        self.out.write_all(b"\n]\n")?;
        self.out.flush().map(|()| self.items)
    }
}

/// The prompt is always the same, so that a model learns to say these things unasked.
pub fn llava_record(id: &str, image: Option<&str>, caption: &str) -> Value {
    let turns = json!([{ "from": "human", "value": "<image>\nDescribe this image." }, { "from": "gpt", "value": caption }]);
    json!({ "id": id, "image": image, "conversations": turns })
}
