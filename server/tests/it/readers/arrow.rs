//! Arrow streams are read as the `arrow` crates write them, and a damaged one is refused.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BinaryArray, BinaryViewArray, BooleanArray, Date32Array, DictionaryArray,
    FixedSizeListArray, Float32Array, Float64Array, Int16Array, LargeListArray, LargeStringArray,
    NullArray, RecordBatch, StringArray, StringViewArray, StructArray, UInt64Array,
};
use arrow_ipc::writer::StreamWriter;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tacit_domain::parse::Invalid;
use tacit_formats::records::{self, Column};
use tacit_formats::text::Decoding;

/// A text, and a number from which the other columns are made.
type Row = (Option<String>, Option<i16>);

static NAMES: [&str; 17] = [
    "nothing",
    "bytes view",
    "date",
    "text",
    "large",
    "view",
    "category",
    "image",
    "small",
    "huge",
    "single",
    "double",
    "flag",
    "texts",
    "pair",
    "numbers",
    "object",
];

fn batch(rows: &[Row]) -> RecordBatch {
    let texts = || rows.iter().map(|(text, _)| text.as_deref());
    let numbers = || rows.iter().map(|(_, number)| *number);
    let twice = || numbers().map(|number| Some([Some(i32::from(number?)); 2]));
    let text: ArrayRef = Arc::new(texts().collect::<StringArray>());
    let bytes: ArrayRef = Arc::new(texts().collect::<BinaryArray>());
    let object = |members| Arc::new(StructArray::try_from(members).unwrap());
    let mut lists = ListBuilder::new(StringBuilder::new());
    lists.extend(texts().map(|text| Some([text, Some("end")])));
    let columns: [ArrayRef; 17] = [
        Arc::new(NullArray::new(rows.len())),
        Arc::new(texts().collect::<BinaryViewArray>()),
        Arc::new(
            numbers()
                .map(|number| number.map(i32::from))
                .collect::<Date32Array>(),
        ),
        text.clone(),
        Arc::new(texts().collect::<LargeStringArray>()),
        Arc::new(texts().collect::<StringViewArray>()),
        Arc::new(texts().collect::<DictionaryArray<Int8Type>>()),
        object(vec![("bytes", bytes), ("path", text.clone())]),
        Arc::new(numbers().collect::<Int16Array>()),
        Arc::new(
            numbers()
                .map(|number| number.and(Some(u64::MAX)))
                .collect::<UInt64Array>(),
        ),
        Arc::new(
            numbers()
                .map(|number| number.map(f32::from))
                .collect::<Float32Array>(),
        ),
        Arc::new(
            numbers()
                .map(|number| number.map(f64::from))
                .collect::<Float64Array>(),
        ),
        Arc::new(
            numbers()
                .map(|number| Some(number? > 0))
                .collect::<BooleanArray>(),
        ),
        Arc::new(lists.finish()),
        Arc::new(FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(
            twice(),
            2,
        )),
        Arc::new(LargeListArray::from_iter_primitive::<Int32Type, _, _>(
            twice(),
        )),
        object(vec![("said", text)]),
    ];
    let named = NAMES
        .into_iter()
        .zip(columns)
        .map(|(name, column)| (name, column, true));
    RecordBatch::try_from_iter_with_nullable(named).unwrap()
}

fn expected((text, number): &Row) -> Vec<Option<String>> {
    let from_number = |cell: fn(i16) -> String| number.map(cell);
    let mut cells = vec![None; 3];
    cells.extend(vec![text.clone(); 5]);
    cells.extend([
        from_number(|number| number.to_string()),
        from_number(|_| u64::MAX.to_string()),
        from_number(|number| format!("{number}.0")),
        from_number(|number| format!("{number}.0")),
        from_number(|number| (number > 0).to_string()),
        Some(json!([text, "end"]).to_string()),
        from_number(|number| format!("[{number},{number}]")),
        from_number(|number| format!("[{number},{number}]")),
        Some(json!({ "said": text }).to_string()),
    ]);
    cells
}

fn stream(batches: &[Vec<Row>]) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batch(&[]).schema()).unwrap();
    for rows in batches {
        writer.write(&batch(rows)).unwrap();
    }
    writer.into_inner().unwrap()
}

fn read(stream: &[u8]) -> Result<Vec<Vec<Option<String>>>, Invalid> {
    let columns = NAMES.chunks(1).map(Column::optional).collect_vec();
    let records = records::open(stream, &columns, &Decoding::default())?;
    let cells = |record: records::Record| {
        columns
            .iter()
            .map(|&column| record.get(column).map(String::from))
            .collect()
    };
    records.map_ok(cells).collect()
}

fn any_batches() -> impl Strategy<Value = Vec<Vec<Row>>> {
    let row = (prop::option::of(r#"[aé"\\🐈]{0,16}"#), any::<Option<i16>>());
    prop::collection::vec(prop::collection::vec(row, 1..12), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_type_of_column_reads_back(batches in any_batches()) {
        let rows = batches.iter().flatten().map(expected).collect_vec();
        prop_assert_eq!(read(&stream(&batches)).unwrap(), rows);
    }

    #[test]
    fn a_damaged_stream_is_refused_or_keeps_its_rows_before_the_damage(
        batches in any_batches(),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let rows = batches.iter().flatten().map(expected).collect_vec();
        let first_length = stream(&batches[..1]).len() - 8;
        let mut file = stream(&batches);
        let place = place.index(file.len());
        // Nothing marks a cut between two messages.
        if let Ok(read) = read(&file[..place]) {
            prop_assert!(place.is_multiple_of(8) && rows.starts_with(&read));
        }
        file[place] = byte;
        if let Ok(read) = read(&file) {
            prop_assert!(place < first_length || read.starts_with(&rows[..batches[0].len()]));
        }
    }
}
