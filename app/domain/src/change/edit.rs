//! Puts an edit of a study into words, for the log and for its reports.

use itertools::Itertools;
use strum::VariantArray;

use super::amendment::Amendment;
use crate::review::rules::ReviewRules;
use crate::study::lexicon::ReasoningType;
use crate::study::survey::Survey;
use crate::study::{ConditionSpec, Key, Setting, Settings, StudySpec};
use crate::wording::Phrase;
use crate::words::{listed, plural};

/// A setting's values are quoted only if both are at most this long.
const LONGEST_QUOTED: usize = 60;

/// The settings that bear on the results. Others may hold a code or an address, and stay in the log.
pub(super) const PUBLISHED_SETTINGS: [Setting; 14] = [
    Setting::Transcriber,
    Setting::LookalikesBy,
    Setting::ImageSet,
    Setting::FirstImages,
    Setting::ImagesPerWorker,
    Setting::CaptionsPerImage,
    Setting::SubmissionsPerParticipant,
    Setting::ExcludeParticipantsOf,
    Setting::VerifyArrivals,
    Setting::Language,
    Setting::NoAiNotice,
    Setting::BlockPasting,
    Setting::DoubleLabelPercent,
    Setting::MissSamplePercent,
];

/// What differs between two states of a study.
#[derive(Default)]
pub struct Edit {
    parts: Vec<Part>,
}

struct Part {
    words: String,
    is_published: bool,
}

/// How a condition of the new state is known in the old one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConditionsMatch {
    ByName,
    /// A form has edited one condition in its place, and may have renamed it.
    ByPosition,
}

impl Edit {
    pub fn between(old: &StudySpec, new: &StudySpec, matching: ConditionsMatch) -> Self {
        let mut edit = Self::default();
        edit.compare_settings(&old.settings, &new.settings);
        edit.compare_surveys(&old.settings.survey, &new.settings.survey);
        edit.compare_conditions(&old.conditions, &new.conditions, matching);
        edit.compare_types(&old.lexicon.types, &new.lexicon.types);
        if old.settings.plan != new.settings.plan {
            edit.publish(match new.settings.plan.primary.as_slice() {
                [] => "removed the plan".into(),
                primary => format!("set the plan, with {} as primary", listed(primary)),
            });
        }
        edit
    }

    pub fn between_rules(old: &ReviewRules, new: &ReviewRules) -> Self {
        let percentages = |rules: &ReviewRules| {
            [rules.double_label_percent, rules.miss_sample_percent].map(|share| share.to_string())
        };
        let keys = [Setting::DoubleLabelPercent, Setting::MissSamplePercent];
        let mut edit = Self::default();
        for (key, from, to) in itertools::izip!(keys, percentages(old), percentages(new)) {
            edit.compare_setting(key, &from, &to);
        }
        edit.compare_types(&old.types, &new.types);
        edit
    }

    /// Returns the sentence for the log, unless nothing differs.
    pub fn log_entry(&self) -> Option<String> {
        let parts = self.parts.iter().map(|part| &part.words).join("; ");
        (!parts.is_empty()).then(|| format!("Edited the study: {parts}"))
    }

    pub fn amendments(self) -> Vec<Amendment> {
        let published = self.parts.into_iter().filter(|part| part.is_published);
        published
            .map(|Part { words, .. }| Amendment::Design { words })
            .collect()
    }

    fn publish(&mut self, words: String) {
        self.parts.push(Part {
            words,
            is_published: true,
        });
    }

    fn compare_settings(&mut self, old: &Settings, new: &Settings) {
        if old.recruitment != new.recruitment {
            self.publish(format!("changed recruitment to {}", new.recruitment));
        }
        let is_listed = |key: &&Setting| **key != Setting::Recruitment && new.has(**key);
        for &key in Setting::VARIANTS.iter().filter(is_listed) {
            let [from, to] = [old, new].map(|side| side.text(key).unwrap_or("nothing".into()));
            self.compare_setting(key, &from, &to);
        }
        let is_changed =
            |&&phrase: &&Phrase| old.replacements.get(phrase) != new.replacements.get(phrase);
        if let changed @ 1.. = Phrase::VARIANTS.iter().filter(is_changed).count() {
            let texts = plural(changed, "text");
            self.publish(format!("changed {texts} of the workers’ pages"));
        }
    }

    fn compare_setting(&mut self, key: Setting, from: &str, to: &str) {
        if from == to {
            return;
        }
        let words = if from.len().max(to.len()) <= LONGEST_QUOTED {
            format!("changed {} from {from} to {to}", key.name())
        } else {
            format!("changed {}", key.name())
        };
        self.parts.push(Part {
            words,
            is_published: PUBLISHED_SETTINGS.contains(&key),
        });
    }

    fn compare_surveys(&mut self, old: &Survey, new: &Survey) {
        for question in new.all() {
            let named = format!("the survey question “{}”", question.name);
            let Some(before) = old.get(&question.name) else {
                self.publish(format!("added {named}"));
                continue;
            };
            if !before.asks_the_same_as(question) {
                self.publish(format!("changed {named}, which had no answers"));
            }
            if before.admit != question.admit {
                let [from, to] = [before, question].map(|side| match side.admit.as_slice() {
                    [] => "any answer".to_owned(),
                    admit => listed(admit.iter().map(|option| format!("“{option}”"))),
                });
                self.publish(format!("changed what {named} admits from {from} to {to}"));
            }
            if before.is_optional != question.is_optional {
                let state = if question.is_optional {
                    "optional"
                } else {
                    "required"
                };
                self.publish(format!("made {named} {state}"));
            }
            if before.is_retired != question.is_retired {
                let verb = if question.is_retired {
                    "stopped"
                } else {
                    "began"
                };
                self.publish(format!("{verb} asking {named}"));
            }
        }
        // The new positions of the questions that stay, in their old order.
        let mut kept = Vec::new();
        for question in old.all() {
            match new.all().iter().position(|new| new.name == question.name) {
                Some(position) => kept.push(position),
                None => self.publish(format!("removed the survey question “{}”", question.name)),
            }
        }
        if !kept.is_sorted() {
            self.publish("changed the order of the survey’s questions".into());
        }
    }

    fn compare_conditions(
        &mut self,
        old: &[ConditionSpec],
        new: &[ConditionSpec],
        matching: ConditionsMatch,
    ) {
        // The old positions of the conditions that stay, in their new order.
        let mut kept = Vec::new();
        for (position, condition) in new.iter().enumerate() {
            let before = match matching {
                ConditionsMatch::ByName => old.iter().position(|old| old.name == condition.name),
                ConditionsMatch::ByPosition => (position < old.len()).then_some(position),
            };
            match before {
                Some(before) => self.compare_condition(&old[before], condition),
                None => self.publish(on_adding(&condition.name)),
            }
            kept.extend(before);
        }
        for (position, condition) in old.iter().enumerate() {
            if !kept.contains(&position) {
                self.publish(format!("removed the condition “{}”", condition.name));
            }
        }
        // The order decides which condition is the baseline, unless one is chosen.
        if !kept.is_sorted() {
            self.publish("changed the order of the conditions".into());
        }
    }

    fn compare_condition(&mut self, old: &ConditionSpec, new: &ConditionSpec) {
        let name = &new.name;
        if old.name != *name {
            self.publish(format!("renamed the condition “{}” to “{name}”", old.name));
        }
        let has_other_instructions =
            old.instructions != new.instructions || old.preset != new.preset;
        let aspects = [
            ("instructions", has_other_instructions),
            ("length rule", old.length != new.length),
            ("input or lookalikes", old.manner != new.manner),
            ("comprehension questions", old.questions != new.questions),
            ("display name", old.display_name != new.display_name),
            ("row of the paper", old.replicates != new.replicates),
        ];
        let changed = aspects.into_iter().filter(|&(_, differs)| differs);
        let changed = listed(changed.map(|(aspect, _)| aspect));
        if !changed.is_empty() {
            self.publish(format!("changed the condition “{name}” (its {changed})"));
        }
        if old.has_workers != new.has_workers {
            let verb = if new.has_workers { "began" } else { "stopped" };
            self.publish(format!("{verb} giving out the condition “{name}”"));
        }
    }

    fn compare_types(&mut self, old: &[ReasoningType], new: &[ReasoningType]) {
        let with_keywords = |ReasoningType { name, keywords, .. }: &ReasoningType| {
            format!("the type “{name}” ({})", keywords.join(", "))
        };
        for reasoning_type in new {
            match old.iter().find(|before| before.name == reasoning_type.name) {
                Some(before) => self.compare_type(before, reasoning_type),
                None => self.publish(format!("added {}", with_keywords(reasoning_type))),
            }
        }
        for reasoning_type in old {
            if new.iter().all(|kept| kept.name != reasoning_type.name) {
                self.publish(format!("removed {}", with_keywords(reasoning_type)));
            }
        }
    }

    fn compare_type(&mut self, old: &ReasoningType, new: &ReasoningType) {
        let name = &new.name;
        for (verb, preposition, these, those) in [
            ("added", "to", &new.keywords, &old.keywords),
            ("removed", "from", &old.keywords, &new.keywords),
        ] {
            let only = these.iter().filter(|keyword| !those.contains(keyword));
            let only = listed(only.map(|keyword| format!("“{keyword}”")));
            if !only.is_empty() {
                self.publish(format!(
                    "{verb} {only} {preposition} the keywords of “{name}”"
                ));
            }
        }
        let has_same_keywords = old
            .keywords
            .iter()
            .sorted()
            .eq(new.keywords.iter().sorted());
        if has_same_keywords && old.keywords != new.keywords {
            self.publish(format!("changed the order of the keywords of “{name}”"));
        }
        if new.is_exploratory && !old.is_exploratory {
            self.publish(format!("marked “{name}” as exploratory"));
        }
        if old.guide != new.guide {
            self.publish(format!("changed the guide to “{name}”"));
        }
    }
}

/// Returns the amendment for a condition that an import adds.
pub fn added_condition(name: &str) -> Amendment {
    Amendment::Design {
        words: on_adding(name),
    }
}

/// Returns the amendment for a model's run. Its conditions stay only if it gets a reply.
pub fn asked_for_captions(model: &str) -> Amendment {
    let words =
        format!("asked the model “{model}” for captions, which go into conditions of its own");
    Amendment::Design { words }
}

fn on_adding(condition: &str) -> String {
    format!("added the condition “{condition}”")
}
