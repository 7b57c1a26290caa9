//! Writes a report from one snapshot, so that its tables, its methods and its data agree.

use std::io::{self, Write};

use tacit_domain::change::amendment::{Amendment, DatedAmendment};
use tacit_domain::objects::SetObjects;
use tacit_domain::redaction::Redactor;
use tacit_domain::results::methods::Methods;
use tacit_domain::results::texts::Reading;
use tacit_domain::results::{Choices, Results};
use tacit_domain::study::Study;
use tacit_formats::bundle::Bundle;
use tacit_formats::report::checksums::CheckedWriter;
use tacit_formats::report::data::{
    AMENDMENTS, MANIFEST, OBJECTS, PLAN, PLAN_DOCUMENT, RESULTS, STUDY,
};
use tacit_formats::report::manifest::Manifest;
use tacit_formats::report::manuscript::Manuscript;
use tacit_formats::results::results_json;
use tacit_store::Conn;
use tacit_store::pay::payroll;
use tacit_store::study::studies;

use super::{data, public_study_file};
use crate::results::outgoing::Reader;
use crate::results::{evidence, quality};
use crate::{Core, Error, Result, blocking, changes, study};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Writes the report, and returns what its author should know of it.
pub async fn write<W: Write + Send>(
    core: &Core,
    study: &Study,
    choices: Choices,
    mut out: CheckedWriter<W>,
) -> Result<Vec<String>> {
    require_counted_work(&choices)?;
    let mut snapshot = core.db.snapshot().await?;
    let conn = &mut snapshot;
    let study = &studies::get(conn, study.id).await?;
    let (mut results, objects) = compute(core, conn, study, choices).await?;
    if !study.has_keywords {
        return Err(Error::conflict(
            "a report is about keywords, and the study has none. Give it some, or export its captions",
        ));
    }
    if results
        .own_conditions()
        .all(|condition| condition.captions == 0)
    {
        return Err(Error::conflict(
            "the study has no captions yet, so there is nothing to report",
        ));
    }

    // A reader gets this study's data alone, and so can check only the results without another's.
    let own_results = if results.own_conditions().count() == results.conditions.len() {
        results.clone()
    } else {
        let baseline = results.choices.baseline.clone().filter(|name| {
            results
                .own_conditions()
                .any(|condition| condition.counts.spec.has_name(name))
        });
        compute(
            core,
            conn,
            study,
            Choices {
                baseline,
                with: None,
                ..results.choices.clone()
            },
        )
        .await?
        .0
    };
    let manifest = Manifest::new(&own_results, &results, VERSION);
    let mut spec = study::stored_spec(conn, study).await?;
    let quality = quality::read(conn, study).await?;
    let payroll = payroll::read(conn, study.id).await?;
    let mut amendments = changes::amendments(conn, study).await?;
    if let Some(frozen) = &results.frozen_plan {
        out.append(PLAN_DOCUMENT, frozen.document())?;
        out.append(
            PLAN,
            serde_json::to_string_pretty(frozen).map_err(io::Error::from)? + "\n",
        )?;
    }
    if let Some(objects) = &objects {
        out.append(
            OBJECTS,
            serde_json::to_string(objects).map_err(io::Error::from)? + "\n",
        )?;
    }
    let reader = Reader::new(snapshot, study.id).await?;
    let redactor = &reader.redactor;
    spec.settings
        .survey
        .reword(|text| redactor.without_codes(text));
    out.append(
        MANIFEST,
        serde_json::to_string_pretty(&manifest).map_err(io::Error::from)? + "\n",
    )?;
    out.append(RESULTS, format!("{:#}\n", results_json::json(&own_results)))?;
    out.append(STUDY, public_study_file::write(&spec, redactor))?;
    write_amendments(&mut amendments, redactor, &mut out)?;
    let counts = data::write(&reader, study, &own_results, &quality, &mut out).await?;

    results.plan.hypothesis = results
        .plan
        .hypothesis
        .map(|text| redactor.without_codes(&text));
    for condition in &mut results.conditions {
        let instructions = &mut condition.counts.spec.instructions;
        *instructions = redactor.without_codes(instructions);
    }
    let mut warnings = review_warnings(&results);
    warnings.extend(quality.untranscribed());
    let manuscript = blocking(move || {
        Manuscript::new(&Methods {
            spec: &spec,
            results: &results,
            quality: &quality,
            payroll: &payroll,
            data: &counts,
            amendments: &amendments,
            version: VERSION,
        })
    })
    .await??;
    for file in manuscript.files {
        out.append(&file.path, file.content)?;
    }
    out.finish()?;
    warnings.extend(manuscript.warnings);
    Ok(warnings)
}

fn review_warnings(results: &Results) -> Vec<String> {
    let review = &results.review;
    let hits = results.all_hits();
    let estimated = (hits.decided() < hits.hits()).then(|| {
        "Some hits are not judged true or false, so the report’s figures are estimates.".into()
    });
    [
        review.disputes(),
        review.second_labels(),
        review.alike_names(),
        estimated,
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn require_counted_work(choices: &Choices) -> Result<()> {
    if choices.everyone {
        return Err(Error::invalid(
            "a report holds only the work that counts, and not every finisher’s",
        ));
    }
    if choices.without_flagged {
        return Err(Error::invalid(
            "a report holds all the work that counts; to leave a flagged worker out, exclude them",
        ));
    }
    Ok(())
}

fn write_amendments<W: Write>(
    amendments: &mut [DatedAmendment],
    redactor: &Redactor,
    out: &mut CheckedWriter<W>,
) -> Result<()> {
    out.append(AMENDMENTS, "")?;
    for dated in amendments {
        // Someone may have made an id a keyword for a while, to find the captions that hold it.
        if let Amendment::Design { words } = &mut dated.amendment {
            *words = redactor.text(words, None);
        }
        let line = serde_json::to_string(dated).map_err(io::Error::from)?;
        out.append(AMENDMENTS, line + "\n")?;
    }
    Ok(())
}

/// Does as [`write`], into a zip that unpacks to one folder.
pub async fn write_zip(
    core: &Core,
    study: &Study,
    choices: Choices,
    out: &mut (dyn Write + Send),
) -> Result<Vec<String>> {
    write(
        core,
        study,
        choices,
        CheckedWriter::new(Bundle::zip(out), Some(&name(study))),
    )
    .await
}

pub fn name(study: &Study) -> String {
    format!("{}-report", study.settings.slug)
}

/// Returns the results, and the objects that they rest on.
async fn compute(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    choices: Choices,
) -> Result<(Results, Option<SetObjects>)> {
    let evidence =
        evidence::read_stored(conn, study, &choices, Reading::ALL, core.clock.now()).await?;
    let objects = evidence.texts.objects.clone();
    Ok((
        blocking(move || Results::new(evidence, choices)).await?,
        objects,
    ))
}
