//! Records in JSON: one on each line, or the items of a document's lists. `serde_json` parses them all.

pub mod document;
pub mod look_up;
pub mod record;
pub mod stream;
pub mod survey;
