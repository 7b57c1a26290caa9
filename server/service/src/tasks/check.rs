//! The task of checking another study's captions. An item shows the row of `check_items` that has its id.

use std::collections::HashMap;

use anyhow::Context;
use async_trait::async_trait;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::collect::item::Shown;
use tacit_domain::id::ShownId;
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Study};
use tacit_domain::tasks::{Task, check};
use tacit_store::checks::items;
use tacit_store::checks::verdicts::{self, GivenBy, NewCheck};
use tacit_store::study::studies;
use tacit_store::{Conn, Tx};

use super::pool::{dealing, supply};
use super::rules::{Finished, NewWork, Person, TaskRules};
use crate::{Core, Result, redaction};

pub(super) struct Check;

#[async_trait]
impl TaskRules for Check {
    async fn sources(&self, conn: &mut Conn) -> Result<Vec<Slug>> {
        let all = studies::all(conn)
            .await?
            .into_iter()
            .map(|study| study.settings);
        Ok(all
            .filter(|other| matches!(other.task, Task::Caption | Task::Check))
            .map(|other| other.slug)
            .collect())
    }

    async fn count(&self, conn: &mut Conn, study: &Study) -> Result<usize> {
        supply::count_expected(conn, study).await
    }

    async fn take(&self, _: &mut Tx, _: &Study) -> Result<Vec<ShownId>> {
        Ok(Vec::new())
    }

    async fn show(
        &self,
        conn: &mut Conn,
        study: &Study,
        _: &Condition,
        ids: &[ShownId],
    ) -> Result<HashMap<ShownId, Shown>> {
        let wording = study.settings.wording();
        let shown = items::get(conn, ids).await?.into_iter().map(|stored| {
            let content = stored.content;
            (
                stored.id,
                check::shown(
                    stored.photo,
                    stored.photo_name,
                    content.text,
                    content.is_planted,
                    &wording,
                ),
            )
        });
        Ok(shown.collect())
    }

    async fn record(&self, core: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()> {
        let answered = finished.responses.iter().map(|response| &response.to);
        let ids: Vec<_> = answered.clone().map(|to| to.item.shown).collect();
        let contents: HashMap<_, _> = (items::get(tx, &ids).await?.into_iter())
            .map(|stored| (stored.id, stored.content))
            .collect();
        // An edit joins another study's data, which outlives this one's ids.
        let redactor = redaction::redactor(tx, finished.study.id).await?;

        let mut checks = Vec::new();
        for to in answered {
            if let Some(is_caught) = check::is_caught(to) {
                items::set_caught(tx, to.item.shown, is_caught).await?;
            } else if let Some(content) = contents.get(&to.item.shown) {
                let verdict = check::verdict(to).context("a complete item has no choice")?;
                checks.push(NewCheck {
                    caption: content.caption,
                    basis: content.basis,
                    verdict,
                    text: (verdict == CheckVerdict::Edited)
                        .then(|| redactor.edit(&content.text, &to.draft().text, finished.author)),
                    by: GivenBy::Worker(finished.submission, to.position()),
                });
            }
        }
        Ok(verdicts::insert(tx, &checks, core.clock.now()).await?)
    }

    async fn deal(&self, core: &Core, tx: &mut Tx, new: NewWork<'_>) -> Result<()> {
        let contents = dealing::choose(core, tx, &new).await?;
        items::insert(tx, new.submission, &contents, true).await?;
        Ok(())
    }

    async fn unsuited_groups(
        &self,
        conn: &mut Conn,
        study: &Study,
        person: Person<'_>,
    ) -> Result<Vec<i64>> {
        dealing::unsuited_groups(conn, study, person).await
    }

    async fn expects_more(&self, conn: &mut Conn, study: &Study) -> Result<bool> {
        supply::expects_more(conn, study).await
    }
}
