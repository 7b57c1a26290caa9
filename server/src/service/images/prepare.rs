//! Reads one file of an import, and stores the photo that is made from it.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use tacit_domain::images::{Digest, Dimensions, Photo};
use tacit_domain::parse::Slug;
use tacit_imaging::scenes;
use tokio::sync::Semaphore;

use super::download;
use super::plan::{Candidate, Origin};
use crate::clients::photo_host::Downloader;
use crate::service::{Core, Result, blocking, digest};
use crate::store::images::photos::Size;
use crate::store::images::{self, NewImage};

/// A decoded camera photo takes hundreds of megabytes, so all imports share these turns.
static DECODING: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(
        std::thread::available_parallelism()
            .map_or(1, NonZero::get)
            .min(4),
    )
});

/// What became of one file.
pub(super) enum Outcome {
    Ready {
        image: NewImage,
        is_named: bool,
    },
    Present {
        name: String,
        rank: Option<usize>,
        size: Option<Dimensions>,
    },
    Skipped {
        name: String,
        reason: String,
    },
}

pub(super) struct Preparer {
    core: Core,
    set: Slug,
    downloader: Downloader,
}

impl Preparer {
    pub fn new(core: &Core, set: &Slug) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            set: set.clone(),
            downloader: Downloader::default(),
        })
    }

    /// Reads a file and stores its photo, unless the set has it already.
    pub async fn prepare(self: Arc<Self>, candidate: Candidate, rank: usize) -> Result<Outcome> {
        let Candidate {
            name,
            origin,
            is_named,
            is_listed,
            licence,
            source,
        } = candidate;
        let rank = is_listed.then_some(rank);
        let stored = images::source_file(&mut self.core.db.read().await?, &self.set, &name).await?;
        let name = stored.as_ref().map_or(name, |stored| stored.name.clone());
        if stored.is_some() && !matches!(origin, Origin::File(_)) {
            return Ok(Outcome::Present {
                name,
                rank,
                size: None,
            });
        }
        let (file, source_digest) = match self.read(origin).await? {
            Ok(read) => read,
            Err(reason) => return Ok(Outcome::Skipped { name, reason }),
        };
        match stored {
            Some(stored) if stored.digest == source_digest => {
                let size = blocking(move || original_size(&file).ok()).await?;
                return Ok(Outcome::Present { name, rank, size });
            }
            Some(_) => {
                return Ok(Outcome::Skipped {
                    name,
                    reason: "the set has another image by this name".into(),
                });
            }
            None => {}
        }

        let StoredPhoto {
            photo,
            original_size,
        } = match store_photo(&self.core, file).await? {
            Ok(stored) => stored,
            Err(reason) => return Ok(Outcome::Skipped { name, reason }),
        };
        Ok(Outcome::Ready {
            image: NewImage {
                name,
                rank,
                source_digest,
                photo,
                original_size,
                licence,
                source,
            },
            is_named,
        })
    }

    /// Returns a file with its digest, or the reason to skip it.
    async fn read(&self, origin: Origin) -> Result<Result<(Vec<u8>, Digest), String>> {
        let file = match origin {
            Origin::File(found) => {
                blocking(move || found.read().map_err(|error| error.to_string())).await?
            }
            Origin::Scene(number) => Ok(blocking(move || scenes::draw(number)).await?),
            Origin::Missing(reason) => Err(reason.into()),
            Origin::Url(url) => download::fetch(&self.downloader, &url).await?,
        };
        let with_digest = |file: Vec<u8>| {
            let digest = digest(&file);
            (file, digest)
        };
        blocking(move || file.map(with_digest)).await
    }
}

pub(in crate::service) struct StoredPhoto {
    pub photo: Photo,
    pub original_size: Dimensions,
}

/// Makes a photo and its thumbnail from an image file, and stores them. The inner error says why the
/// file cannot be used.
pub(in crate::service) async fn store_photo(
    core: &Core,
    file: Vec<u8>,
) -> Result<Result<StoredPhoto, String>> {
    let turn = DECODING.acquire().await.map_err(anyhow::Error::from)?;
    let prepare = move || {
        Ok::<_, tacit_imaging::Error>((tacit_imaging::prepare(&file)?, original_size(&file)?))
    };
    let (prepared, original_size) = match blocking(prepare).await? {
        Ok(prepared) => prepared,
        Err(error) => return Ok(Err(error.to_string())),
    };
    drop(turn);

    let photo = Photo {
        digest: digest(&prepared.jpeg),
        width: prepared.width,
        height: prepared.height,
    };
    core.photos
        .put(&photo.digest, Size::Full, prepared.jpeg)
        .await?;
    core.photos
        .put(&photo.digest, Size::Thumbnail, prepared.thumbnail)
        .await?;
    Ok(Ok(StoredPhoto {
        photo,
        original_size,
    }))
}

fn original_size(file: &[u8]) -> Result<Dimensions, tacit_imaging::Error> {
    let (width, height) = tacit_imaging::upright_size(file)?;
    Ok(Dimensions { width, height })
}
