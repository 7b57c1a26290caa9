//! Checks of an install, for whoever runs it.

use std::io::Write;

use anyhow::Context;
use itertools::Itertools;
use tacit_domain::accounts::Role;
use tacit_domain::pay::ledger::PaymentState;
use tacit_domain::words::{grouped, plural};
use tacit_store as store;
use tacit_store::files::{FileOwner, OwnerKind};

use crate::images::{Size, files};
use crate::{Core, Error, Result, accounts, jobs, pay, study};

/// How many lost photos are named for each image set, benchmark or audit.
const NAMED_PHOTOS: usize = 5;

/// Runs every check. Returns what each was of, and what it found or why it failed.
pub async fn examine(core: &Core) -> Vec<(&'static str, Result<String>)> {
    vec![
        ("database", check_database(core).await),
        ("data folder", check_data_folder(core)),
        ("images", check_photos(core).await),
        ("accounts", count_admins(core).await),
        ("Prolific", check_prolific_token(core).await),
        ("payments", check_payments(core).await),
        ("jobs", check_jobs(core).await),
    ]
}

async fn check_database(core: &Core) -> Result<String> {
    core.check_writable().await?;
    core.db
        .try_growing()
        .await
        .context("it cannot store anything more; is its disk full?")?;
    match core.db.damage().await? {
        Some(damage) => Err(Error::conflict(format!(
            "it is damaged ({damage}); restore a backup"
        ))),
        None => Ok("it takes writes".into()),
    }
}

fn check_data_folder(core: &Core) -> Result<String> {
    let mut file = tempfile::tempfile_in(core.scratch_folder())?;
    file.write_all(&vec![0; 1_000_000])?;
    file.sync_all()?;
    Ok(format!("{} takes writes", core.scratch_folder().display()))
}

/// Checks that the photo storage may be used, and that every photo is whole.
async fn check_photos(core: &Core) -> Result<String> {
    // Photos can be read on a full disk, so a failed trial does not end the check.
    let access = core.photos.check_access().await;
    let found = find_lost_photos(core).await;
    let Err(fault) = access else {
        return found;
    };
    let found = found.unwrap_or_else(|error| format!("{error:#}"));
    Err(Error::conflict(format!(
        "a file cannot be written, read and deleted in the storage: {fault:#}\n{found}"
    )))
}

async fn find_lost_photos(core: &Core) -> Result<String> {
    let owned = store::files::owned(&mut core.db.read().await?).await?;
    let total = owned.len();
    let sound_files = owned.iter().filter(|file| file.size == Size::Sound).count();
    let lost = files::lost_among(core, owned).await?;

    let conn = &mut core.db.read().await?;
    let mut owners = Vec::new();
    for digest in &lost {
        owners.extend(store::files::owners(conn, digest).await?);
    }
    // A photo that was removed during the check has no owner now.
    if owners.is_empty() {
        let photos = plural(total - sound_files, "photo");
        let checked = match sound_files {
            0 => format!("{photos} checked"),
            _ => format!(
                "{photos} and {} of recordings checked",
                plural(sound_files, "file")
            ),
        };
        return Ok(if store::files::await_removal(conn).await? {
            format!(
                "{checked}; others are yet to be removed, by the server or by: tacit jobs resume"
            )
        } else {
            checked
        });
    }
    let mut lines = owners
        .into_iter()
        .into_group_map_by(|FileOwner { kind, owner, .. }| (*kind, owner.clone()))
        .into_iter()
        .map(|((kind, owner), lost)| describe_loss(kind, &owner, &lost))
        .sorted();
    Err(Error::conflict(format!(
        "{} of {} are missing or damaged. If --data and --images-url are the server’s:\n{}",
        grouped(lost.len()),
        grouped(total),
        lines.join("\n")
    )))
}

/// Names one owner's lost photos, and says how to get them back.
fn describe_loss(kind: OwnerKind, owner: &str, lost: &[FileOwner]) -> String {
    let images = lost.iter().map(|file| &file.image).sorted();
    let mut named = images.take(NAMED_PHOTOS).join(", ");
    if lost.len() > NAMED_PHOTOS {
        named = format!("{named} and {} more", grouped(lost.len() - NAMED_PHOTOS));
    }
    let (what, command) = match kind {
        OwnerKind::Recording => {
            return format!(
                "the study “{owner}” has lost sound of {named}.\n  Only a backup can bring it back"
            );
        }
        OwnerKind::ImageSet => ("set", format!("images import {owner} PATH --only-lost")),
        OwnerKind::Benchmark => ("benchmark", format!("benchmarks import {owner} FILE")),
        // Photos are stored by their content, so any set will do.
        OwnerKind::Audit => ("audit", "images import NEW-SET PATH".into()),
    };
    format!(
        "the {what} “{owner}” has lost {named}.\n  Import the same files again: tacit {command}"
    )
}

async fn count_admins(core: &Core) -> Result<String> {
    match accounts::list(core)
        .await?
        .iter()
        .filter(|user| user.role == Role::Admin && !user.is_disabled)
        .count()
    {
        0 => Ok("no admin yet; `tacit serve` prints a link that makes one".into()),
        admins => Ok(plural(admins, "admin")),
    }
}

async fn check_prolific_token(core: &Core) -> Result<String> {
    let Ok(client) = core.prolific() else {
        return Ok("no token, so paying is by pasted lines".into());
    };
    client.check_token().await?;
    Ok("the token works".into())
}

/// Fails if any payment is uncertain.
async fn check_payments(core: &Core) -> Result<String> {
    for study in study::all(core).await? {
        let payments = pay::payroll(core, &study).await?.payments;
        if let Some(payment) = payments
            .iter()
            .find(|payment| payment.state() == PaymentState::Uncertain)
        {
            return Err(Error::conflict(format!(
                "payment {} of “{}” is uncertain",
                payment.id, study.settings.slug
            )));
        }
    }
    Ok("none is uncertain".into())
}

/// Fails if a job has been interrupted, since a purge or a deletion may then be incomplete.
async fn check_jobs(core: &Core) -> Result<String> {
    let statuses = jobs::all(core).await?;
    match statuses
        .iter()
        .find(|job| job.is_abandoned(core.clock.now()))
    {
        Some(job) => Err(Error::conflict(format!(
            "this was interrupted: {}. Start the server, or run: tacit jobs resume",
            job.title()
        ))),
        None => Ok("none is interrupted".into()),
    }
}
