//! The columns of the exports of checks. `docs/checking.md` describes them.

use tacit_domain::checks::check::Checker;
use tacit_formats::table_writer::Cell;
use tacit_store::checks::results::{CheckAnswerRow, CheckRow};

use super::table::{Columns, Destination};

pub fn answers<'a>() -> Columns<'a, CheckAnswerRow> {
    Columns::<CheckAnswerRow>::new(Destination::Export)
        .exported("worker", |row| Cell::text(row.worker))
        .exported("item", |row| Cell::Integer(row.caption.0))
        .exported("answer", |row| Cell::text(row.verdict))
        .exported("correct", |row| Cell::optional(row.is_caught, Cell::Flag))
        .exported("planted", |row| Cell::Flag(row.is_caught.is_some()))
        .exported("image", |row| Cell::text(&row.image))
        .exported("shown_caption", |row| Cell::text(&row.shown_text))
        .exported("edited_caption", |row| {
            Cell::optional(row.edited_text.as_ref(), Cell::text)
        })
        .exported("condition", |row| Cell::text(&row.condition))
        .exported("status", |row| Cell::text(row.status))
        .exported("position", |row| Cell::count(row.position + 1))
        .exported("submitted_at", |row| Cell::Time(row.submitted_at))
}

pub fn checks<'a>() -> Columns<'a, CheckRow> {
    Columns::<CheckRow>::new(Destination::Export)
        .exported("check_id", |row| Cell::Integer(row.check.id.0))
        .exported("caption_id", |row| Cell::Integer(row.check.caption.0))
        .exported("image", |row| Cell::text(&row.image))
        .exported("shown_check_id", |row| {
            Cell::optional(row.check.basis, |basis| Cell::Integer(basis.0))
        })
        .exported("checker", |row| Cell::text(&row.check.checker))
        .exported("staff", |row| {
            Cell::Flag(matches!(row.check.checker, Checker::Staff(_)))
        })
        .exported("verdict", |row| Cell::text(row.check.verdict))
        .exported("edited_caption", |row| {
            Cell::optional(row.check.text.as_ref(), Cell::text)
        })
        .exported("ruling", |row| Cell::Flag(row.check.is_ruling))
        .exported("counts", |row| Cell::Flag(row.check.counts))
        .exported("checked_at", |row| Cell::Time(row.check.made_at))
}
