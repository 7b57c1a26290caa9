//! Goes through one JSON document of any size, holding one record at a time.
//!
//! The records are the items of the outermost lists, the objects that stand under an image's name or a
//! number, and any other value that is neither a list nor an object.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::python::Mender;
use super::survey::is_record_key;
use crate::formats::corpus::input::RECORD_LIMIT;

const PIECE_BYTES: u64 = 1 << 16;

/// Where a record stands in the document.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub keys: &'a [String],
    pub is_in_list: bool,
}

pub enum Interest {
    Take,
    Skip,
    /// The rest of the document is not needed.
    Stop,
}

/// Receives a document's records.
pub trait Listener {
    /// Says what to do with the next record at this place.
    fn interest(&mut self, place: Place<'_>) -> Interest;

    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()>;
}

pub fn read(text: &mut dyn BufRead, listener: &mut dyn Listener) -> Result<()> {
    let record_bytes = Cell::new(0);
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Mended {
        text,
        mender: Mender::default(),
        piece: Cursor::default(),
        record_bytes: &record_bytes,
    }));
    let mut walk = Walk {
        listener,
        keys: Vec::new(),
        record_bytes: &record_bytes,
        outcome: None,
    };
    // Files that were joined hold one document after another.
    loop {
        match (walk.deserialize(&mut json), walk.outcome.take()) {
            (_, Some(outcome)) => return outcome,
            (Err(error), _) if error.is_io() => return Err(io::Error::from(error).into()),
            (Err(error), _) if error.is_eof() => bail!("it is cut off on line {}", error.line()),
            (Err(error), _) => return Err(anyhow!("it is not valid JSON: {error}")),
            (Ok(()), _) => match json.end() {
                Err(error) if error.is_syntax() => {}
                ending => return Ok(ending?),
            },
        }
    }
}

/// The text without Python's `NaN`. It fails once a record outgrows the limit.
struct Mended<'a> {
    text: &'a mut dyn BufRead,
    mender: Mender,
    piece: Cursor<String>,
    record_bytes: &'a Cell<u64>,
}

impl Read for Mended<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            (&mut *self.text)
                .take(PIECE_BYTES)
                .read_to_end(&mut bytes)?;
            // A piece that ends in a comma cuts no word and no character in two.
            (&mut *self.text)
                .take(RECORD_LIMIT.bytes())
                .read_until(b',', &mut bytes)?;
            self.record_bytes
                .update(|before| before + bytes.len() as u64);
            if self.record_bytes.get() > RECORD_LIMIT.bytes() {
                return Err(io::Error::other(format!(
                    "a record is larger than {RECORD_LIMIT}"
                )));
            }
            let piece = simdutf8::basic::from_utf8(&bytes).map_err(io::Error::other)?;
            self.piece = Cursor::new(self.mender.mend(piece));
        }
        self.piece.read(buffer)
    }
}

struct Walk<'a> {
    listener: &'a mut dyn Listener,
    keys: Vec<String>,
    record_bytes: &'a Cell<u64>,
    /// The listener has ended the walk with this. `serde` can only be stopped by one of its errors.
    outcome: Option<Result<()>>,
}

impl Walk<'_> {
    fn wants<E: de::Error>(&mut self, is_in_list: bool) -> Result<bool, E> {
        self.record_bytes.set(0);
        let keys = &self.keys;
        match self.listener.interest(Place { keys, is_in_list }) {
            Interest::Take => Ok(true),
            Interest::Skip => Ok(false),
            Interest::Stop => Err(self.end_with(Ok(()))),
        }
    }

    fn give<E: de::Error>(&mut self, is_in_list: bool, json: &str) -> Result<(), E> {
        let keys = &self.keys;
        let taken = self.listener.take(Place { keys, is_in_list }, json);
        taken.map_err(|error| self.end_with(Err(error)))
    }

    fn offer<E: de::Error>(&mut self, value: &Value) -> Result<(), E> {
        if self.wants(false)? {
            self.give(false, &value.to_string())?;
        }
        Ok(())
    }

    fn end_with<E: de::Error>(&mut self, outcome: Result<()>) -> E {
        self.outcome = Some(outcome);
        E::custom("the walk has ended")
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        if self.keys.last().is_some_and(|key| is_record_key(key)) {
            return self.offer(&Value::deserialize(MapAccessDeserializer::new(map))?);
        }
        while let Some(key) = map.next_key()? {
            self.keys.push(key);
            map.next_value_seed(&mut *self)?;
            self.keys.pop();
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<(), S::Error> {
        loop {
            if self.wants(true)? {
                let Some(item) = list.next_element::<Box<RawValue>>()? else {
                    return Ok(());
                };
                self.give(true, item.get())?;
            } else if list.next_element::<IgnoredAny>()?.is_none() {
                return Ok(());
            }
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.offer(&text.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.offer(&number.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.offer(&number.into())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.offer(&number.into())
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.offer(&flag.into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.offer(&Value::Null)
    }
}
