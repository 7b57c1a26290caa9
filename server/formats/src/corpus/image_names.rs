//! The image of every caption, also where a document gives that apart from it, as COCO's do.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::caption::{Caption, LOOK_UP};
use super::json::look_up::FieldsById;
use super::scan::Corpus;
use super::source::Request;
use crate::text::Decoding;

pub struct ImageNames<'a>(HashMap<&'a Path, FieldsById>);

impl<'a> ImageNames<'a> {
    pub fn read(corpus: &'a Corpus) -> Result<Self> {
        let mut by_file = HashMap::new();
        // A stream cannot be read a second time.
        for file in corpus.files.iter().filter(|file| file.is_file()) {
            let request = Request {
                wanted: corpus.wanted.clone(),
                columns: None,
                decoding: Decoding::new(corpus.encoding),
                progress: Arc::new(drop),
            };
            let fields = FieldsById::of_all(file, &request)
                .with_context(|| format!("cannot read {}", file.display()))?;
            by_file.insert(file.as_path(), fields);
        }
        Ok(Self(by_file))
    }

    /// Returns the name, the path or the address of the caption's image, or nothing.
    pub fn of<'c>(&self, caption: &Caption<'c>) -> Cow<'c, str> {
        if !caption.image.starts_with(LOOK_UP) {
            return caption.image.into();
        }
        match self.0.get(caption.file) {
            Some(fields) => fields.image(caption.image).into(),
            None => FieldsById::default().image(caption.image).into(),
        }
    }
}
