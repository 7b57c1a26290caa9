//! Reads a form with files onto the disk, so that its size costs no memory.

use std::collections::HashMap;
use std::io::Read;

use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header::CONTENT_LENGTH;
use tacit_app::components::encoding::ENCODING_FIELD;
use tacit_domain::limit::{Megabytes, STUDY_FILE};
use tacit_domain::objects::Names;
use tacit_domain::words::{self, plural};
use tacit_formats::images::image_files::UploadedFile;
use tacit_formats::slice::Slice;
use tacit_formats::text::{Decoding, Encoding, encoding_named};
use tacit_service::{Core, Error, Result};
use tokio::io::{AsyncWriteExt, BufWriter};

const MAX_PARTS: usize = 200_000;
/// This has room for the longest instructions, and for the longest list of names.
const LONGEST_TEXT: Megabytes = Megabytes(1);
const MAX_TEXTS: usize = 100;
/// This much is allowed for the boundaries and headers between the parts.
const OVERHEAD_PERCENT: u64 = 2;

#[derive(Default)]
pub(super) struct Upload {
    texts: HashMap<String, String>,
    files: Vec<FileField>,
}

struct FileField {
    name: String,
    file: UploadedFile,
}

impl Upload {
    pub async fn read(core: &Core, mut request: Request, limit: Megabytes) -> Result<Self> {
        let max_bytes = limit.bytes() + limit.bytes() * OVERHEAD_PERCENT / 100;
        let stated = request
            .headers()
            .get(CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if stated > Some(max_bytes) {
            return Err(Error::too_large(limit.exceeded()));
        }
        DefaultBodyLimit::max(max_bytes.try_into().unwrap_or(usize::MAX)).apply(&mut request);
        let form = Multipart::from_request(request, &()).await;
        let mut form = form.map_err(|_| Error::invalid("the request is not a form with files"))?;
        let broken = |error: MultipartError| match error.status().as_u16() {
            413 => Error::too_large(limit.exceeded()),
            _ => Error::invalid("the upload did not arrive whole"),
        };

        let file = tempfile::tempfile_in(core.scratch_folder())?;
        let whole = Slice::whole(file.try_clone()?)?;
        let mut spool = BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(file));
        let mut upload = Self::default();
        let mut written = 0;
        while let Some(mut part) = form.next_field().await.map_err(broken)? {
            let field = words::truncate(part.name().unwrap_or_default(), 100).to_owned();
            let path = part
                .file_name()
                .map(|path| words::truncate(path, 1_000).to_owned());
            let start = written;
            let mut text = Vec::new();
            while let Some(chunk) = part.chunk().await.map_err(broken)? {
                if path.is_some() {
                    spool.write_all(&chunk).await?;
                    written += chunk.len() as u64;
                } else if (text.len() + chunk.len()) as u64 > LONGEST_TEXT.bytes() {
                    return Err(Error::too_large(format!(
                        "{field}: {}",
                        LONGEST_TEXT.exceeded()
                    )));
                } else {
                    text.extend(chunk);
                }
            }
            match path {
                // A browser sends this for a field in which no file was chosen.
                Some(path) if path.is_empty() => {}
                Some(path) => {
                    let content = whole.part(start..written);
                    upload.files.push(FileField {
                        name: field,
                        file: UploadedFile { path, content },
                    });
                }
                None => {
                    drop(
                        upload
                            .texts
                            .insert(field, words::clean(&String::from_utf8_lossy(&text))),
                    );
                }
            }
            if upload.files.len() > MAX_PARTS || upload.texts.len() > MAX_TEXTS {
                return Err(Error::too_large(format!(
                    "an upload holds at most {}",
                    plural(MAX_PARTS, "file")
                )));
            }
        }
        spool.flush().await?;
        Ok(upload)
    }

    pub fn text(&self, field: &str) -> &str {
        self.texts.get(field).map_or("", String::as_str)
    }

    pub fn files(&self, field: &str) -> impl Iterator<Item = UploadedFile> {
        let of_field = self.files.iter().filter(move |part| part.name == field);
        of_field.map(|part| part.file.clone())
    }

    /// Returns the content of a small form's one file.
    pub fn bytes(&self, field: &str) -> Result<Vec<u8>> {
        let mut file = self
            .files(field)
            .next()
            .ok_or_else(|| Error::invalid("choose a file"))?;
        let mut bytes = Vec::new();
        file.content.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads the file of objects' names if there is one, and says how unless it was Unicode.
    pub fn object_names(&self) -> Result<(Option<Names>, Option<String>)> {
        let Some(file) = self.files("names").next() else {
            return Ok((None, None));
        };
        if file.content.size() > STUDY_FILE.bytes() {
            return Err(Error::too_large(format!(
                "a file of names is at most {STUDY_FILE}"
            )));
        }
        let decoding = self.decoding()?;
        let names = decoding
            .lines(&self.bytes("names")?)
            .and_then(|text| Names::read(&text));
        let names = names
            .map_err(|problem| Error::invalid(format!("the names cannot be read: {problem}")))?;
        Ok((
            Some(names),
            encoding_warning("The file of names", &decoding),
        ))
    }

    /// Returns a decoding for one file, by the encoding that the form names.
    pub fn decoding(&self) -> Result<Decoding> {
        Ok(Decoding::new(self.encoding()?))
    }

    /// Returns the encoding that the form names, if it does.
    pub fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let label = Some(self.text(ENCODING_FIELD)).filter(|label| !label.is_empty());
        Ok(label.map(encoding_named).transpose()?)
    }
}

/// Says how a file was read, unless it was Unicode. `what` names the file and begins the sentence.
pub(super) fn encoding_warning(what: &str, decoding: &Decoding) -> Option<String> {
    let notice = decoding.notice()?;
    Some(format!(
        "{what} was {notice}. If that is wrong, choose another under “Text encoding”."
    ))
}
