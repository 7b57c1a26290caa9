//! Choosing a visitor's batch, and storing their new submission.

use std::time::Duration;

use rand::seq::IndexedRandom;
use tacit_domain::collect::batches as rules;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::signals::Signal;
use tacit_domain::collect::submission::Placement;
use tacit_domain::collect::visitor::{KnownParticipant, Visit, Visitor};
use tacit_domain::id::{BatchId, ConditionId};
use tacit_domain::study::Study;
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::task::{self, NewSubmission};
use tacit_store::collect::{authors, batches};
use tacit_store::study::{conditions, layout};
use tacit_store::{Conn, Tx};
use uuid::Uuid;

use super::questions;
use super::submissions::recount;
use crate::study::layout::preview_items;
use crate::tasks::{self, NewWork, Person};
use crate::{Core, Result, digest};

/// How long a preview is kept after it was last used.
const PREVIEW_LIFE: Duration = Duration::from_hours(24);
/// Anyone can start a preview, so their number must not be able to fill the database.
const MAX_PREVIEWS: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Assignment {
    condition: ConditionId,
    placement: Placement,
    /// This is absent for a preview.
    batch: Option<BatchId>,
}

impl Assignment {
    pub fn preview(condition: ConditionId) -> Self {
        Self {
            condition,
            placement: Placement::Preview,
            batch: None,
        }
    }

    /// Gives the batch of an unfinished submission to its worker once more.
    pub fn again(unfinished: &Visit) -> Self {
        Self {
            condition: unfinished.condition,
            placement: Placement::Again,
            batch: Some(unfinished.batch),
        }
    }
}

/// Chooses a condition for a preview at random.
pub(super) async fn any_preview(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
) -> Result<Option<Assignment>> {
    let mut conditions = conditions::of_study(conn, study.id).await?;
    conditions.retain(|condition| condition.spec.has_workers);
    let chosen = core.random.with(|rng| conditions.choose(rng));
    Ok(chosen.map(|chosen| Assignment::preview(chosen.id)))
}

/// Chooses a batch, if there is one to give. Someone who is `known` gets one of their own
/// condition, with photos that they have not had.
pub(super) async fn choose(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    person: Person<'_>,
) -> Result<Option<Assignment>> {
    let known = person.known;
    let task = tasks::of(study.settings.task);
    let live_since = study.live_since(core.clock.now());
    let mut seen = known.map(KnownParticipant::seen_groups).unwrap_or_default();
    if known.is_some() {
        seen.extend(layout::overlapping(conn, study.id, &seen).await?);
    }
    seen.extend(task.unsuited_groups(conn, study, person).await?);
    let suits = |condition| known.is_none_or(|known| known.condition() == condition);

    let mut openings = batches::openings(conn, study.id, live_since, &seen).await?;
    openings.retain(|opening| suits(opening.condition));
    if let Some(free) = core.random.with(|rng| rules::choose_free(&openings, rng)) {
        return Ok(Some(Assignment {
            condition: free.condition,
            placement: Placement::Free,
            batch: Some(free.batch),
        }));
    }
    // A shared batch is paid twice. While any is free, the place is better left to someone who can have that.
    if !seen.is_empty()
        && !batches::openings(conn, study.id, live_since, &[])
            .await?
            .is_empty()
    {
        return Ok(None);
    }
    // Nor is it worth sharing one while more are coming.
    if task.expects_more(conn, study).await? {
        return Ok(None);
    }
    let mut held = batches::held(conn, study.id, live_since).await?;
    held.retain(|held| suits(held.condition) && !seen.contains(&held.image_group));
    Ok(rules::choose_shared(&held).map(|held| Assignment {
        condition: held.condition,
        placement: Placement::Shared,
        batch: Some(held.batch),
    }))
}

/// Whoever is about to get a submission.
pub(super) struct Starter<'a> {
    pub visitor: &'a Visitor,
    pub known: Option<&'a KnownParticipant>,
    pub device: Device,
}

/// Stores a new submission with an empty draft for each item, and returns its token.
pub(super) async fn begin(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    assignment: Assignment,
    starter: Starter<'_>,
) -> Result<Uuid> {
    let Assignment {
        condition,
        placement,
        batch,
    } = assignment;
    let Starter {
        visitor,
        known,
        device,
    } = starter;
    let now = core.clock.now();
    if batch.is_none() {
        task::delete_previews(tx, now - PREVIEW_LIFE, MAX_PREVIEWS - 1).await?;
    }
    let questions = questions::at_consent(tx, study, condition, known).await?;
    let token = core.random.token();
    let consent_text = study.consent_text();
    let new = NewSubmission {
        token,
        study,
        condition,
        placement,
        batch,
        visitor,
        known,
        questions,
        device,
        signals: signals_at_consent(tx, study, visitor).await?,
        consent_digest: digest(&consent_text),
        consent_text,
    };
    let submission = task::insert(tx, &new, now).await?;
    let author = match known {
        None if batch.is_some() => Some(authors::add_participant(tx, study.id, submission).await?),
        _ => known.map(|known| known.author),
    };
    let shown = match batch {
        Some(batch) => layout::of_batch(tx, study.id, batch).await?,
        None => preview_items(tx, study).await?,
    };
    let person = Person { visitor, known };
    let work = NewWork {
        study,
        submission,
        condition,
        batch,
        author,
        person,
        shown,
    };
    tasks::of(study.settings.task).deal(core, tx, work).await?;
    if let Some(batch) = batch.filter(|_| placement == Placement::Again) {
        // The earlier submission is now restarted.
        recount(tx, batch).await?;
    }
    Ok(token)
}

/// Marks a newcomer who starts in the browser of someone whose answers turned them away.
async fn signals_at_consent(tx: &mut Tx, study: &Study, visitor: &Visitor) -> Result<Vec<Signal>> {
    let mut signals = Vec::new();
    if let Visitor::SomeoneElse(secrets) = visitor
        && let Some(token) = secrets.last_remembered()
        && let Some(earlier) = participants::find(tx, study.id, By::Token(token)).await?
        && earlier.is_turned_away_by_answers()
    {
        signals.push(Signal::AfterFailure);
    }
    Ok(signals)
}
