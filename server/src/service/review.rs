//! Judging keyword hits: several reviewers at once, none given another's work.

use std::time::Duration;

use tacit_app::domain::account::{Role, User};
use tacit_app::domain::id::HitId;
use tacit_app::domain::label::{Label, MAX_NOTE_CHARS};
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::progress::QueueCounts;
use tacit_app::domain::review::{Action, Card, Exchange, HAND, Picture, Queue, Step};
use tacit_app::domain::study::Study;
use tacit_app::domain::subject::Subject;
use tacit_app::domain::words;
use tacit_app::routes;

use super::hits::settle;
use super::{Core, Error, Result};
use crate::store::hits::{self, Hit};
use crate::store::{Conn, Tx, audits, labels, lexicons, queue, studies};

/// How long a hit stays in a silent reviewer's hand.
const HOLD: Duration = Duration::from_mins(5);

pub async fn lexicon(core: &Core, study: &Study) -> Result<Lexicon> {
    Ok(lexicons::of_study(&mut core.db.read().await?, study.id).await?)
}

/// One reviewer at one of a study's or an audit's queues.
pub struct Seat<'a> {
    core: &'a Core,
    subject: &'a Subject,
    reviewer: &'a str,
    queue: Queue,
}

impl<'a> Seat<'a> {
    pub fn new(core: &'a Core, subject: &'a Subject, user: &'a User, queue: Queue) -> Result<Self> {
        if queue != Queue::Counted && user.role < Role::Researcher {
            return Err(Error::refused("only a researcher can open this queue"));
        }
        Ok(Self { core, subject, reviewer: user.name.as_str(), queue })
    }

    pub async fn counts(&self) -> Result<QueueCounts> {
        Ok(queue::counts(&mut self.core.db.read().await?, self.subject.into(), self.reviewer)
            .await?)
    }

    pub async fn lexicon(&self) -> Result<Lexicon> {
        match self.subject {
            Subject::Study(study) => lexicon(self.core, study).await,
            Subject::Audit(saved) => Ok(saved.audit.lexicon()),
        }
    }

    /// Takes the reviewer's steps, and deals further hits. They come in a random order that mixes
    /// conditions, workers and types.
    pub async fn exchange(&self, exchange: &Exchange) -> Result<Vec<Card>> {
        let (id, now) = (self.subject.into(), self.core.clock.now());
        let mut tx = self.core.db.write().await?;
        let double_label_percent = match self.subject {
            Subject::Study(study) => {
                studies::lock(&mut tx, study.id).await?.settings.double_label_percent
            }
            Subject::Audit(saved) => audits::lock(&mut tx, saved.id).await.map(|()| 0)?,
        };
        for step in &exchange.steps {
            self.take(&mut tx, double_label_percent, step).await?;
        }
        queue::release(&mut tx, id, self.reviewer).await?;
        for &hit in exchange.held.iter().take(10 * HAND) {
            queue::hold(&mut tx, id, hit, self.reviewer, now, now + HOLD).await?;
        }
        let dealt =
            queue::free(&mut tx, id, self.reviewer, self.queue, now, exchange.wanted.min(HAND))
                .await?;
        for &hit in &dealt {
            queue::hold(&mut tx, id, hit, self.reviewer, now, now + HOLD).await?;
        }
        tx.commit().await?;
        self.cards(&dealt).await
    }

    /// Without those that are no longer hits.
    pub async fn cards(&self, hits: &[HitId]) -> Result<Vec<Card>> {
        let finder = self.lexicon().await?.finder();
        let conn = &mut self.core.db.read().await?;
        let mut cards = Vec::new();
        for &id in hits {
            let Some(shown) = queue::shown(conn, self.subject.into(), id).await? else { continue };
            cards.push(Card {
                id,
                caption: finder.mark(&shown.caption, Some(&shown.type_name)),
                type_name: shown.type_name,
                picture: shown.photo.map_or_else(
                    || Picture::named(shown.image.unwrap_or_default()),
                    |photo| Picture::Stored(routes::PHOTO.path(photo)),
                ),
                labels: self.labels_shown(conn, id).await?,
            });
        }
        Ok(cards)
    }

    async fn labels_shown(&self, conn: &mut Conn, hit: HitId) -> Result<Vec<String>> {
        if self.queue != Queue::Disputed {
            return Ok(Vec::new());
        }
        let holding =
            labels::of_hit(conn, hit).await?.into_iter().filter(|stored| stored.past.holds);
        Ok(holding.map(|stored| stored.past.label.to_string()).collect())
    }

    /// A hit that has since been erased or retired takes no label, and must not hold up the rest.
    async fn take(&self, tx: &mut Tx, double_label_percent: usize, step: &Step) -> Result<()> {
        let Some(hit) = hits::lock(tx, self.subject.into(), step.hit).await? else { return Ok(()) };
        let is_ruling = self.queue == Queue::Disputed;
        match step.action.verdict() {
            Some((verdict, reason)) => {
                let note = words::truncate(&words::clean(&step.note), MAX_NOTE_CHARS).to_owned();
                let note = Some(note).filter(|note| !note.is_empty());
                let label = Label {
                    reviewer: self.reviewer.into(),
                    verdict,
                    reason,
                    note,
                    is_ruling,
                    keywords: hit.keywords.clone(),
                };
                add_label(self.core, tx, double_label_percent, &hit, &label).await.map(drop)
            }
            None if step.action == Action::Undo => {
                labels::withdraw(tx, hit.id, self.reviewer, is_ruling).await?;
                settle(tx, double_label_percent, &hit).await
            }
            None => Ok(queue::send_to_back(tx, self.subject.into(), hit.id).await?),
        }
    }
}

/// False if the hit already has this very label.
pub(super) async fn add_label(
    core: &Core,
    tx: &mut Tx,
    double_label_percent: usize,
    hit: &Hit,
    label: &Label,
) -> Result<bool> {
    let stored = labels::of_hit(tx, hit.id).await?;
    if stored.iter().any(|own| own.is_current && own.past.label == *label) {
        return Ok(false);
    }
    labels::add(tx, hit.id, label, core.clock.now()).await?;
    settle(tx, double_label_percent, hit).await.map(|()| true)
}
