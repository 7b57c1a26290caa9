//! Imports images a few at a time, keeping each group as it is done, so that a stopped import
//! resumes where it was and memory does not grow with the photos.

use std::num::NonZero;

use futures_util::{StreamExt, stream};
use tacit_app::domain::image::{Digest, Photo};
use tacit_app::domain::parse::Slug;
use tacit_app::domain::words::plural;
use tacit_imaging::scenes;
use tokio::sync::{OnceCell, Semaphore};

use super::download;
use super::plan::{Candidate, Origin};
use crate::service::{Actor, Core, Error, Result, blocking, changes, digest};
use crate::store::images::{self, NewImage};
use crate::store::photos::Size;

const IN_FLIGHT: usize = 8;
const GROUP: usize = 64;

/// What became of one image.
#[derive(Clone, Debug)]
pub enum Event {
    Added,
    AlreadyThere,
    Skipped { name: String, reason: String },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub added: usize,
    pub already_there: usize,
    pub skipped: usize,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { added, already_there, skipped } = *self;
        write!(
            f,
            "{} added, {already_there} already there, {skipped} skipped",
            plural(added, "image")
        )
    }
}

pub async fn import(
    core: &Core,
    actor: &Actor,
    set: &Slug,
    candidates: Vec<Candidate>,
    mut notify: impl FnMut(Event) + Send,
) -> Result<Summary> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let importer =
        Importer { core, set, client: OnceCell::new(), decoding: Semaphore::new(cores.min(4)) };
    // A list continues the set's order from where an earlier list left it.
    let first_rank = images::next_rank(&mut core.db.read().await?, set).await?;
    let mut outcomes = stream::iter(candidates.into_iter().zip(first_rank..))
        .map(|(candidate, rank)| importer.prepare(candidate, rank))
        .buffered(IN_FLIGHT);

    let mut group = Group::default();
    let mut summary = Summary::default();
    let ended = loop {
        let event = match outcomes.next().await {
            Some(Ok(outcome)) => group.take(core, set, outcome).await?,
            Some(Err(error)) => break Err(error),
            None => break Ok(()),
        };
        *match event {
            Event::Added => &mut summary.added,
            Event::AlreadyThere => &mut summary.already_there,
            Event::Skipped { .. } => &mut summary.skipped,
        } += 1;
        notify(event);
    };
    drop(outcomes);
    group.store(core, set).await?;
    if summary.added > 0 {
        let action = format!("Imported {} into “{set}”", plural(summary.added, "image"));
        changes::commit(core, core.db.write().await?, actor, None, action).await?;
    }
    ended?;
    if summary.added + summary.already_there == 0 {
        return Err(Error::refused("there is no JPEG, PNG or WebP image to import"));
    }
    Ok(summary)
}

enum Outcome {
    Ready { image: NewImage, is_named: bool },
    Present { name: String, rank: Option<usize> },
    Skipped { name: String, reason: String },
}

struct Importer<'a> {
    core: &'a Core,
    set: &'a Slug,
    client: OnceCell<reqwest::Client>,
    /// A decoded camera photo takes hundreds of megabytes.
    decoding: Semaphore,
}

impl Importer<'_> {
    async fn prepare(&self, candidate: Candidate, rank: usize) -> Result<Outcome> {
        let Candidate { name, origin, is_named, is_listed, licence, source } = candidate;
        let rank = is_listed.then_some(rank);
        let stored =
            images::source_digest(&mut self.core.db.read().await?, self.set, &name).await?;
        if stored.is_some() && !matches!(origin, Origin::File(_)) {
            return Ok(Outcome::Present { name, rank });
        }
        let (file, source_digest) = match self.read(origin).await? {
            Ok(read) => read,
            Err(reason) => return Ok(Outcome::Skipped { name, reason }),
        };
        match stored {
            Some(stored) if stored == source_digest => return Ok(Outcome::Present { name, rank }),
            Some(_) => {
                return Ok(Outcome::Skipped {
                    name,
                    reason: "the set has another image by this name".into(),
                });
            }
            None => {}
        }

        let turn = self.decoding.acquire().await.map_err(anyhow::Error::from)?;
        let prepared = match blocking(move || tacit_imaging::prepare(&file)).await? {
            Ok(prepared) => prepared,
            Err(error) => return Ok(Outcome::Skipped { name, reason: error.to_string() }),
        };
        drop(turn);
        let photo = Photo {
            digest: digest(&prepared.jpeg),
            width: prepared.width,
            height: prepared.height,
        };
        self.core.photos.put(&photo.digest, Size::Full, prepared.jpeg).await?;
        self.core.photos.put(&photo.digest, Size::Thumbnail, prepared.thumbnail).await?;
        Ok(Outcome::Ready {
            image: NewImage { name, rank, source_digest, photo, licence, source },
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
                let client = self.client.get_or_try_init(|| async { download::client() }).await?;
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
#[derive(Default)]
struct Group {
    new: Vec<NewImage>,
    moved: Vec<(String, usize)>,
}

impl Group {
    async fn take(&mut self, core: &Core, set: &Slug, outcome: Outcome) -> Result<Event> {
        if self.new.len() + self.moved.len() >= GROUP {
            self.store(core, set).await?;
        }
        Ok(match outcome {
            Outcome::Skipped { name, reason } => Event::Skipped { name, reason },
            Outcome::Present { name, rank } => {
                self.moved.extend(rank.map(|rank| (name, rank)));
                Event::AlreadyThere
            }
            // A stray copy in a folder would be captioned twice. One asked for by name is wanted.
            Outcome::Ready { image, is_named } => match self.twin(core, set, &image).await? {
                Some(twin) if !is_named => {
                    Event::Skipped { name: image.name, reason: format!("it is a copy of {twin}") }
                }
                _ => {
                    self.new.push(image);
                    Event::Added
                }
            },
        })
    }

    async fn twin(&self, core: &Core, set: &Slug, image: &NewImage) -> Result<Option<String>> {
        match self.new.iter().find(|other| other.source_digest == image.source_digest) {
            Some(twin) => Ok(Some(twin.name.clone())),
            None => {
                Ok(images::name_of_file(&mut core.db.read().await?, set, &image.source_digest)
                    .await?)
            }
        }
    }

    async fn store(&mut self, core: &Core, set: &Slug) -> Result<()> {
        let Self { new, moved } = std::mem::take(self);
        let mut tx = core.db.write().await?;
        if !new.is_empty() {
            images::insert(&mut tx, set, &new).await?;
        }
        images::set_ranks(&mut tx, set, &moved).await?;
        Ok(tx.commit().await?)
    }
}
