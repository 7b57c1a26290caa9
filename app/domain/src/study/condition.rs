//! A condition: one instruction set with its length rule.

use super::fields::{Key, Kind, Mistake, Reader, text_of, texts};
use super::instructions::InstructionPreset;
use super::manner::Manner;
use super::paper_row::PaperRow;
use super::questions::Questions;
use super::settings::MAX_MARKDOWN_CHARS;
use super::tag_text;
use crate::id::ConditionId;
use crate::length::LengthRule;
use crate::parse;
use crate::tasks::Task;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConditionSpec {
    pub name: String,
    /// Pages, tables and figures show this in place of the name.
    pub display_name: Option<String>,
    /// This row of the paper is shown beside its results.
    pub replicates: Option<PaperRow>,
    /// The instructions came from this preset, unless the researcher wrote them.
    pub preset: Option<InstructionPreset>,
    /// This is Markdown.
    pub instructions: String,
    pub length: LengthRule,
    pub manner: Manner,
    pub questions: Option<Questions>,
    /// If this is false, the condition is not given out: it holds imported captions, or it has been
    /// retired.
    pub has_workers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub id: ConditionId,
    pub spec: ConditionSpec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum ConditionKey {
    Name,
    DisplayName,
    Replicates,
    Preset,
    Instructions,
    MinWords,
    MaxWords,
    MinCharacters,
    Input,
    MinSeconds,
    Among,
    Questions,
    Workers,
}

impl ConditionKey {
    /// Tells whether it has any effect on a study with this task.
    pub fn belongs_to(self, task: Task) -> bool {
        match self {
            Self::Name
            | Self::DisplayName
            | Self::Instructions
            | Self::Questions
            | Self::Workers => true,
            Self::Replicates
            | Self::Preset
            | Self::MinWords
            | Self::MaxWords
            | Self::MinCharacters
            | Self::Input
            | Self::MinSeconds
            | Self::Among => task.makes_captions(),
        }
    }
}

impl Key for ConditionKey {
    fn kind(self) -> Kind {
        match self {
            Self::Name | Self::DisplayName | Self::Replicates | Self::Preset | Self::Input => {
                Kind::Line
            }
            Self::Instructions | Self::Questions => Kind::Markdown,
            Self::MinWords
            | Self::MaxWords
            | Self::MinCharacters
            | Self::MinSeconds
            | Self::Among => Kind::Number,
            Self::Workers => Kind::Flag,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::DisplayName => "Shown in tables as",
            Self::Replicates => "The paper’s row to show beside it",
            Self::Preset => "Preset",
            Self::Instructions => "Instructions",
            Self::MinWords => "Fewest words",
            Self::MaxWords => "Most words",
            Self::MinCharacters => "Fewest characters",
            Self::Input => "Workers give it by",
            Self::MinSeconds => "Fewest seconds of speech",
            Self::Among => "Shown among this many photos",
            Self::Questions => "Comprehension questions",
            Self::Workers => "Give it to workers",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Name => "For results and exports. Workers never see it.",
            Self::DisplayName => {
                "For pages, tables and figures. Commands and CSV files keep the name."
            }
            Self::Replicates => {
                "For a replication in other words: coco, llava, pixmo, ours or coco-50."
            }
            Self::Preset => "Adapted instructions: coco, llava, pixmo or ours.",
            Self::Instructions => {
                "Markdown, in place of a preset. {tag:NAME} stands for a tag of each photo."
            }
            Self::MinWords => "A shorter caption is refused.",
            Self::MinCharacters => {
                "Spaces do not count. For Thai and the like, with the fewest words at 1."
            }
            Self::Questions => {
                "Each on a line, then “- [x] right answer” and “- [ ] wrong answer” on lines of their own."
            }
            Self::Input => {
                "typing or speech. With speech, everyone in the study needs a microphone."
            }
            Self::MinSeconds => "For each photo. Long pauses do not count.",
            Self::Among => {
                "With 4, the writer sees the photo among three lookalikes, and must single it out."
            }
            Self::MaxWords => "Without it, there is no limit on words.",
            Self::Workers => "If false, no new worker gets it. What it has collected stays.",
        }
    }

    fn default_text(self) -> Option<&'static str> {
        match self {
            Self::MinWords => Some("8"),
            Self::Input => Some("typing"),
            Self::Workers => Some("true"),
            _ => None,
        }
    }
}

/// A condition as a list of them shows it.
#[derive(Clone, Debug)]
pub struct ListedCondition {
    pub condition: Condition,
    /// A worker has seen it, so it can no longer be changed.
    pub is_seen: bool,
}

/// Stands in place of the instructions of a condition that an import has made.
const IMPORTED: &str = "These captions were imported.";

impl ConditionSpec {
    /// Tells whether workers could be given it.
    pub fn has_instructions(&self) -> bool {
        self.instructions != IMPORTED
    }

    /// This many ordinary words fit in a caption with room to spare.
    const MAX_WORDS: usize = 1_000;
    const MAX_MIN_CHARACTERS: usize = 5_000;
    const MAX_NAME_CHARS: usize = 64;
    const MAX_DISPLAY_NAME_CHARS: usize = 100;
    /// The paper asks for this many words.
    pub const USUAL_MIN_WORDS: usize = 8;

    pub fn from_preset(name: &str, preset: InstructionPreset, min_words: usize) -> Self {
        Self {
            name: name.to_owned(),
            display_name: None,
            replicates: None,
            preset: Some(preset),
            instructions: preset.instructions().to_owned(),
            length: LengthRule::at_least_words(min_words),
            manner: Manner::default(),
            questions: None,
            has_workers: true,
        }
    }

    /// Makes the condition of a study that names none, if its task can do without.
    pub fn usual_for(task: Task) -> Option<Self> {
        Some(Self {
            name: "usual".into(),
            display_name: None,
            replicates: None,
            preset: None,
            instructions: task.description().usual_instructions?.into(),
            length: LengthRule::at_least_words(Self::USUAL_MIN_WORDS),
            manner: Manner::default(),
            questions: None,
            has_workers: true,
        })
    }

    /// Refuses a condition that has what only a captioning study can use.
    pub fn check_task(&self, task: Task) -> Result<(), parse::Invalid> {
        let usual_length = LengthRule::at_least_words(Self::USUAL_MIN_WORDS);
        let is_for_captions = self.preset.is_some()
            || self.replicates.is_some()
            || self.length != usual_length
            || self.manner != Manner::default()
            || self.takes_tags();
        if is_for_captions && !task.makes_captions() {
            return Err(parse::Invalid(format!(
                "the condition “{}” has a preset, a length rule, a row of the paper, speech, lookalikes or a tag’s text, which are for captions. With task = \"{task}\", give it only instructions, or leave the conditions out",
                self.name
            )));
        }
        Ok(())
    }

    /// Returns the length rule that workers are told, if they write captions.
    pub fn rule_in(&self, task: Task) -> Option<LengthRule> {
        task.makes_captions().then_some(self.length)
    }

    /// Makes a condition that holds imported captions, and is never given to workers.
    pub fn for_imports(name: &str) -> Result<Self, parse::Invalid> {
        Ok(Self {
            name: parse::line(name, Self::MAX_NAME_CHARS)?,
            display_name: None,
            replicates: None,
            preset: None,
            instructions: IMPORTED.into(),
            length: LengthRule::at_least_words(1),
            manner: Manner::default(),
            questions: None,
            has_workers: false,
        })
    }

    /// Reads a condition from typed values, or returns all their mistakes.
    pub fn read(typed: &[(ConditionKey, String)]) -> Result<Self, Vec<Mistake<ConditionKey>>> {
        use ConditionKey::{
            Instructions, MaxWords, MinCharacters, MinWords, Name, Preset, Workers,
        };
        let words = |text: &str| parse::whole_number(text, 1..=Self::MAX_WORDS);

        let mut reader = Reader::new(typed);
        let name = reader.required(Name, |text| parse::line(text, Self::MAX_NAME_CHARS));
        let display_name = reader.optional(ConditionKey::DisplayName, |text| {
            parse::line(text, Self::MAX_DISPLAY_NAME_CHARS)
        });
        let replicates = reader.optional(ConditionKey::Replicates, parse::variant);
        let preset: Option<InstructionPreset> = reader.optional(Preset, parse::variant);
        let written = reader.optional(Instructions, |text| {
            let text = parse::text(text, MAX_MARKDOWN_CHARS)?;
            tag_text::names(&text).map(|_| text)
        });
        let manner = Manner::read(&mut reader);
        let min_characters = reader.optional(MinCharacters, |text| {
            parse::whole_number(text, 1..=Self::MAX_MIN_CHARACTERS)
        });
        // Where characters are counted, a whole sentence may be one word.
        let min_words = if min_characters.is_some() && text_of(typed, MinWords).trim().is_empty() {
            Some(1)
        } else {
            reader.required(MinWords, words)
        };
        let questions = reader.optional(ConditionKey::Questions, str::parse);
        let max_words = reader.optional(MaxWords, words);
        let has_workers = reader.required(Workers, parse::flag);

        match (reader.is_given(Preset), reader.is_given(Instructions)) {
            (true, true) => reader.reject(Instructions, "give instructions or a preset, not both"),
            (false, false) => reader.reject(Instructions, "give instructions or a preset"),
            _ => {}
        }
        if max_words.is_some() && max_words < min_words {
            reader.reject(MaxWords, "this is below the fewest words allowed");
        }
        reader.finish(|| {
            let manner = manner?;
            Some(Self {
                name: name?,
                display_name,
                replicates,
                preset,
                instructions: written
                    .or(preset.map(|preset| preset.instructions_for(manner.input)))?,
                length: LengthRule {
                    min_words: min_words?,
                    max_words,
                    min_characters,
                },
                manner,
                questions,
                has_workers: has_workers?,
            })
        })
    }

    /// Credits the instructions to the preset whose wording they are: that of `earlier`, or today's.
    /// A preset's wording then follows the input, since a study file names only those two.
    pub fn with_origin(self, earlier: Option<&Self>) -> Self {
        let is_unchanged = |earlier: &&Self| {
            earlier.instructions == self.instructions && earlier.manner.input == self.manner.input
        };
        if let Some(&Self { preset, .. }) = earlier.filter(is_unchanged) {
            return Self { preset, ..self };
        }
        let preset = InstructionPreset::worded_as(&self.instructions);
        Self {
            preset,
            instructions: preset.map_or(self.instructions, |preset| {
                preset.instructions_for(self.manner.input)
            }),
            ..self
        }
    }

    /// Writes one value as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn text(&self, key: ConditionKey) -> Option<String> {
        match key {
            ConditionKey::Name => Some(self.name.clone()),
            ConditionKey::DisplayName => self.display_name.clone(),
            ConditionKey::Replicates => self.replicates.map(|row| row.to_string()),
            ConditionKey::Preset => self.preset.map(|preset| preset.to_string()),
            ConditionKey::Instructions => self.preset.is_none().then(|| self.instructions.clone()),
            ConditionKey::MinWords => Some(self.length.min_words.to_string()),
            ConditionKey::MaxWords => self.length.max_words.map(|max| max.to_string()),
            ConditionKey::MinCharacters => self.length.min_characters.map(|min| min.to_string()),
            ConditionKey::Input => self
                .manner
                .is_spoken()
                .then(|| self.manner.input.to_string()),
            ConditionKey::MinSeconds => self.manner.min_seconds.map(|min| min.to_string()),
            ConditionKey::Among => self.manner.among.map(|among| among.to_string()),
            ConditionKey::Questions => self.questions.as_ref().map(ToString::to_string),
            ConditionKey::Workers => (!self.has_workers).then(|| "false".into()),
        }
    }

    /// Returns the values for a form, which holds a preset's wording in place of its name.
    pub fn form(&self) -> Vec<(ConditionKey, String)> {
        let without_preset = Self {
            preset: None,
            ..self.clone()
        };
        texts(|key| {
            without_preset
                .text(key)
                .or_else(|| key.default_text().map(Into::into))
        })
    }

    /// Returns whether both ask the same of a worker. A preset is compared by name, so that a study file
    /// still applies after a release rewords it; the stored wording then stays.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        let same_preset = self.preset.is_some() && self.preset == other.preset;
        self.length == other.length
            && self.manner == other.manner
            && self.questions == other.questions
            && (same_preset || self.instructions == other.instructions)
    }

    /// Tells whether its instructions take a text from each photo's tags.
    pub fn takes_tags(&self) -> bool {
        tag_text::names(&self.instructions).is_ok_and(|names| !names.is_empty())
    }

    /// Returns the name that people read.
    pub fn label(&self) -> &str {
        self.display_name.as_deref().unwrap_or(&self.name)
    }

    /// Returns the paper's row that it replicates, or else that of its preset at the paper's length.
    pub fn paper_row(&self) -> Option<PaperRow> {
        let min_words = self.length.min_words;
        // The paper's workers all typed, about one photo.
        if self.replicates.is_none() && self.manner != Manner::default() {
            return None;
        }
        match self.replicates.or(self.preset.map(PaperRow::from))? {
            PaperRow::Coco if min_words == PaperRow::LONG_MIN_WORDS => {
                Some(PaperRow::CocoAt50Words)
            }
            row => (self.replicates.is_some() || min_words == Self::USUAL_MIN_WORDS).then_some(row),
        }
    }

    /// Compares the name without regard to letter case or outer spaces.
    pub fn has_name(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}
