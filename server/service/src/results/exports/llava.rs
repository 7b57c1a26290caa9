//! Captions as training examples in LLaVA's layout.

use std::collections::BTreeMap;
use std::io::Write;

use serde::Serialize;
use tacit_domain::results::export::Exported;
use tacit_formats::json_list::JsonList;
use tacit_formats::llava::{DESCRIBE, LlavaRecord, llava_exchange};
use tacit_store::results::finished::CaptionWithHits;

use super::captions::ExportedCaptions;
use crate::Result;

#[derive(Serialize)]
struct LabelledRecord<'a> {
    #[serde(flatten)]
    record: LlavaRecord<'a>,
    #[serde(flatten)]
    labels: BTreeMap<&'a str, &'a str>,
}

pub(super) async fn write(captions: ExportedCaptions, out: impl Write + Send) -> Result<Exported> {
    let mut records = JsonList::begin(out)?;
    let mut add = |caption: CaptionWithHits| {
        let row = &caption.caption;
        let record = LlavaRecord {
            condition: Some(&row.condition),
            conversations: llava_exchange(true, DESCRIBE, &row.text),
            id: &row.id.to_string(),
            image: Some(&row.image_name),
            model: row.model.as_deref(),
        };
        let labels = captions.labels(&caption);
        Ok(records.push(&LabelledRecord { record, labels })?)
    };
    let exported = captions.each(&mut add).await?;
    records.end()?;
    Ok(exported)
}
