//! Checks of an install, for whoever runs it.

use std::io::Write;

use tacit_domain::accounts::Role;
use tacit_domain::pay::ledger::PaymentState;
use tacit_domain::words::plural;

use crate::service::{Core, Error, Result, accounts, digest, jobs, pay, study};
use crate::store::images;
use crate::store::images::photos::Size;

/// The doctor looks for this many photos, spread over all of them.
const SAMPLED_PHOTOS: usize = 500;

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

/// Checks that the photo storage takes writes, and that a sample of the photos is whole.
async fn check_photos(core: &Core) -> Result<String> {
    let probe = digest(core.random.token());
    core.photos.put(&probe, Size::Full, Vec::new()).await?;
    core.photos.delete(&probe).await?;

    let all = images::all_photos(&mut core.db.read().await?).await?;
    let mut checked = 0;
    let mut faulty = 0;
    for photo in all
        .iter()
        .step_by(all.len().div_ceil(SAMPLED_PHOTOS).max(1))
    {
        checked += 1;
        faulty += usize::from(
            core.photos
                .get(photo, Size::Full)
                .await?
                .is_none_or(|jpeg| digest(jpeg) != *photo),
        );
    }
    match faulty {
        0 => Ok(format!(
            "{} checked of {}",
            plural(checked, "photo"),
            all.len()
        )),
        _ => Err(Error::conflict(format!(
            "{faulty} of {checked} checked are missing or damaged; are --data and --images-url the server’s?"
        ))),
    }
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
