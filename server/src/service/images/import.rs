//! Imports images a few at a time, keeping each group as it is done, so that a stopped import
//! resumes where it was and memory does not grow with the photos.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tacit_domain::id::ImportId;
use tacit_domain::images::{Digest, ImportProgress, Photo};
use tacit_domain::parse::Slug;
use tacit_domain::words::plural;
use tacit_imaging::scenes;
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::MissedTickBehavior;
use tokio_util::task::AbortOnDropHandle;

use super::download;
use super::plan::{Candidate, Origin};
use crate::service::{Actor, Core, Error, Result, blocking, changes, digest};
use crate::store::images::photos::Size;
use crate::store::images::{self, NewImage, image_imports};

const IN_FLIGHT: usize = 8;
const GROUP: usize = 64;

/// A decoded camera photo takes hundreds of megabytes, so all imports share these turns.
static DECODING: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(
        std::thread::available_parallelism()
            .map_or(1, NonZero::get)
            .min(4),
    )
});

/// How often progress is stored, at the least. An import that falls silent has stopped.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// An import that is on record, and has yet to run.
pub struct Import {
    id: ImportId,
    set: Slug,
    candidates: Vec<Candidate>,
}

impl Import {
    pub async fn begin(core: &Core, set: &Slug, candidates: Vec<Candidate>) -> Result<Self> {
        let mut tx = core.db.write().await?;
        let id = image_imports::insert(&mut tx, set, candidates.len(), core.clock.now()).await?;
        tx.commit().await?;
        Ok(Self {
            id,
            set: set.clone(),
            candidates,
        })
    }

    /// `notify` hears of each file, with the reason if it was skipped.
    pub async fn run(
        self,
        core: &Core,
        actor: &Actor,
        notify: impl FnMut(Option<String>) + Send,
    ) -> Result<ImportProgress> {
        let Self {
            id,
            set,
            candidates,
        } = self;
        let progress = ImportProgress {
            total: candidates.len(),
            ..ImportProgress::default()
        };
        let mut group = Group {
            core,
            id,
            set: &set,
            new: Vec::new(),
            moved: Vec::new(),
            sizes: Vec::new(),
            progress,
        };
        let mut ended = group.take_all(candidates, notify).await;
        if ended.is_ok() && group.progress.added + group.progress.already_there == 0 {
            ended = Err(Error::invalid(
                "there is no JPEG, PNG, WebP, GIF, TIFF or BMP image to import",
            ));
        }

        group.progress.has_ended = true;
        group.progress.failure = ended.as_ref().err().map(Error::for_users);
        group.store().await?;
        if group.progress.added > 0 {
            let action = format!(
                "Imported {} into “{set}”",
                plural(group.progress.added, "image")
            );
            changes::commit(core, core.db.write().await?, actor, None, action).await?;
        }
        ended.map(|()| group.progress)
    }
}

enum Outcome {
    Ready {
        image: NewImage,
        is_named: bool,
    },
    Present {
        name: String,
        rank: Option<usize>,
        size: Option<(u32, u32)>,
    },
    Skipped {
        name: String,
        reason: String,
    },
}

struct Importer {
    core: Core,
    set: Slug,
    client: OnceCell<reqwest::Client>,
}

impl Importer {
    async fn prepare(self: Arc<Self>, candidate: Candidate, rank: usize) -> Result<Outcome> {
        let Candidate {
            name,
            origin,
            is_named,
            is_listed,
            licence,
            source,
        } = candidate;
        let rank = is_listed.then_some(rank);
        let stored =
            images::source_digest(&mut self.core.db.read().await?, &self.set, &name).await?;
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
            Some(stored) if stored == source_digest => {
                let size = blocking(move || tacit_imaging::upright_size(&file).ok()).await?;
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

        let turn = DECODING.acquire().await.map_err(anyhow::Error::from)?;
        let prepare = move || {
            Ok::<_, tacit_imaging::Error>((
                tacit_imaging::prepare(&file)?,
                tacit_imaging::upright_size(&file)?,
            ))
        };
        let (prepared, original_size) = match blocking(prepare).await? {
            Ok(prepared) => prepared,
            Err(error) => {
                return Ok(Outcome::Skipped {
                    name,
                    reason: error.to_string(),
                });
            }
        };
        drop(turn);
        let photo = Photo {
            digest: digest(&prepared.jpeg),
            width: prepared.width,
            height: prepared.height,
        };
        self.core
            .photos
            .put(&photo.digest, Size::Full, prepared.jpeg)
            .await?;
        self.core
            .photos
            .put(&photo.digest, Size::Thumbnail, prepared.thumbnail)
            .await?;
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

    async fn read(&self, origin: Origin) -> Result<Result<(Vec<u8>, Digest), String>> {
        let file = match origin {
            Origin::File(found) => {
                blocking(move || found.read().map_err(|error| error.to_string())).await?
            }
            Origin::Scene(number) => Ok(blocking(move || scenes::draw(number)).await?),
            Origin::Missing(reason) => Err(reason.into()),
            Origin::Url(url) => {
                let client = self
                    .client
                    .get_or_try_init(|| async { download::client() })
                    .await?;
                download::fetch(client, &url).await?
            }
        };
        let with_digest = |file: Vec<u8>| {
            let digest = digest(&file);
            (file, digest)
        };
        blocking(move || file.map(with_digest)).await
    }
}

/// Images whose files are stored, and whose rows are not yet.
struct Group<'a> {
    core: &'a Core,
    id: ImportId,
    set: &'a Slug,
    new: Vec<NewImage>,
    moved: Vec<(String, usize)>,
    /// The sizes of the files that were there already.
    sizes: Vec<(String, (u32, u32))>,
    progress: ImportProgress,
}

impl Group<'_> {
    async fn take_all(
        &mut self,
        candidates: Vec<Candidate>,
        mut notify: impl FnMut(Option<String>) + Send,
    ) -> Result<()> {
        let Self { core, set, .. } = *self;
        let importer = Arc::new(Importer {
            core: core.clone(),
            set: set.clone(),
            client: OnceCell::new(),
        });
        // A list continues the set's order from where an earlier list left it.
        let first_rank = images::next_rank(&mut core.db.read().await?, set).await?;
        let mut outcomes = stream::iter(candidates.into_iter().zip(first_rank..))
            // Each a task, so that none holds a connection while this one waits for another.
            .map(|(candidate, rank)| {
                AbortOnDropHandle::new(tokio::spawn(Arc::clone(&importer).prepare(candidate, rank)))
            })
            .buffered(IN_FLIGHT);

        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                outcome = outcomes.next() => match outcome {
                    Some(outcome) => notify(self.take(outcome.map_err(anyhow::Error::from)??).await?),
                    None => return Ok(()),
                },
                _ = heartbeat.tick() => self.store().await?,
            }
        }
    }

    /// Returns why the file was skipped, if it was.
    async fn take(&mut self, outcome: Outcome) -> Result<Option<String>> {
        if self.new.len() + self.moved.len() + self.sizes.len() >= GROUP {
            self.store().await?;
        }
        match outcome {
            Outcome::Skipped { name, reason } => {
                return Ok(Some(self.progress.skip(&name, &reason)));
            }
            Outcome::Present { name, rank, size } => {
                self.sizes.extend(size.map(|size| (name.clone(), size)));
                self.moved.extend(rank.map(|rank| (name, rank)));
                self.progress.already_there += 1;
            }
            Outcome::Ready { image, is_named } => {
                // A stray copy in a folder would be captioned twice. One asked for by name is wanted.
                if let Some(twin) = self.twin(&image).await?.filter(|_| !is_named) {
                    return Ok(Some(
                        self.progress
                            .skip(&image.name, &format!("it is a copy of {twin}")),
                    ));
                }
                self.new.push(image);
                self.progress.added += 1;
            }
        }
        Ok(None)
    }

    async fn twin(&self, image: &NewImage) -> Result<Option<String>> {
        let Self { core, set, .. } = *self;
        match self
            .new
            .iter()
            .find(|other| other.source_digest == image.source_digest)
        {
            Some(twin) => Ok(Some(twin.name.clone())),
            None => Ok(
                images::name_of_file(&mut core.db.read().await?, set, &image.source_digest).await?,
            ),
        }
    }

    async fn store(&mut self) -> Result<()> {
        let mut tx = self.core.db.write().await?;
        if !self.new.is_empty() {
            images::insert(&mut tx, self.set, &self.new).await?;
        }
        images::set_ranks(&mut tx, self.set, &self.moved).await?;
        images::fill_in_sizes(&mut tx, self.set, &self.sizes).await?;
        image_imports::update(&mut tx, self.id, &self.progress, self.core.clock.now()).await?;
        tx.commit().await?;
        self.new.clear();
        self.moved.clear();
        self.sizes.clear();
        Ok(())
    }
}
