//! Cuts a JSON text into its records: the items of a list, objects that follow one another, or the
//! members of an object that numbers them.

use anyhow::{Result, ensure};
use tacit_domain::limit::{TABLE_ROWS, at_most};

use super::values::Values;
use super::{Object, Objects};

pub fn objects(text: &str) -> Result<Objects> {
    let mut bytes = text.as_bytes();
    let mut cutter = Cutter {
        values: Values::new(&mut bytes),
        numbered: Vec::new(),
    };
    if numbers_its_records(text) {
        cutter.numbered_members()?;
    }
    while let Some(byte) = cutter.values.peek()? {
        match byte {
            b'[' => cutter.list()?,
            b'{' => cutter.object(u32::MAX)?,
            _ => ensure!(
                cutter.values.skip(b',')?,
                cutter.values.fault("text stands outside the brackets")
            ),
        }
    }
    let mut numbered = cutter.numbered;
    numbered.sort_by_key(|&(number, _)| number);
    Ok(Box::new(numbered.into_iter().map(|(_, object)| Ok(object))))
}

/// Tells whether a text starts as `{"0": {` does.
fn numbers_its_records(text: &str) -> bool {
    let first_member = text
        .trim_start()
        .strip_prefix('{')
        .and_then(|rest| rest.split_once(':'));
    first_member.is_some_and(|(key, value)| {
        key.trim().trim_matches('"').parse::<u32>().is_ok()
            && value.trim_start().starts_with(['{', '['])
    })
}

struct Cutter<'a> {
    values: Values<'a>,
    /// Records without a number have the highest, and so keep their order.
    numbered: Vec<(u32, Object)>,
}

impl Cutter<'_> {
    fn numbered_members(&mut self) -> Result<()> {
        self.values.skip(b'{')?;
        while self.values.has_more_before(b'}')? {
            let line = self.values.line();
            let key = self.values.key()?;
            let Ok(number) = key.parse() else {
                anyhow::bail!("line {line}: the records are numbered, but one has another key");
            };
            self.object(number)?;
        }
        Ok(())
    }

    fn list(&mut self) -> Result<()> {
        self.values.skip(b'[')?;
        while self.values.has_more_before(b']')? {
            self.object(u32::MAX)?;
        }
        Ok(())
    }

    fn object(&mut self, number: u32) -> Result<()> {
        self.values.peek()?;
        let line = self.values.line();
        let json = str::from_utf8(self.values.cut(true)?)?.into();
        self.numbered.push((number, Object { line, json }));
        Ok(at_most(self.numbered.len(), TABLE_ROWS, "records")?)
    }
}
