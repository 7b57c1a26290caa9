//! The columns of guesses, in an export and in a report's data. `docs/lookalikes.md` describes them.

use tacit_domain::benchmarks::Options;
use tacit_domain::tasks::guess::results::{Guess, Guessing};
use tacit_formats::table_writer::Cell;
use tacit_store::guesses::GuessRow;

use super::table::{Columns, Destination};

pub fn answers<'a>() -> Columns<'a, GuessRow> {
    Columns::<GuessRow>::new(Destination::Export)
        .exported("worker", |row| Cell::text(row.worker))
        .exported("item", |row| Cell::Integer(row.caption.0))
        .exported("answer", |row| Cell::text(&row.chosen_image))
        .exported("correct", |row| Cell::Flag(row.is_right))
        .exported("choice", |row| {
            Cell::text(Options::letter(row.chosen_place))
        })
        .exported("image", |row| Cell::text(&row.image))
        .exported("shown_caption", |row| Cell::text(&row.shown_text))
        .exported("caption_condition", |row| {
            Cell::text(&row.caption_condition)
        })
        .exported("condition", |row| Cell::text(&row.condition))
        .exported("status", |row| Cell::text(row.status))
        .exported("position", |row| Cell::count(row.position + 1))
        .exported("submitted_at", |row| Cell::Time(row.submitted_at))
}

pub fn reported<'a>() -> Columns<'a, (&'a Guessing, &'a Guess)> {
    Columns::<(&Guessing, &Guess)>::new(Destination::Report)
        .reported("study", |(guessing, _)| Cell::text(&guessing.study))
        .reported("among", |(guessing, _)| Cell::count(guessing.among))
        .reported("caption_id", |(_, guess)| Cell::Integer(guess.caption.0))
        .reported("worker", |(_, guess)| {
            Cell::optional(guess.guesser, Cell::text)
        })
        .reported("model", |(guessing, _)| {
            Cell::optional(guessing.model.as_ref(), Cell::text)
        })
        .reported("correct", |(_, guess)| Cell::Flag(guess.is_right))
}
