//! A study: its settings, its conditions and its state.

pub mod checklist;
mod condition;
mod fields;
pub mod image_groups;
mod instructions;
mod known_types;
pub mod lexicon;
mod lexicon_form;
pub mod listing;
mod manner;
pub mod next_step;
mod paper_row;
pub mod pay_terms;
pub mod plan;
pub mod preregistration;
mod presets;
pub mod questions;
mod replacements;
mod setting;
mod settings;
mod shown_text;
pub mod simple;
mod spec;
pub mod survey;
pub mod tag_text;

pub use condition::{Condition, ConditionKey, ConditionSpec, ListedCondition};
pub use fields::{Key, Kind, Mistake, text_of, texts, typed};
pub use instructions::InstructionPreset;
pub use lexicon_form::TypeKey;
pub use manner::{Input, Manner};
pub use paper_row::PaperRow;
pub use presets::StudyPreset;
pub use replacements::Replacements;
pub use setting::Setting;
pub use settings::Settings;
pub use spec::{MAX_CONDITIONS, Outline, Study, StudySpec, StudyState};
