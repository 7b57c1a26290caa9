//! A study's reviewers, and the job that merges those whose names are alike.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::review::reviewer::Reviewers;
use tacit_domain::study::Study;
use tacit_store::Conn;
use tacit_store::accounts::users;
use tacit_store::review::{Owner, labels, reviewers};
use tacit_store::study::studies;

use super::hits::HitWriter;
use crate::jobs::{Job, Work};
use crate::{Actor, Core, Error, Result, changes};

/// Lists the owner's reviewers, and then the accounts that have yet to label anything.
pub(super) async fn known(conn: &mut Conn, owner: Owner) -> Result<Reviewers> {
    let with_labels = reviewers::names_with_labels(conn, owner).await?;
    Ok(Reviewers::new(
        with_labels.into_iter().chain(account_names(conn).await?),
    ))
}

async fn account_names(conn: &mut Conn) -> Result<Vec<String>> {
    Ok(users::all(conn)
        .await?
        .into_iter()
        .map(|user| user.name.to_string())
        .collect())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Merge {
    kept_names: Vec<String>,
    /// These are the reviewers who still have labels to give up.
    renamings: Vec<Renaming>,
}

#[derive(Serialize, Deserialize)]
struct Renaming {
    from: String,
    to: String,
}

/// Joins the reviewers whose names are alike. Where several of them labelled a hit, the latest label
/// stands. Returns the names that remain of them.
pub async fn merge_lookalikes(core: &Core, actor: &Actor, study: &Study) -> Result<Vec<String>> {
    let job = Job::begin_in_turn(core, actor, study, JobKind::MergeReviewers).await?;
    let merge = plan(core, study).await;
    job.run(merge).await
}

async fn plan(core: &Core, study: &Study) -> Result<Merge> {
    let conn = &mut core.db.read().await?;
    let accounts = Reviewers::new(account_names(conn).await?);
    let mut merge = Merge {
        kept_names: Vec::new(),
        renamings: Vec::new(),
    };
    for group in
        Reviewers::new(reviewers::names_with_labels(conn, study.id.into()).await?).lookalikes()
    {
        // An account goes on labelling under its own spelling.
        let kept = accounts.first_like(&group[0]).unwrap_or(&group[0]);
        for name in group.iter().filter(|name| *name != kept) {
            merge.renamings.push(Renaming {
                from: name.clone(),
                to: kept.to_owned(),
            });
        }
        merge.kept_names.push(kept.to_owned());
    }
    if merge.kept_names.is_empty() {
        return Err(Error::conflict("no two reviewers’ names are alike"));
    }
    Ok(merge)
}

#[async_trait]
impl Work for Merge {
    /// The names that were kept.
    type Output = Vec<String>;

    async fn run(self, job: &mut Job) -> Result<Vec<String>> {
        reassign_labels(job, self).await
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report(kept: &Vec<String>) -> JobReport {
        JobReport::new(format!("Merged into: {}.", kept.join(", ")))
    }
}

async fn reassign_labels(job: &mut Job, mut merge: Merge) -> Result<Vec<String>> {
    while let Some(renaming) = merge.renamings.last() {
        let mut step = job.step().await?;
        let tx = &mut step.tx;
        let study = studies::lock(tx, job.study()?).await?;
        let from = reviewers::find_or_add(tx, study.id.into(), &renaming.from).await?;
        let to = reviewers::find_or_add(tx, study.id.into(), &renaming.to).await?;
        let hits = labels::reassign_some(tx, from, to, step.limit).await?;
        if hits.len() < step.limit {
            merge.renamings.pop();
        }
        let hits = hits.into_iter().unique().collect_vec();
        HitWriter::of_study(tx, &study)
            .await?
            .settle(tx, &hits)
            .await?;
        if merge.renamings.is_empty() {
            let action = format!(
                "Merged the spellings of these reviewers: {}",
                merge.kept_names.join(", ")
            );
            changes::record(&job.core, tx, &job.actor, Some(&study), action).await?;
        }
        step.forbid_cancelling();
        job.commit(step, &merge, JobProgress::default()).await?;
    }
    Ok(merge.kept_names)
}
