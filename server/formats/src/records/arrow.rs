//! Arrow streams, as Hugging Face's `save_to_disk` writes them. Each row becomes a JSON record.

use std::io::BufReader;

use anyhow::{Context, Result};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_ipc::reader::StreamReader;
use arrow_schema::DataType;
use itertools::Itertools;
use serde_json::Value;

use super::container::Stream;
use super::json::{Object, Objects};
use super::parquet::IMAGE_CONTENT;

pub fn rows(stream: Stream<'static>) -> Result<Objects> {
    const DAMAGED: &str = "it is cut off or damaged";
    let batches = StreamReader::try_new(BufReader::new(stream), None).context(DAMAGED)?;
    let records = batches.map_ok(|batch| {
        let rows = StructArray::from(batch);
        (0..rows.len()).map(move |row| in_order(&rows, row))
    });
    Ok(Box::new(records.flatten_ok().zip(1..).map(
        |(json, line)| {
            let json = json.context(DAMAGED)?;
            Ok(Object { line, json })
        },
    )))
}

/// Keeps the order of the columns, since the user may give one by its number.
fn in_order(rows: &StructArray, row: usize) -> String {
    let mut members = rows
        .fields()
        .iter()
        .zip(rows.columns())
        .map(|(field, column)| {
            format!(
                "{}:{}",
                Value::from(field.name().as_str()),
                value(column, row)
            )
        });
    format!("{{{}}}", members.join(","))
}

/// Converts texts, truth values and numbers, and the lists and objects that hold them. Any other value becomes null.
fn value(column: &dyn Array, row: usize) -> Value {
    let list = |items: ArrayRef| (0..items.len()).map(|item| value(&items, item)).collect();
    match column.data_type() {
        _ if column.is_null(row) => Value::Null,
        DataType::Utf8 => column.as_string::<i32>().value(row).into(),
        DataType::LargeUtf8 => column.as_string::<i64>().value(row).into(),
        DataType::Utf8View => column.as_string_view().value(row).into(),
        DataType::Int32 => column.as_primitive::<Int32Type>().value(row).into(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).into(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).into(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into(),
        DataType::Boolean => column.as_boolean().value(row).into(),
        DataType::List(_) => list(column.as_list::<i32>().value(row)),
        DataType::LargeList(_) => list(column.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) => list(column.as_fixed_size_list().value(row)),
        DataType::Struct(fields) if fields.find(IMAGE_CONTENT).is_some() => {
            let path = column.as_struct().column_by_name("path");
            path.map_or(Value::Null, |path| value(path, row))
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(column.as_struct().columns());
            members
                .map(|(field, inner)| (field.name().clone(), value(inner, row)))
                .collect()
        }
        _ => Value::Null,
    }
}
