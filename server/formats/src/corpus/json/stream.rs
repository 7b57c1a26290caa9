//! Goes through one JSON document of any size, holding one record at a time.
//!
//! The records are the items of the outermost lists, the objects that stand under an image's name or a
//! number, and any other value that is neither a list nor an object. They are only cut out here, and
//! parsed later, so that a bad record costs only itself.

use std::io::BufRead;

use anyhow::{Result, ensure};

use super::record::MAX_DEPTH;
use super::survey::is_record_key;
use crate::records::json::values::Values;

/// Where a record stands in the document.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub keys: &'a [String],
    pub is_in_list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Take,
    Skip,
    /// The rest of the document is not needed.
    Stop,
}

/// Receives a document's records.
pub trait Listener {
    /// Says what to do with the next record at this place, if there is one.
    fn interest(&mut self, place: Place<'_>) -> Interest;

    /// Takes a record as it is written, which may not be valid JSON.
    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()>;
}

pub fn read(text: &mut dyn BufRead, listener: &mut dyn Listener) -> Result<()> {
    let mut walk = Walk {
        values: Values::new(text),
        listener,
        keys: Vec::new(),
        has_stopped: false,
    };
    // Files that were joined hold one document after another.
    while !walk.has_stopped
        && let Some(byte) = walk.values.peek()?
    {
        ensure!(
            matches!(byte, b'{' | b'['),
            walk.values.fault("text stands outside the brackets")
        );
        walk.value()?;
    }
    Ok(())
}

struct Walk<'a> {
    values: Values<'a>,
    listener: &'a mut dyn Listener,
    keys: Vec<String>,
    has_stopped: bool,
}

impl Walk<'_> {
    fn value(&mut self) -> Result<()> {
        let is_record =
            self.keys.len() > MAX_DEPTH || self.keys.last().is_some_and(|key| is_record_key(key));
        if self.values.skip(b'[')? {
            self.list()
        } else if !is_record && self.values.skip(b'{')? {
            self.object()
        } else {
            let interest = self.interest(false);
            self.record(false, interest)
        }
    }

    fn list(&mut self) -> Result<()> {
        loop {
            let interest = self.interest(true);
            if self.has_stopped || !self.values.has_more_before(b']')? {
                return Ok(());
            }
            self.record(true, interest)?;
        }
    }

    fn object(&mut self) -> Result<()> {
        while !self.has_stopped && self.values.has_more_before(b'}')? {
            self.keys.push(self.values.key()?);
            self.value()?;
            self.keys.pop();
        }
        Ok(())
    }

    fn interest(&mut self, is_in_list: bool) -> Interest {
        let keys = &self.keys;
        let interest = self.listener.interest(Place { keys, is_in_list });
        self.has_stopped = interest == Interest::Stop;
        interest
    }

    fn record(&mut self, is_in_list: bool, interest: Interest) -> Result<()> {
        let bytes = self.values.cut(is_in_list)?;
        if interest == Interest::Take {
            let keys = &self.keys;
            let json = simdutf8::basic::from_utf8(bytes)?;
            self.listener.take(Place { keys, is_in_list }, json)?;
        }
        Ok(())
    }
}
