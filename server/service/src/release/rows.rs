//! Reads the studies' captions once for each split, and writes them with their photos. Only a page of captions and a
//! few photos are in memory, beside eight bytes for each photo that has been counted.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use tacit_domain::id::AuthorId;
use tacit_domain::images::{Digest, TaggedImage};
use tacit_domain::redaction::{Redactor, has_placeholder};
use tacit_domain::release::{Options, Split};
use tacit_domain::results::export::CheckCounts;
use tacit_domain::study::Study;
use tacit_domain::tags::TagName;
use tacit_formats::release::ReleaseWriter;
use tacit_formats::release::contents::{Contents, PhotoTerms, SplitSize};
use tacit_formats::release::shard::Row;
use tacit_store::Conn;
use tacit_store::Pages;
use tacit_store::checks::source;
use tacit_store::images::{self, tags};
use tacit_store::results::finished::{Selection, Whose};
use tacit_store::results::released::CaptionOfFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Out, studies};
use crate::images::{Size, photo, public_source};
use crate::jobs::Meter;
use crate::{Core, Error, Result, redaction};

/// A bucket takes long to answer, so this many photos are asked for at once.
const PHOTOS_AHEAD: usize = 8;

struct Source<'a> {
    study: &'a Study,
    redactor: Redactor,
    writers: HashSet<AuthorId>,
}

pub(super) struct Rows<'a> {
    core: &'a Core,
    meter: &'a Meter,
    snapshot: Conn,
    sources: Vec<Source<'a>>,
    tags: Vec<String>,
    writer: ReleaseWriter<Box<dyn Write + Send>>,
    contents: Contents,
    counted_photos: HashSet<u64>,
}

/// The captions of one photo in one study.
struct Captioned {
    image: TaggedImage,
    terms: PhotoTerms,
    address: Option<String>,
    captions: Vec<CaptionOfFile>,
}

impl<'a> Rows<'a> {
    pub async fn open(
        core: &'a Core,
        studies: &'a [Study],
        options: &Options,
        out: Out,
        meter: &'a Meter,
    ) -> Result<Self> {
        let mut snapshot = core.db.snapshot().await?;
        let (mut sources, mut parts, mut tags, mut captions) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for study in studies {
            let redactor = redaction::redactor_among(&mut snapshot, study.id, studies).await?;
            parts.push(studies::describe(&mut snapshot, study, &redactor).await?);
            sources.push(Source {
                study,
                redactor,
                writers: HashSet::new(),
            });
            captions += source::count_captions(&mut snapshot, study.id).await?;
            if let Some(set) = images::set_named(&mut snapshot, &study.settings.source).await? {
                tags.extend(
                    tags::names(&mut snapshot, set.id)
                        .await?
                        .iter()
                        .map(TagName::column),
                );
            }
        }
        meter.set_total(captions);
        let tags = tags.into_iter().unique().collect_vec();
        let contents = Contents {
            options: options.clone(),
            day: core.clock.now().into(),
            tacit_version: env!("CARGO_PKG_VERSION"),
            splits: Vec::new(),
            photos: BTreeMap::new(),
            checks: CheckCounts::default(),
            studies: parts,
            redacted: Vec::new(),
        };
        let writer = ReleaseWriter::new(out, tags.clone());
        Ok(Self {
            core,
            meter,
            snapshot,
            sources,
            tags,
            writer,
            contents,
            counted_photos: HashSet::new(),
        })
    }

    fn hash(&self, file: &Digest) -> u64 {
        xxh3_64_with_seed(file.to_string().as_bytes(), self.contents.options.seed)
    }

    pub async fn write_split(&mut self, split: Split) -> Result<()> {
        let mut size = SplitSize {
            split,
            captions: 0,
            photos: 0,
        };
        for place in 0..self.sources.len() {
            let study = self.sources[place].study.id;
            let mut pages = Pages::<CaptionOfFile>::new(Selection {
                study,
                whose: Whose::Counted,
                condition: None,
            });
            while let Some(mut page) = redaction::next_page(
                &mut self.snapshot,
                &mut pages,
                &self.sources[place].redactor,
            )
            .await?
            {
                page.retain(|row| self.contents.options.splits.of(self.hash(&row.file)) == split);
                let in_split = page.len();
                let photos = self.released_photos(page).await?;
                self.write_photos(place, photos, &mut size).await?;
                self.meter.advance(in_split);
            }
        }
        self.contents
            .splits
            .extend((size.captions > 0).then_some(size));
        Ok(())
    }

    /// Counts the captions by their checks, and groups those that are released by photo.
    async fn released_photos(&mut self, mut page: Vec<CaptionOfFile>) -> Result<Vec<Captioned>> {
        let options = &self.contents.options;
        page.retain(|CaptionOfFile { caption, .. }| {
            self.contents.checks.add(caption.check);
            caption.final_text().is_some() || caption.check.is_none() && !options.is_checked_only
        });
        let mut by_image = page
            .into_iter()
            .into_group_map_by(|row| row.caption.image_id);
        let ids = by_image.keys().copied().sorted().collect_vec();
        let mut tags = tags::of_images(&mut self.snapshot, &ids).await?;
        let captioned = |(id, image)| {
            let image = TaggedImage {
                id,
                image,
                tags: tags.remove(&id).unwrap_or_default(),
            };
            let address = public_source(&image.image).filter(|source| source.starts_with("http"));
            let licence = image.image.licence.clone();
            let is_copied = options
                .copies
                .include(licence.as_deref(), address.is_some());
            Captioned {
                terms: PhotoTerms {
                    licence,
                    is_copied,
                    has_address: address.is_some(),
                },
                address,
                captions: by_image.remove(&image.id).unwrap_or_default(),
                image,
            }
        };
        Ok(images::by_ids(&mut self.snapshot, &ids)
            .await?
            .into_iter()
            .map(captioned)
            .collect())
    }

    async fn write_photos(
        &mut self,
        place: usize,
        photos: Vec<Captioned>,
        size: &mut SplitSize,
    ) -> Result<()> {
        let core = self.core;
        let with_jpeg = |one: Captioned| async move {
            let jpeg = read_photo(core, &one).await?;
            Ok::<_, Error>((one, jpeg))
        };
        let mut loaded = stream::iter(photos)
            .map(with_jpeg)
            .buffered(PHOTOS_AHEAD)
            .boxed();
        while let Some((one, jpeg)) = loaded.next().await.transpose()? {
            let of_photo = Row {
                jpeg,
                ..self.photo_row(place, &one)
            };
            for CaptionOfFile { mut caption, file } in one.captions {
                if self.counted_photos.insert(self.hash(&file)) {
                    size.photos += 1;
                    *self.contents.photos.entry(one.terms.clone()).or_default() += 1;
                }
                size.captions += 1;
                self.contents.studies[place].card.add(
                    &caption.condition,
                    caption.status.is_some(),
                    caption.model.is_some(),
                );
                self.sources[place]
                    .writers
                    .extend(caption.status.map(|_| caption.author.id));
                caption.take_final_text();
                if has_placeholder(&caption.text) {
                    self.contents.redacted.push(caption.id);
                }
                let row = Row {
                    caption_id: caption.id.0,
                    caption: caption.text,
                    check: caption
                        .check
                        .map(|outcome| outcome.to_string())
                        .unwrap_or_default(),
                    worker: caption.author.pseudonym().unwrap_or_default(),
                    model: caption.model.unwrap_or_default(),
                    condition: caption.condition,
                    image_sha256: file.to_string(),
                    ..of_photo.clone()
                };
                self.writer.add(size.split, row)?;
            }
        }
        Ok(())
    }

    /// Returns the cells that all of a photo's captions in one study share.
    fn photo_row(&self, place: usize, one: &Captioned) -> Row {
        let settings = &self.sources[place].study.settings;
        let value = |column: &String| {
            let tag = one
                .image
                .tags
                .iter()
                .find(|tag| tag.name.column() == *column);
            tag.map(|tag| tag.value.clone()).unwrap_or_default()
        };
        Row {
            study: settings.slug.to_string(),
            language: settings.language.to_string(),
            image_name: one.image.image.name.clone(),
            image_url: one.address.clone().unwrap_or_default(),
            image_licence: one.terms.licence.clone().unwrap_or_default(),
            tags: self.tags.iter().map(value).collect(),
            ..Row::default()
        }
    }

    pub fn finish(mut self) -> Result<Contents> {
        let checks = self.contents.checks;
        if self.contents.captions() == 0 {
            let reason = (checks.total() > 0).then(|| {
                format!(
                    ". {}",
                    checks.in_words(!self.contents.options.is_checked_only)
                )
            });
            return Err(Error::conflict(format!(
                "there is no caption to release{}",
                reason.unwrap_or_default()
            )));
        }
        for (part, source) in self.contents.studies.iter_mut().zip(&self.sources) {
            part.card.workers = source.writers.len();
        }
        self.writer.finish(&self.contents)?;
        Ok(self.contents)
    }
}

async fn read_photo(core: &Core, one: &Captioned) -> Result<Option<Bytes>> {
    if !one.terms.is_copied {
        return Ok(None);
    }
    let image = &one.image.image;
    match photo(core, &image.photo.digest, Size::Full).await {
        Err(Error::NotFound(_)) => Err(Error::conflict(format!(
            "the photo of {} is lost; import its file again",
            image.name
        ))),
        jpeg => jpeg.map(Some),
    }
}
