//! Inviting people by name, and following who has come.

use std::collections::{HashMap, HashSet};

use tacit_domain::collect::invitation::{Invitation, MAX_INVITATIONS, too_many};
use tacit_domain::id::InvitationId;
use tacit_domain::participant::ParticipantId;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::StudyState;
use tacit_domain::study::{Key, Setting, Study};
use tacit_domain::words::{grouped, plural};
use tacit_store::collect::batches;
use tacit_store::collect::invitations::{self, NewInvitation};
use tacit_store::study::studies;
use uuid::Uuid;

use crate::{Actor, Core, Error, Result, changes, study};

pub struct Invited {
    /// One for each name that was given, in their order.
    pub invitations: Vec<Invitation>,
    /// How many of them are new.
    pub added: usize,
    /// Says so if the study has no place for some of its invited people.
    pub warning: Option<String>,
}

impl Invited {
    pub fn summary(&self) -> String {
        let made = format!("Made {}", plural(self.added, "link"));
        match self.invitations.len().saturating_sub(self.added) {
            0 => format!("{made}."),
            known => format!("{made}, and kept {} from before.", grouped(known)),
        }
    }
}

/// Invites those who are not invited yet. From then on the study admits nobody else.
pub async fn invite(
    core: &Core,
    actor: &Actor,
    study: &Study,
    names: &[ParticipantId],
) -> Result<Invited> {
    study::require_names(study)?;
    if !study.settings.is_by_invitation() {
        admit_only_invited(core, actor, study).await?;
    }
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    study::require_names(&study)?;
    if !study.settings.is_by_invitation() {
        return Err(Error::conflict(
            "someone has just changed where the study’s workers come from",
        ));
    }
    let key = |name: &ParticipantId| comparable(name.as_str());
    let before = invitations::of_study(&mut tx, study.id).await?;
    let mut known: HashSet<_> = before.iter().map(|old| key(&old.name)).collect();
    let new: Vec<_> = (names.iter().filter(|name| known.insert(key(name))))
        .map(|name| NewInvitation {
            name,
            secret: core.random.token(),
        })
        .collect();
    if before.len() + new.len() > MAX_INVITATIONS {
        return Err(too_many().into());
    }
    if new.is_empty() {
        drop(tx);
    } else {
        invitations::insert(&mut tx, study.id, &new).await?;
        let action = format!("Made {}", plural(new.len(), "invitation"));
        changes::commit(core, tx, actor, Some(&study), action).await?;
    }
    let all = all(core, &study).await?;
    let places = batches::count(&mut core.db.read().await?, study.id)
        .await?
        .total;
    let warning = (1..all.len()).contains(&places).then(|| {
        format!(
            "There are {} and {}. Whoever comes once the work is done is turned away. To make more places, raise “{}” in the settings.",
            plural(all.len(), "invitation"),
            plural(places, "place"),
            Setting::responses_per_item(study.settings.task).label(),
        )
    });
    let is_closed = study.state == StudyState::Closed;
    let warning = is_closed
        .then(|| "The study is closed, so the links admit nobody until you reopen it.".into())
        .or(warning);
    let mut by_name: HashMap<_, _> = all
        .into_iter()
        .map(|made| (key(&made.name), made))
        .collect();
    Ok(Invited {
        invitations: names
            .iter()
            .filter_map(|name| by_name.remove(&key(name)))
            .collect(),
        added: new.len(),
        warning,
    })
}

async fn admit_only_invited(core: &Core, actor: &Actor, study: &Study) -> Result<()> {
    if study.settings.uses_prolific() {
        return Err(Error::conflict(
            "the study recruits on Prolific. To invite people instead, set recruitment = \"invited\" first",
        ));
    }
    if study::conditions(core, study)
        .await?
        .iter()
        .any(|listed| listed.is_seen)
    {
        return Err(Error::conflict(
            "workers have begun without invitations, so the study cannot take any. Duplicate it, and invite people to the copy",
        ));
    }
    let typed = [(Setting::Recruitment, Recruitment::Invited.to_string())];
    let edit = study::edit(core, actor, study, |spec| {
        spec.settings = spec.settings.with(&typed)?;
        Ok(())
    });
    Box::pin(edit).await.map(drop)
}

pub async fn all(core: &Core, study: &Study) -> Result<Vec<Invitation>> {
    Ok(invitations::of_study(&mut core.db.read().await?, study.id).await?)
}

/// Returns the name of whoever was given this secret.
pub async fn name_of(core: &Core, study: &Study, secret: Uuid) -> Result<Option<ParticipantId>> {
    Ok(invitations::name_by_secret(&mut core.db.read().await?, study.id, secret).await?)
}

/// Withdraws the invitation of someone who has not begun.
pub async fn withdraw(core: &Core, actor: &Actor, study: &Study, id: InvitationId) -> Result<()> {
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let mut all = invitations::of_study(&mut tx, study.id).await?.into_iter();
    let found = all.find(|invitation| invitation.id == id);
    let invitation = found.ok_or_else(|| Error::not_found("invitation"))?;
    if invitation.last_submission.is_some() {
        return Err(Error::conflict(format!(
            "“{}” has begun, so the invitation stays. Their work can be excluded or erased under Submissions",
            invitation.name
        )));
    }
    invitations::delete(&mut tx, id).await?;
    changes::commit(
        core,
        tx,
        actor,
        Some(study),
        "Withdrew an invitation".into(),
    )
    .await
}
