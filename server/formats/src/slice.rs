//! A stretch of an open file. All the files of an upload are stretches of one nameless file, which
//! needs one descriptor and leaves nothing behind after a crash.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// A clone reads on from the same place, by itself.
#[derive(Clone, Debug)]
pub struct Slice {
    file: Arc<Mutex<File>>,
    range: Range<u64>,
    position: u64,
}

impl Slice {
    pub fn whole(file: File) -> io::Result<Self> {
        Ok(Self {
            range: 0..file.metadata()?.len(),
            file: Arc::new(file.into()),
            position: 0,
        })
    }

    /// Returns a part of the file. The `range` is counted from the start of the file.
    pub fn part(&self, range: Range<u64>) -> Self {
        Self {
            file: Arc::clone(&self.file),
            range,
            position: 0,
        }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(
            self.range.start.saturating_add(self.position),
        ))?;
        let read = file
            .by_ref()
            .take(self.size().saturating_sub(self.position))
            .read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
