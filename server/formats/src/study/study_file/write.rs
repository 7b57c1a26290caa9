//! Writes a study file, with a comment on every key.

use strum::VariantArray;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::study::plan::PlanKey;
use tacit_domain::study::survey::SurveyKey;
use tacit_domain::study::{
    ConditionKey, Key, Kind, Replacements, Setting, StudySpec, TypeKey, texts,
};
use tacit_domain::tasks::Task;
use tacit_domain::wording::Phrase;
use toml_writer::ToTomlValue;

use super::read::{CONDITIONS, KEYWORDS, PLAN, SURVEY, TEXT, TYPES};

pub fn write(spec: &StudySpec) -> String {
    write_without(spec, None)
}

/// Writes a file to start from. It states no bonus cap, which would be wrong in another currency.
pub fn write_template(spec: &StudySpec) -> String {
    write_without(spec, Some(Setting::BonusCap))
}

fn write_without(spec: &StudySpec, left_out: Option<Setting>) -> String {
    let mut lines = vec!["# A Tacit study. Load it with: tacit study apply FILE".to_owned()];
    let recruitment = spec.settings.recruitment;
    let task = spec.settings.task;
    for &key in (Setting::VARIANTS.iter()).filter(|&&key| spec.settings.has(key)) {
        lines.push(format!("\n# {}", key.help_for(recruitment)));
        let comment = if left_out == Some(key) { "# " } else { "" };
        lines.push(comment.to_owned() + &entry(key, spec.settings.text(key).as_deref()));
    }
    let has_keywords = !spec.lexicon.types.is_empty();
    if !has_keywords {
        lines.push("\n# Without keywords there are no hits, no review and no report.".into());
        lines.push(format!("{KEYWORDS} = false"));
    }
    lines.push("\n# Each worker sees one condition.".into());
    lines.extend(help(|key: ConditionKey| key.belongs_to(task)));
    for condition in &spec.conditions {
        lines.extend(table(CONDITIONS, |key: ConditionKey| {
            condition.text(key).filter(|_| key.belongs_to(task))
        }));
    }

    let survey = spec.settings.survey.all();
    if !survey.is_empty() {
        lines.push("\n# Each person answers these once.".into());
        lines.extend(help(|_: SurveyKey| true));
    }
    for question in survey {
        lines.extend(table(SURVEY, |key| question.value(key)));
    }
    if task.makes_captions() && has_keywords {
        lines.extend(lexicon_lines(&spec.lexicon));
    }
    let plan = &spec.settings.plan;
    if !plan.is_empty() {
        lines.push("\n# What the study commits to. It is frozen when the study opens.".into());
        lines.extend(help(|_: PlanKey| true));
        lines.push(format!("[{PLAN}]"));
        lines.extend(
            texts(|key| plan.text(key))
                .into_iter()
                .map(|(key, text)| entry(key, Some(&text))),
        );
    }
    let replaced = spec.settings.replacements.texts();
    if !replaced.is_empty() {
        lines.push("\n# The workers' pages have these texts in place of the usual ones.".into());
        lines.push(format!("[{TEXT}]"));
        lines.extend(
            replaced
                .iter()
                .map(|(phrase, text)| entry(*phrase, Some(text))),
        );
    }
    lines.join("\n") + "\n"
}

fn lexicon_lines(lexicon: &Lexicon) -> Vec<String> {
    let mut lines = vec!["\n# The lexicon. Without any types, it is the paper's.".to_owned()];
    lines.extend(help(|key: TypeKey| {
        key != TypeKey::Exploratory || lexicon.types.iter().any(|known| known.is_exploratory)
    }));
    let paper = Lexicon::paper();
    for reasoning_type in &lexicon.types {
        let has_usual_guide = paper
            .get(&reasoning_type.name)
            .is_some_and(|usual| usual.guide == reasoning_type.guide);
        lines.extend(table(TYPES, |key| {
            reasoning_type
                .text(key)
                .filter(|_| key != TypeKey::Guide || !has_usual_guide)
        }));
    }
    lines
}

/// Writes these phrases as a `[text]` table to translate. Each that has been replaced has its
/// English text in a comment.
pub fn write_text(
    phrases: &[Phrase],
    task: Task,
    recruitment: Recruitment,
    replacements: &Replacements,
) -> String {
    let mut lines = vec![
        "# Translate the texts, keep each {placeholder}, and put the table at the end of the study file.".into(),
        format!("[{TEXT}]"),
    ];
    for section in phrases.chunk_by(|a, b| a.section() == b.section()) {
        lines.push(format!("\n# {}", section[0].section()));
        for &phrase in section {
            let english = task.english(phrase, recruitment);
            let text = replacements.get(phrase).unwrap_or(english);
            if text != english {
                lines.extend(
                    english
                        .lines()
                        .map(|line| format!("#   {line}").trim_end().to_owned()),
                );
            }
            lines.push(entry(phrase, Some(text)));
        }
    }
    lines.join("\n") + "\n"
}

fn help<K: Key>(is_used: impl Fn(K) -> bool) -> impl Iterator<Item = String> {
    K::VARIANTS
        .iter()
        .filter(move |&&key| is_used(key))
        .map(|key| format!("#   {}: {}", key.name(), key.help()))
}

fn table<K: Key>(name: &str, text: impl Fn(K) -> Option<String>) -> impl Iterator<Item = String> {
    let entries = texts(text)
        .into_iter()
        .map(|(key, text)| entry(key, Some(&text)));
    [format!("\n[[{name}]]")].into_iter().chain(entries)
}

/// A key without a value is written as a comment, to show how it would look.
fn entry(key: impl Key, text: Option<&str>) -> String {
    let value = match (key.kind(), text) {
        (Kind::Number, number) => number.unwrap_or("50").to_owned(),
        (Kind::Flag, flag) => flag.unwrap_or("true").to_owned(),
        (Kind::List, Some(list)) => list.split(", ").collect::<Vec<_>>().to_toml_value(),
        (Kind::Lines, Some(list)) => list.lines().collect::<Vec<_>>().to_toml_value(),
        (Kind::List | Kind::Lines, None) => "[]".into(),
        (Kind::Line | Kind::Markdown, text) => text.unwrap_or_default().to_toml_value(),
    };
    format!(
        "{}{} = {value}",
        if text.is_some() { "" } else { "# " },
        key.name()
    )
}
