//! Some rows of an Arrow stream, and their values as JSON.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use polars_arrow_format::ipc::RecordBatchRef;
use serde::Serialize;

use super::DAMAGED;
use super::schema::{Field, Integer, Kind};
use crate::records::lines::RECORD_LIMIT;
use crate::records::parquet::IMAGE_CONTENT;

/// The values of each dictionary, in the parts in which they came.
pub type Dictionaries = HashMap<i64, Vec<ArrowBatch>>;

#[derive(Default)]
pub struct ArrowBatch {
    rows: usize,
    columns: Vec<Array>,
    body: Vec<u8>,
}

/// Where a column's values are in the body.
struct Array {
    field: Arc<Field>,
    /// Empty if no value is null.
    validity: Range<usize>,
    buffers: Vec<Range<usize>>,
    children: Vec<Array>,
}

impl ArrowBatch {
    pub fn new(fields: &[Arc<Field>], layout: RecordBatchRef<'_>, body: Vec<u8>) -> Result<Self> {
        ensure!(
            layout.compression()?.is_none(),
            "its columns are compressed; save it without that, or as Parquet"
        );
        let mut buffers = layout.buffers()?.into_iter().flatten().map(|buffer| {
            let start = usize::try_from(buffer.offset()).ok()?;
            let end = start.checked_add(buffer.length().try_into().ok()?)?;
            (end <= body.len()).then_some(start..end)
        });
        let mut view_counts = layout.variadic_buffer_counts()?.into_iter().flatten();
        let columns = fields
            .iter()
            .map(|field| Array::new(field, &mut buffers, &mut view_counts));
        let columns = columns.collect::<Option<_>>().context(DAMAGED)?;
        let rows = layout.length()?.try_into()?;
        // A row with any value takes at least a bit.
        ensure!(rows / 8 <= body.len(), DAMAGED);
        Ok(Self {
            rows,
            columns,
            body,
        })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn record(&self, row: usize, dictionaries: &Dictionaries) -> Result<String> {
        let mut writer = RowWriter {
            json: Vec::new(),
            dictionaries,
        };
        let written = writer.object(&self.body, &self.columns, row);
        ensure!(
            writer.has_room(),
            "it has a row that is longer than the limit of {RECORD_LIMIT}"
        );
        written.context(DAMAGED)?;
        Ok(String::from_utf8(writer.json)?)
    }
}

impl Array {
    /// Takes its buffers, which come in the order of the fields, each before its children's.
    fn new(
        field: &Arc<Field>,
        buffers: &mut dyn Iterator<Item = Option<Range<usize>>>,
        view_counts: &mut dyn Iterator<Item = i64>,
    ) -> Option<Self> {
        let mut count = field.kind.buffers();
        if matches!(field.kind, Kind::TextView | Kind::BytesView) {
            count = count.checked_add(view_counts.next()?.try_into().ok()?)?;
        }
        let mut own = (0..count).map(|_| buffers.next()?);
        let validity = own.next().unwrap_or(Some(0..0))?;
        let own = own.collect::<Option<_>>()?;
        let children = field
            .children
            .iter()
            .map(|child| Self::new(child, buffers, view_counts));
        Some(Self {
            field: Arc::clone(field),
            validity,
            buffers: own,
            children: children.collect::<Option<_>>()?,
        })
    }

    fn child_named(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.field.name == name)
    }
}

/// Writes one row. Each method returns `None` if the batch is damaged, or the row is too long.
struct RowWriter<'a> {
    json: Vec<u8>,
    dictionaries: &'a Dictionaries,
}

impl RowWriter<'_> {
    fn has_room(&self) -> bool {
        self.json.len() as u64 <= RECORD_LIMIT.bytes()
    }

    fn put(&mut self, value: impl Serialize) -> Option<()> {
        serde_json::to_writer(&mut self.json, &value).ok()
    }

    fn text(&mut self, bytes: &[u8]) -> Option<()> {
        self.put(str::from_utf8(bytes).ok()?)
    }

    fn object(&mut self, body: &[u8], members: &[Array], row: usize) -> Option<()> {
        self.json.push(b'{');
        for (place, member) in members.iter().enumerate() {
            self.json.extend((place > 0).then_some(b','));
            self.put(member.field.name.as_str())?;
            self.json.push(b':');
            self.value(body, member, row)?;
        }
        self.json.push(b'}');
        Some(())
    }

    fn list(&mut self, body: &[u8], list: &Array, items: Range<usize>) -> Option<()> {
        self.json.push(b'[');
        for (place, item) in items.enumerate() {
            self.json.extend((place > 0).then_some(b','));
            self.value(body, list.children.first()?, item)?;
        }
        self.json.push(b']');
        Some(())
    }

    fn value(&mut self, body: &[u8], array: &Array, row: usize) -> Option<()> {
        self.has_room().then_some(())?;
        let buffer = |place: usize| body.get(array.buffers.get(place)?.clone());
        let span =
            |offset| Some(place(buffer(0)?, offset, row)?..place(buffer(0)?, offset, row + 1)?);
        let validity = &body[array.validity.clone()];
        match array.field.kind {
            Kind::Unread { .. } | Kind::BytesView => self.put(()),
            _ if !validity.is_empty() && !bit(validity, row)? => self.put(()),
            Kind::Bool => self.put(bit(buffer(0)?, row)?),
            Kind::Integer(kind) => self.put(integer(buffer(0)?, kind, row)?),
            Kind::Float32 => self.put(f32::from_le_bytes(*buffer(0)?.as_chunks().0.get(row)?)),
            Kind::Float64 => self.put(f64::from_le_bytes(*buffer(0)?.as_chunks().0.get(row)?)),
            Kind::Text { offset } => self.text(buffer(1)?.get(span(offset)?)?),
            Kind::TextView => {
                // A view is a length and then a short text, or else four bytes of it, its buffer and its start.
                let view: &[u8; 16] = buffer(0)?.as_chunks().0.get(row)?;
                let number = |at| place(view, Integer::SMALL_OFFSET, at);
                let rest = match number(0)? {
                    ..=12 => &view[4..],
                    _ => buffer(1 + number(2)?)?.get(number(3)?..)?,
                };
                self.text(rest.get(..number(0)?)?)
            }
            Kind::List { offset } => self.list(body, array, span(offset)?),
            Kind::FixedList { items } => {
                let start = row.checked_mul(items)?;
                self.list(body, array, start..start.checked_add(items)?)
            }
            Kind::Struct => match (array.child_named(IMAGE_CONTENT), array.child_named("path")) {
                (Some(_), Some(path)) => self.value(body, path, row),
                _ => self.object(body, &array.children, row),
            },
            Kind::Dictionary { id, index } => {
                self.dictionary_value(id, place(buffer(0)?, index, row)?)
            }
        }
    }

    fn dictionary_value(&mut self, id: i64, mut row: usize) -> Option<()> {
        for part in self.dictionaries.get(&id)? {
            if row < part.rows {
                return self.value(&part.body, part.columns.first()?, row);
            }
            row -= part.rows;
        }
        None
    }
}

fn bit(bits: &[u8], at: usize) -> Option<bool> {
    Some(bits.get(at / 8)? & (1 << (at % 8)) != 0)
}

fn integer(buffer: &[u8], kind: Integer, at: usize) -> Option<i128> {
    let bytes = buffer.chunks_exact(kind.bytes).nth(at)?;
    let is_negative = kind.is_signed && *bytes.last()? >= 0x80;
    let mut widened = [if is_negative { 0xFF } else { 0 }; 16];
    widened[..kind.bytes].copy_from_slice(bytes);
    Some(i128::from_le_bytes(widened))
}

/// Reads an offset or an index.
fn place(buffer: &[u8], kind: Integer, at: usize) -> Option<usize> {
    integer(buffer, kind, at)?.try_into().ok()
}
