//! The files of a release, for Hugging Face. `docs/releasing-data.md` describes them.

pub mod contents;
mod croissant;
mod datasheet;
pub mod shard;

use std::io::Write;

use anyhow::Result;
use tacit_domain::release::Split;

use self::contents::{Contents, Shard};
use self::shard::{Row, ShardWriter};
use crate::report::checksums::CheckedWriter;

/// A shard ends with the first group of rows that takes it past this.
const SHARD_BYTES: usize = 400_000_000;

/// Writes rows into shards, split by split, and at the end the files that describe them.
pub struct ReleaseWriter<W: Write> {
    out: CheckedWriter<W>,
    /// The names of the tags' columns.
    tags: Vec<String>,
    written: Vec<Shard>,
    open: Option<(Split, ShardWriter)>,
}

impl<W: Write> ReleaseWriter<W> {
    pub fn new(out: CheckedWriter<W>, tags: Vec<String>) -> Self {
        Self {
            out,
            tags,
            written: Vec::new(),
            open: None,
        }
    }

    /// Adds a row. All of one split's rows must come before any of the next.
    pub fn add(&mut self, split: Split, row: Row) -> Result<()> {
        if self
            .open
            .as_ref()
            .is_some_and(|(open, shard)| *open != split || shard.bytes_written() >= SHARD_BYTES)
        {
            self.close_shard()?;
        }
        let path = self.next_path(split);
        let shard = match &mut self.open {
            Some((_, shard)) => shard,
            none => &mut none.insert((split, ShardWriter::new(&self.tags)?)).1,
        };
        Ok(self.out.append(&path, shard.add(row)?)?)
    }

    fn next_path(&self, split: Split) -> String {
        let number = self
            .written
            .iter()
            .filter(|shard| shard.split == split)
            .count();
        format!("data/{split}-{number:05}.parquet")
    }

    fn close_shard(&mut self) -> Result<()> {
        if let Some((split, shard)) = self.open.take() {
            let path = self.next_path(split);
            self.out.append(&path, shard.finish()?)?;
            let sha256 = self.out.last_checksum();
            self.written.push(Shard {
                path,
                split,
                sha256,
            });
        }
        Ok(())
    }

    pub fn finish(mut self, contents: &Contents) -> Result<()> {
        self.close_shard()?;
        self.out.append(
            "README.md",
            datasheet::Datasheet {
                contents,
                tags: &self.tags,
            }
            .to_string(),
        )?;
        let metadata = croissant::metadata(contents, &self.written, &self.tags);
        self.out
            .append("croissant.json", format!("{metadata:#}\n"))?;
        Ok(self.out.finish()?)
    }
}
