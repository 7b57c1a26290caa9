//! The list of studies, with how far each has come.

use tacit_domain::study::StudyState;
use tacit_domain::study::next_step::{Counts, ListedStudy, NextStep};
use tacit_store::collect::{batches, progress};
use tacit_store::review::queue;
use tacit_store::speech::transcripts;
use tacit_store::study::{conditions, studies};

use super::overview::first_photos;
use super::{growth, lookup};
use crate::tasks;
use crate::{Core, Result};

const PHOTOS_OF_EACH: usize = 4;

/// Lists every study, newest first.
pub async fn list(core: &Core) -> Result<Vec<ListedStudy>> {
    for study in lookup::all(core).await? {
        Box::pin(growth::catch_up(core, &study)).await?;
    }
    let conn = &mut core.db.snapshot().await?;
    let mut list = Vec::new();
    for study in studies::all(conn).await? {
        let batches = batches::count(conn, study.id).await?;
        let counts = Counts {
            batches: batches.total,
            done: batches.done,
            expects_more: tasks::of(study.settings.task)
                .expects_more(conn, &study)
                .await?,
            awaited_captions: transcripts::backlog(conn, &study).await?.awaited_captions,
            pending: progress::count_pending(conn, study.id).await?,
            hits: queue::counts(conn, study.id.into(), None).await?,
        };
        let is_for_imports = study.is_for_imports(&conditions::of_study(conn, study.id).await?);
        let state = if is_for_imports {
            StudyState::Closed
        } else {
            study.state
        };
        list.push(ListedStudy {
            batches: batches.total,
            done: batches.done,
            next_step: NextStep::of(state, counts),
            photos: first_photos(conn, &study, PHOTOS_OF_EACH).await?,
            study,
        });
    }
    Ok(list)
}
