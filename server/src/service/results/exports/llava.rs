//! Captions as training examples in LLaVA's layout.

use std::io::Write;

use super::snapshot::Snapshot;
use crate::formats::json_list::JsonList;
use crate::formats::llava::{DESCRIBE, LlavaRecord, llava_exchange};
use crate::service::Result;

/// Writes the captions, and returns their number.
pub(super) async fn write(mut snapshot: Snapshot<'_>, out: impl Write) -> Result<usize> {
    let mut records = JsonList::begin(out)?;
    while let Some(page) = snapshot.next_captions().await? {
        for row in page {
            records.push(&LlavaRecord {
                condition: Some(&row.condition),
                conversations: llava_exchange(true, DESCRIBE, &row.text),
                id: &row.id.to_string(),
                image: Some(&row.image.name),
                model: row.model.as_deref(),
            })?;
        }
    }
    Ok(records.end()?)
}
