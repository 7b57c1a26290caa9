//! Captions as training examples in LLaVA's layout.

use std::collections::BTreeMap;
use std::io::Write;

use serde::Serialize;
use tacit_domain::results::export::Exported;
use tacit_formats::json_list::JsonList;
use tacit_formats::llava::{DESCRIBE, LlavaRecord, llava_exchange};

use super::snapshot::{ExportedCaption, Snapshot};
use crate::Result;

#[derive(Serialize)]
struct LabelledRecord<'a> {
    #[serde(flatten)]
    record: LlavaRecord<'a>,
    #[serde(flatten)]
    labels: BTreeMap<String, &'a str>,
}

pub(super) async fn write(mut snapshot: Snapshot<'_>, out: impl Write) -> Result<Exported> {
    let mut records = JsonList::begin(out)?;
    while let Some(page) = snapshot.next_captions().await? {
        for ExportedCaption { row, labels } in page {
            let record = LlavaRecord {
                condition: Some(&row.condition),
                conversations: llava_exchange(true, DESCRIBE, &row.text),
                id: &row.id.to_string(),
                image: Some(&row.image.name),
                model: row.model.as_deref(),
            };
            records.push(&LabelledRecord { record, labels })?;
        }
    }
    Ok(snapshot.finish(records.end()?))
}
