//! Reads the files that a command is given, and says in which encoding.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tacit_domain::limit::{Megabytes, STUDY_FILE};
use tacit_domain::objects::{Annotated, Names};
use tacit_domain::parse::Invalid;
use tacit_formats::images::instances;
use tacit_formats::text::{Decoding, Encoding, encoding_named};

#[derive(Clone, Copy, clap::Args)]
pub struct EncodingOption {
    /// The text's encoding, such as utf-8, windows-1252 or gbk [default: a guess]
    #[arg(long, value_name = "LABEL", value_parser = encoding_named)]
    pub encoding: Option<&'static Encoding>,
}

impl EncodingOption {
    pub fn object_names(self, path: &Path) -> Result<Names> {
        self.parse_file(path, STUDY_FILE, |bytes, decoding| {
            Names::read(&decoding.lines(bytes)?)
        })
    }

    pub fn instances(self, path: &Path) -> Result<Annotated> {
        self.decode(path, |decoding| instances::read(path, decoding))
            .with_context(|| cannot_read(path))
    }

    /// Gives `read` a decoding for this file. The notice is shown even if it fails, since a wrong guess
    /// may be the cause.
    pub fn decode<T>(self, path: &Path, read: impl FnOnce(&Decoding) -> T) -> T {
        let decoding = Decoding::new(self.encoding);
        let outcome = read(&decoding);
        tell_encoding(path, &decoding);
        outcome
    }

    /// Reads a whole file, and has `parse` make sense of it.
    pub fn parse_file<T>(
        self,
        path: &Path,
        limit: Megabytes,
        parse: impl FnOnce(&[u8], &Decoding) -> Result<T, Invalid>,
    ) -> Result<T> {
        let bytes = read_file(path, limit)?;
        self.decode(path, |decoding| parse(&bytes, decoding))
            .with_context(|| path.display().to_string())
    }
}

pub fn tell_encoding(path: &Path, decoding: &Decoding) {
    if let Some(notice) = decoding.notice() {
        tell!(
            "{} was {notice}. If that is wrong, give another --encoding.",
            path.display()
        );
    }
}

pub fn read_file(path: &Path, limit: Megabytes) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limit.bytes() + 1).read_to_end(&mut bytes));
    read.with_context(|| cannot_read(path))?;
    ensure!(
        bytes.len() as u64 <= limit.bytes(),
        "{}: {}",
        cannot_read(path),
        limit.exceeded()
    );
    Ok(bytes)
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
