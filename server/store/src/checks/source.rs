//! Whose captions a check's workers get, and which studies check a study.

use tacit_domain::id::StudyId;
use tacit_domain::study::Study;
use tacit_domain::tasks::Task;

use crate::db::{Conn, Result, sql};
use crate::study::studies;
use crate::versions::{OF_STUDY, is_current};

/// Where a check's captions come from.
#[derive(Clone, Debug)]
pub struct CaptionSource {
    /// The study that has the captions.
    pub study: Study,
    /// The check that it names in place of that study. It then gets only the captions whose final text is an edit made there.
    pub edits_of: Option<Study>,
    /// A guess measures the instructions, and so gets each text as it was written, whatever its checks say.
    pub is_as_written: bool,
}

impl CaptionSource {
    pub(super) fn edits_id(&self) -> Option<StudyId> {
        self.edits_of.as_ref().map(|check| check.id)
    }
}

/// Returns the filter for the captions `c` that are in the results of the study in `$1`.
pub(crate) fn counts() -> String {
    format!(
        "{} AND COALESCE(c.set_aside_reason, '') = ''
         AND COALESCE((SELECT status FROM submissions WHERE id = c.submission_id), 'counted') = 'counted'",
        is_current("c")
    )
}

/// Follows a check's or a guess's source to the study that has the captions, if there is one. A study with another task has none.
pub async fn of(conn: &mut Conn, check: &Study) -> Result<Option<CaptionSource>> {
    if !matches!(check.settings.task, Task::Check | Task::Guess) {
        return Ok(None);
    }
    let mut passed = vec![check.clone()];
    while let Some(last) = passed.last()
        && let Some(study) = studies::by_slug(conn, &last.settings.source).await?
        && passed.iter().all(|known| known.id != study.id)
    {
        match study.settings.task {
            Task::Caption => {
                return Ok(Some(CaptionSource {
                    study,
                    edits_of: passed.into_iter().nth(1),
                    is_as_written: check.settings.task == Task::Guess,
                }));
            }
            Task::Check => passed.push(study),
            Task::Benchmark | Task::Guess => break,
        }
    }
    Ok(None)
}

/// Lists the studies that check this one's captions, or edits of them. Each comes after the one that it names.
pub async fn checks_of(conn: &mut Conn, study: &Study) -> Result<Vec<Study>> {
    let mut found = vec![study.clone()];
    let mut searched = 0;
    while let Some(next) = found.get(searched) {
        let ids = studies::all_using(conn, Task::Check, &next.settings.slug).await?;
        for id in ids.into_iter().filter(|&id| id != study.id) {
            found.push(studies::get(conn, id).await?);
        }
        searched += 1;
    }
    Ok(found.split_off(1))
}

/// Lists the studies that guess the photos of this one's captions, newest first.
pub async fn guesses_of(conn: &mut Conn, study: &Study) -> Result<Vec<Study>> {
    let mut found = Vec::new();
    for id in studies::all_using(conn, Task::Guess, &study.settings.slug)
        .await?
        .into_iter()
        .rev()
    {
        found.push(studies::get(conn, id).await?);
    }
    Ok(found)
}

/// Lists the study that has the captions, and then all its checks and guesses. `study` is any one of these.
pub async fn sharing_captions(conn: &mut Conn, study: &Study) -> Result<Vec<Study>> {
    let with_captions = of(conn, study)
        .await?
        .map_or_else(|| study.clone(), |source| source.study);
    let checks = checks_of(conn, &with_captions).await?;
    let guesses = guesses_of(conn, &with_captions).await?;
    Ok([vec![with_captions], checks, guesses].concat())
}

/// Lists the other studies whose workers have been shown an edit that was made in this one.
pub async fn showing_edits_of(conn: &mut Conn, check: StudyId) -> Result<Vec<StudyId>> {
    sql!(
        "SELECT DISTINCT later.study_id
         FROM submissions s CROSS JOIN checks k CROSS JOIN check_items q CROSS JOIN items t CROSS JOIN submissions later
         WHERE s.study_id = $1 AND k.submission_id = s.id AND q.basis_id = k.id AND t.id = q.item_id
           AND later.id = t.submission_id AND later.author_id IS NOT NULL
           AND EXISTS (SELECT 1 FROM studies WHERE id = later.study_id AND id <> $1 AND NOT is_deleted)",
        check
    )
    .all(conn)
    .await
}

/// Tells whether a person or a model has checked any of the study's captions, or a study is set up to.
pub async fn has_checks(conn: &mut Conn, study: &Study) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM captions WHERE {OF_STUDY} AND check_outcome IS NOT NULL)
             OR EXISTS (SELECT 1 FROM studies WHERE task = 'check' AND source = $2 AND NOT is_deleted)
             OR EXISTS (SELECT 1 FROM captions WHERE {OF_STUDY} AND model_check IS NOT NULL)",
        study.id,
        study.settings.slug,
    )
    .one(conn)
    .await
}

/// Counts the captions that are in the study's results.
pub async fn count_captions(conn: &mut Conn, study: StudyId) -> Result<usize> {
    let counts = counts();
    sql!(
        "SELECT COUNT(*) FROM captions c WHERE c.{OF_STUDY} AND {counts}",
        study
    )
    .one(conn)
    .await
}
