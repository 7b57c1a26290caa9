//! Lines of `id,amount` that say what has been paid.

use tacit_domain::money::{Currency, Money};
use tacit_domain::parse::Invalid;
use tacit_domain::participant::ParticipantId;
use tacit_domain::pay::recording::PaidLine;
use tacit_domain::study::Settings;

use super::prolific;
use crate::formats::table_reader::{self, BareRow};
use crate::formats::text::Decoding;

/// Reads the lines for a study with these settings. A header, with titles over it, may stand above them.
pub fn read(
    file: &[u8],
    settings: &Settings,
    decoding: &Decoding,
) -> Result<Vec<PaidLine>, Invalid> {
    if settings.uses_prolific() {
        prolific::paid_lines(file, settings.terms.currency, decoding)
    } else {
        with_any_ids(file, settings.terms.currency, decoding)
    }
}

/// Any text can be an id here, so a line is known by its amount.
fn with_any_ids(
    file: &[u8],
    currency: Currency,
    decoding: &Decoding,
) -> Result<Vec<PaidLine>, Invalid> {
    // In `17;2,50` the comma gives two cells too, but the first of them holds the real separator.
    let is_line = |cells: &[String]| match cells {
        [id, amount, rest @ ..] => {
            !id.contains([';', '\t'])
                && Money::parse(amount, currency).is_ok()
                && rest.iter().all(String::is_empty)
        }
        _ => false,
    };
    let rows = table_reader::without_header(file, |cells| usize::from(is_line(cells)), decoding)?;
    let read = |line, cells: &[String]| match cells {
        [id, amount] => Ok(PaidLine {
            line,
            id: id.parse::<ParticipantId>()?.to_string(),
            amount: Money::parse(amount, currency)?,
        }),
        _ => Err(Invalid(
            "it must be an id, a comma and an amount with a decimal point".into(),
        )),
    };
    // Only a header shows that the rows above it are titles, and no lines that lack their amount.
    let count_headings = |first: &[BareRow]| {
        first
            .iter()
            .take_while(|row| !is_line(&row.cells))
            .position(|row| is_header(&row.cells))
            .map_or(0, |header| header + 1)
    };
    rows.parse(count_headings, read)
}

fn is_header(cells: &[String]) -> bool {
    const AMOUNT_NAMES: [&str; 7] = ["amount", "bonus", "due", "paid", "pay", "sum", "total"];
    cells.get(1).is_some_and(|cell| {
        let heading = cell.trim().to_lowercase();
        AMOUNT_NAMES.iter().any(|name| heading.starts_with(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_may_save_the_lines_with_any_separator() {
        let read = |text: &str| {
            let lines = with_any_ids(
                text.as_bytes(),
                "EUR".parse().unwrap(),
                &Decoding::default(),
            )?;
            Ok::<_, Invalid>(
                lines
                    .into_iter()
                    .map(|line| (line.id, line.amount.0))
                    .collect::<Vec<_>>(),
            )
        };
        for text in [
            "17,2.50\nZoë,3",
            "17;2,50\r\nZoë;3,00 €\r\n",
            "\u{feff}Paid in May 2026\nid\tamount\n17\t2.5\nZoe\u{308}\t3\n",
        ] {
            assert_eq!(
                read(text),
                Ok(vec![("17".into(), 250), ("Zoë".into(), 300)]),
                "{text}"
            );
        }
        for text in [
            "17,2,50",
            "17,2.50\nZoë",
            "17,2.505",
            "Zoë\n17,2.50",
            "Zoë,n/a\n17,2.50",
            "id,amount\nZoë,\n17,2.50",
        ] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
