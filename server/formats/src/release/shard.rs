//! One Parquet file of a release, written a group of rows at a time.

use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;
use serde_json::json;

/// A group of rows is held in memory, here and by whoever reads it, so it ends at either of these.
const GROUP_BYTES: usize = 16_000_000;
const GROUP_ROWS: usize = 10_000;

/// One caption with its photo. What is unknown or does not apply is an empty text.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub jpeg: Option<Bytes>,
    pub caption_id: i64,
    pub caption: String,
    pub check: String,
    pub worker: String,
    pub model: String,
    pub study: String,
    pub condition: String,
    pub language: String,
    pub image_name: String,
    pub image_sha256: String,
    pub image_url: String,
    pub image_licence: String,
    /// In the order of the tags' columns.
    pub tags: Vec<String>,
}

pub(super) struct TextColumn {
    pub name: &'static str,
    pub meaning: &'static str,
    value: fn(&Row) -> &str,
}

pub(super) const IMAGE_MEANING: &str =
    "The photo as its writer saw it, which may be scaled down. Null if it is not copied.";
pub(super) const ID_MEANING: &str = "The caption’s number, which is the same in every version.";
pub(super) const TAG_MEANING: &str = "A tag of the photo.";

pub(super) const TEXT_COLUMNS: [TextColumn; 11] = [
    TextColumn {
        name: "caption",
        meaning: "The caption, with any edit by its checkers.",
        value: |row| &row.caption,
    },
    TextColumn {
        name: "check",
        meaning: "What people’s checks came to: right or edited. Empty if nobody checked it.",
        value: |row| &row.check,
    },
    TextColumn {
        name: "worker",
        meaning: "The pseudonym of whoever wrote it first.",
        value: |row| &row.worker,
    },
    TextColumn {
        name: "model",
        meaning: "The model that wrote it first, if one did.",
        value: |row| &row.model,
    },
    TextColumn {
        name: "study",
        meaning: "The study in which it was collected.",
        value: |row| &row.study,
    },
    TextColumn {
        name: "condition",
        meaning: "The instructions under which it was written.",
        value: |row| &row.condition,
    },
    TextColumn {
        name: "language",
        meaning: "The language of its study.",
        value: |row| &row.language,
    },
    TextColumn {
        name: "image_name",
        meaning: "The name of the photo’s file.",
        value: |row| &row.image_name,
    },
    TextColumn {
        name: "image_sha256",
        meaning: "The checksum of the photo’s original file, which decides its split.",
        value: |row| &row.image_sha256,
    },
    TextColumn {
        name: "image_url",
        meaning: "The photo’s address, if it has one.",
        value: |row| &row.image_url,
    },
    TextColumn {
        name: "image_licence",
        meaning: "The photo’s licence, if one is recorded.",
        value: |row| &row.image_licence,
    },
];

pub(super) fn text_names(tags: &[String]) -> impl Iterator<Item = &str> {
    TEXT_COLUMNS
        .iter()
        .map(|column| column.name)
        .chain(tags.iter().map(String::as_str))
}

pub(super) struct ShardWriter {
    writer: SerializedFileWriter<Vec<u8>>,
    group: Vec<Row>,
    group_bytes: usize,
}

impl ShardWriter {
    pub fn new(tags: &[String]) -> Result<Self> {
        let fixed = parse_message_type(
            "message row {
                 optional group image { optional binary bytes; optional binary path (STRING); }
                 required int64 caption_id;
                 required binary text (STRING);
             }",
        )?;
        let (text, first) = fixed
            .get_fields()
            .split_last()
            .context("the schema has no text")?;
        let mut fields = first.to_vec();
        let mut features = json!({ "image": { "_type": "Image" }, "caption_id": { "dtype": "int64", "_type": "Value" } });
        for name in text_names(tags) {
            let column = Type::primitive_type_builder(name, text.get_physical_type())
                .with_repetition(text.get_basic_info().repetition())
                .with_logical_type(text.get_basic_info().logical_type_ref().cloned());
            fields.push(Arc::new(column.build()?));
            features[name] = json!({ "dtype": "string", "_type": "Value" });
        }
        let for_datasets = KeyValue::new(
            "huggingface".into(),
            json!({ "info": { "features": features } }).to_string(),
        );
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            // The dictionary then holds a photo once, however many captions it has.
            .set_dictionary_page_size_limit(4 * GROUP_BYTES)
            .set_key_value_metadata(Some(vec![for_datasets]));
        let schema = Type::group_type_builder("row")
            .with_fields(fields)
            .build()?;
        let writer =
            SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
        Ok(Self {
            writer,
            group: Vec::new(),
            group_bytes: 0,
        })
    }

    pub fn bytes_written(&self) -> usize {
        self.writer.bytes_written()
    }

    /// Adds a row, and returns whatever more of the file is ready.
    pub fn add(&mut self, row: Row) -> Result<Vec<u8>> {
        self.group_bytes += row.jpeg.as_ref().map_or(0, Bytes::len) + row.caption.len();
        self.group.push(row);
        if self.group_bytes >= GROUP_BYTES || self.group.len() >= GROUP_ROWS {
            self.write_group()?;
        }
        Ok(std::mem::take(self.writer.inner_mut()))
    }

    /// Returns the rest of the file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.write_group()?;
        Ok(self.writer.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.group);
        self.group_bytes = 0;
        let Some(first) = rows.first() else {
            return Ok(());
        };
        let mut group = self.writer.next_row_group()?;

        // Level 0 stands for a null image, and 2 for a member of one that is there.
        let levels: Vec<_> = rows
            .iter()
            .map(|row| 2 * i16::from(row.jpeg.is_some()))
            .collect();
        let with_photo = || rows.iter().filter_map(|row| Some((row, row.jpeg.clone()?)));
        write_bytes(
            &mut group,
            with_photo().map(|(_, jpeg)| jpeg.into()).collect(),
            Some(&levels),
        )?;
        let path = |row: &Row| ByteArray::from(format!("{}.jpg", row.image_sha256).into_bytes());
        write_bytes(
            &mut group,
            with_photo().map(|(row, _)| path(row)).collect(),
            Some(&levels),
        )?;

        let ids: Vec<_> = rows.iter().map(|row| row.caption_id).collect();
        let mut column = group.next_column()?.context("the schema lacks a column")?;
        column.typed::<Int64Type>().write_batch(&ids, None, None)?;
        column.close()?;

        for column in &TEXT_COLUMNS {
            write_bytes(
                &mut group,
                rows.iter().map(|row| (column.value)(row).into()).collect(),
                None,
            )?;
        }
        for place in 0..first.tags.len() {
            write_bytes(
                &mut group,
                rows.iter()
                    .map(|row| row.tags[place].as_str().into())
                    .collect(),
                None,
            )?;
        }
        Ok(group.close().map(drop)?)
    }
}

#[expect(
    clippy::needless_pass_by_value,
    reason = "each caller has just collected them"
)]
fn write_bytes(
    group: &mut SerializedRowGroupWriter<'_, Vec<u8>>,
    values: Vec<ByteArray>,
    levels: Option<&[i16]>,
) -> Result<()> {
    let mut column = group.next_column()?.context("the schema lacks a column")?;
    column
        .typed::<ByteArrayType>()
        .write_batch(&values, levels, None)?;
    Ok(column.close()?)
}
