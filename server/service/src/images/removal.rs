//! Removing single images from a set.

use tacit_domain::id::ImageId;
use tacit_domain::images::{Digest, ImageSet};
use tacit_domain::markdown;
use tacit_domain::tasks::Task;
use tacit_domain::words::{grouped, plural};
use tacit_store::collect::{batches, task};
use tacit_store::images::removal::{self, ImageInUse};
use tacit_store::images::{self, browse};
use tacit_store::study::{conditions, studies};
use tacit_store::{self as store, Tx};

use super::{files, is_importing};
use crate::study::layout::{self, Images};
use crate::{Actor, Core, Error, Result, changes};

/// Removes these images, and says how many, and what that did to any study. One that nobody has begun
/// gets its batches anew. Any other use of an image is a refusal.
pub async fn remove(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    chosen: &[ImageId],
) -> Result<String> {
    let mut tx = core.db.write().await?;
    // A study's lock comes before its set's, as when it takes its images.
    let mut using = Vec::new();
    for id in studies::all_using(&mut tx, Task::Caption, &set.name).await? {
        using.push(studies::lock(&mut tx, id).await?);
    }
    store::files::lock(&mut tx).await?;
    images::lock_set(&mut tx, set.id).await?;
    if is_importing(core, &mut tx, &set.name).await? {
        return Err(Error::conflict(
            "an import into this set is running; wait for it, or cancel it",
        ));
    }
    let chosen = browse::in_set(&mut tx, set.id, chosen).await?;
    require_unseen(&mut tx, &chosen).await?;
    let mut to_lay_out = Vec::new();
    for ImageInUse { image, study } in removal::in_batches(&mut tx, &chosen).await? {
        match using
            .iter()
            .find(|known| known.settings.slug.as_str() == study)
        {
            Some(known) if conditions::in_use(&mut tx, known.id).await?.is_empty() => {
                to_lay_out.push(known);
            }
            _ => {
                return Err(Error::conflict(format!(
                    "nothing was removed: {image} is in the study “{study}”, which workers have begun"
                )));
            }
        }
    }
    if chosen.is_empty() {
        return Ok("The set no longer has those images.".into());
    }

    let examples = Examples::in_sets(&mut tx).await?;
    removal::delete(&mut tx, &chosen).await?;
    examples.require_kept(&mut tx).await?;
    let mut layouts = Vec::new();
    let mut places_before = Vec::new();
    for study in to_lay_out {
        places_before.push((study, batches::count(&mut tx, study.id).await?.total));
        let action = "Made the batches anew, since images were removed from the set";
        changes::record(core, &mut tx, actor, Some(study), action.into()).await?;
        task::delete_previews_of(&mut tx, study.id).await?;
        let images = if study.state.has_opened() {
            Images::KeepRemaining
        } else {
            Images::TakeAnew
        };
        let layout = layout::begin(&mut tx, core, actor, study, images).await;
        layouts.extend(layout.map_err(|error| match error {
            Error::Internal(_) => error,
            refusal => Error::conflict(format!(
                "nothing was removed, since the study “{}” could not do without: {refusal}",
                study.settings.slug
            )),
        })?);
    }
    let action = format!(
        "Removed {} from the set “{}”",
        plural(chosen.len(), "image"),
        set.name
    );
    changes::commit(core, tx, actor, None, action).await?;
    for layout in layouts {
        layout.run().await?;
    }
    files::remove_unowned(core)
        .await
        .map_err(Error::after("the images are removed"))?;
    let mut sentences = vec![format!("Removed {}.", plural(chosen.len(), "image"))];
    for (study, before) in places_before {
        let conn = &mut core.db.read().await?;
        let places = batches::count(conn, study.id).await?.total;
        sentences.extend((places != before).then(|| {
            format!(
                "The study “{}” now has work for {}, and no longer for {}.",
                study.settings.slug,
                plural(places, "worker"),
                grouped(before)
            )
        }));
    }
    Ok(sentences.join(" "))
}

/// The example photos of every study's instructions, each with its study's name.
pub(super) struct Examples(Vec<(Digest, String)>);

impl Examples {
    /// Finds those that some set has now.
    pub async fn in_sets(tx: &mut Tx) -> Result<Self> {
        let mut examples = Vec::new();
        for text in removal::instructions_with_photos(tx).await? {
            for photo in markdown::photos_in(&text.instructions) {
                if removal::is_in_a_set(tx, &photo).await? {
                    examples.push((photo, text.study.clone()));
                }
            }
        }
        Ok(Self(examples))
    }

    /// Refuses a change that has since left one of them in no set.
    pub async fn require_kept(self, tx: &mut Tx) -> Result<()> {
        for (photo, study) in self.0 {
            if !removal::is_in_a_set(tx, &photo).await? {
                return Err(Error::conflict(format!(
                    "nothing was removed: the instructions of the study “{study}” show one of the photos as an example"
                )));
            }
        }
        Ok(())
    }
}

async fn require_unseen(conn: &mut store::Conn, chosen: &[ImageId]) -> Result<()> {
    let reason = if let Some(ImageInUse { image, study }) = removal::captioned(conn, chosen).await?
    {
        format!("{image} has captions in the study “{study}”")
    } else if let Some(ImageInUse { image, study }) =
        store::lookalikes::shown_to_workers(conn, chosen).await?
    {
        format!("workers have seen {image} among lookalikes in the study “{study}”")
    } else if let Some(ImageInUse { image, study }) =
        store::lookalikes::shown_to_models(conn, chosen).await?
    {
        format!("a model has seen {image} among lookalikes in the study “{study}”")
    } else {
        return Ok(());
    };
    Err(Error::conflict(format!("nothing was removed: {reason}")))
}
