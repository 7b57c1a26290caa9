//! A table of models' compute and accuracy, for a scaling fit on results from elsewhere.

use std::collections::HashMap;

use tacit_domain::benchmarks::scaling::ModelScore;
use tacit_domain::benchmarks::{Compute, parse_label};
use tacit_domain::parse::{self, Invalid};

use crate::table_reader::{self, Column, Complaints, Row};
use crate::text::Decoding;

const COLUMNS: [Column<'static>; 4] = [
    Column::required(&["model"]),
    Column::required(&["compute"]),
    Column::required(&["accuracy_pct"]),
    Column::optional(&["group"]),
];

pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<ModelScore>, Invalid> {
    let mut scores = Vec::new();
    let mut has_decimal_points = false;
    let mut doubtful = Complaints::default();
    let mut lines = HashMap::new();
    let mut complaints = Complaints::default();
    for row in table_reader::open(file, &COLUMNS, decoding)? {
        complaints.stop_if_many()?;
        let Row { line, cells } = row?;
        if let Some(earlier) = lines.insert(cells.clone(), line) {
            complaints.add(
                line,
                format_args!("it repeats line {earlier}, and would count twice"),
            );
            continue;
        }
        let [_, compute, ..] = &cells;
        match parse::check_point(compute) {
            Ok(()) => {
                has_decimal_points |= compute.matches('.').count() == 1 && !compute.contains(',');
            }
            Err(problem) => doubtful.add(line, problem),
        }
        scores.extend(complaints.check(line, score(&cells)));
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

fn score([model, compute, accuracy, group]: &[String; 4]) -> Result<ModelScore, Invalid> {
    // A percentage has no thousands, so its comma is a decimal one.
    let accuracy_pct = parse::real_number(&accuracy.trim_end_matches('%').replace(',', "."))
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| Invalid::value(accuracy, "is not an accuracy from 0 to 100"))?;
    Ok(ModelScore {
        label: parse_label(model)?,
        compute: Compute::with_decimal_point(compute)?,
        accuracy_pct,
        group: (!group.is_empty())
            .then(|| parse_label(group))
            .transpose()?,
    })
}
