//! Judging keyword hits: several reviewers at once, none given another's work.

use std::time::Duration;

use tacit_domain::accounts::{Role, User};
use tacit_domain::audit::subject::Subject;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::id::{HitId, LabelId, ReviewerId};
use tacit_domain::review::console::{
    Action, Exchange, HitVersion, Judgement, MAX_HELD_HITS, Picture, Queue, ReviewHit, Step,
};
use tacit_domain::review::history::{History, StoredLabel};
use tacit_domain::review::label::{Label, MAX_NOTE_CHARS};
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::words;
use tacit_store::Tx;
use tacit_store::review::labels::{self, NewLabel};
use tacit_store::review::{Owner, queue, reviewers};
use tacit_store::study::lexicons;

use super::hits::HitWriter;
use super::subject;
use crate::{Core, Error, Result};

/// How long a hit stays reserved for a reviewer who has fallen silent.
const RESERVATION: Duration = Duration::from_mins(5);

pub async fn lexicon(core: &Core, study: &Study) -> Result<Lexicon> {
    Ok(lexicons::of_study(&mut core.db.read().await?, study.id).await?)
}

/// One reviewer at one of a study's or an audit's queues.
pub struct ReviewSession<'a> {
    core: &'a Core,
    subject: &'a Subject,
    reviewer: &'a str,
    queue: Queue,
}

impl<'a> ReviewSession<'a> {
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
        let conn = &mut self.core.db.read().await?;
        let reviewer = reviewers::find(conn, self.subject.into(), self.reviewer).await?;
        Ok(queue::counts(conn, self.subject.into(), reviewer).await?)
    }

    pub async fn lexicon(&self) -> Result<Lexicon> {
        subject::lexicon(&mut self.core.db.read().await?, self.subject).await
    }

    /// Stores the reviewer's steps, and reserves further hits. They come in a random order that mixes
    /// conditions, workers and types.
    pub async fn exchange(&self, exchange: &Exchange) -> Result<Vec<ReviewHit>> {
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
        let owner = Owner::from(self.subject);
        let now = self.core.clock.now();
        let until = now + RESERVATION;
        let mut tx = self.core.db.write().await?;
        let hits = HitWriter::lock(&mut tx, owner).await?;
        let reviewer = reviewers::find_or_add(&mut tx, owner, self.reviewer).await?;
        for step in &exchange.steps {
            self.apply(&mut tx, &hits, reviewer, step).await?;
        }
        queue::release(&mut tx, reviewer).await?;
        for &hit in exchange.held.iter().take(10 * MAX_HELD_HITS) {
            queue::reserve(&mut tx, owner, hit, reviewer, now, until).await?;
        }
        let wanted = exchange.wanted.min(MAX_HELD_HITS);
        let further = queue::first_free(&mut tx, owner, reviewer, self.queue, now, wanted).await?;
        for &hit in &further {
            queue::reserve(&mut tx, owner, hit, reviewer, now, until).await?;
        }
        tx.commit().await?;
        self.hits_to_show(&further).await
    }

    /// Stores one step on a hit that was chosen outside the queue, and leaves the reviewer's reservations alone.
    pub async fn take_step(&self, step: &Step) -> Result<()> {
        let owner = Owner::from(self.subject);
        let mut tx = self.core.db.write().await?;
        let hits = HitWriter::lock(&mut tx, owner).await?;
        if queue::shown(&mut tx, owner, step.hit).await?.is_none() {
            return Err(Error::conflict(
                "that is no longer a hit, so nothing was saved",
            ));
        }
        let reviewer = reviewers::find_or_add(&mut tx, owner, self.reviewer).await?;
        self.apply(&mut tx, &hits, reviewer, step).await?;
        Ok(tx.commit().await?)
    }

    /// Returns what the reviewer sees of these hits, without those that are no longer hits.
    pub async fn hits_to_show(&self, hits: &[HitId]) -> Result<Vec<ReviewHit>> {
        // One snapshot keeps the marked keywords the same as those of the hit's version.
        let conn = &mut self.core.db.snapshot().await?;
        let owner = Owner::from(self.subject);
        let finder = subject::lexicon(conn, self.subject).await?.finder();
        let version = owner.version(conn).await?;
        let labels = labels::of_hits(conn, hits).await?;
        let redactor = subject::redactor(conn, owner).await?;
        let mut to_show = Vec::new();
        for &id in hits {
            let Some(shown) = queue::shown(conn, owner, id).await? else {
                continue;
            };
            let history = History::new(labels.of(id), version);
            let last_label = history.all().last().map_or(LabelId(0), |stored| stored.id);
            let caption = match redactor.as_ref().zip(shown.author) {
                Some((redactor, author)) => redactor.caption(&shown.caption, author),
                None => shown.caption,
            };
            to_show.push(ReviewHit {
                id,
                caption: finder.mark(&caption, Some(&shown.type_name)),
                type_name: shown.type_name,
                picture: match shown.photo {
                    Some(photo) => Picture::Stored(photo.to_string()),
                    None => Picture::named(shown.image.unwrap_or_default()),
                },
                labels: self.labels_shown(&history, &shown.keywords),
                version: HitVersion {
                    keywords: shown.keywords,
                    last_label,
                },
            });
        }
        Ok(to_show)
    }

    /// Describes the labels that an adjudicator decides between. Other reviewers see none.
    fn labels_shown(&self, history: &History<'_>, keywords: &[String]) -> Vec<String> {
        if self.queue != Queue::Disputed {
            return Vec::new();
        }
        let describe = |StoredLabel { label, .. }: &StoredLabel| {
            if label.applies_to(keywords) {
                label.to_string()
            } else {
                format!("{label}, before the keywords changed")
            }
        };
        history.current().into_iter().map(describe).collect()
    }

    /// Stores one verdict, undo or skip. It does nothing for a hit that has since been erased or is no
    /// longer found, which must not hold up the other steps.
    async fn apply(
        &self,
        tx: &mut Tx,
        hits: &HitWriter,
        reviewer: ReviewerId,
        step: &Step,
    ) -> Result<()> {
        let owner = Owner::from(self.subject);
        let Some(shown) = queue::shown(tx, owner, step.hit).await? else {
            return Ok(());
        };
        let labels = labels::of_hits(tx, &[step.hit]).await?;
        let history = History::new(labels.of(step.hit), hits.versions.current);
        let is_ruling = self.queue == Queue::Disputed;
        match step.action.judgement() {
            Some(Judgement { verdict, reason }) => {
                let note = words::truncate(&words::clean(&step.note), MAX_NOTE_CHARS).to_owned();
                let label = Label {
                    reviewer: self.reviewer.into(),
                    verdict,
                    reason,
                    note: Some(note).filter(|note| !note.is_empty()),
                    is_ruling,
                    keywords: keywords_judged(step, shown.keywords)?,
                };
                if history.ends_with(&label) {
                    return Ok(());
                }
                let new = NewLabel {
                    hit: step.hit,
                    reviewer,
                    label: &label,
                    import: None,
                };
                labels::add(tx, &[new], self.core.clock.now()).await?;
            }
            None if step.action == Action::Undo => {
                let undone = history.to_undo(reviewer, is_ruling, step.as_last().last_label);
                labels::withdraw(tx, &undone).await?;
            }
            None => return Ok(queue::send_to_back(tx, owner, step.hit).await?),
        }
        hits.settle(tx, &[step.hit]).await
    }
}

/// Returns the keywords that the reviewer saw, which may no longer be the hit's `current` ones.
fn keywords_judged(step: &Step, current: Vec<String>) -> Result<Vec<String>> {
    match step.version.as_ref().map(|version| &version.keywords) {
        None => Ok(current),
        Some(shown) if shown.is_empty() || *shown == current => Ok(shown.clone()),
        Some(shown) => Ok(ReasoningType::keywords(&shown.join(","))?),
    }
}
