//! A worker's task: saving in the background, saving by form, and finishing.

use std::time::Duration;

use tacit_app::domain::activity::Report;
use tacit_app::domain::draft::{Decision, Draft, Edit, Outcome, SaveRequest, SaveResponse};
use tacit_app::domain::signals::{self, Written};
use tacit_app::domain::study::{Condition, Study};
use tacit_app::domain::submission::{EarlierText, MAX_COMMENT_CHARS, Slot, TimeSource, Work};
use tacit_app::domain::words::MAX_DRAFT_CHARS;
use tacit_app::domain::{Timestamp, duration, parse};
use uuid::Uuid;

use super::{Core, Error, Result, hits, submissions};
use crate::store::work::Finish;
use crate::store::{Tx, captions, conditions, lexicons, studies, work};

/// Everything that a worker's own pages show.
pub struct Desk {
    pub work: Work,
    pub study: Study,
    pub condition: Condition,
    pub slots: Vec<Slot>,
    pub earlier: Vec<EarlierText>,
}

pub async fn desk(core: &Core, token: Uuid) -> Result<Desk> {
    let conn = &mut core.db.snapshot().await?;
    let work = work::by_token(conn, token).await?.ok_or_else(unknown_token)?;
    Ok(Desk {
        study: studies::get(conn, work.study).await?,
        condition: conditions::get(conn, work.condition).await?,
        slots: captions::slots(conn, work.id).await?,
        earlier: captions::earlier(conn, work.id).await?,
        work,
    })
}

/// A background save. It never overwrites text that its sender had not seen.
pub async fn save(core: &Core, token: Uuid, request: SaveRequest) -> Result<SaveResponse> {
    let mut tx = core.db.write().await?;
    let mut sheet = Sheet::lock(&mut tx, token).await?;
    for edit in &request.edits {
        sheet.edit(&mut tx, edit).await?;
    }
    let finished = sheet.work.finished_at.is_some();
    if !finished {
        sheet.store(&mut tx, Some(&request.report), core.clock.now()).await?;
    }
    tx.commit().await?;

    let drafts = sheet.slots.into_iter().map(|slot| slot.stored).filter(|stored| {
        request.seen.get(stored.position) != Some(&stored.revision)
            || request.edits.iter().any(|edit| edit.position == stored.position)
    });
    Ok(SaveResponse { drafts: drafts.collect(), finished })
}

/// The task form, as it was posted.
pub struct Posted {
    /// By position. A box that the request left out stays as it is.
    pub drafts: Vec<Option<Draft>>,
    pub report: Option<Report>,
    pub finish: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submitted {
    Saved,
    /// The text is saved, but some of it breaks the length rule.
    Refused,
    Finished,
}

/// A plain form always wins, however old its page. What it replaces is kept.
pub async fn submit(core: &Core, token: Uuid, posted: &Posted) -> Result<Submitted> {
    // Before waiting for a lock, so that a busy server adds nothing to anyone's time.
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let mut finishing = None;
    if posted.finish {
        let work = work::by_token(&mut tx, token).await?.ok_or_else(unknown_token)?;
        finishing = Some(studies::lock(&mut tx, work.study).await?);
    }
    let mut sheet = Sheet::lock(&mut tx, token).await?;
    let mut has_news = false;
    for (position, draft) in posted.drafts.iter().enumerate().take(sheet.slots.len()) {
        if let Some(draft) = draft.as_ref().map(Draft::cleaned) {
            has_news |= draft != sheet.slots[position].stored.draft;
            sheet.overwrite(&mut tx, position, draft).await?;
        }
    }
    if has_news && posted.report.is_none() {
        sheet.work.credit_untimed_work(now);
    }
    let submitted = if sheet.work.finished_at.is_some() {
        Submitted::Finished
    } else {
        sheet.store(&mut tx, posted.report.as_ref(), now).await?;
        if let Some(study) = &finishing {
            finish(core, &mut tx, &sheet, study, posted.report.is_some(), now).await?
        } else {
            Submitted::Saved
        }
    };
    tx.commit().await?;
    Ok(submitted)
}

pub async fn comment(core: &Core, token: Uuid, typed: &str) -> Result<()> {
    let comment = Some(parse::text(typed, MAX_COMMENT_CHARS)?).filter(|text| !text.is_empty());
    let mut tx = core.db.write().await?;
    let work = work::lock(&mut tx, token).await?.ok_or_else(unknown_token)?;
    work::set_comment(&mut tx, work.id, comment).await?;
    Ok(tx.commit().await?)
}

async fn finish(
    core: &Core,
    tx: &mut Tx,
    sheet: &Sheet,
    study: &Study,
    has_report: bool,
    now: Timestamp,
) -> Result<Submitted> {
    let Sheet { work, slots, .. } = sheet;
    let rule = conditions::get(tx, work.condition).await?.spec.length;
    let outcomes: Result<Vec<_>, _> =
        slots.iter().map(|slot| slot.stored.draft.outcome(rule)).collect();
    let Ok(outcomes) = outcomes else { return Ok(Submitted::Refused) };

    let credit = work.credit(has_report, now);
    let is_timed = credit.source == TimeSource::Browser;
    let mut captioned = Vec::new();
    for (slot, outcome) in slots.iter().zip(outcomes) {
        let active = Duration::from_millis(work.timeline.millis_at(slot.stored.position).into());
        let active = is_timed.then(|| duration::whole_seconds(active));
        captions::finish(tx, slot.id, outcome == Outcome::Gap, active).await?;
        captioned.extend((outcome == Outcome::Caption).then_some(slot));
    }

    let written: Vec<_> = captioned
        .iter()
        .map(|slot| Written { text: &slot.stored.draft.text, pasted: slot.pasted })
        .collect();
    let finish = Finish {
        credit,
        pasted_percent: has_report.then(|| signals::pasted_percent(&written)),
        signals: signals::detect(&written, credit.time),
        captions: captioned.len(),
        reported_photos: slots.iter().filter(|slot| slot.stored.draft.problem.is_some()).count(),
        has_gaps: captioned.len() < slots.len(),
    };
    work::finish(tx, work.id, &finish, now).await?;
    if let Some(batch) = work.batch {
        let texts: Vec<_> = captioned
            .iter()
            .map(|slot| hits::Finished {
                caption: slot.id,
                text: &slot.stored.draft.text,
                is_counted: None,
            })
            .collect();
        let finder = lexicons::of_study(tx, study.id).await?.finder();
        hits::find(core, tx, study, &finder, &texts).await?;
        submissions::recount(tx, batch).await?;
    }
    Ok(Submitted::Finished)
}

fn unknown_token() -> Error {
    Error::not_found("submission")
}

/// A locked submission with its drafts. Changes to them gather here until they are stored.
struct Sheet {
    work: Work,
    slots: Vec<Slot>,
    changed: Vec<bool>,
}

impl Sheet {
    async fn lock(tx: &mut Tx, token: Uuid) -> Result<Self> {
        let work = work::lock(tx, token).await?.ok_or_else(unknown_token)?;
        let slots = captions::slots(tx, work.id).await?;
        Ok(Self { work, changed: vec![false; slots.len()], slots })
    }

    async fn edit(&mut self, tx: &mut Tx, edit: &Edit) -> Result<()> {
        let edit = Edit { draft: edit.draft.cleaned(), ..edit.clone() };
        let Some(slot) = self.slots.get_mut(edit.position) else { return Ok(()) };
        match slot.stored.decide(&edit) {
            Decision::Ignore => Ok(()),
            Decision::Write if self.work.finished_at.is_none() => {
                let replaced = slot.stored.write(edit.draft, Some(edit.stamp));
                self.changed[edit.position] = true;
                if edit.overrules { keep(tx, slot, &replaced.text, None).await } else { Ok(()) }
            }
            Decision::Write | Decision::SetAside => {
                keep(tx, slot, &edit.draft.text, Some(&edit)).await
            }
        }
    }

    async fn overwrite(&mut self, tx: &mut Tx, position: usize, draft: Draft) -> Result<()> {
        let slot = &mut self.slots[position];
        if self.work.finished_at.is_some() {
            return keep(tx, slot, &draft.text, None).await;
        }
        // A background save of the old text may still be on its way, so a form that changes nothing
        // must end that tab's turn too.
        if slot.stored.draft != draft || slot.stored.stamp.is_some() {
            let replaced = slot.stored.write(draft, None);
            self.changed[position] = true;
            keep(tx, slot, &replaced.text, None).await?;
        }
        Ok(())
    }

    async fn store(&mut self, tx: &mut Tx, report: Option<&Report>, now: Timestamp) -> Result<()> {
        if let Some(report) = report {
            let mut spans = report.spans.clone();
            spans.retain(|span| span.position.is_none_or(|position| position < self.slots.len()));
            self.work.timeline.add(&spans, duration::millis(self.work.elapsed(now)));
        }
        for (position, slot) in self.slots.iter_mut().enumerate() {
            let reported = report.and_then(|report| report.pasted.get(position).copied());
            let pasted = reported.unwrap_or(0).min(MAX_DRAFT_CHARS);
            if self.changed[position] || pasted > slot.pasted {
                slot.pasted = slot.pasted.max(pasted);
                captions::save(tx, slot).await?;
            }
        }
        Ok(work::heard_from(tx, &self.work, now).await?)
    }
}

/// Keeps text that is not the caption, unless the caption holds all of it anyway.
async fn keep(tx: &mut Tx, slot: &Slot, text: &str, edit: Option<&Edit>) -> Result<()> {
    if !slot.stored.draft.text.contains(text) {
        captions::keep_earlier(tx, slot.id, text, edit).await?;
    }
    Ok(())
}
