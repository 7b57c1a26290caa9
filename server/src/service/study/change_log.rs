//! Puts an edit of a study into words, for the log.

use strum::VariantArray;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::study::{ConditionSpec, Key, Setting, Settings, StudySpec};
use tacit_domain::wording::Phrase;
use tacit_domain::words::plural;

/// A setting's values are quoted only if both are at most this long.
const LONGEST_QUOTED: usize = 60;

/// Says what differs, or returns `None` if nothing does.
pub(super) fn describe(old: &StudySpec, new: &StudySpec) -> Option<String> {
    let mut parts = describe_settings(&old.settings, &new.settings);
    parts.extend(describe_conditions(&old.conditions, &new.conditions));
    parts.extend(describe_lexicon(&old.lexicon, &new.lexicon));
    (!parts.is_empty()).then(|| format!("Edited the study: {}", parts.join("; ")))
}

fn describe_settings(old: &Settings, new: &Settings) -> Vec<String> {
    let mut parts = Vec::new();
    if old.recruitment != new.recruitment {
        parts.push(format!("changed recruitment to {}", new.recruitment));
    }
    let is_listed =
        |key: &&Setting| **key != Setting::Recruitment && key.applies_to(new.recruitment);
    for &key in Setting::VARIANTS.iter().filter(is_listed) {
        let from = old.text(key).unwrap_or_else(|| "nothing".into());
        let to = new.text(key).unwrap_or_else(|| "nothing".into());
        if from != to && from.len().max(to.len()) <= LONGEST_QUOTED {
            parts.push(format!("changed {} from {from} to {to}", key.name()));
        } else if from != to {
            parts.push(format!("changed {}", key.name()));
        }
    }
    let is_changed =
        |&&phrase: &&Phrase| old.replacements.get(phrase) != new.replacements.get(phrase);
    if let changed @ 1.. = Phrase::VARIANTS.iter().filter(is_changed).count() {
        parts.push(format!(
            "changed {} of the workers’ pages",
            plural(changed, "text")
        ));
    }
    parts
}

fn describe_conditions(old: &[ConditionSpec], new: &[ConditionSpec]) -> Vec<String> {
    let mut parts = Vec::new();
    for condition in new {
        let verb = match old.iter().find(|before| before.name == condition.name) {
            None => "added",
            Some(before) if before == condition => continue,
            Some(before) if before.has_workers == condition.has_workers => "changed",
            Some(_) if condition.has_workers => "began giving out",
            Some(_) => "stopped giving out",
        };
        parts.push(format!("{verb} the condition “{}”", condition.name));
    }
    for condition in old {
        if !new.iter().any(|kept| kept.name == condition.name) {
            parts.push(format!("removed the condition “{}”", condition.name));
        }
    }
    parts
}

fn describe_lexicon(old: &Lexicon, new: &Lexicon) -> Vec<String> {
    let mut parts = Vec::new();
    for reasoning_type in &new.types {
        let name = &reasoning_type.name;
        match old.get(name) {
            Some(before) if before == reasoning_type => {}
            Some(before) if before.keywords == reasoning_type.keywords => {
                parts.push(format!("changed the guide to “{name}”"));
            }
            _ => parts.push(format!(
                "set the keywords of “{name}” to {}",
                reasoning_type.keywords.join(", ")
            )),
        }
    }
    for reasoning_type in &old.types {
        if new.get(&reasoning_type.name).is_none() {
            parts.push(format!("removed the type “{}”", reasoning_type.name));
        }
    }
    parts
}
