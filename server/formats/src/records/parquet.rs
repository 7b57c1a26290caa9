//! Opens a Parquet file, and turns its rows into JSON records.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value;

use super::json::{Object, Objects};
use crate::slice::Slice;

/// Hugging Face keeps an image as an object, with its content under this name and its name under `path`.
pub const IMAGE_CONTENT: &str = "bytes";

pub type Reader = SerializedFileReader<Slice>;

impl Length for Slice {
    fn len(&self) -> u64 {
        self.size()
    }
}

/// Unlike a `File`'s, these readers do not share a position, so threads can use them at once.
impl ChunkReader for Slice {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        let mut slice = self.clone();
        slice.seek(SeekFrom::Start(start))?;
        Ok(BufReader::new(slice))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length.min(self.size().try_into().unwrap_or(usize::MAX))];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub fn open(file: Slice) -> Result<Reader> {
    Reader::new(file).context("it is cut off or damaged")
}

/// Gives each row with the columns whose names are wanted. The others are left unread.
pub fn rows(reader: Reader, is_wanted: &dyn Fn(&str) -> bool) -> Result<Objects> {
    let schema = reader.metadata().file_metadata().schema();
    let wanted = schema
        .get_fields()
        .iter()
        .filter(|field| is_wanted(field.name()));
    let fields: Vec<_> = wanted.filter_map(without_images).collect();
    if fields.is_empty() {
        let json = "{}".into();
        return Ok(Box::new([Ok(Object { line: 1, json })].into_iter()));
    }
    let projection = Type::group_type_builder(schema.name())
        .with_fields(fields)
        .build()?;
    let rows = RowIter::from_file_into(Box::new(reader)).project(Some(projection))?;
    Ok(Box::new(rows.zip(1..).map(|(row, line)| {
        let json = object(&row?).to_string();
        Ok(Object { line, json })
    })))
}

/// Leaves out the content of images, which would be read a thousand rows at a time.
fn without_images(field: &TypePtr) -> Option<TypePtr> {
    let Type::GroupType { basic_info, fields } = &**field else {
        return (field.name() != IMAGE_CONTENT).then(|| Arc::clone(field));
    };
    let fields: Vec<_> = fields.iter().filter_map(without_images).collect();
    let basic_info = basic_info.clone();
    (!fields.is_empty()).then(|| Type::GroupType { basic_info, fields }.into())
}

fn object(row: &Row) -> Value {
    row.get_column_iter()
        .map(|(name, field)| (name.clone(), value(field)))
        .collect()
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => bytes.as_utf8().ok().into(),
        Field::Int(number) => (*number).into(),
        Field::Long(number) => (*number).into(),
        Field::Float(number) => (*number).into(),
        Field::Double(number) => (*number).into(),
        Field::Group(row) => {
            let mut members = row.get_column_iter();
            match (members.next(), members.next()) {
                // That is all that is left of an image.
                (Some((name, path)), None) if name == "path" => value(path),
                _ => object(row),
            }
        }
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        other => other.to_string().into(),
    }
}
