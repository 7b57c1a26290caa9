//! Staff's checks and rulings, from the console or from the gallery.

use tacit_domain::accounts::User;
use tacit_domain::checks::check::{Check, Checker};
use tacit_domain::checks::console::{BlindCaption, CheckQueue, CheckedText, Said, Turn};
use tacit_domain::id::{CaptionId, CheckId};
use tacit_domain::study::Study;
use tacit_store::checks::queue;
use tacit_store::checks::verdicts::{self, GivenBy, NewCheck};
use tacit_store::study::studies;
use tacit_store::{Conn, Tx};

use crate::{Core, Error, Result, redaction};

/// Where a member of staff has come across a caption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It shows texts without ids and codes, in an order that nobody chooses.
    Console,
    Gallery,
}

/// Returns what the console shows. A caption that was just taken back, or whose check was refused, comes `first`.
pub async fn turn(
    core: &Core,
    study: &Study,
    user: &User,
    queue: CheckQueue,
    first: Option<CaptionId>,
) -> Result<Turn> {
    study.settings.require_captions()?;
    let conn = &mut core.db.snapshot().await?;
    let mut ids = queue::upcoming(conn, study.id, queue).await?;
    ids.retain(|&id| Some(id) != first);
    let mut upcoming = Vec::new();
    for id in first.into_iter().chain(ids) {
        upcoming.extend(read(conn, study, id, Place::Console).await?);
    }
    Ok(Turn {
        queue,
        waiting: queue::count(conn, study.id).await?,
        upcoming,
        last: queue::last_checked(conn, study.id, user.name.as_str()).await?,
    })
}

async fn read(
    conn: &mut Conn,
    study: &Study,
    id: CaptionId,
    place: Place,
) -> Result<Option<BlindCaption>> {
    let Some(caption) = queue::caption(conn, study.id, id).await? else {
        return Ok(None);
    };
    let checks = verdicts::of_captions(conn, &[id])
        .await?
        .remove(&id)
        .unwrap_or_default();
    let mut text = CheckedText {
        caption: id,
        written: caption.text,
        checks,
    };
    if place == Place::Console {
        let redactor = redaction::redactor(conn, study.id).await?;
        let edits = text
            .checks
            .iter_mut()
            .filter_map(|check| check.text.as_mut());
        for typed in edits.chain([&mut text.written]) {
            *typed = redactor.caption(typed, caption.writer);
        }
    }
    Ok(Some(BlindCaption {
        photo: caption.photo,
        text,
    }))
}

async fn lock(tx: &mut Tx, study: &Study, id: CaptionId, place: Place) -> Result<CheckedText> {
    studies::lock(tx, study.id).await?;
    verdicts::lock_captions(tx, &[id]).await?;
    let caption = read(tx, study, id, place).await?;
    Ok(caption.ok_or_else(|| Error::not_found("caption"))?.text)
}

fn is_by(check: &Check, user: &User) -> bool {
    check.counts && check.checker == Checker::Staff(user.name.to_string())
}

/// Stores a check. It is a ruling if its page showed other checks.
pub async fn check(
    core: &Core,
    study: &Study,
    user: &User,
    said: &Said,
    place: Place,
) -> Result<()> {
    let is_ruling = said.last_seen.is_some();
    let mut tx = core.db.write().await?;
    let text = lock(&mut tx, study, said.caption, place).await?;
    let has_edit = |basis| {
        text.checks
            .iter()
            .any(|check| check.id == basis && check.text.is_some())
    };
    if said
        .basis
        .is_some_and(|basis| !is_ruling || !has_edit(basis))
    {
        return Err(Error::conflict(
            "that edit has been erased since the page was opened, so nothing was stored",
        ));
    }
    let (verdict, edit) = text.read(said)?;

    let unseen = text
        .checks
        .iter()
        .filter(|check| check.counts && Some(check.id) > said.last_seen);
    // A form that is sent twice.
    if unseen
        .clone()
        .next_back()
        .is_some_and(|last| is_by(last, user) && (last.verdict, &last.text) == (verdict, &edit))
    {
        return Ok(());
    }
    let (own, others): (Vec<_>, Vec<_>) = unseen.partition(|check| is_by(check, user));
    if others.iter().any(|check| is_ruling || check.is_ruling) {
        return Err(Error::conflict(
            "someone else has checked this caption since the page was opened, so nothing was stored",
        ));
    }
    // Someone who goes back to an old page has changed their mind, and does not disagree with themselves.
    for earlier in own {
        verdicts::take_back(&mut tx, earlier).await?;
    }
    let is_drawn = !is_ruling
        && place == Place::Console
        && !queue::is_ordered_by_model(&mut tx, study.id).await?;
    let new = NewCheck {
        caption: said.caption,
        basis: said.basis,
        verdict,
        text: edit,
        by: GivenBy::Staff {
            name: user.name.to_string(),
            is_ruling,
            is_drawn,
        },
    };
    verdicts::insert(&mut tx, &[new], core.clock.now()).await?;
    Ok(tx.commit().await?)
}

/// Takes back this person's last check of the caption, unless `check` names another, as a form does that is sent twice.
pub async fn take_back(
    core: &Core,
    study: &Study,
    user: &User,
    caption: CaptionId,
    check: Option<CheckId>,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    let text = lock(&mut tx, study, caption, Place::Gallery).await?;
    let last = text.checks.iter().rfind(|known| is_by(known, user));
    if let Some(last) = last.filter(|last| check.is_none_or(|named| named == last.id)) {
        verdicts::take_back(&mut tx, last).await?;
    }
    Ok(tx.commit().await?)
}
