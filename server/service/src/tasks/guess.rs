//! The task of finding the photo that a caption describes. As in a check, an item shows the row of `check_items` that has its id.

use std::collections::HashMap;

use anyhow::Context;
use async_trait::async_trait;
use itertools::Itertools;
use tacit_domain::collect::item::{Response, Shown};
use tacit_domain::id::{ItemId, ShownId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Study};
use tacit_domain::tasks::guess;
use tacit_store::checks::items;
use tacit_store::guesses::{self, NewGuess};
use tacit_store::lookalikes::{Grouping, of_items};
use tacit_store::study::studies;
use tacit_store::{Conn, Tx};

use super::pool::{dealing, supply};
use super::rules::{Finished, NewWork, Person, TaskRules};
use crate::{Core, Result, lookalikes};

pub(super) struct Guess;

#[async_trait]
impl TaskRules for Guess {
    async fn sources(&self, conn: &mut Conn) -> Result<Vec<Slug>> {
        let all = studies::all(conn)
            .await?
            .into_iter()
            .map(|study| study.settings);
        Ok(all
            .filter(|other| other.task.makes_captions())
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
        let mut photos = of_items(conn, &ids.iter().map(|id| ItemId(id.0)).collect_vec()).await?;
        let shown = items::get(conn, ids).await?.into_iter().map(|stored| {
            let among = photos.remove(&ItemId(stored.id.0)).unwrap_or_default();
            (
                stored.id,
                guess::shown(
                    stored.photo,
                    stored.photo_name,
                    stored.content.text,
                    among,
                    &wording,
                ),
            )
        });
        Ok(shown.collect())
    }

    async fn record(&self, _: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()> {
        let mut new = Vec::new();
        for Response { to, .. } in finished.responses {
            let place = to.place_chosen().context("a complete item has no choice")?;
            new.push(NewGuess {
                item: to.item.id,
                place,
                is_right: to.shown.right_choice == Some(place),
            });
        }
        Ok(guesses::insert(tx, &new).await?)
    }

    async fn deal(&self, core: &Core, tx: &mut Tx, new: NewWork<'_>) -> Result<()> {
        let contents = dealing::choose(core, tx, &new).await?;
        let ids = items::insert(tx, new.submission, &contents, false).await?;
        let images = ids
            .into_iter()
            .zip(contents.iter().map(|content| content.image))
            .collect_vec();
        let grouping = Grouping {
            study: new.study.id,
            among: new.study.settings.among,
        };
        lookalikes::deal(core, tx, grouping, &images).await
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
