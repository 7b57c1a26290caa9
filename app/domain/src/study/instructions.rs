//! The paper's instruction sets.
//!
//! The instructions are adapted: they ask for what the originals ask for, in other sentences, and
//! keep the phrases that the experiment turns on.

use strum::VariantArray;

use super::Input;

const COCO: &str = "\
Write a description that covers all the **important parts** of the scene.

- Do not open with “There is”.
- Do not give unimportant details.
- Do not describe what may have happened in the **future or past**.
- Do not write what a person might say.
- Do not give people proper names.";

const LLAVA: &str = "\
Write a description of the photo that covers:

- the types of objects, and the **object counts**
- the actions taking place
- the locations of objects, and the **relative positions between objects**
- background knowledge about what is shown
- the events in the image

Do not mention anything unless you are sure that it is in the image, or sure that it is absent.";

const PIXMO: &str = "\
Write a description of the photo that answers these questions:

1. What is your first impression of it?
2. Which **objects and their counts** can you give?
3. If there is any text, what does it say?
4. What can you say about the **positions of the objects**?
5. Which subtle details do you notice?
6. What does the background hold?
7. How would you describe its style and colour?";

const OURS: &str = "\
Write a description of the photo that answers these questions:

1. Which **objects and their counts** can you give?
2. What can you say about their **positions and relative positions**?
3. What definitely happened **before or after** the picture was taken?
4. What is **definitely not true** of the picture?";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum InstructionPreset {
    Coco,
    Llava,
    Pixmo,
    Ours,
}

impl InstructionPreset {
    pub fn instructions(self) -> &'static str {
        match self {
            Self::Coco => COCO,
            Self::Llava => LLAVA,
            Self::Pixmo => PIXMO,
            Self::Ours => OURS,
        }
    }

    /// Returns the instructions for workers who type, or for those who speak.
    pub fn instructions_for(self, input: Input) -> String {
        let typed = self.instructions();
        match input {
            Input::Typing => typed.into(),
            Input::Speech => typed
                .replace("Write a description", "Give a spoken description")
                .replace("Do not write", "Do not report"),
        }
    }

    /// Returns the preset that has these instructions, for either input.
    pub fn worded_as(instructions: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|preset| {
            Input::VARIANTS
                .iter()
                .any(|&input| preset.instructions_for(input) == instructions)
        })
    }

    /// Says where a condition's instructions came from, for pages and exports.
    pub fn origin(preset: Option<Self>) -> String {
        preset.map_or_else(
            || "own instructions".into(),
            |preset| format!("adapted from {}", preset.source()),
        )
    }

    fn source(self) -> &'static str {
        match self {
            Self::Coco => "COCO",
            Self::Llava => "LLaVA-1.5",
            Self::Pixmo => "PixMo",
            Self::Ours => "the paper",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_presets_keep_the_phrases_that_the_experiment_turns_on() {
        for (instructions, phrases) in [
            (COCO, &["important parts", "There is", "future or past"][..]),
            (
                LLAVA,
                &["object counts", "relative positions between objects"],
            ),
            (
                PIXMO,
                &["objects and their counts", "positions of the objects"],
            ),
            (
                OURS,
                &[
                    "objects and their counts",
                    "positions and relative positions",
                ],
            ),
            (OURS, &["before or after", "definitely not true"]),
        ] {
            for phrase in phrases {
                assert!(instructions.contains(phrase), "{phrase:?} is missing");
            }
        }
    }
}
