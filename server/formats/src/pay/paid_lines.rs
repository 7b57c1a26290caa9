//! Lines of `id,amount` that say what has been paid.

use itertools::Itertools;
use tacit_domain::money::{Currency, Money};
use tacit_domain::parse::Invalid;
use tacit_domain::participant::ParticipantId;
use tacit_domain::pay::recording::PaidLine;
use tacit_domain::study::Settings;

use super::columns::{filled, is_amount_heading, names_both, read_lines};
use super::prolific;
use crate::records::table::BareRow;
use crate::text::Decoding;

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
    let is_line = |cells: &[String]| {
        filled(cells).collect_tuple().is_some_and(|(id, amount)| {
            !id.contains([';', '\t']) && Money::parse(amount, currency).is_ok()
        })
    };
    let score = |cells: &[String]| usize::from(is_line(cells) || names_both(cells));
    let parse = |line, id: &str, amount: &str| {
        Ok(PaidLine {
            line,
            id: id.parse::<ParticipantId>()?.to_string(),
            amount: Money::parse(amount, currency)?,
        })
    };
    // Only a header shows that the rows above it are titles, and no lines that lack their amount.
    let count_headings = |first: &[BareRow]| {
        first
            .iter()
            .take_while(|row| !is_line(&row.cells))
            .position(|row| is_header(&row.cells))
            .map_or(0, |header| header + 1)
    };
    read_lines(file, decoding, &score, &count_headings, &parse)
}

fn is_header(cells: &[String]) -> bool {
    names_both(cells) || filled(cells).nth(1).is_some_and(is_amount_heading)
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
            "id,amount,Remarks\n17,2.50,paid\nZoë,3,",
            "May\nNote;Bonus (EUR);Worker ID\n;2,50;17\nlate;3;Zoë",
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
            "id,amount,\n17,2,50",
            "id,due,paid\n17,2.50,1.00",
            "amount,id\n,17",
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
