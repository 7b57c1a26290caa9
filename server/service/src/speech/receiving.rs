//! What a worker's recorder sends and asks.
//!
//! Sound comes with the number of its first sample, so that a request can be repeated, and may overlap the last.

use std::time::Duration;

use serde::Deserialize;
use tacit_domain::collect::activity::Span;
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::id::ItemId;
use tacit_domain::speech::recording::{Recording, RecordingState, Take};
use tacit_domain::speech::{MAX_SECONDS, MAX_TAKES, SAMPLES_PER_SECOND, samples_in};
use tacit_store::collect::task::{self, IfLocked};
use tacit_store::speech::takes::{self, LongerTake};
use tacit_store::speech::transcripts;
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, Tx};
use uuid::Uuid;

use super::PREFIX_BYTES;
use crate::images::{Size, files};
use crate::{Core, Error, Result};

/// A take whose last sound never comes is transcribed after this long.
const LONGEST_WAIT_FOR_MORE: Duration = Duration::from_secs(20);
/// A browser stops by itself at the limit, and its clock may run ahead, by up to this much.
const SPARE_SAMPLES: usize = 10 * SAMPLES_PER_SECOND;

/// Says where some sound belongs.
#[derive(Clone, Copy, Debug)]
pub struct Arriving {
    pub position: usize,
    pub take: Uuid,
    pub first_sample: usize,
    /// The milliseconds from consent to the take's beginning.
    pub began: u32,
    pub is_last: bool,
}

fn millis(samples: usize) -> u32 {
    u32::try_from(samples / (SAMPLES_PER_SECOND / 1_000)).unwrap_or(u32::MAX)
}

/// An item that is being spoken.
struct Spoken {
    submission: WorkerSubmission,
    item: ItemId,
    takes: Vec<Take>,
}

impl Spoken {
    async fn of(
        conn: &mut Conn,
        submission: Option<WorkerSubmission>,
        position: usize,
    ) -> Result<Self> {
        let submission = submission.ok_or_else(|| Error::not_found("task"))?;
        let item = takes::spoken_item(conn, submission.id, position).await?;
        let item = item.ok_or_else(|| Error::not_found("spoken item"))?;
        let takes = takes::of_items(conn, &[item])
            .await?
            .remove(&item)
            .unwrap_or_default();
        Ok(Self {
            submission,
            item,
            takes,
        })
    }

    async fn read(core: &Core, token: Uuid, position: usize) -> Result<Self> {
        let conn = &mut core.db.read().await?;
        let submission = task::by_token(conn, token).await?;
        Self::of(conn, submission, position).await
    }

    async fn lock(tx: &mut Tx, token: Uuid, position: usize) -> Result<Self> {
        let submission = task::lock(tx, &[token], IfLocked::Wait).await?.pop();
        Self::of(tx, submission, position).await
    }

    fn take(&self, key: Uuid) -> Option<&Take> {
        self.takes.iter().find(|take| take.key == key)
    }

    fn require_unfinished(&self) -> Result<()> {
        if self.submission.finished_at.is_some() || !self.submission.questions.allows_task() {
            return Err(Error::invalid("this work takes no recordings now"));
        }
        Ok(())
    }

    /// Returns how many of the arriving samples the take has already, or refuses the others.
    fn overlap(&self, arriving: &Arriving, samples: usize) -> Result<usize> {
        let overlap = match self.take(arriving.take) {
            Some(take) if take.is_discarded => samples,
            Some(take) => take
                .next_sample
                .saturating_sub(arriving.first_sample)
                .min(samples),
            None => 0,
        };
        if overlap == samples {
            return Ok(overlap);
        }
        self.require_unfinished()?;
        let kept = self.takes.iter().filter(|take| !take.is_discarded);
        let recorded = kept
            .map(|take| take.meter.recorded_samples())
            .sum::<usize>()
            + samples
            - overlap;
        if recorded.max(arriving.first_sample) > MAX_SECONDS * SAMPLES_PER_SECOND + SPARE_SAMPLES {
            return Err(Error::too_large(format!(
                "a photo’s recording has at most {MAX_SECONDS} seconds"
            )));
        }
        if self.take(arriving.take).is_none() && self.takes.len() >= MAX_TAKES {
            return Err(Error::too_large(format!(
                "a photo can be recorded at most {MAX_TAKES} times"
            )));
        }
        Ok(overlap)
    }
}

/// Stores sound, and answers once it is on disk. After a conflict the same sound should be sent again.
pub async fn receive(
    core: &Core,
    token: Uuid,
    arriving: Arriving,
    bytes: &[u8],
) -> Result<RecordingState> {
    let now = core.clock.now();
    let samples = samples_in(bytes);
    let before = Spoken::read(core, token, arriving.position).await?;
    let overlap = before.overlap(&arriving, samples.len())?;
    let new = &samples[overlap..];
    if new.is_empty() {
        if let Some(take) = before.take(arriving.take).filter(|_| arriving.is_last) {
            let mut tx = core.db.write().await?;
            transcripts::hurry(&mut tx, take.id, now).await?;
            tx.commit().await?;
        }
        return state(core, token, arriving.position).await;
    }
    // Nobody can have spoken for longer than they have been here.
    let sent = takes::count_samples(&mut core.db.read().await?, before.submission.id).await?;
    if millis((sent + new.len()).saturating_sub(SPARE_SAMPLES)) > before.submission.millis_at(now) {
        return Err(Error::conflict(
            "there is more sound than there has been time; send it again later",
        ));
    }
    let prefix: [u8; PREFIX_BYTES] = core.random.token().into_bytes();
    let file = files::store_new(
        core,
        Size::Sound,
        [&prefix, &bytes[2 * overlap..2 * samples.len()]].concat(),
    )
    .await?;

    let mut tx = core.db.write().await?;
    let is_held = tacit_store::files::hand_over(&mut tx, &file).await?;
    let locked = Spoken::lock(&mut tx, token, arriving.position)
        .await
        .and_then(|spoken| {
            if !is_held || spoken.overlap(&arriving, samples.len())? != overlap {
                return Err(Error::conflict(
                    "the recording has changed meanwhile; send the sound again",
                ));
            }
            Ok(spoken)
        });
    let mut spoken = match locked {
        Err(refusal) if !matches!(refusal, Error::Internal(_)) => {
            tacit_store::files::release(&mut tx, &[file]).await?;
            tx.commit().await?;
            return Err(refusal);
        }
        locked => locked?,
    };
    let mut meter = spoken
        .take(arriving.take)
        .map(|take| take.meter.clone())
        .unwrap_or_default();
    meter.add(new);
    let (start, end) = (
        arriving.first_sample + overlap,
        arriving.first_sample + samples.len(),
    );
    let due_at = if arriving.is_last {
        now
    } else {
        now + LONGEST_WAIT_FOR_MORE
    };
    let longer = LongerTake {
        item: spoken.item,
        key: arriving.take,
        next_sample: end,
        meter: &meter,
        due_at: meter.has_speech().then_some(due_at),
    };
    let take = takes::save(&mut tx, &longer).await?;
    takes::add_file(&mut tx, take, start, &file).await?;

    // Speaking is a sign of life, as a key is. A recorder that is left running earns no more than an idle page.
    let submission = &mut spoken.submission;
    if (meter.quiet_seconds() as u64) < submission.idle_after.as_secs() {
        let [start, end] = [start, end].map(|sample| arriving.began.saturating_add(millis(sample)));
        submission.timeline.add(
            &[Span {
                start,
                end,
                position: Some(arriving.position),
            }],
            submission.millis_at(now),
        );
    }
    submission.last_seen_at = submission.last_seen_at.max(now);
    task::heard_from(&mut tx, vec![&*submission]).await?;
    tx.commit().await?;
    state(core, token, arriving.position).await
}

/// What a worker has done with their takes.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TakeChanges {
    /// Each take whose transcript their box now has, with that text.
    pub in_box: Vec<(Uuid, String)>,
    pub discarded: Vec<Uuid>,
}

pub async fn change(
    core: &Core,
    token: Uuid,
    position: usize,
    changes: &TakeChanges,
) -> Result<RecordingState> {
    if changes.in_box.len().max(changes.discarded.len()) > MAX_TAKES {
        return Err(Error::too_large(format!(
            "a photo has at most {MAX_TAKES} takes"
        )));
    }
    let mut tx = core.db.write().await?;
    let spoken = Spoken::lock(&mut tx, token, position).await?;
    spoken.require_unfinished()?;
    for (key, transcript) in &changes.in_box {
        takes::set_in_box(&mut tx, spoken.item, *key, transcript).await?;
    }
    for &key in &changes.discarded {
        takes::discard(&mut tx, spoken.item, key).await?;
    }
    tx.commit().await?;
    state(core, token, position).await
}

pub async fn state(core: &Core, token: Uuid, position: usize) -> Result<RecordingState> {
    let Spoken {
        submission,
        mut takes,
        ..
    } = Spoken::read(core, token, position).await?;
    takes.retain(|take| !take.is_discarded);
    let recording = Recording { takes };
    let conn = &mut core.db.read().await?;
    let manner = conditions::get(conn, submission.condition)
        .await?
        .spec
        .manner;
    let has_transcriber = studies::get(conn, submission.study)
        .await?
        .settings
        .transcriber
        .is_some();
    Ok(recording.state(recording.sound(manner.seconds_needed(), has_transcriber)))
}
