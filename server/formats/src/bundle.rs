//! Several files, written one after another into a zip or a folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

pub struct Bundle<W: Write> {
    target: Target<W>,
    current_file: String,
}

enum Target<W: Write> {
    Zip(Box<ZipWriter<StreamWriter<W>>>),
    Folder {
        folder: PathBuf,
        open: Option<BufWriter<File>>,
    },
}

impl<W: Write> Bundle<W> {
    pub fn folder(path: PathBuf) -> Self {
        Self {
            target: Target::Folder {
                folder: path,
                open: None,
            },
            current_file: String::new(),
        }
    }

    pub fn zip(out: W) -> Self {
        Self {
            target: Target::Zip(ZipWriter::new_stream(out).into()),
            current_file: String::new(),
        }
    }

    /// Begins the file, or goes on with it if it was the last one.
    pub fn file(&mut self, name: &str) -> io::Result<&mut dyn Write> {
        let is_new = std::mem::replace(&mut self.current_file, name.into()) != name;
        match &mut self.target {
            Target::Zip(zip) => {
                if is_new {
                    // Some readers cannot find the end of a streamed entry that is only stored.
                    let options = SimpleFileOptions::default()
                        .compression_method(CompressionMethod::Deflated);
                    zip.start_file(name, options.compression_level(Some(1)))?;
                }
                Ok(zip)
            }
            Target::Folder { folder, open } => match open.take() {
                Some(file) if !is_new => Ok(open.insert(file)),
                last => {
                    last.map(|mut file| file.flush()).transpose()?;
                    let path = folder.join(name);
                    fs::create_dir_all(path.parent().unwrap_or(folder))?;
                    Ok(open.insert(BufWriter::new(File::create(path)?)))
                }
            },
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.target {
            Target::Zip(zip) => Ok(zip.finish().map(drop)?),
            Target::Folder { open, .. } => open.map_or(Ok(()), |mut file| file.flush()),
        }
    }
}
