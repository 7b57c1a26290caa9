//! Writes a study file, with a comment on every key.

use strum::VariantArray;
use tacit_app::domain::study::{ConditionKey, Key, Kind, Setting, StudySpec};
use toml_writer::ToTomlValue;

use super::CONDITIONS;

pub fn write(spec: &StudySpec) -> String {
    let mut lines = vec!["# A Tacit study. Load it with: tacit study apply FILE".to_owned()];
    for &key in Setting::VARIANTS {
        lines.push(format!("\n# {}", key.help()));
        lines.push(entry(key, spec.settings.text(key).as_deref()));
    }
    lines.push("\n# Each worker sees one condition.".into());
    let keys = ConditionKey::VARIANTS;
    lines.extend(keys.iter().map(|key| format!("#   {}: {}", key.name(), key.help())));
    for condition in &spec.conditions {
        lines.push(format!("\n[[{CONDITIONS}]]"));
        lines.extend(keys.iter().filter_map(|&key| Some(entry(key, Some(&condition.text(key)?)))));
    }
    lines.join("\n") + "\n"
}

/// A key without a value is written as a comment, to show how it would look.
fn entry(key: impl Key, text: Option<&str>) -> String {
    let value = match (key.kind(), text) {
        (Kind::Number, number) => number.unwrap_or("50").to_owned(),
        (Kind::List, Some(list)) => list.split(", ").collect::<Vec<_>>().to_toml_value(),
        (Kind::List, None) => "[]".into(),
        (Kind::Line | Kind::Markdown, text) => text.unwrap_or_default().to_toml_value(),
    };
    format!("{}{} = {value}", if text.is_some() { "" } else { "# " }, key.name())
}
