//! Opens a file that an import has been given whole.

use std::io::Read;

use anyhow::ensure;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Invalid;

use super::container::starts_like_json;
use super::entries::{Entries, refusal};
use super::input::{decompressed, is_arrow, is_parquet, is_tar};
use super::path::Wanted;
use crate::table_reader::is_workbook;
use crate::text::Decoding;

const HEAD_BYTES: u64 = 1 << 16;

pub enum Contents {
    /// The file is JSON, Parquet, Arrow or a shard, and these are its texts.
    Entries(Box<Entries>),
    /// The file is a table, a workbook or lines, and this is the file without its compression.
    Other(Vec<u8>),
}

/// Opens a whole file. Its entries have only these `fields`.
pub fn contents(
    file: &[u8],
    wanted: Wanted,
    fields: &[&'static str],
    decoding: &Decoding,
) -> Result<Contents, Invalid> {
    let open = || {
        let mut bytes = Vec::new();
        decompressed(file, file)?
            .take(TABLE_FILE.bytes() + 1)
            .read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= TABLE_FILE.bytes(),
            TABLE_FILE.exceeded()
        );
        let is_binary = is_parquet(&bytes) || is_tar(&bytes) || is_arrow(&bytes);
        let mut head = Vec::new();
        if !is_binary && !is_workbook(&bytes) {
            let text = Decoding::new(decoding.asked()).reader(&bytes[..]);
            text.take(HEAD_BYTES).read_to_end(&mut head)?;
        }
        if is_binary || starts_like_json(&String::from_utf8_lossy(&head)) {
            let entries = Entries::of_bytes(&bytes, "", wanted, fields, decoding)?;
            Ok(Contents::Entries(entries.into()))
        } else {
            Ok(Contents::Other(bytes))
        }
    };
    open().map_err(|error| refusal(&error))
}
