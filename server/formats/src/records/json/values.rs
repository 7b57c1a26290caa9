//! Finds where the values in a JSON text end, by following only its quotes and brackets.
//!
//! `serde_json` parses the values, but cannot do this part, since it cannot go on after a syntax error.

use std::io::BufRead;

use anyhow::{Result, anyhow, bail, ensure};

use crate::records::lines::{RECORD_LIMIT, too_long};

pub struct Values<'a> {
    text: &'a mut dyn BufRead,
    line: usize,
    value: Vec<u8>,
}

impl<'a> Values<'a> {
    pub fn new(text: &'a mut dyn BufRead) -> Self {
        Self {
            text,
            line: 1,
            value: Vec::new(),
        }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Describes a syntax error at the current place.
    pub fn fault(&self, cause: &str) -> String {
        format!("it is not valid JSON: {cause} on line {}", self.line)
    }

    /// Returns the next byte that is not white space, and stays before it.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let next = self.text.fill_buf()?.first().copied();
            if !next.is_some_and(|byte| byte.is_ascii_whitespace()) {
                return Ok(next);
            }
            self.line += usize::from(next == Some(b'\n'));
            self.text.consume(1);
        }
    }

    /// Goes past this byte if it is the next, and says whether it was.
    pub fn skip(&mut self, byte: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(byte);
        self.text.consume(is_next.into());
        Ok(is_next)
    }

    /// Goes to the next member of a list or an object, or else past its `closing` bracket.
    pub fn has_more_before(&mut self, closing: u8) -> Result<bool> {
        while self.skip(b',')? {}
        match self.peek()? {
            None => bail!("it is cut off on line {}", self.line),
            Some(b']' | b'}') => {
                ensure!(self.skip(closing)?, self.fault("the brackets do not match"));
                Ok(false)
            }
            Some(_) => Ok(true),
        }
    }

    /// Returns an object's next key, and goes past its colon.
    pub fn key(&mut self) -> Result<String> {
        let key = serde_json::from_slice(self.cut(false)?);
        let key = key.map_err(|_| anyhow!(self.fault("a key in quotes is missing")))?;
        ensure!(self.skip(b':')?, self.fault("a colon is missing"));
        Ok(key)
    }

    /// Returns the next key or value as it is written.
    pub fn cut(&mut self, is_in_list: bool) -> Result<&[u8]> {
        let ends: &[u8] = if is_in_list { b",]}" } else { b",]}:" };
        let mut nesting = Nesting::default();
        self.value.clear();
        loop {
            let block = self.text.fill_buf()?;
            ensure!(
                !block.is_empty(),
                "it is cut off, or not valid JSON: the record that starts on line {} is never closed",
                self.line
            );
            let end = nesting.find(ends, block);
            let length = end.unwrap_or(block.len());
            self.value.extend_from_slice(&block[..length]);
            self.text.consume(length);
            ensure!(
                self.value.len() as u64 <= RECORD_LIMIT.bytes(),
                too_long(self.line as u64)
            );
            if end.is_some() {
                self.line += memchr::memchr_iter(b'\n', &self.value).count();
                return Ok(self.value.trim_ascii_end());
            }
        }
    }
}

/// What is open at some place within a value.
#[derive(Default)]
struct Nesting {
    /// The outermost kind of bracket, as it opens and as it closes. Only that kind is counted, which is quick.
    kind: [u8; 2],
    brackets: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Finds where the outermost brackets close, or else the first of the `ends` that stands outside all
    /// strings. If this block has neither, the search can go on in the next.
    fn find(&mut self, ends: &[u8], block: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(byte) = block.get(at) {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                _ if self.is_in_string => {
                    at += memchr::memchr2(b'"', b'\\', &block[at..])?;
                    self.is_escaped = block[at] == b'\\';
                    self.is_in_string = self.is_escaped;
                }
                _ if self.brackets > 0 => {
                    let [opening, closing] = self.kind;
                    at += memchr::memchr3(b'"', opening, closing, &block[at..])?;
                    self.is_in_string = block[at] == b'"';
                    self.brackets = self.brackets + usize::from(block[at] == opening)
                        - usize::from(block[at] == closing);
                    if self.brackets == 0 {
                        return Some(at + 1);
                    }
                }
                b'"' => self.is_in_string = true,
                b'{' => (self.kind, self.brackets) = (*b"{}", 1),
                b'[' => (self.kind, self.brackets) = (*b"[]", 1),
                _ if ends.contains(byte) => return Some(at),
                _ => {}
            }
            at += 1;
        }
        None
    }
}
