//! Arrow streams, as Hugging Face's `save_to_disk` writes them. Each row becomes a JSON record.

use std::io::BufReader;

use anyhow::Context;
use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_ipc::reader::StreamReader;
use arrow_schema::DataType;
use serde_json::Value;

use super::chunk::{Chunk, Items, in_background};
use super::input::Stream;

pub fn records(stream: Stream) -> Items<Chunk> {
    const DAMAGED: &str = "it is cut off or damaged";
    in_background(move |send| {
        let mut chunk = Chunk::default();
        let mut number = 0;
        for batch in StreamReader::try_new(BufReader::new(stream), None).context(DAMAGED)? {
            let rows = StructArray::from(batch.context(DAMAGED)?);
            for row in 0..rows.len() {
                number += 1;
                chunk.push(number, "", &value(&rows, row).to_string());
                if chunk.is_full() {
                    send(std::mem::take(&mut chunk))?;
                }
            }
        }
        send(chunk)
    })
}

/// Converts texts and ids, and the lists and objects that hold them. Any other value becomes null.
fn value(column: &dyn Array, row: usize) -> Value {
    let list = |items: ArrayRef| (0..items.len()).map(|item| value(&items, item)).collect();
    match column.data_type() {
        _ if column.is_null(row) => Value::Null,
        DataType::Utf8 => column.as_string::<i32>().value(row).into(),
        DataType::LargeUtf8 => column.as_string::<i64>().value(row).into(),
        DataType::Utf8View => column.as_string_view().value(row).into(),
        DataType::Int32 => column.as_primitive::<Int32Type>().value(row).into(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).into(),
        DataType::List(_) => list(column.as_list::<i32>().value(row)),
        DataType::LargeList(_) => list(column.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) => list(column.as_fixed_size_list().value(row)),
        // Hugging Face keeps an image as its bytes and its path.
        DataType::Struct(fields) if fields.find("bytes").is_some() => {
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
