//! Signs that a submission deserves a look. They never reject, exclude or change pay.

/// This is past what fast typists sustain when copying, let alone while looking and composing.
pub const MAX_WORDS_PER_MINUTE: u128 = 150;

/// Nobody looks at a photo and reads its options in less.
pub const MIN_MILLIS_PER_CHOICE: u128 = 1_500;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    Pasted,
    Fast,
    SameCaption,
    RepeatedWord,
    NearIdentical,
    Gibberish,
    LeftPage,
    SharedText,
    AfterFailure,
    QuickChoices,
    SameChoice,
    AtChance,
    Untyped,
    AssistantWords,
    MissedPlanted,
    AllWrong,
}

impl Signal {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pasted => "Pasted",
            Self::Fast => "Very fast",
            Self::SameCaption => "Same caption",
            Self::RepeatedWord => "Repeated word",
            Self::NearIdentical => "Near-identical captions",
            Self::Gibberish => "Gibberish",
            Self::LeftPage => "Left the page",
            Self::SharedText => "Shared text",
            Self::AfterFailure => "Same browser as a failure",
            Self::QuickChoices => "Very quick choices",
            Self::SameChoice => "Always the same choice",
            Self::AtChance => "No better than guessing",
            Self::Untyped => "Text without typing",
            Self::AssistantWords => "An assistant’s words",
            Self::MissedPlanted => "Missed planted items",
            Self::AllWrong => "Called everything wrong",
        }
    }

    pub fn explanation(self) -> String {
        match self {
            Self::Pasted => "Half of a caption or more was pasted.".into(),
            Self::Untyped => "Half of a caption or more was put into its box by a program, such as a browser extension. Some extensions for dictation do that too.".into(),
            Self::AssistantWords => "A caption opens as an AI tool’s reply does, as in “Certainly! Here is a description”.".into(),
            Self::MissedPlanted => "Half of the planted items or more, which pair a photo with another’s caption, were let pass.".into(),
            Self::AllWrong => "Every caption was called wrong, planted or not.".into(),
            Self::Fast => format!("More than {MAX_WORDS_PER_MINUTE} words a minute."),
            Self::SameCaption => "Two photos or more have the same caption.".into(),
            Self::RepeatedWord => "One word makes up more than half of a caption.".into(),
            Self::NearIdentical => "Half of the captions or more differ from another in only a few words.".into(),
            Self::Gibberish => "Most words of a caption look like random keys.".into(),
            Self::LeftPage => "Half of the items or more were begun straight after leaving the page. That fits asking an AI tool, and also using a dictionary. Tacit cannot tell which.".into(),
            Self::SharedText => "Another worker has two of the same captions, or one long one. That does not tell who copied.".into(),
            Self::AfterFailure => "The last person in this browser failed the questions, or was screened out. It may be the same person, or the next at a shared computer.".into(),
            Self::QuickChoices => format!("Less than {}.{} seconds for each item.", MIN_MILLIS_PER_CHOICE / 1_000, MIN_MILLIS_PER_CHOICE % 1_000 / 100),
            Self::SameChoice => "Every choice is in the same place among its options, and not all are right.".into(),
            Self::AtChance => "No more answers are right than guessing would give. With hard items that happens to honest workers, and to exclude them for it raises the human estimate.".into(),
        }
    }
}

/// Tells whether `count` is half of a batch's `items` or more. In a short batch half would be one or
/// two, which happens to honest workers.
pub fn is_most(count: usize, items: usize) -> bool {
    count > 0 && 2 * count >= items && count >= items.min(3)
}
