//! Computes a report's results again from the study that its data was loaded into, and compares
//! the hits, the JSON, the tables, the figures and the finding.

mod csv_table;
mod files;
pub(super) mod first_format;
mod hits;
mod json;
mod listing;
mod original;

use std::collections::HashMap;

use serde_json::Value;
use tacit_domain::change::amendment::DatedAmendment;
use tacit_domain::objects::SetObjects;
use tacit_domain::results::Results;
use tacit_domain::results::methods::amendments;
use tacit_domain::study::Study;
use tacit_domain::words::{as_markdown, plural};
use tacit_formats::latex::as_latex;
use tacit_formats::report::checksums::CheckedReader;
use tacit_formats::report::data::ReportData;
use tacit_formats::report::manifest::Manifest;
use tacit_formats::results::results_json;

use self::hits::ReportedHits;
use self::listing::Listing;
use self::original::Original;
use crate::results::evidence;
use crate::results::texts::{TagValues, TextsWanted};
use crate::{Core, Result, blocking};

const FAULTS_NAMED: usize = 10;
const CORRECTIONS_NAMED: usize = 500;

/// What a report says, apart from the rows that are loaded.
pub(super) struct Reported {
    manifest: Manifest,
    results: Value,
    hits: ReportedHits,
    original: Original,
    amendments: Vec<DatedAmendment>,
    objects: Option<SetObjects>,
    tag_values: HashMap<String, String>,
    files: CheckedReader,
}

impl Reported {
    pub fn take_from(data: &mut ReportData) -> Self {
        Self {
            manifest: data.manifest.clone(),
            results: data.results.take(),
            hits: ReportedHits::new(data),
            original: Original::new(data),
            amendments: data.amendments.clone(),
            objects: data.objects.clone(),
            tag_values: std::mem::take(&mut data.tag_values),
            files: data.files.clone(),
        }
    }
}

pub(super) struct Checked {
    /// What is missing, added or different. The report passes if there is nothing.
    pub faults: Listing,
    /// A sentence on what passing shows.
    pub confirmed: &'static str,
    /// What passing does not show, and what later methods give.
    pub notices: Vec<String>,
}

pub(super) async fn run(core: &Core, study: &Study, mut reported: Reported) -> Result<Checked> {
    let choices = reported.manifest.choices();
    let mut conn = core.db.snapshot().await?;
    let values = std::mem::take(&mut reported.tag_values);
    let tag = choices
        .by
        .as_deref()
        .map(str::parse)
        .transpose()?
        .map(|name| TagValues { name, values });
    let wanted = TextsWanted {
        words: !reported.manifest.is_first_format(),
        objects: reported.objects.take(),
        tag,
    };
    let mut evidence = Box::pin(evidence::read(
        &mut conn,
        study,
        &choices,
        wanted,
        core.clock.now(),
    ))
    .await?;
    let mut faults = Listing::new(FAULTS_NAMED);
    let hits = std::mem::take(&mut reported.hits);
    hits.compare(&mut conn, study, &mut faults).await?;
    drop(conn);
    blocking(move || {
        reported.original.restore(&mut evidence, &reported.manifest);
        reported.compare(&Results::new(evidence, choices), faults)
    })
    .await?
}

impl Reported {
    fn compare(&self, results: &Results, mut faults: Listing) -> Result<Checked> {
        let is_first_format = self.manifest.is_first_format();
        let lent = self.manifest.with.as_deref();
        let mut corrections = Listing::new(CORRECTIONS_NAMED);
        let computed = results_json::json(results);
        json::compare(
            &self.results,
            &computed,
            is_first_format,
            &mut faults,
            &mut corrections,
        );

        if let Some(name) =
            lent.filter(|name| results.conditions.iter().any(|own| own.name() == *name))
        {
            faults.add(|| {
                format!(
                    "data/report.json says that “{name}” is of another study, and it is this one’s"
                )
            });
        }

        if let Some(frozen) = &results.frozen_plan {
            files::compare_plan(&self.files, frozen, &mut faults);
        }
        let mut notices = Vec::new();
        let confirmed = if is_first_format {
            files::compare_csv_tables(
                &self.files,
                results,
                lent,
                first_format::holds_counts,
                &mut faults,
            )?;
            first_format::check_tables(&self.files, &self.results, lent.is_some(), &mut faults);
            notices.extend((corrections.count() > 0).then(|| format!(
                "Methods have been corrected since this report was made, and today’s give other values for {}. Tacit cannot tell a correction from an edit there, so cite the new ones:\n{corrections}",
                plural(corrections.count(), "figure")
            )));
            if lent.is_none() {
                notices.extend(first_format::other_finding(&self.files, results));
            }
            "Its counts of captions, words, workers, hits and labels are those of the report. That is in the format of Tacit 0.2.0, so its estimates, intervals, p values and finding are not confirmed, nor are its figures and its tables in Markdown and LaTeX."
        } else if lent.is_some() {
            files::compare_csv_tables(
                &self.files,
                results,
                lent,
                files::is_apart_from_lent_condition,
                &mut faults,
            )?;
            "Its results are the same as those in data/results.json, and in its own rows of the CSV tables."
        } else {
            files::compare_all(&self.files, results, &mut faults)?;
            "Its results are the same as those in data/results.json, the tables, the figures and the finding. The methods are not checked, since authors finish those."
        };
        notices.extend(self.unchecked());
        Ok(Checked {
            faults,
            confirmed,
            notices,
        })
    }

    /// Says what the check cannot vouch for.
    fn unchecked(&self) -> impl Iterator<Item = String> {
        let changed = self.files.changed_files();
        let changed = (!changed.is_empty()).then(|| format!("These files were changed or removed after the report was made, so the check does not speak for them: {}.", changed.join(", ")));
        let lent = self.manifest.with.as_ref().map(|name| format!("The report also shows “{name}”, whose data it does not hold. So that row, the table of comparisons, the finding, the figures, and the tables in Markdown and LaTeX are not checked."));
        let unstated = self.has_unstated_amendments().then(|| "The study was changed after its first caption, and methods.md or methods.tex no longer says so in Tacit’s words. data/changes.jsonl lists the changes.".to_owned());
        [changed, lent, unstated].into_iter().flatten()
    }

    /// Authors finish the methods themselves and may reword them, so a difference there is no fault.
    fn has_unstated_amendments(&self) -> bool {
        if self.manifest.is_first_format() || self.amendments.is_empty() {
            return false;
        }
        let text = |path| files::text(&self.files, path).unwrap_or_default();
        let markdown = text("methods.md");
        // Long lines of LaTeX are wrapped with a comment sign.
        let latex = text("methods.tex").replace('\r', "").replace("%\n", "");
        !amendments::paragraphs(&self.amendments)
            .iter()
            .all(|paragraph| {
                markdown.contains(&as_markdown(paragraph)) && latex.contains(&as_latex(paragraph))
            })
    }
}
