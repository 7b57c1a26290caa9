//! The pages and the conversations of a corpus in Parquet.

use std::fs::read;
use std::sync::Arc;

use itertools::Itertools;
use parquet::basic::Encoding;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::Value;

use crate::audit::{audit, counts};
use crate::support::Install;

#[tokio::test(flavor = "multi_thread")]
async fn every_kind_of_parquet_page_gives_the_same_rows() {
    // Every hundredth row is null, and every seventh is a hit.
    let levels = (1..=500).map(|row| i16::from(row % 100 != 0)).collect_vec();
    let text = |row: usize| {
        format!(
            "{} in café {row}0{}",
            if row.is_multiple_of(7) { "two" } else { "one" },
            "!".repeat(row % 150)
        )
    };
    let values = (1..=500)
        .filter(|row| row % 100 != 0)
        .map(|row| text(row).as_str().into())
        .collect_vec();
    let install = Install::new().await;
    for (version, has_dictionary) in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]
        .into_iter()
        .cartesian_product([false, true])
    {
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_encoding(Encoding::PLAIN)
            .set_dictionary_enabled(has_dictionary)
            .set_dictionary_page_size_limit(9_000)
            .set_write_batch_size(30)
            .set_data_page_row_count_limit(30);
        let schema = parse_message_type("message m { optional binary caption (UTF8); }").unwrap();
        let mut writer =
            SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())
                .unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&values, Some(&levels), None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
        install.write("pages.parquet", writer.into_inner().unwrap());

        let (figures, _) = audit(&install, "pages.parquet --shard shard.json");
        assert_eq!([&figures["captions"], &figures["empty"]], [495, 5]);
        let shard: Value =
            serde_json::from_slice(&read(install.path("shard.json")).unwrap()).unwrap();
        let hits = shard["audit"]["types"][1]["sample"]["items"]
            .as_array()
            .unwrap()
            .iter();
        let rows = hits
            .map(|hit| hit[1]["record"].as_u64().unwrap())
            .sorted()
            .collect_vec();
        // The first row is a hit by its "10".
        assert_eq!(
            rows,
            [1].into_iter().chain((7..500).step_by(7)).collect_vec()
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_conversation_in_parquet_counts_as_the_models_turns() {
    let schema = "message m { repeated group conversations { required binary from; required binary value; } }";
    let schema = parse_message_type(schema).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for values in [
        ["human", "gpt", "gpt", "human", "gpt"],
        ["Not two?", "Two.", "Six.", "Ten?", "Under it."],
    ] {
        let mut column = group.next_column().unwrap().unwrap();
        let values = values.map(ByteArray::from);
        column
            .typed::<ByteArrayType>()
            .write_batch(&values, Some(&[1; 5]), Some(&[0, 1, 1, 0, 1]))
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let install = Install::new().await;
    install.write("turns.parquet", writer.into_inner().unwrap());
    for column in ["", " --column 1"] {
        assert_eq!(
            counts(&audit(&install, &format!("turns.parquet{column}")).0),
            [2, 1, 1, 0, 0]
        );
    }
}
