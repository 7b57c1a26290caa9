//! Opens a Parquet file, and describes its columns as paths.

use std::io::{BufReader, Read, Seek, SeekFrom};

use bytes::Bytes;
use parquet::basic::Type;
use parquet::file::reader::{ChunkReader, Length, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use crate::chat::{SPEAKER_KEYS, WORDS_KEYS};
use crate::corpus::path::Path;
use crate::slice::Slice;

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

/// Returns the paths of the columns that may hold text, with no values yet.
pub fn text_paths(schema: &SchemaDescriptor) -> Vec<Path> {
    let mut paths: Vec<Path> = Vec::new();
    for (index, column) in schema.columns().iter().enumerate() {
        // Hugging Face keeps an image's content under this name.
        if column.physical_type() != Type::BYTE_ARRAY || column.name() == "bytes" {
            continue;
        }
        let turns = list_of_turns(schema, column);
        let mut path = Path {
            column: index,
            holds_conversations: turns.is_some(),
            ..Path::default()
        };
        for (depth, part) in turns.unwrap_or(column.path().parts()).iter().enumerate() {
            // Parquet gives these names to the levels of a list.
            match part.as_str() {
                "list" if depth > 0 && turns.is_none() => path = path.with_list(),
                "list" | "element" | "item" if depth > 0 => {}
                key => path = path.with_key(key),
            }
        }
        if paths.last().is_none_or(|last| last.keys != path.keys) {
            paths.push(path);
        }
    }
    paths
}

/// If the column is part of a conversation, returns the path to that conversation's turns.
fn list_of_turns<'a>(schema: &SchemaDescriptor, column: &'a ColumnDescPtr) -> Option<&'a [String]> {
    let has_field = |list: &[String], names: &[&str]| {
        schema.columns().iter().any(|other| {
            let within = other.path().parts().strip_prefix(list).unwrap_or_default();
            other.max_rep_level() > 0
                && within
                    .first()
                    .is_some_and(|name| names.contains(&name.as_str()))
        })
    };
    let parts = column.path().parts();
    let mut lists = (1..parts.len()).map(|length| &parts[..length]);
    lists.find(|list| has_field(list, &SPEAKER_KEYS) && has_field(list, &WORDS_KEYS))
}
