//! Compares a report's tables, figures and finding with those that its data gives.

use std::io;
use std::path::Path;

use itertools::Itertools;
use tacit_domain::results::Results;
use tacit_domain::results::tables::TableName;
use tacit_domain::study::plan::FrozenPlan;
use tacit_domain::words::as_markdown;
use tacit_formats::report::checksums::CheckedReader;
use tacit_formats::report::data::{PLAN, PLAN_DOCUMENT};
use tacit_formats::report::manuscript::{self, FigureFile, TableFile};
use tacit_formats::results::report::Style;

use super::csv_table::CsvTable;
use super::listing::Listing;
use crate::support::digest;

/// Compiling, or opening a folder, may leave files of other kinds.
const KINDS_OF_RESULTS: [&str; 4] = ["csv", "md", "tex", "pdf"];

pub(super) fn text(files: &CheckedReader, path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&files.read_unchecked(path)?).into_owned())
}

fn add_missing(faults: &mut Listing, path: &str) {
    faults.add(|| format!("{path} is missing from the report"));
}

/// Compares everything to the letter.
pub(super) fn compare_all(
    files: &CheckedReader,
    results: &Results,
    faults: &mut Listing,
) -> io::Result<()> {
    let mut expected = Vec::new();
    for file in manuscript::table_files(results)? {
        let path = file.path();
        match text(files, &path) {
            Some(reported) => compare_lines(&path, &reported, &file.content, faults),
            None => add_missing(faults, &path),
        }
        expected.push(path);
    }
    for FigureFile { path, figure, .. } in manuscript::figure_files(results)? {
        match files.read_unchecked(&path) {
            Some(pdf) if memchr::memmem::find(&pdf, &figure.drawing).is_some() => {}
            Some(_) => faults.add(|| format!("{path} is not the figure that the data gives")),
            None => add_missing(faults, &path),
        }
        expected.push(path);
    }
    for path in ["tables", "figures"]
        .into_iter()
        .flat_map(|folder| files.list(folder))
    {
        let extension = Path::new(&path).extension();
        let is_result = KINDS_OF_RESULTS
            .iter()
            .any(|kind| extension == Some(kind.as_ref()));
        if is_result && !path.contains("/.") && !expected.contains(&path) {
            faults.add(|| format!("{path} is in the report, and the data gives no such thing"));
        }
    }
    let finding = manuscript::finding(results);
    for (path, paragraph) in [
        ("README.md", as_markdown(&finding)),
        ("report.tex", manuscript::finding_as_latex(results)),
    ] {
        let reported = text(files, path).unwrap_or_default().replace('\r', "");
        if !reported.contains(&format!("\n\n{paragraph}\n\n")) {
            faults.add(|| format!("{path} lacks the finding that the data gives: {finding}"));
        }
    }
    Ok(())
}

pub(super) fn compare_plan(files: &CheckedReader, frozen: &FrozenPlan, faults: &mut Listing) {
    if digest(&frozen.text) != frozen.digest {
        faults.add(|| format!("{PLAN} has a text that does not match its digest"));
    }
    match text(files, PLAN_DOCUMENT) {
        Some(reported) => compare_lines(PLAN_DOCUMENT, &reported, &frozen.document(), faults),
        None => add_missing(faults, PLAN_DOCUMENT),
    }
}

/// Names the first line that differs.
fn compare_lines(path: &str, reported: &str, computed: &str, faults: &mut Listing) {
    let pairs = reported.lines().zip_longest(computed.lines());
    let mut pairs = pairs.map(itertools::EitherOrBoth::left_and_right);
    if let Some((index, (ours, theirs))) = pairs.find_position(|(ours, theirs)| ours != theirs) {
        faults.add_values(&format!("{path}, line {},", index + 1), ours, theirs);
    }
}

/// Tells whether a column is the same with and without another study's condition.
pub(super) fn is_apart_from_lent_condition(table: TableName, heading: &str) -> bool {
    match table {
        TableName::Comparisons
        | TableName::Density
        | TableName::Effort
        | TableName::Words
        | TableName::OmissionsCompared
        | TableName::TagEffects => false,
        TableName::ByTag => !heading.starts_with("difference"),
        // The heading says whether any condition has returning workers.
        TableName::Time => !matches!(heading, "Workers" | "Batches"),
        _ => true,
    }
}

/// Compares the columns of the CSV tables for which `is_compared` holds, but for the rows of the `lent` condition.
pub(super) fn compare_csv_tables(
    files: &CheckedReader,
    results: &Results,
    lent: Option<&str>,
    is_compared: fn(TableName, &str) -> bool,
    faults: &mut Listing,
) -> io::Result<()> {
    let tables = manuscript::table_files(results)?;
    for file in tables.iter().filter(|file| file.style == Style::Csv) {
        let Some(computed) = CsvTable::read(file.table, &file.content) else {
            continue;
        };
        let headings = computed
            .headings
            .iter()
            .filter(|heading| is_compared(file.table, heading));
        let headings = headings.collect_vec();
        if headings.is_empty() {
            continue;
        }
        let in_each_style = tables.iter().filter(|other| other.table == file.table);
        for path in in_each_style.map(TableFile::path) {
            if files.read_unchecked(&path).is_none() {
                add_missing(faults, &path);
            }
        }
        let path = file.path();
        let Some(reported) = text(files, &path) else {
            continue;
        };
        let Some(reported) = CsvTable::read(file.table, &reported) else {
            faults.add(|| format!("{path} is not a table with one row of each name"));
            continue;
        };
        let rows = computed.rows.keys().chain(reported.rows.keys()).unique();
        for names in rows.filter(|names| names.first().map(String::as_str) != lent) {
            for heading in &headings {
                let [ours, theirs] = [&reported, &computed].map(|table| table.cell(names, heading));
                // A keyword that only the other study's condition uses has a row of zeros.
                let is_lent_keyword = lent.is_some() && ours == Some("0") && theirs.is_none();
                if ours != theirs && !is_lent_keyword {
                    faults.add_values(
                        &format!("{path}, {heading} of {},", names.join(", ")),
                        ours,
                        theirs,
                    );
                }
            }
        }
    }
    Ok(())
}
