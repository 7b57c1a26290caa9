//! The columns of exports and of a report's data. `docs/exports.md` describes them, and
//! `formats/report/data.rs` reads a report's back by their names.

use std::time::Duration;

use itertools::Itertools;
use tacit_domain::collect::activity::Inserted;
use tacit_domain::collect::submission::Submission;
use tacit_domain::duration::whole_seconds;
use tacit_domain::money::Money;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::results::caption::PastLabel;
use tacit_domain::study::{InstructionPreset, Study};
use tacit_domain::type_name::TypeName;
use tacit_formats::review::EXPORTED_LABEL;
use tacit_formats::table_writer::Cell;
use tacit_store::audit::SampledHit;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::{CaptionRow, CaptionWithHits, CurrentHit, HitRow};
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::workers::WorkerRow;

use super::table::{Columns, Destination};

/// Returns the status of a caption's submission, or says why that does not apply.
pub fn status(row: &CaptionRow) -> &'static str {
    match row.status {
        _ if row.is_set_aside => "set_aside",
        Some(status) => status.into(),
        None if row.model.is_some() => "model",
        None => "imported",
    }
}

pub fn captions(destination: Destination, study: &Study) -> Columns<'_, CaptionWithHits> {
    Columns::<CaptionRow>::new(destination)
        .public("caption_id", |row| Cell::Integer(row.id.0))
        .exported("study", |_| Cell::text(study.settings.slug.as_str()))
        .public("condition", |row| Cell::text(&row.condition))
        .public("image", |row| Cell::text(&row.image_name))
        .public("caption", |row| Cell::text(&row.text))
        .public("words", |row| Cell::count(row.words))
        .public("worker", |row| {
            Cell::optional(row.author.pseudonym(), Cell::Text)
        })
        .exported("status", |row| Cell::text(status(row)))
        .exported("active_seconds", |row| Cell::optional(row.active, seconds))
        .exported("submitted_at", |row| {
            Cell::optional(row.submitted_at, Cell::Time)
        })
        .exported("position", |row| {
            Cell::optional(row.position, |position| Cell::count(position + 1))
        })
        .exported("instructions", |row| {
            Cell::optional(row.status, |_| {
                Cell::Text(InstructionPreset::origin(row.preset))
            })
        })
        .public("model", |row| {
            Cell::optional(row.model.as_ref(), Cell::text)
        })
        .public("breaks_length_rule", move |row| {
            // An export says it only of a model's captions, which alone are checked for it.
            let is_stated = row.model.is_some() || destination == Destination::Report;
            Cell::optional(is_stated.then_some(row.breaks_length_rule), Cell::Flag)
        })
        .exported("pasted_percent", |row| {
            inserted(row, |counts| counts.pasted)
        })
        .exported("untyped_percent", |row| {
            inserted(row, |counts| counts.untyped)
        })
        .exported("check", |row| Cell::optional(row.check, Cell::text))
        .exported("final_caption", |row| {
            Cell::optional(row.final_text(), Cell::text)
        })
        .exported("model_check", |row| {
            Cell::optional(row.model_check, Cell::text)
        })
        .exported("checking_model", |row| {
            Cell::optional(row.checking_model.as_ref(), Cell::text)
        })
        .exported("transcript", |row| {
            Cell::optional(
                row.spoken
                    .as_ref()
                    .and_then(|spoken| spoken.transcript.as_ref()),
                Cell::text,
            )
        })
        .exported("spoken_seconds", |row| {
            Cell::optional(row.spoken.as_ref(), |spoken| Cell::count(spoken.seconds))
        })
        .exported("transcript_use", |row| {
            Cell::optional(row.spoken.as_ref(), |spoken| {
                Cell::text(spoken.transcript_use)
            })
        })
        .within(|row: &CaptionWithHits| &row.caption)
}

fn inserted(row: &CaptionRow, part: fn(Inserted) -> usize) -> Cell {
    Cell::optional(row.inserted_percent.map(part), Cell::count)
}

pub fn answers<'a>(destination: Destination) -> Columns<'a, AnswerRow> {
    Columns::<AnswerRow>::new(destination)
        .exported("worker", |row| Cell::text(row.worker))
        .exported("item", |row| Cell::count(row.item.position))
        .exported("answer", |row| {
            Cell::text(&row.item.options.texts()[row.choice])
        })
        .exported("correct", |row| Cell::Flag(row.choice == row.item.gold))
        .exported("choice", |row| Cell::count(row.choice))
        .exported("right_answer", |row| {
            Cell::text(&row.item.options.texts()[row.item.gold])
        })
        .exported("image", |row| Cell::text(&row.item.image))
        .exported("condition", |row| Cell::text(&row.condition))
        .exported("status", |row| Cell::text(row.status))
        .exported("position", |row| Cell::count(row.place_on_page + 1))
        .exported("submitted_at", |row| Cell::Time(row.submitted_at))
}

/// A hit of a study or of an audit. An audit's has its own id in place of a caption's.
pub struct OutgoingHit {
    pub caption_id: i64,
    pub image: String,
    pub caption: String,
    pub hit: CurrentHit,
    /// The place in the queue and the draw for a second label, which an audit's sample does not state.
    place: Option<i64>,
    draw: Option<usize>,
}

impl From<HitRow> for OutgoingHit {
    fn from(row: HitRow) -> Self {
        Self {
            caption_id: row.caption.id.0,
            image: row.caption.image_name,
            caption: row.caption.text,
            hit: row.hit,
            place: Some(row.place),
            draw: Some(row.draw),
        }
    }
}

impl From<SampledHit> for OutgoingHit {
    fn from(sampled: SampledHit) -> Self {
        Self {
            caption_id: sampled.id.0,
            image: sampled.image,
            caption: sampled.text,
            hit: CurrentHit {
                id: sampled.id,
                type_name: sampled.type_name,
                keywords: sampled.keywords,
                verdict: sampled.verdict,
            },
            place: None,
            draw: None,
        }
    }
}

/// A report's list is read back, and no keyword has a comma in it.
fn keywords(destination: Destination, keywords: &[String]) -> Cell {
    Cell::Text(keywords.join(match destination {
        Destination::Export => "; ",
        Destination::Report => ",",
    }))
}

pub fn hits<'a>(destination: Destination, shows_verdicts: bool) -> Columns<'a, OutgoingHit> {
    let verdict = move |row: &OutgoingHit| {
        Cell::optional(row.hit.verdict.filter(|_| shows_verdicts), Cell::text)
    };
    let columns = Columns::<OutgoingHit>::new(destination)
        .public("caption_id", |row| Cell::Integer(row.caption_id))
        .public("type", |row| Cell::text(&row.hit.type_name))
        .public("keywords", move |row| {
            keywords(destination, &row.hit.keywords)
        })
        .exported("image", |row| Cell::text(&row.image))
        .exported("caption", |row| Cell::text(&row.caption))
        .public("label", verdict)
        .reported("queue_place", |row| {
            Cell::optional(row.place, Cell::Integer)
        })
        .reported("draw", |row| Cell::optional(row.draw, Cell::count));
    if shows_verdicts {
        columns.exported(EXPORTED_LABEL, verdict)
    } else {
        columns
    }
}

/// A label on a hit of a study or of an audit.
pub struct OutgoingLabel {
    pub caption_id: i64,
    pub type_name: TypeName,
    pub past: PastLabel,
}

impl From<LabelRow> for OutgoingLabel {
    fn from(row: LabelRow) -> Self {
        Self {
            caption_id: row.caption.id.0,
            type_name: row.type_name,
            past: row.past,
        }
    }
}

pub fn labels<'a>(destination: Destination) -> Columns<'a, OutgoingLabel> {
    Columns::<OutgoingLabel>::new(destination)
        .public("caption_id", |row| Cell::Integer(row.caption_id))
        .public("type", |row| Cell::text(&row.type_name))
        .public("reviewer", |row| Cell::text(&row.past.label.reviewer))
        .public("label", |row| Cell::text(row.past.label.verdict))
        .public("reason", |row| {
            Cell::optional(row.past.label.reason, Cell::text)
        })
        .exported("note", |row| {
            Cell::optional(row.past.label.note.as_ref(), Cell::text)
        })
        .public("keywords", move |row| {
            keywords(destination, &row.past.label.keywords)
        })
        .public("ruling", |row| Cell::Flag(row.past.label.is_ruling))
        .public("holds", |row| Cell::Flag(row.past.holds))
        .exported("labelled_at", |row| Cell::Time(row.past.made_at))
}

/// Each of the `answer_keys` is a further column of an export.
pub fn workers(destination: Destination, answer_keys: &[String]) -> Columns<'_, WorkerRow> {
    let columns = Columns::<Submission>::new(destination)
        .exported("participant_id", |row| {
            Cell::optional(row.identity.participant_id.as_ref(), Cell::text)
        })
        .exported("submission_id", |row| {
            Cell::optional(row.prolific.submission_id.as_ref(), Cell::text)
        })
        .public("worker", |row| Cell::text(row.identity.worker))
        .public("condition", |row| Cell::text(&row.condition))
        .public("status", |row| Cell::text(row.status))
        .exported("started_at", |row| Cell::Time(row.times.consented_at))
        .exported("finished_at", |row| {
            Cell::optional(row.times.finished_at, Cell::Time)
        })
        .public("seconds", |row| {
            Cell::optional(row.times.credit, |credit| seconds(credit.time))
        })
        .exported("time_source", |row| {
            Cell::optional(row.times.credit, |credit| Cell::text(credit.source))
        })
        .public("base", |row| money(row, row.base()))
        .public("bonus", |row| money(row, row.bonus()))
        .exported("bonus_paid", |row| money(row, row.bonus_paid()))
        .public("currency", |row| Cell::text(row.terms.currency))
        .exported("elapsed_seconds", |row| {
            Cell::optional(row.elapsed().map(whole_seconds), seconds)
        })
        .exported("placement", |row| Cell::text(row.placement))
        .exported("device", |row| {
            Cell::optional(row.identity.device, Cell::text)
        })
        .exported("pasted_percent", |row| {
            Cell::optional(row.review.pasted_percent, Cell::count)
        })
        .exported("signals", |row| {
            Cell::Text(row.review.signals.iter().map(<&str>::from).join(" "))
        })
        .exported("reported_photos", |row| {
            Cell::count(row.review.reported_photos)
        })
        .exported("exclusion_reason", |row| {
            Cell::optional(row.review.exclusion_reason.as_ref(), Cell::text)
        })
        .exported("comment", |row| {
            Cell::optional(row.review.comment.as_ref(), Cell::text)
        })
        .exported("bonus_reason", |row| {
            Cell::optional(row.grant_in_force(), |grant| Cell::text(&grant.reason))
        })
        .exported("prolific_status", |row| {
            Cell::optional(row.prolific.reported.status, Cell::text)
        })
        .exported("prolific_seconds", |row| {
            Cell::optional(row.prolific.reported.time, seconds)
        })
        .exported("visit", |row| Cell::count(row.identity.visit))
        .exported("base_paid", base_paid)
        .exported("pay_hold", |row| {
            Cell::optional(row.hold_in_force(), Cell::text)
        })
        .within(|row: &WorkerRow| &row.submission);
    answer_keys.iter().fold(columns, |columns, key| {
        columns.exported(key, |row| Cell::optional(row.answers.text(key), Cell::text))
    })
}

fn seconds(time: Duration) -> Cell {
    Cell::count(time.as_secs())
}

fn money(submission: &Submission, amount: Money) -> Cell {
    Cell::Decimal(submission.terms.currency.number(amount))
}

/// Prolific pays the base itself, so the ledger cannot tell there.
fn base_paid(submission: &Submission) -> Cell {
    if submission.identity.recruitment == Recruitment::Prolific {
        return Cell::Empty;
    }
    let paid = submission.balance().paid();
    money(submission, paid.min(submission.base_in_ledger()))
}
