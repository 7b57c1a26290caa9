//! JSON documents are cut into records as `serde_json` would cut them, and a bad record costs only itself.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};
use tacit_formats::corpus::{Entries, Wanted};
use tacit_formats::text::Decoding;

use crate::audit::audit;
use crate::support::Install;

/// A text is decoded, and then cut, in blocks of this size.
const BLOCK_BYTES: usize = 1 << 18;

#[tokio::test(flavor = "multi_thread")]
async fn a_malformed_record_costs_a_document_only_itself() {
    let install = Install::new().await;
    for record in [
        r#"{"caption": oops}"#,
        r#"{"caption": "a cow",}"#,
        r#"{"caption": "it\'s a cow"}"#,
        "{\"caption\": \"a\tcow\"}",
        r#"{"caption": "a \ud83d"}"#,
        r#"{"caption": "a "big" cow"}"#,
        "null",
    ] {
        let list = format!(r#"[{{"caption": "two dogs"}}, {record}, {{"caption": "a cat"}}]"#);
        for document in [format!(r#"{{"annotations": {list}}}"#), list] {
            install.write("bad.json", document);
            let (figures, messages) = audit(&install, "bad.json");
            let found = ["captions", "bad_records"].map(|count| &figures[count]);
            assert_eq!(found, [2, 1], "{record}");
            assert!(messages.contains("bad.json, record 2: "), "{messages}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fault_that_touches_no_record_costs_nothing() {
    let install = Install::new().await;
    for document in [
        r#"[{"caption": "two dogs"},]"#,
        r#"{"annotations": [{"caption": "two dogs"},],}"#,
        r#"{"info": {"by": "\ud83d", "size": 1e999}, "data": [{"caption": "two dogs"}]}"#,
    ] {
        install.write("odd.json", document);
        let (figures, _) = audit(&install, "odd.json");
        let found = ["captions", "bad_records"].map(|count| &figures[count]);
        assert_eq!(found, [1, 0], "{document}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fault_that_hides_where_records_end_is_named_with_its_line() {
    let install = Install::new().await;
    for (rest, complaint) in [
        (r#"{"caption": "a"}}]}"#, "brackets do not match on line 3"),
        (r#"{"caption": "a}]}"#, "starts on line 3 is never closed"),
        (r#"{"caption": "a"},"#, "cut off on line 3"),
        ("], val: []}", "key in quotes is missing on line 3"),
        (r#"], "val"}"#, "colon is missing on line 3"),
        ("]} end", "outside the brackets on line 3"),
    ] {
        let document = format!("{{\"train\": [{{\"caption\":\n\"two dogs\"}},\n{rest}");
        install.write("broken.json", document);
        let said = install.fail("audit broken.json");
        assert!(said.contains(complaint), "{said}");
    }
}

fn any_text() -> impl Strategy<Value = String> {
    r#"[aé"\\\[\]{},: \n]{0,8}"#
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any_text().prop_map(Value::from),
        any::<Option<i8>>().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((any_text(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_document_gives_the_captions_that_serde_json_finds(
        records in prop::collection::vec((any_text(), any_value()), 1..6),
        about in any_value(),
        bytes_in_first_block in 0..200_usize,
        is_pretty: bool,
    ) {
        let records = records
            .iter()
            .map(|(text, other)| json!({ "box": other, "caption": text }))
            .collect::<Value>();
        let padding = "x".repeat(BLOCK_BYTES - bytes_in_first_block);
        let list = if is_pretty { format!("{records:#}") } else { records.to_string() };
        let text = format!(r#"{{"about": "{padding}", "annotations": {list}, "info": {about}}}"#);

        let entries = Entries::of_bytes(text.as_bytes(), Wanted::Captions, &[], &Decoding::default()).unwrap();
        let parsed: Value = serde_json::from_str(&text).unwrap();
        let expected = parsed["annotations"].as_array().unwrap().iter();
        prop_assert_eq!(
            entries.flat_map(|entry| entry.unwrap().texts).collect_vec(),
            expected.filter_map(|record| record["caption"].as_str()).collect_vec()
        );
    }
}
