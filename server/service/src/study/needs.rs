//! What a study's speech, lookalikes and instructions need from the install and from its photos.

use itertools::Itertools;
use tacit_domain::id::ImageId;
use tacit_domain::study::{Setting, Study, StudySpec, tag_text};
use tacit_domain::words::{grouped, plural};
use tacit_store::images::{self, tags};
use tacit_store::models::added;
use tacit_store::study::{conditions, layout};
use tacit_store::{Conn, lookalikes as groups};

use crate::{Error, Result, lookalikes};

pub(super) async fn require_met(conn: &mut Conn, study: &Study) -> Result<()> {
    match lacking(conn, study).await?.first() {
        Some(lack) => Err(Error::conflict(format!(
            "the study cannot take workers, since {lack}"
        ))),
        None => Ok(()),
    }
}

/// Says of each thing that is lacking what it is, in a clause.
pub(super) async fn lacking(conn: &mut Conn, study: &Study) -> Result<Vec<String>> {
    let mut lacks = Vec::new();
    if let Some(name) = study
        .settings
        .transcriber
        .as_ref()
        .filter(|_| study.has_speech)
        && added::all(conn)
            .await?
            .iter()
            .all(|model| model.name != *name)
    {
        lacks.push(format!("its transcriber “{name}” is not a model that has been added (tacit models add {name} --url BASE --model ID)"));
    }
    if let Some(among) = lookalikes::sizes(conn, study).await?.pop()
        && let origin = lookalikes::origin(conn, study).await?
        && let Some(set) = images::set_named(conn, &origin.with_photos.settings.source).await?
    {
        let different = groups::count_different_photos(conn, set.id).await?;
        if different < among {
            lacks.push(format!("it shows a photo among {among}, and the set “{}” has only {different} different ones", set.name));
        }
        if let Some(tag) = origin.tag
            && !tags::names(conn, set.id).await?.contains(&tag)
        {
            lacks.push(format!(
                "its lookalikes are to share the tag “{tag}”, which no photo of “{}” has",
                set.name
            ));
        }
    }
    if conditions::of_study(conn, study.id)
        .await?
        .iter()
        .any(|one| one.spec.takes_tags())
    {
        let settings = &study.settings;
        let photos = if study.state.has_opened() {
            layout::all_shown(conn, study.id)
                .await?
                .iter()
                .map(|shown| ImageId(shown.0))
                .collect()
        } else {
            images::first_ids(
                conn,
                &settings.source,
                settings.first_images.unwrap_or(usize::MAX),
            )
            .await?
        };
        lacks.extend(lacking_tags(conn, study, &photos).await?);
    }
    Ok(lacks)
}

/// Names the tags that the instructions take a text from, and that some of these photos lack.
pub(super) async fn lacking_tags(
    conn: &mut Conn,
    study: &Study,
    photos: &[ImageId],
) -> Result<Vec<String>> {
    let conditions = conditions::of_study(conn, study.id).await?;
    let given_out = conditions.iter().filter(|one| one.spec.has_workers);
    let names = given_out
        .flat_map(|one| tag_text::names(&one.spec.instructions).unwrap_or_default())
        .unique()
        .collect_vec();
    let mut lacks = Vec::new();
    for name in names {
        if let untagged @ 1.. = photos.len() - tags::count_tagged(conn, photos, &name).await? {
            lacks.push(format!(
                "its instructions take a text from the tag “{name}”, which is missing on {} of {}",
                grouped(untagged),
                plural(photos.len(), "photo")
            ));
        }
    }
    Ok(lacks)
}

/// Refuses what would give later workers other lookalikes, or another hurdle, than the earlier ones had.
pub(super) async fn protect_begun(conn: &mut Conn, before: &Study, spec: &StudySpec) -> Result<()> {
    let is_changed = |&key: &Setting| before.settings.text(key) != spec.settings.text(key);
    if let Some(key) = [Setting::LookalikesBy, Setting::Among, Setting::CaptionsFrom]
        .into_iter()
        .find(is_changed)
        && groups::are_in_use(conn, before.id).await?
    {
        return Err(Error::setting(
            key,
            "this cannot change once workers or a model have seen the lookalikes",
        ));
    }
    if spec.has_speech() != before.has_speech
        && !conditions::in_use(conn, before.id).await?.is_empty()
    {
        return Err(Error::conflict(if before.has_speech {
            "workers have begun after a microphone check, so the study must keep a spoken condition; stop giving it out instead"
        } else {
            "workers have begun without a microphone check, so a spoken condition would get other people than theirs; duplicate the study instead"
        }));
    }
    Ok(())
}
