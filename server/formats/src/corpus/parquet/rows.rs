//! Reads single rows of a Parquet file as JSON, with their conversations and questions.

use anyhow::Result;
use parquet::basic::Type as PhysicalType;
use parquet::file::reader::{FileReader, RowGroupReader};
use parquet::record::{Field, Row};
use parquet::schema::types::Type;
use serde_json::Value;
use tacit_domain::audit::Example;

use super::file::Reader;
use crate::chat::SPEAKER_KEYS;
use crate::corpus::copies::Copies;
use crate::slice::Slice;
use crate::table_reader::same_name;

/// Gives each example the JSON of its row, with any conversation and these `columns`. Other columns are
/// left unread, since one of them may hold the images themselves.
pub fn find_records(
    file: Slice,
    mut examples: Vec<&mut Example>,
    columns: &[&str],
    copies: &mut Copies<'_>,
) -> Result<()> {
    let is_wanted = |field: &Type| {
        field.is_primitive() && columns.iter().any(|name| same_name(field.name(), name))
            || has_speakers(field)
    };
    let reader = Reader::new(file)?;
    examples.sort_by_key(|example| example.record);
    let mut waiting = examples.into_iter().peekable();
    let mut first_row = 1;
    for (index, metadata) in reader.metadata().row_groups().iter().enumerate() {
        let end = first_row + metadata.num_rows().unsigned_abs();
        if waiting.peek().is_some_and(|example| example.record < end) {
            each(
                &*reader.get_row_group(index)?,
                first_row,
                &is_wanted,
                &mut |row, json| {
                    while let Some(example) = waiting.next_if(|example| example.record == row) {
                        copies.count(json)?;
                        example.json = json.into();
                    }
                    Ok(())
                },
            )?;
        }
        first_row = end;
    }
    Ok(())
}

/// Gives each row's number, and its wanted columns as a JSON object.
pub fn each(
    group: &dyn RowGroupReader,
    first_row: u64,
    is_wanted: &dyn Fn(&Type) -> bool,
    give: &mut dyn FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    let schema = group.metadata().schema_descr().root_schema();
    let mut fields = schema.get_fields().to_vec();
    fields.retain(|field| is_wanted(field));
    if fields.is_empty() {
        return Ok(());
    }
    let projection = Type::group_type_builder(schema.name())
        .with_fields(fields)
        .build()?;
    for (number, row) in (first_row..).zip(group.get_row_iter(Some(projection))?) {
        give(number, &object(&row?).to_string())?;
    }
    Ok(())
}

fn has_speakers(field: &Type) -> bool {
    if field.is_group() {
        return field.get_fields().iter().any(|inner| has_speakers(inner));
    }
    SPEAKER_KEYS.contains(&field.name()) && field.get_physical_type() == PhysicalType::BYTE_ARRAY
}

fn object(row: &Row) -> Value {
    row.get_column_iter()
        .map(|(name, field)| (name.clone(), value(field)))
        .collect()
}

fn value(field: &Field) -> Value {
    match field {
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => bytes.as_utf8().ok().into(),
        Field::Int(number) => (*number).into(),
        Field::Long(number) => (*number).into(),
        Field::Group(row) => object(row),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        _ => Value::Null,
    }
}
