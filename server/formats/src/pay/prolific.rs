//! Prolific's export of a study, and lines of paid bonuses.

use std::collections::HashMap;
use std::time::Duration;

use tacit_domain::money::{Currency, Money};
use tacit_domain::parse::{self, Invalid};
use tacit_domain::pay::recording::PaidLine;
use tacit_domain::prolific::{ProlificId, ProlificStatus, Reported};

use super::columns::{names_both, read_lines};
use crate::records::table::BareRow;
use crate::records::{self, Column, Complaints, Record};
use crate::text::Decoding;

const SUBMISSION: Column = Column::required(&["Submission id", "session_id"]);
const PARTICIPANT: Column = Column::required(&["Participant id"]);
const STATUS: Column = Column::required(&["Status"]);
const TIME: Column = Column::optional(&["Time taken"]);
const CODE: Column = Column::optional(&["Completion code", "entered_code"]);
/// Each column has today's name first, and then that of older files. No other column is read, so no demographics are.
const EXPORT: [Column; 5] = [SUBMISSION, PARTICIPANT, STATUS, TIME, CODE];

pub fn export(file: &[u8], decoding: &Decoding) -> Result<Vec<Reported>, Invalid> {
    let mut complaints = Complaints::default();
    let mut seen = HashMap::new();
    let mut reports = Vec::new();
    for record in records::open(file, &EXPORT, decoding)? {
        complaints.stop_if_many()?;
        let record = record?;
        let line = record.line;
        let Some(report) = complaints.check(line, reported(&record)) else {
            continue;
        };
        match seen.insert(report.submission.clone(), (line, report.status)) {
            Some((first, status)) if status != report.status => {
                complaints.add(
                    line,
                    format_args!("line {first} gives this submission another status"),
                );
            }
            Some(_) => {}
            None => reports.push(report),
        }
    }
    complaints.finish().map(|()| reports)
}

fn reported(record: &Record) -> Result<Reported, Invalid> {
    let status = record.text(STATUS);
    let unknown = || Invalid::value(status, "is not one of Prolific’s statuses");
    // Words such as DATA_EXPIRED turn up here too.
    let seconds = record.text(TIME).replace(',', ".").parse().ok();
    Ok(Reported {
        submission: id(record.text(SUBMISSION))?,
        participant: id(record.text(PARTICIPANT))?,
        study: None,
        parent_study: None,
        status: Some(ProlificStatus::named(status).ok_or_else(unknown)?),
        code: parse::line(record.text(CODE), 100).ok(),
        time: seconds.and_then(|seconds: f64| Duration::try_from_secs_f64(seconds.round()).ok()),
        bonus: None,
    })
}

/// A spreadsheet takes an id of digits alone, or with one `e`, for a number, and keeps 15 digits.
fn id(typed: &str) -> Result<ProlificId, Invalid> {
    let is_number = typed.replace(',', ".").parse::<f64>().is_ok();
    match typed.parse() {
        Ok(id) if !(is_number && typed.ends_with("000000000")) => Ok(id),
        Err(problem) if !is_number => Err(problem),
        _ => Err(Invalid::value(
            typed,
            "is an id that a spreadsheet turned into a number; use the file as it was downloaded",
        )),
    }
}

/// Reads lines of `id,amount` with Prolific's ids. Titles and a header may stand above them.
pub(super) fn paid_lines(
    file: &[u8],
    currency: Currency,
    decoding: &Decoding,
) -> Result<Vec<PaidLine>, Invalid> {
    let is_id = |cell: &String| cell.trim().parse::<ProlificId>().is_ok();
    let ids_before_a_cell = |cells: &[String]| {
        cells
            .iter()
            .take(cells.len().saturating_sub(1))
            .filter(|cell| is_id(cell))
            .count()
    };
    let score = |cells: &[String]| ids_before_a_cell(cells).max(names_both(cells).into());
    let is_heading = |cells: &[String]| {
        !cells.iter().any(|cell| {
            Money::parse(cell, currency).is_ok()
                || cell
                    .split(|c: char| !c.is_ascii_hexdigit())
                    .any(|run| run.len() > 12)
        })
    };
    let parse = |line, typed: &str, amount: &str| {
        Ok(PaidLine {
            line,
            id: id(typed)?.to_string(),
            amount: Money::parse(amount, currency)?,
        })
    };
    let count_headings = |first: &[BareRow]| {
        first
            .iter()
            .take_while(|row| is_heading(&row.cells))
            .count()
    };
    read_lines(file, decoding, &score, &count_headings, &parse)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "5f3bbbbbbbbbbbbbbbbbbb01";

    #[test]
    fn old_and_new_exports_say_the_same_also_after_excel() {
        let new = format!(
            "Submission id,Participant id,Status,Time taken,Completion code,Age\n{ID},{ID},TIMED-OUT,848,NOCODE,31"
        );
        let old = format!(
            "session_id;participant_id;status;time_taken;age;entered_code\r\n{ID};{ID};timed out;847,841;DATA EXPIRED;NOCODE"
        );
        let read = export(new.as_bytes(), &Decoding::default()).unwrap();
        assert_eq!(read[0].status, Some(ProlificStatus::TimedOut));
        assert_eq!(export(old.as_bytes(), &Decoding::default()).unwrap(), read);
    }

    #[test]
    fn an_id_that_became_a_number_is_named() {
        for mangled in [
            "5.12346E+23",
            "5,12346E+23",
            "512345678901234000000000",
            "1",
        ] {
            let file = format!(
                "Submission id;Participant id;Status\n{ID};{ID};APPROVED\n{mangled};{ID};APPROVED"
            );
            let complaint = export(file.as_bytes(), &Decoding::default()).unwrap_err().0;
            assert!(
                complaint.contains(&format!("line 3: “{mangled}” is an id that a spreadsheet")),
                "{complaint}"
            );
        }
    }

    #[test]
    fn paid_lines_may_have_a_header_but_no_doubtful_line_is_skipped() {
        let amounts = |text: &str| {
            let lines = paid_lines(
                text.replace("ID", ID).as_bytes(),
                Currency::USD,
                &Decoding::default(),
            )?;
            Ok::<_, Invalid>(lines.iter().map(|line| line.amount.0).collect::<Vec<_>>())
        };
        for text in [
            "ID,1.50\nID,2",
            "\u{feff}Paid in May\r\nid;amount\r\nID;1,5;\r\n;\r\nID;$2.00",
            "ID\t1.5\nID\t2\n",
            "May\nBonus;Participant id;Note\n1,5;ID;late\n2;ID;",
        ] {
            assert_eq!(amounts(text), Ok(vec![150, 200]), "{text}");
        }
        assert_eq!(amounts(""), Ok(vec![]));
        for text in [
            "ID,1,50",
            "ID,-1",
            "ID,1.005",
            "ID",
            "ID 1.50",
            "5E+23,1.00\nID,1",
            "ID,1\ntotal,1",
        ] {
            assert!(amounts(text).unwrap_err().0.contains("line "), "{text}");
        }
    }
}
