//! Judging keyword hits: several reviewers at once, none given another's work.

use std::time::Duration;

use tacit_app::routes;
use tacit_domain::accounts::{Role, User};
use tacit_domain::audit::subject::Subject;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::id::{HitId, LabelId};
use tacit_domain::review::console::{
    Action, Card, CardVersion, Exchange, HAND, Picture, Queue, Step,
};
use tacit_domain::review::label::{Label, MAX_NOTE_CHARS};
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::words;

use super::hits::settle;
use crate::service::{Core, Error, Result};
use crate::store::review::hits::{self, Hit};
use crate::store::review::labels::{self, Stored};
use crate::store::review::queue;
use crate::store::study::{lexicons, studies};
use crate::store::{Conn, Tx, audit};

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
            return Err(Error::forbidden("only a researcher can open this queue"));
        }
        Ok(Self {
            core,
            subject,
            reviewer: user.name.as_str(),
            queue,
        })
    }

    pub async fn counts(&self) -> Result<QueueCounts> {
        Ok(queue::counts(
            &mut self.core.db.read().await?,
            self.subject.into(),
            self.reviewer,
        )
        .await?)
    }

    pub async fn lexicon(&self) -> Result<Lexicon> {
        self.lexicon_in(&mut self.core.db.read().await?).await
    }

    async fn lexicon_in(&self, conn: &mut Conn) -> Result<Lexicon> {
        match self.subject {
            Subject::Study(study) => Ok(lexicons::of_study(conn, study.id).await?),
            Subject::Audit(saved) => Ok(saved.audit.lexicon()),
        }
    }

    /// Takes the reviewer's steps, and deals further hits. They come in a random order that mixes
    /// conditions, workers and types.
    pub async fn exchange(&self, exchange: &Exchange) -> Result<Vec<Card>> {
        if let Some(other) = exchange
            .reviewer
            .as_ref()
            .filter(|name| *name != self.reviewer)
        {
            return Err(Error::conflict(format!(
                "nothing was saved: that page was opened by {other}, and {} is signed in now",
                self.reviewer
            )));
        }
        let (id, now) = (self.subject.into(), self.core.clock.now());
        let mut tx = self.core.db.write().await?;
        let double_label_percent = match self.subject {
            Subject::Study(study) => {
                studies::lock(&mut tx, study.id)
                    .await?
                    .settings
                    .double_label_percent
            }
            Subject::Audit(saved) => audit::lock(&mut tx, saved.id).await.map(|()| 0)?,
        };
        for step in &exchange.steps {
            self.take(&mut tx, double_label_percent, step).await?;
        }
        queue::release(&mut tx, id, self.reviewer).await?;
        for &hit in exchange.held.iter().take(10 * HAND) {
            queue::hold(&mut tx, id, hit, self.reviewer, now, now + HOLD).await?;
        }
        let dealt = queue::free(
            &mut tx,
            id,
            self.reviewer,
            self.queue,
            now,
            exchange.wanted.min(HAND),
        )
        .await?;
        for &hit in &dealt {
            queue::hold(&mut tx, id, hit, self.reviewer, now, now + HOLD).await?;
        }
        tx.commit().await?;
        self.cards(&dealt).await
    }

    /// Without those that are no longer hits.
    pub async fn cards(&self, hits: &[HitId]) -> Result<Vec<Card>> {
        // One snapshot keeps the marked keywords the same as those of the card's version.
        let conn = &mut self.core.db.snapshot().await?;
        let finder = self.lexicon_in(conn).await?.finder();
        let mut cards = Vec::new();
        for &id in hits {
            let Some(shown) = queue::shown(conn, self.subject.into(), id).await? else {
                continue;
            };
            let history = labels::of_hit(conn, id).await?;
            let last_label = history.last().map_or(LabelId(0), |stored| stored.id);
            cards.push(Card {
                id,
                caption: finder.mark(&shown.caption, Some(&shown.type_name)),
                type_name: shown.type_name,
                picture: shown.photo.map_or_else(
                    || Picture::named(shown.image.unwrap_or_default()),
                    |photo| Picture::Stored(routes::PHOTO.path(photo)),
                ),
                labels: self.labels_shown(&history),
                version: CardVersion {
                    keywords: shown.keywords,
                    last_label,
                },
            });
        }
        Ok(cards)
    }

    fn labels_shown(&self, history: &[Stored]) -> Vec<String> {
        let shown = |Stored {
                         is_current, past, ..
                     }: &Stored| match (is_current, past.holds) {
            (_, true) => Some(past.label.to_string()),
            (true, false) if past.label.is_ruling => {
                Some(format!("{}, before the keywords changed", past.label))
            }
            _ => None,
        };
        history
            .iter()
            .filter(|_| self.queue == Queue::Disputed)
            .filter_map(shown)
            .collect()
    }

    /// A hit that has since been erased or retired takes no label, and must not hold up the rest.
    async fn take(&self, tx: &mut Tx, double_label_percent: usize, step: &Step) -> Result<()> {
        let Some(hit) = hits::lock(tx, self.subject.into(), step.hit).await? else {
            return Ok(());
        };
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
                    keywords: keywords_judged(step, &hit)?,
                };
                if is_latest_word(&labels::of_hit(tx, hit.id).await?, &label) {
                    return Ok(());
                }
                labels::add(tx, hit.id, &label, None, self.core.clock.now()).await?;
                settle(tx, double_label_percent, &hit).await
            }
            None if step.action == Action::Undo => {
                labels::withdraw(
                    tx,
                    hit.id,
                    self.reviewer,
                    is_ruling,
                    step.as_last().last_label,
                )
                .await?;
                settle(tx, double_label_percent, &hit).await
            }
            None => Ok(queue::send_to_back(tx, self.subject.into(), hit.id).await?),
        }
    }
}

fn keywords_judged(step: &Step, hit: &Hit) -> Result<Vec<String>> {
    match step.version.as_ref().map(|version| &version.keywords) {
        None => Ok(hit.keywords.clone()),
        Some(shown) if shown.is_empty() || *shown == hit.keywords => Ok(shown.clone()),
        Some(shown) => Ok(ReasoningType::keywords(&shown.join(","))?),
    }
}

/// Whether storing the label would change nothing. The last ruling decides, so one that a colleague's
/// has followed is worth giving again.
pub(crate) fn is_latest_word(history: &[Stored], label: &Label) -> bool {
    let current = history
        .iter()
        .filter(|stored| stored.is_current)
        .map(|stored| &stored.past.label);
    let mut rivals = current.filter(|other| {
        other.is_ruling == label.is_ruling && (label.is_ruling || other.reviewer == label.reviewer)
    });
    rivals.next_back() == Some(label)
}
