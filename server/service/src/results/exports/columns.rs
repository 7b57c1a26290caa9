//! The columns of the exported tables. `docs/exports.md` describes them.

use tacit_domain::collect::submission::Submission;
use tacit_domain::duration::whole_seconds;
use tacit_domain::money::Money;
use tacit_domain::study::{InstructionPreset, Study};
use tacit_formats::review::EXPORTED_LABEL;
use tacit_formats::table_writer::Cell;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::{CaptionRow, HitRow};
use tacit_store::results::given_labels::LabelRow;

/// A column's name, and how to fill it from a row.
pub(super) type Column<Row> = (&'static str, fn(&Study, &Row) -> Cell);

/// Returns the status of a caption's submission, or says why that does not apply.
pub(super) fn status(row: &CaptionRow) -> &'static str {
    match row.status {
        _ if row.is_set_aside => "set_aside",
        Some(status) => status.into(),
        None if row.model.is_some() => "model",
        None => "imported",
    }
}

pub(super) const CAPTIONS: &[Column<CaptionRow>] = &[
    ("caption_id", |_, row| Cell::Integer(row.id.0)),
    ("study", |study, _| Cell::text(&study.settings.slug)),
    ("condition", |_, row| Cell::text(&row.condition)),
    ("image", |_, row| Cell::text(&row.image.name)),
    ("caption", |_, row| Cell::text(&row.text)),
    ("words", |_, row| Cell::count(row.words)),
    ("worker", |_, row| {
        Cell::optional(row.author.pseudonym(), Cell::Text)
    }),
    ("status", |_, row| Cell::text(status(row))),
    ("active_seconds", |_, row| {
        Cell::optional(row.active, |time| Cell::count(time.as_secs()))
    }),
    ("submitted_at", |_, row| {
        Cell::optional(row.submitted_at, Cell::Time)
    }),
    ("position", |_, row| {
        Cell::optional(row.position, |position| Cell::count(position + 1))
    }),
    ("instructions", |_, row| {
        Cell::optional(row.status, |_| {
            Cell::Text(InstructionPreset::origin(row.preset))
        })
    }),
    ("model", |_, row| {
        Cell::optional(row.model.as_ref(), Cell::text)
    }),
    ("breaks_length_rule", |_, row| {
        Cell::optional(row.model.as_ref(), |_| Cell::Flag(row.breaks_length_rule))
    }),
];

pub(super) const ANSWERS: &[Column<AnswerRow>] = &[
    ("worker", |_, row| Cell::text(row.worker)),
    ("item", |_, row| Cell::count(row.item.position)),
    ("answer", |_, row| {
        Cell::text(&row.item.options.texts()[row.choice])
    }),
    ("correct", |_, row| Cell::Flag(row.choice == row.item.gold)),
    ("choice", |_, row| Cell::count(row.choice)),
    ("right_answer", |_, row| {
        Cell::text(&row.item.options.texts()[row.item.gold])
    }),
    ("image", |_, row| Cell::text(&row.item.image)),
    ("condition", |_, row| Cell::text(&row.condition)),
    ("status", |_, row| Cell::text(row.status)),
    ("position", |_, row| Cell::count(row.place_on_page + 1)),
    ("submitted_at", |_, row| Cell::Time(row.submitted_at)),
];

/// Only a file that shows verdicts has the last column.
pub(super) fn hits(shows_verdicts: bool) -> &'static [Column<HitRow>] {
    &HITS[..HITS.len() - usize::from(!shows_verdicts)]
}

const HITS: &[Column<HitRow>] = &[
    ("caption_id", |_, row| Cell::Integer(row.caption.id.0)),
    ("type", |_, row| Cell::text(&row.hit.type_name)),
    ("keywords", |_, row| Cell::Text(row.hit.keywords.join("; "))),
    ("image", |_, row| Cell::text(&row.caption.image.name)),
    ("caption", |_, row| Cell::text(&row.caption.text)),
    ("label", |_, row| {
        Cell::optional(row.hit.verdict, Cell::text)
    }),
    (EXPORTED_LABEL, |_, row| {
        Cell::optional(row.hit.verdict, Cell::text)
    }),
];

pub(super) const LABELS: &[Column<LabelRow>] = &[
    ("caption_id", |_, row| Cell::Integer(row.caption.id.0)),
    ("type", |_, row| Cell::text(&row.type_name)),
    ("reviewer", |_, row| Cell::text(&row.past.label.reviewer)),
    ("label", |_, row| Cell::text(row.past.label.verdict)),
    ("reason", |_, row| {
        Cell::optional(row.past.label.reason, Cell::text)
    }),
    ("note", |_, row| {
        Cell::optional(row.past.label.note.as_ref(), Cell::text)
    }),
    ("keywords", |_, row| {
        Cell::Text(row.past.label.keywords.join("; "))
    }),
    ("ruling", |_, row| Cell::Flag(row.past.label.is_ruling)),
    ("holds", |_, row| Cell::Flag(row.past.holds)),
    ("labelled_at", |_, row| Cell::Time(row.past.made_at)),
];

fn money(submission: &Submission, amount: Money) -> Cell {
    Cell::Decimal(submission.terms.currency.number(amount))
}

pub(super) const WORKERS: &[Column<Submission>] = &[
    ("participant_id", |_, row| {
        Cell::optional(row.participant_id.as_ref(), Cell::text)
    }),
    ("submission_id", |_, row| {
        Cell::optional(row.prolific_submission_id.as_ref(), Cell::text)
    }),
    ("worker", |_, row| Cell::text(row.worker)),
    ("condition", |_, row| Cell::text(&row.condition)),
    ("status", |_, row| Cell::text(row.status)),
    ("started_at", |_, row| Cell::Time(row.consented_at)),
    ("finished_at", |_, row| {
        Cell::optional(row.finished_at, Cell::Time)
    }),
    ("seconds", |_, row| {
        Cell::optional(row.credit, |credit| Cell::count(credit.time.as_secs()))
    }),
    ("time_source", |_, row| {
        Cell::optional(row.credit, |credit| Cell::text(credit.source))
    }),
    ("base", |_, row| money(row, row.base())),
    ("bonus", |_, row| money(row, row.bonus())),
    ("bonus_paid", |_, row| money(row, row.bonus_paid())),
    ("currency", |_, row| Cell::text(row.terms.currency)),
    ("elapsed_seconds", |_, row| {
        Cell::optional(row.elapsed(), |time| {
            Cell::count(whole_seconds(time).as_secs())
        })
    }),
    ("placement", |_, row| Cell::text(row.placement)),
    ("device", |_, row| Cell::optional(row.device, Cell::text)),
    ("pasted_percent", |_, row| {
        Cell::optional(row.pasted_percent, Cell::count)
    }),
    ("signals", |_, row| {
        Cell::Text(
            row.signals
                .iter()
                .map(<&str>::from)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }),
    ("reported_photos", |_, row| Cell::count(row.reported_photos)),
    ("exclusion_reason", |_, row| {
        Cell::optional(row.exclusion_reason.as_ref(), Cell::text)
    }),
    ("comment", |_, row| {
        Cell::optional(row.comment.as_ref(), Cell::text)
    }),
    ("bonus_reason", |_, row| {
        Cell::optional(row.grant_in_force(), |grant| Cell::text(&grant.reason))
    }),
    ("prolific_status", |_, row| {
        Cell::optional(row.on_prolific.status, Cell::text)
    }),
    ("prolific_seconds", |_, row| {
        Cell::optional(row.on_prolific.time, |time| Cell::count(time.as_secs()))
    }),
    ("visit", |_, row| Cell::count(row.visit)),
    ("base_paid", |study, row| {
        let paid = row.balance().paid().min(row.base_in_ledger());
        Cell::optional((!study.settings.uses_prolific()).then_some(paid), |paid| {
            money(row, paid)
        })
    }),
    ("pay_hold", |_, row| {
        Cell::optional(row.hold_in_force(), Cell::text)
    }),
];
