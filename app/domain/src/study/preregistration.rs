//! A study's plan as a document to register.

use itertools::Itertools;

use super::StudySpec;
use super::checklist::Checklist;
use crate::stats::permutation::power::ASSUMED_CORRELATION;
use crate::words::{as_markdown, listed, plural};

const ANALYSIS: &str = "True occurrence is the percentage of captions with at least one keyword of a type that reviewers judge true. Reviewers do not see the condition.

Each primary comparison is a two-sided permutation test of the difference in true occurrence, in which workers change conditions within the batches that they share. \
A condition with a single author, such as a model, is compared on the photos that both sides captioned. \
The p values are adjusted across a condition’s primary types by Westfall and Young’s step-down, and multiplied by the number of conditions with a primary comparison. \
A difference counts as found if that is under 0.05.

All other comparisons are adjusted for all types and conditions. Density, in keywords of true hits for each 100 words, is reported beside each, and adjusts none.";

const EXCLUSIONS: &str = "Only finished work counts, and for each batch one worker’s. Any exclusion by a researcher, and any change to what is written here, will be listed in the report’s methods.";

/// Writes it as Markdown that ends in an empty line. `power` says what the design can find.
pub fn markdown(spec: &StudySpec, list: &Checklist, power: Option<&str>) -> String {
    let settings = &spec.settings;
    let plan = &settings.plan;
    let baseline = as_markdown(plan.baseline.as_deref().unwrap_or_default());
    let primary = (1..).zip(&plan.primary).map(|(number, planned)| {
        format!(
            "{number}. “{}” against “{baseline}”, in the true occurrence of {}.",
            as_markdown(&planned.condition),
            as_markdown(&planned.type_name)
        )
    });
    let mut parts = vec![format!(
        "# Preregistration: {}",
        as_markdown(&settings.title)
    )];
    parts.extend(
        plan.hypothesis
            .iter()
            .map(|text| format!("## Hypothesis\n\n{text}")),
    );
    parts.push(format!(
        "## Primary comparisons\n\n{}",
        primary.format("\n")
    ));
    parts.extend(plan.margin.map(|margin| format!("A loss in another type counts as ruled out if the 95% interval of its difference lies above −{}.", plural(margin, "point"))));
    parts.push(format!(
        "## Design and sample\n\n{}",
        sample(spec, list, power)
    ));
    parts.push("## Conditions".into());
    for condition in &spec.conditions {
        parts.push(format!("### {}", as_markdown(&condition.name)));
        parts.extend(
            condition
                .display_name
                .as_ref()
                .map(|name| format!("The results call it “{}”.", as_markdown(name))),
        );
        if condition.has_workers {
            parts.extend(
                condition
                    .manner
                    .in_words()
                    .map(|manner| format!("Captions are {manner}.")),
            );
            parts.push(format!(
                "A caption must have {}. The instructions are:",
                condition.length
            ));
            parts.push(quoted(&condition.instructions));
        } else {
            parts.push("It is given to no worker. Its captions are imported, or a model’s.".into());
        }
    }
    parts.push("## Types".into());
    for known in &spec.lexicon.types {
        parts.push(format!(
            "### {}\n\nKeywords: {}.",
            as_markdown(&known.name),
            as_markdown(&known.keywords.join(", "))
        ));
        parts.extend((!known.guide.is_empty()).then(|| quoted(&known.guide)));
    }
    parts.push(format!(
        "## Analysis\n\n{ANALYSIS} A second reviewer labels {}% of the hits.",
        settings.double_label_percent
    ));
    parts.push(format!("## Exclusions\n\n{EXCLUSIONS}"));
    parts.join("\n\n") + "\n\n"
}

fn sample(spec: &StudySpec, list: &Checklist, power: Option<&str>) -> String {
    let settings = &spec.settings;
    let screened = settings
        .survey
        .all()
        .iter()
        .filter(|question| !question.admit.is_empty() && !question.is_retired);
    let screened = listed(screened.map(|question| {
        format!(
            "“{}” ({})",
            as_markdown(&question.text),
            as_markdown(&question.admit.join(", "))
        )
    }));
    let sentences = [
        Some(format!(
            "Each of {} from the set “{}” gets {} in each of {}, in batches of up to {}. That takes {}{}, each of whom is given one condition. Collection ends when every batch is done.",
            plural(list.items, "photo"),
            settings.source,
            plural(settings.responses_per_item, "caption"),
            plural(list.conditions, "condition"),
            settings.items_per_worker,
            if settings.lets_workers_return() {
                "at least "
            } else {
                ""
            },
            plural(list.workers, "worker"),
        )),
        (!screened.is_empty())
            .then(|| format!("Only those are admitted who give these answers: {screened}.")),
        (!settings.exclude_participants_of.is_empty()).then(|| {
            format!(
                "Participants of these studies are turned away: {}.",
                listed(&settings.exclude_participants_of)
            )
        }),
        power.map(as_markdown),
    ];
    sentences.into_iter().flatten().join(" ")
}

/// Stands for a power analysis where the plan expects no difference of its own.
pub fn detectable(points: usize) -> String {
    format!(
        "With rates near 50% and a correlation of {ASSUMED_CORRELATION} between one worker’s captions, 80% of such studies find a primary difference of {}.",
        plural(points, "point")
    )
}

fn quoted(markdown: &str) -> String {
    markdown
        .lines()
        .map(|line| format!("> {line}").trim_end().to_owned())
        .join("\n")
}
