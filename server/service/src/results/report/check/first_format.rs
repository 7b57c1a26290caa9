//! What can be checked of a report that Tacit 0.2.0 made.
//!
//! Its counts must match. Methods have been corrected since, so its estimates may not, and all that
//! can be asked of them is that the report gives the same ones throughout.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use serde_json::Value;
use tacit_domain::Timestamp;
use tacit_domain::change::amendment::{Amendment, DatedAmendment};
use tacit_domain::results::Results;
use tacit_domain::results::tables::TableName;
use tacit_domain::review::label::{UNNAMED_REVIEWER, Verdict};
use tacit_domain::words::{as_markdown, plural, truncate};
use tacit_formats::report::checksums::CheckedReader;
use tacit_formats::report::data::{LabelRecord, ReportData, Text};

use super::csv_table::CsvTable;
use super::files::text;
use super::listing::Listing;

/// No hit has this keyword, so a ruling that was given on it has lapsed.
const UNKNOWN_KEYWORD: &str = "(not recorded)";
const LONGEST_FINDING: usize = 2_000;

/// Adds what the format leaves out: the record of changes, and lapsed rulings. Returns a notice of the latter.
///
/// A lapsed ruling shows as a hit that is unsure though its labels decide it.
pub fn fill_gaps(data: &mut ReportData, now: Timestamp) -> Option<String> {
    data.amendments.push(DatedAmendment {
        day: now.into(),
        is_after_labels: false,
        amendment: Amendment::LoadedWithoutRecord,
    });
    let labels: HashMap<_, Vec<_>> = data
        .labels
        .iter()
        .into_group_map_by(|label| (label.caption_id, &label.type_name));
    let is_decided = |labels: &Vec<&LabelRecord>| {
        let verdict = match labels.iter().rfind(|label| label.ruling) {
            Some(ruling) => Some(ruling.label),
            None => labels
                .iter()
                .map(|label| label.label)
                .all_equal_value()
                .ok(),
        };
        verdict.is_some_and(|verdict| verdict != Verdict::Unsure)
    };
    let disputed = data.hits.iter().filter(|hit| {
        hit.label == Some(Verdict::Unsure)
            && labels
                .get(&(hit.caption_id, &hit.type_name))
                .is_some_and(is_decided)
    });
    let rulings = disputed.map(|hit| LabelRecord {
        caption_id: hit.caption_id,
        type_name: hit.type_name.clone(),
        reviewer: Text(UNNAMED_REVIEWER.into()),
        label: Verdict::Unsure,
        reason: None,
        keywords: Text(UNKNOWN_KEYWORD.into()),
        ruling: true,
        holds: false,
    });
    let rulings = rulings.collect_vec();
    let count = rulings.len();
    data.labels.extend(rulings);
    (count > 0).then(|| format!("The report counts {} as unsure against its own labels. That follows from a ruling that has lapsed, which Tacit 0.2.0 left out of reports, so it is taken on trust.", plural(count, "hit")))
}

/// What a difference at one place of `results.json` means.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Exact,
    /// A corrected method may give another value.
    Estimate,
    /// The same, and the report need not have it.
    OptionalEstimate,
    /// The format has no rows from which to count it.
    Unverifiable,
    /// Only later formats have it.
    Later,
}

/// Returns the role of the value at these keys. `parent` is the computed object that holds it.
pub(super) fn role(keys: &[&str], parent: &Value) -> Role {
    let count = |key: &str| parent[key].as_u64().unwrap_or(0);
    match keys {
        ["conditions", _, "types", _, "true_pct"]
            if count("hits") == count("true") + count("false") =>
        {
            Role::Exact
        }
        ["conditions", _, "types", _, rest @ ..] => role_in_type(rest),
        []
        | ["baseline" | "conditions" | "comparisons" | "agreement"]
        | ["conditions" | "agreement", _]
        | ["comparisons", _, "condition" | "type"]
        | [
            "conditions",
            _,
            "name" | "display_name" | "replicates" | "captions" | "workers" | "model"
            | "mean_words" | "types" | "assigned" | "withdrawn" | "excluded" | "surplus"
            | "failed_questions" | "imported_captions",
        ] => Role::Exact,
        ["conditions", _, "abandoned" | "set_aside_captions"] => Role::Unverifiable,
        ["conditions", _, "interval"]
        | ["comparisons", _, "difference_pct" | "p" | "p_holm" | "unit"]
        | ["agreement", _, "hits" | "kappa" | "alpha"] => Role::Estimate,
        ["comparisons", _] | ["comparisons", _, "shared_photos" | "test"] => Role::OptionalEstimate,
        _ => Role::Later,
    }
}

fn role_in_type(keys: &[&str]) -> Role {
    match keys {
        []
        | [
            "hits" | "labelled" | "true" | "false" | "unsure" | "occurrence_pct" | "paper_pct"
            | "missed",
        ]
        | ["false_reasons", ..]
        | ["missed", "sampled" | "labelled" | "true"] => Role::Exact,
        ["hits_per_100_words" | "true_pct" | "estimated" | "ci95_pct" | "unsure_range_pct"]
        | ["missed", "missed_pct" | "ci95_pct"] => Role::Estimate,
        ["assisted", ..] => Role::OptionalEstimate,
        _ => Role::Later,
    }
}

/// Tells whether a column of a CSV table holds plain counts, or what follows from them alone.
pub(super) fn holds_counts(table: TableName, heading: &str) -> bool {
    let headings: &[&str] = match table {
        TableName::TrueOccurrence | TableName::Occurrence => &[
            "captions",
            "workers",
            "mean_words",
            "hits",
            "labelled",
            "true",
            "unsure",
            "occurrence_pct",
        ],
        TableName::Missed => &["sampled", "decided", "true"],
        TableName::FalseHits => &[
            "decided",
            "false",
            "wrong_sense",
            "not_in_image",
            "no_reason",
        ],
        TableName::Length => &["Captions", "Mean", "Q1", "Median", "Q3"],
        TableName::Workers => &[
            "Assigned",
            "Returned or rejected",
            "Pending",
            "Excluded",
            "Surplus",
            "Analysed",
            "Imported captions",
        ],
        TableName::Keywords => return true,
        _ => &[],
    };
    headings.contains(&heading)
}

/// A column of a CSV table, and where an object of `results.json` has the same figure.
type SameFigure = (&'static str, &'static str);

const RATES: [SameFigure; 4] = [
    ("true_pct", "/true_pct"),
    ("ci95_low", "/ci95_pct/0"),
    ("ci95_high", "/ci95_pct/1"),
    ("hits_per_100_words", "/hits_per_100_words"),
];
const TESTS: [SameFigure; 3] = [
    ("difference_pct", "/difference_pct"),
    ("p", "/p"),
    ("p_holm", "/p_holm"),
];
const AGREEMENT: [SameFigure; 2] = [
    ("Cohen’s kappa", "/kappa"),
    ("Krippendorff’s alpha", "/alpha"),
];

/// Finds the tables that no longer match their checksums, or whose estimates are not those of the report's own JSON.
pub(super) fn check_tables(
    files: &CheckedReader,
    json: &Value,
    has_lent_condition: bool,
    faults: &mut Listing,
) {
    for path in files
        .changed_files()
        .iter()
        .filter(|path| path.starts_with("tables/"))
    {
        faults.add(|| format!("{path} does not match its checksum"));
    }
    let name = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let items = |key: &str| json[key].as_array().into_iter().flatten();
    let mut rates = Vec::new();
    for condition in items("conditions") {
        let types = condition["types"].as_object().into_iter().flatten();
        rates
            .extend(types.map(|(type_name, rate)| {
                (vec![name(&condition["name"]), type_name.clone()], rate)
            }));
    }
    for table in [TableName::TrueOccurrence, TableName::Occurrence] {
        check_table(files, table, &rates, &RATES, faults);
    }
    check_comparisons_are_there(json, &rates, faults);
    let agreement = json["agreement"].as_object().into_iter().flatten();
    let agreement = agreement.filter(|(_, agreement)| agreement["hits"] != 0);
    let agreement = agreement.map(|(type_name, agreement)| (vec![type_name.clone()], agreement));
    check_table(
        files,
        TableName::Agreement,
        &agreement.collect_vec(),
        &AGREEMENT,
        faults,
    );
    if !has_lent_condition {
        let tests = items("comparisons")
            .map(|test| (vec![name(&test["condition"]), name(&test["type"])], test));
        check_table(
            files,
            TableName::Comparisons,
            &tests.collect_vec(),
            &TESTS,
            faults,
        );
    }
}

/// Tacit 0.2.0 compared a condition with the baseline wherever both had a rate. Today's methods also compare bounds.
fn check_comparisons_are_there(
    json: &Value,
    rates: &[(Vec<String>, &Value)],
    faults: &mut Listing,
) {
    let known = rates.iter().filter(|(_, rate)| !rate["true_pct"].is_null());
    let known: BTreeSet<_> = known
        .map(|(names, _)| (names[0].as_str(), names[1].as_str()))
        .collect();
    let comparisons = json["comparisons"].as_array().into_iter().flatten();
    let compared: BTreeSet<_> = comparisons
        .filter_map(|test| test["condition"].as_str().zip(test["type"].as_str()))
        .collect();
    let baseline = json["baseline"].as_str().unwrap_or_default();
    for &(condition, type_name) in known.difference(&compared) {
        if condition != baseline && known.contains(&(baseline, type_name)) {
            faults.add(|| {
                format!(".comparisons[{condition}, {type_name}] is missing from the report")
            });
        }
    }
}

/// `rows` has the names of each row, and the object of the JSON that it was written from.
fn check_table(
    files: &CheckedReader,
    table: TableName,
    rows: &[(Vec<String>, &Value)],
    figures: &[SameFigure],
    faults: &mut Listing,
) {
    let path = format!("tables/{table}.csv");
    let csv = text(files, &path).and_then(|csv| CsvTable::read(table, &csv));
    for ((names, object), (heading, pointer)) in rows.iter().cartesian_product(figures) {
        let cell = csv.as_ref().and_then(|csv| csv.cell(names, heading));
        let value = object.pointer(pointer).unwrap_or(&Value::Null);
        if !cell.is_some_and(|cell| is_written_as(value, cell)) {
            faults.add(|| {
                format!(
                    "{path} and data/results.json disagree on {heading} of {}",
                    names.join(", ")
                )
            });
        }
    }
}

fn is_written_as(value: &Value, cell: &str) -> bool {
    let (Some(value), Ok(written)) = (value.as_f64(), cell.parse::<f64>()) else {
        return value.is_null() && cell.is_empty();
    };
    let decimals = cell
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    let last_place = 10f64.powi(-i32::try_from(decimals).unwrap_or(i32::MAX));
    // The JSON is rounded too, to six places.
    (value - written).abs() <= last_place / 2.0 + 1e-6
}

/// Gives both findings, if today's is not the report's.
pub(super) fn other_finding(files: &CheckedReader, results: &Results) -> Option<String> {
    let readme = text(files, "README.md").unwrap_or_default();
    let reported = readme.lines().nth(2).unwrap_or_default();
    let finding = results.finding();
    (!reported.starts_with(&as_markdown(&finding))).then(|| {
        let reported = truncate(reported, LONGEST_FINDING).trim_end();
        format!("The report’s finding was: {reported}\nWith today’s methods it is: {finding}")
    })
}
