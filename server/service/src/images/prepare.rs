//! Reads one file of an import, and stores the photo that is made from it.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use tacit_clients::photo_host::Downloader;
use tacit_domain::id::JobId;
use tacit_domain::images::{Digest, Dimensions, Photo};
use tacit_domain::parse::Slug;
use tacit_domain::words;
use tacit_imaging::scenes;
use tacit_store::files::OwnedFile;
use tacit_store::images::photos::Size;
use tacit_store::images::{self, NewImage, RestoredPhoto};
use tokio::sync::Semaphore;

use super::plan::{Candidate, Origin};
use super::{download, files};
use crate::jobs::Job;
use crate::{Core, Result, blocking, digest};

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
    Restored {
        photo: RestoredPhoto,
        rank: Option<usize>,
        size: Dimensions,
    },
    Skipped {
        name: String,
        reason: String,
    },
}

pub(super) struct Preparer {
    core: Core,
    job: JobId,
    set: Slug,
    downloader: Downloader,
}

impl Preparer {
    pub fn new(job: &Job, set: &Slug) -> Arc<Self> {
        Arc::new(Self {
            core: job.core.clone(),
            job: job.id(),
            set: set.clone(),
            downloader: Downloader::default(),
        })
    }

    /// Reads a file and stores its photo, unless the set has it already and it is not lost.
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
        let folder = origin.folder().map(words::clean);
        let stored = images::source_file(&mut self.core.db.read().await?, &self.set, &name).await?;
        let name = stored.as_ref().map_or(name, |stored| stored.name.clone());
        let is_lost = match &stored {
            Some(stored) => {
                let owned = OwnedFile {
                    size: Size::Full,
                    digest: stored.photo.clone(),
                    needs_thumbnail: true,
                };
                files::is_lost(&self.core, &owned).await?
            }
            None => false,
        };
        if stored.is_some() && !is_lost && !matches!(origin, Origin::File(_)) {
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
        match &stored {
            Some(stored) if stored.digest != source_digest => {
                let reason = if is_lost {
                    "its photo is lost, and this is another file than the one that was imported"
                } else {
                    "the set has another image by this name"
                };
                return Ok(Outcome::Skipped {
                    name,
                    reason: reason.into(),
                });
            }
            Some(_) if !is_lost => {
                let size = blocking(move || original_size(&file).ok()).await?;
                return Ok(Outcome::Present { name, rank, size });
            }
            _ => {}
        }

        let StoredPhoto {
            photo,
            original_size,
        } = match store_photo(&self.core, self.job, file).await? {
            Ok(stored) => stored,
            Err(reason) => return Ok(Outcome::Skipped { name, reason }),
        };
        if let Some(stored) = stored {
            return Ok(Outcome::Restored {
                photo: RestoredPhoto {
                    name,
                    lost: stored.photo,
                    photo,
                },
                rank,
                size: original_size,
            });
        }
        Ok(Outcome::Ready {
            image: NewImage {
                name,
                folder,
                rank,
                source_digest,
                photo,
                original_size,
                licence: licence.as_deref().map(Into::into),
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

pub(crate) struct StoredPhoto {
    pub photo: Photo,
    pub original_size: Dimensions,
}

/// Makes a photo and its thumbnail from an image file, and stores them for the job. The inner error
/// says why the file cannot be used.
pub(crate) async fn store_photo(
    core: &Core,
    job: JobId,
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
        digest: files::store(core, job, prepared.jpeg, prepared.thumbnail).await?,
        width: prepared.width,
        height: prepared.height,
    };
    Ok(Ok(StoredPhoto {
        photo,
        original_size,
    }))
}

fn original_size(file: &[u8]) -> Result<Dimensions, tacit_imaging::Error> {
    let (width, height) = tacit_imaging::upright_size(file)?;
    Ok(Dimensions { width, height })
}
