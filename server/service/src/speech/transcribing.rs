//! Having takes transcribed, as workers speak them and for as long afterwards as it takes.
//!
//! This is no job, since it has no end. Each take says when it is due, and whichever server gets to it first puts that off.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use itertools::Itertools;
use tacit_clients::models::Client;
use tacit_domain::id::StudyId;
use tacit_domain::models::{Model, short_model_id};
use tacit_domain::speech::{SAMPLES_PER_SECOND, cutting};
use tacit_domain::study::Study;
use tacit_domain::words;
use tacit_formats::wav;
use tacit_store::Tx;
use tacit_store::collect::task::{self, IfLocked};
use tacit_store::speech::transcripts::{self, Waiting};
use tacit_store::speech::{captions as spoken, takes};
use tacit_store::study::studies;
use tokio::task::JoinSet;

use super::playing;
use crate::collect::awaited_caption;
use crate::{Core, Error, Result, blocking, models};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A take whose server has died is taken over after this long. To transcribe one twice does no harm.
const CLAIM: Duration = Duration::from_mins(2);
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// Transcribes whatever falls due, until it is dropped.
pub async fn run(core: Core) {
    let mut running = Running::default();
    loop {
        if let Err(error) = running.start_due(&core).await {
            tracing::warn!("cannot look for speech to transcribe: {error:#}");
        }
        tokio::select! {
            Some(ended) = running.tasks.join_next_with_id() => {
                running.takes.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            () = tokio::time::sleep(LOOK_EVERY) => {}
        }
    }
}

#[derive(Default)]
struct Running {
    tasks: JoinSet<()>,
    takes: HashMap<tokio::task::Id, (StudyId, Waiting)>,
}

impl Running {
    /// Each study has its own requests under way, so that one's slow transcriber holds up no other.
    async fn start_due(&mut self, core: &Core) -> Result<()> {
        let now = core.clock.now();
        let ids = transcripts::studies_with_due(&mut core.db.read().await?, now).await?;
        for id in ids {
            let study = studies::get(&mut core.db.read().await?, id).await?;
            let at_once = transcriber(core, &study)
                .await
                .map_or(1, |model| model.limits.concurrency);
            let under_way = self
                .takes
                .values()
                .filter(|(study, _)| *study == id)
                .map(|(_, waiting)| waiting.take)
                .collect_vec();
            let mut due =
                transcripts::due(&mut core.db.read().await?, id, Some(now), at_once).await?;
            due.retain(|waiting| !under_way.contains(&waiting.take));
            for waiting in due
                .into_iter()
                .take(at_once.saturating_sub(under_way.len()))
            {
                let mut tx = core.db.write().await?;
                if transcripts::claim(&mut tx, &waiting, now + CLAIM).await? {
                    tx.commit().await?;
                    let (core, study) = (core.clone(), study.clone());
                    let task = self.tasks.spawn(async move {
                        if let Err(error) = transcribe(&core, &study, waiting).await {
                            tracing::warn!("a recording is not transcribed yet: {error:#}");
                        }
                    });
                    self.takes.insert(task.id(), (id, waiting));
                }
            }
        }
        Ok(())
    }
}

/// Transcribes all of a study's takes that wait, due or not, or have made no caption, and returns their number. One that fails keeps no other back.
pub async fn catch_up(core: &Core, study: &Study) -> Result<usize> {
    let model = transcriber(core, study).await?;
    let mut tx = core.db.write().await?;
    transcripts::retry_failed(&mut tx, study.id, core.clock.now()).await?;
    tx.commit().await?;
    let waiting = transcripts::due(&mut core.db.read().await?, study.id, None, usize::MAX).await?;
    let tried = stream::iter(waiting).map(|one| transcribe(core, study, one));
    let outcomes: Vec<_> = tried
        .buffer_unordered(model.limits.concurrency)
        .collect()
        .await;
    let (done, mut failures): (Vec<()>, Vec<Error>) = outcomes.into_iter().partition_result();
    let left = failures.len();
    match failures.pop() {
        Some(error) => Err(error.with_effect(format!(
            "{} transcribed, and {left} not",
            words::plural(done.len(), "take")
        ))),
        None => Ok(done.len()),
    }
}

/// Makes the awaited captions from what has been transcribed, and discards the rest of their sound. The study must be locked.
pub(crate) async fn give_up(core: &Core, tx: &mut Tx, study: &Study) -> Result<()> {
    for awaited in spoken::awaited(tx, study.id).await? {
        let recordings = takes::recordings(tx, &[awaited.item]).await?;
        let all = recordings.values().flat_map(|recording| &recording.takes);
        let mut unseen = Vec::new();
        for take in all {
            match &take.transcript {
                None => takes::discard(tx, awaited.item, take.key).await?,
                Some(text) if !take.is_in_box => unseen.push((text.len(), take.key)),
                Some(_) => {}
            }
        }
        unseen.sort_unstable();
        // The longest transcript goes first, so that an endless one takes no good one with it.
        while spoken::stop_awaiting(tx, awaited.item).await?
            && !awaited_caption::add(core, tx, study, awaited.submission, awaited.item).await?
            && let Some((_, longest)) = unseen.pop()
        {
            takes::discard(tx, awaited.item, longest).await?;
        }
    }
    Ok(())
}

/// Sends a second of silence, and fails unless the endpoint answers as a transcriber does.
pub async fn check(model: &Model) -> Result<()> {
    let silence = wav::write(&vec![0; SAMPLES_PER_SECOND])?;
    client(model)?
        .transcribe(silence, None)
        .await
        .map(drop)
        .map_err(models::outside)
}

async fn transcriber(core: &Core, study: &Study) -> Result<Model> {
    let name = study.settings.transcriber.as_ref();
    let name = name.ok_or_else(|| {
        Error::conflict(
            "the study has no transcriber; name an added model as transcriber in its settings",
        )
    })?;
    models::get(core, name.as_str()).await
}

fn client(model: &Model) -> Result<Client> {
    Client::new(model.clone(), Vec::new()).map_err(models::outside)
}

/// Tries once. A failure is stored with the take, which is tried again later.
async fn transcribe(core: &Core, study: &Study, waiting: Waiting) -> Result<()> {
    let tried = async {
        let model = transcriber(core, study).await?;
        let text = text_of(core, study, &model, waiting).await?;
        store(
            core,
            study.id,
            waiting,
            &text,
            short_model_id(&model.model_id),
        )
        .await
    };
    let Err(error) = tried.await else {
        return Ok(());
    };
    let pause = FIRST_PAUSE
        .saturating_mul(2_u32.saturating_pow(waiting.failures))
        .min(LONGEST_PAUSE);
    let mut tx = core.db.write().await?;
    transcripts::fail(
        &mut tx,
        &waiting,
        &error.for_users(),
        core.clock.now() + pause,
    )
    .await?;
    tx.commit().await?;
    Err(error)
}

async fn text_of(core: &Core, study: &Study, model: &Model, waiting: Waiting) -> Result<String> {
    let samples = playing::samples(core, &[waiting.take]).await?;
    let parts = blocking(move || cutting::parts(&samples)).await?;
    let client = client(model)?;
    let language = study.settings.language.two_letter_code();
    let mut texts = Vec::new();
    for part in parts {
        let text = client
            .transcribe(wav::write(&part)?, language)
            .await
            .map_err(models::outside)?;
        texts.push(words::clean(&text));
    }
    Ok(texts
        .iter()
        .flat_map(|text| text.split_whitespace())
        .join(" "))
}

async fn store(
    core: &Core,
    study: StudyId,
    waiting: Waiting,
    text: &str,
    transcriber: &str,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    // A finish takes both locks too, so it either sees this transcript or is seen to wait for it.
    let study = studies::lock(&mut tx, study).await?;
    let token = task::get(&mut tx, waiting.submission).await?.token;
    task::lock(&mut tx, &[token], IfLocked::Wait).await?;
    // A purge that has passed the transcripts would miss an id in this one.
    if study.is_purged || !transcripts::save(&mut tx, &waiting, text, transcriber).await? {
        return Ok(());
    }
    let recording = takes::recordings(&mut tx, &[waiting.item])
        .await?
        .remove(&waiting.item)
        .unwrap_or_default();
    if recording.is_transcribed() && spoken::stop_awaiting(&mut tx, waiting.item).await? {
        awaited_caption::add(core, &mut tx, &study, waiting.submission, waiting.item).await?;
    } else {
        spoken::describe(&mut tx, waiting.item, &recording, None).await?;
    }
    Ok(tx.commit().await?)
}
