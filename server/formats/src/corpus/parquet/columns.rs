//! Describes a Parquet file's columns as paths, and chooses among them.

use anyhow::Result;
use parquet::basic::Type;
use parquet::file::reader::FileReader;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use super::page;
use crate::chat::{SPEAKER_KEYS, WORDS_KEYS};
use crate::corpus::input::Progress;
use crate::corpus::json::record::Selector;
use crate::corpus::path::{self, KeyPath, Wanted};
use crate::records::json::Objects;
use crate::records::parquet::{IMAGE_CONTENT, Reader};
use crate::records::{self, Column};
use crate::slice::Slice;

const SAMPLED_ROWS: usize = 50;

pub struct ChosenColumn {
    pub reader: Reader,
    pub path: KeyPath,
}

impl ChosenColumn {
    pub fn open(file: Slice, wanted: &Wanted) -> Result<Self> {
        let reader = records::parquet::open(file)?;
        let mut seen = text_paths(schema(&reader));
        let wanted = numbered(&reader, wanted).unwrap_or_else(|| wanted.clone());
        let is_clear =
            |path: &KeyPath| path.keys.len() == 1 && path.namesakes(&seen).next().is_none();
        if !matches!(&wanted.by_name(&seen)[..], [path] if is_clear(path)) {
            seen = sampled_paths(&reader)?;
        }
        let path = wanted.choose(&seen)?.swap_remove(0);
        Ok(Self { reader, path })
    }

    /// Chooses the column that names the images, if there is one.
    pub fn of_images(file: Slice) -> Result<Option<Self>> {
        let reader = records::parquet::open(file)?;
        let path = path::of_images(&sampled_paths(&reader)?).cloned();
        Ok(path.map(|path| Self { reader, path }))
    }

    /// Returns the rows with this column, the images, any conversation and the `further` columns.
    pub fn into_records(
        self,
        further: &[Column],
        progress: Progress,
    ) -> Result<(Selector, Objects)> {
        let seen = sampled_paths(&self.reader)?;
        let selector = Selector::new(&self.path, &seen);
        let is_wanted = |name: &str| {
            name == self.path.keys[0]
                || selector.image_key() == Some(name)
                || seen
                    .iter()
                    .any(|path| path.holds_conversations && path.keys[0] == name)
                || further.iter().any(|column| column.has_name(name))
        };
        let groups = self.reader.metadata().row_groups().iter();
        let (bytes, count) = groups.fold((0, 0), |(bytes, count), group| {
            (bytes + group.compressed_size(), count + group.num_rows())
        });
        let row_bytes = (bytes / count.max(1)).unsigned_abs();
        let rows = records::parquet::rows(self.reader, &is_wanted)?;
        Ok((
            selector,
            Box::new(rows.inspect(move |_| progress(row_bytes))),
        ))
    }
}

pub fn schema(reader: &Reader) -> &SchemaDescriptor {
    reader.metadata().file_metadata().schema_descr()
}

/// Turns a column's number into its name. The number counts all columns, and not only those with text.
fn numbered(reader: &Reader, wanted: &Wanted) -> Option<Wanted> {
    let fields = schema(reader).root_schema().get_fields();
    match wanted {
        Wanted::Column(asked) if fields.iter().all(|field| field.name() != asked) => {
            let field = fields.get(asked.parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(Wanted::Column(field.name().into()))
        }
        _ => None,
    }
}

/// Returns the paths with the values of their first rows.
fn sampled_paths(reader: &Reader) -> Result<Vec<KeyPath>> {
    let mut paths = text_paths(schema(reader));
    if reader.num_row_groups() == 0 {
        return Ok(paths);
    }
    for path in &mut paths {
        let pages = reader
            .get_row_group(0)?
            .get_column_page_reader(path.column)?;
        page::decode(
            schema(reader).column(path.column),
            pages,
            1,
            SAMPLED_ROWS,
            |_, value| {
                path.values.extend(str::from_utf8(value).map(Into::into));
            },
        )?;
    }
    Ok(paths)
}

/// Returns the paths of the columns that may hold text, with no values yet.
fn text_paths(schema: &SchemaDescriptor) -> Vec<KeyPath> {
    let mut paths: Vec<KeyPath> = Vec::new();
    for (index, column) in schema.columns().iter().enumerate() {
        if column.physical_type() != Type::BYTE_ARRAY || column.name() == IMAGE_CONTENT {
            continue;
        }
        let turns = list_of_turns(schema, column);
        let mut path = KeyPath {
            column: index,
            holds_conversations: turns.is_some(),
            ..KeyPath::default()
        };
        for (depth, part) in turns.unwrap_or(column.path().parts()).iter().enumerate() {
            // Parquet gives these names to the levels of a list.
            match part.as_str() {
                "list" if depth > 0 && turns.is_none() => path = path.with_list(),
                "list" | "element" | "item" if depth > 0 => {}
                "path" if depth > 0 && names_an_image(schema, column) => {}
                key => path = path.with_key(key),
            }
        }
        if paths.last().is_none_or(|last| last.keys != path.keys) {
            paths.push(path);
        }
    }
    paths
}

/// Tells whether a column stands beside an image's content, and so stands for that image.
fn names_an_image(schema: &SchemaDescriptor, column: &ColumnDescPtr) -> bool {
    let parent = |column: &ColumnDescPtr| {
        column
            .path()
            .parts()
            .split_last()
            .map(|(_, parent)| parent.to_vec())
    };
    let mut columns = schema.columns().iter();
    columns.any(|other| other.name() == IMAGE_CONTENT && parent(other) == parent(column))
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
