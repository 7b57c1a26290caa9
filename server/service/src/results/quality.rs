//! Reads a study's checks, guesses, speech and quality signals.

use tacit_domain::checks::results::{CheckResults, ConditionChecks};
use tacit_domain::results::Choices;
use tacit_domain::results::quality::{ConditionSignals, Quality};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::speech::figures::{SpeechFigures, SpokenCondition};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tasks::Task;
use tacit_domain::tasks::guess::results::{Guessed, Guessing};
use tacit_store::checks::{results, source};
use tacit_store::lookalikes::{self, Grouping};
use tacit_store::results::signals;
use tacit_store::speech::{captions as spoken, transcripts};
use tacit_store::study::conditions;
use tacit_store::{Conn, guesses};

use crate::collect::microphone;
use crate::{Core, Result};

/// Returns the figures of the study, or if it is a check or a guess those of the study whose captions it shows. A guess gets only its own guesses.
pub async fn of(core: &Core, study: &Study, choices: &Choices) -> Result<Quality> {
    let conn = &mut core.db.snapshot().await?;
    let checked = source::of(conn, study).await?;
    let with_captions = checked.as_ref().map_or(study, |source| &source.study);
    let mut quality = read_with(conn, with_captions, choices.without_flagged).await?;
    if study.settings.task == Task::Guess {
        quality
            .guesses
            .retain(|guessing| guessing.study == study.settings.slug);
    }
    Ok(quality)
}

/// The connection must be a snapshot.
pub(crate) async fn read(conn: &mut Conn, study: &Study) -> Result<Quality> {
    read_with(conn, study, false).await
}

async fn read_with(conn: &mut Conn, study: &Study, without_flagged: bool) -> Result<Quality> {
    study.settings.require_captions()?;
    let mut quality = Quality {
        checks: checks(conn, study, without_flagged).await?,
        signals: Vec::new(),
        guesses: guesses(conn, study, without_flagged).await?,
        speech: speech(conn, study, without_flagged).await?,
    };
    for condition in conditions::of_study(conn, study.id).await? {
        let workers = signals::count_workers(conn, condition.id).await?;
        let flagged = signals::of_flagged(conn, study.id, condition.id).await?;
        quality
            .signals
            .extend((workers > 0).then_some(ConditionSignals {
                spec: condition.spec,
                workers,
                flagged,
            }));
    }
    Ok(quality)
}

async fn checks(
    conn: &mut Conn,
    study: &Study,
    without_flagged: bool,
) -> Result<Option<CheckResults>> {
    if !source::has_checks(conn, study).await? {
        return Ok(None);
    }
    let scope = results::Scope {
        study: study.id,
        without_flagged,
    };
    let mut by_condition = Vec::new();
    for condition in conditions::of_study(conn, study.id).await? {
        let unchecked = results::count_unchecked(conn, scope, condition.id).await?;
        let checked = results::checked(conn, scope, condition.id).await?;
        by_condition.push(ConditionChecks::new(condition.spec, unchecked, checked));
    }
    let mut checkers = Vec::new();
    for check in source::checks_of(conn, study).await? {
        checkers.extend(results::checkers(conn, check.id).await?);
    }
    let by_staff = results::by_staff(conn, scope).await?;
    let found = CheckResults {
        conditions: by_condition,
        without_flagged,
        checkers,
        staff_checks: by_staff.checks,
        rulings: by_staff.rulings,
        agreement: Agreement::of(&results::doubled(conn, scope).await?),
    };
    Ok(Some(found).filter(|found| found.checked().total() > 0 || !found.checkers.is_empty()))
}

async fn guesses(conn: &mut Conn, study: &Study, without_flagged: bool) -> Result<Vec<Guessing>> {
    let scope = results::Scope {
        study: study.id,
        without_flagged,
    };
    let mut all = Vec::new();
    for guess in source::guesses_of(conn, study).await? {
        let conditions = conditions::of_study(conn, study.id).await?;
        let among = guess.settings.among;
        let sources = lookalikes::sources(
            conn,
            Grouping {
                study: guess.id,
                among,
            },
        )
        .await?;
        let mut guessers = vec![(None, guesses::of_workers(conn, scope, guess.id).await?)];
        for model in guesses::models(conn, guess.id).await? {
            let own = guesses::of_model(conn, scope, guess.id, &model).await?;
            guessers.push((Some(model), own));
        }
        all.extend(guessers.into_iter().map(|(model, guesses)| {
            Guessing {
                study: guess.settings.slug.clone(),
                conditions: conditions
                    .iter()
                    .map(|condition| Guessed::new(condition, &guesses))
                    .collect(),
                lookalikes: sources.clone(),
                model,
                among,
                guesses,
            }
        }));
    }
    Ok(all)
}

/// A study that was loaded from a report knows nothing of its recordings.
async fn speech(
    conn: &mut Conn,
    study: &Study,
    without_flagged: bool,
) -> Result<Option<SpeechFigures>> {
    if !study.has_speech || study.state == StudyState::Loaded {
        return Ok(None);
    }
    let mut conditions = Vec::new();
    for condition in conditions::of_study(conn, study.id).await? {
        if condition.spec.manner.is_spoken() {
            let captions = spoken::counted(conn, condition.id, without_flagged).await?;
            conditions.push(SpokenCondition {
                spec: condition.spec,
                captions,
            });
        }
    }
    Ok(Some(SpeechFigures {
        conditions,
        stopped_at_check: microphone::stopped(conn, study.id).await?,
        has_ids: study.settings.recruitment.has_ids(),
        backlog: transcripts::backlog(conn, study).await?,
    }))
}

/// Says which of the study's captions are missing for want of a transcript, if any are.
pub async fn untranscribed(core: &Core, study: &Study) -> Result<Option<String>> {
    Ok(transcripts::backlog(&mut core.db.read().await?, study)
        .await?
        .notice())
}
