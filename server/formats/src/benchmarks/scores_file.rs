//! A table of models' compute and accuracy, for a scaling fit on results from elsewhere.

use std::collections::HashMap;

use tacit_domain::benchmarks::scaling::ModelScore;
use tacit_domain::benchmarks::{Compute, parse_label};
use tacit_domain::parse::{self, Invalid};

use crate::records::{self, Column, Complaints, Record};
use crate::text::Decoding;

const MODEL: Column = Column::required(&["model"]);
const COMPUTE: Column = Column::required(&["compute"]);
const ACCURACY: Column = Column::required(&["accuracy_pct"]);
const GROUP: Column = Column::optional(&["group"]);
const COLUMNS: [Column; 4] = [MODEL, COMPUTE, ACCURACY, GROUP];

pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<ModelScore>, Invalid> {
    let mut scores = Vec::new();
    let mut has_decimal_points = false;
    let mut doubtful = Complaints::default();
    let mut lines = HashMap::new();
    let mut complaints = Complaints::default();
    for record in records::open(file, &COLUMNS, decoding)? {
        complaints.stop_if_many()?;
        let record = record?;
        let line = record.line;
        let cells = COLUMNS.map(|column| record.text(column).to_owned());
        if let Some(earlier) = lines.insert(cells, line) {
            complaints.add(
                line,
                format_args!("it repeats line {earlier}, and would count twice"),
            );
            continue;
        }
        let compute = record.text(COMPUTE);
        match parse::check_point(compute) {
            Ok(()) => {
                has_decimal_points |= compute.matches('.').count() == 1 && !compute.contains(',');
            }
            Err(problem) => doubtful.add(line, problem),
        }
        scores.extend(complaints.check(line, score(&record)));
    }
    complaints.finish()?;
    // Another model's compute may show what the point in one such as 5.000 is.
    if !has_decimal_points {
        doubtful.finish()?;
    }
    if scores.iter().all(|score| score.accuracy_pct <= 1.0) {
        return Err(Invalid(
            "no accuracy_pct is above 1; give percentages, such as 57.1 for 0.571".into(),
        ));
    }
    Ok(scores)
}

fn score(record: &Record) -> Result<ModelScore, Invalid> {
    let accuracy = record.text(ACCURACY);
    // A percentage has no thousands, so its comma is a decimal one.
    let accuracy_pct = parse::real_number(&accuracy.trim_end_matches('%').replace(',', "."))
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| Invalid::value(accuracy, "is not an accuracy from 0 to 100"))?;
    Ok(ModelScore {
        label: parse_label(record.text(MODEL))?,
        compute: Compute::with_decimal_point(record.text(COMPUTE))?,
        accuracy_pct,
        group: record.filled(GROUP).map(parse_label).transpose()?,
    })
}
