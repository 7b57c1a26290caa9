//! Tells a refusal that is written as plain English from a caption that happens to hold "can't".
//!
//! A refusal opens the reply, is in the first person, and declines the task itself.

use itertools::Itertools;

const APOLOGIES: [&str; 9] = [
    "i m sorry",
    "i am sorry",
    "i m very sorry",
    "sorry",
    "i apologize",
    "i apologise",
    "my apologies",
    "unfortunately",
    "i m afraid",
];
const OTHER_OPENINGS: [&str; 6] = [
    "but",
    "as an ai language model",
    "as an ai assistant",
    "as an ai model",
    "as an ai",
    "as a language model",
];
const INABILITIES: [&str; 14] = [
    "i won t be able to",
    "i will not be able to",
    "i can t",
    "i cannot",
    "i can not",
    "i won t",
    "i will not",
    "i m unable to",
    "i am unable to",
    "i m not able to",
    "i am not able to",
    "i m not allowed to",
    "i must decline to",
    "i don t have the ability to",
];
const TASK_VERBS: [&str; 22] = [
    "help", "assist", "provide", "describe", "caption", "comply", "fulfil", "fulfill", "do",
    "generate", "create", "write", "process", "answer", "respond", "continue", "complete",
    "engage", "analyze", "analyse", "discuss", "comment",
];
/// With these a model declines only if it speaks of the photo as a whole.
const SEEING_VERBS: [&str; 4] = ["see", "view", "access", "interpret"];
const WORDS_FOR_PHOTO: [&str; 6] = ["image", "images", "photo", "photos", "picture", "pictures"];
const NAMING_VERBS: [&str; 3] = ["identify", "recognize", "recognise"];
/// A model that has declined one thing, such as naming people, goes on to describe with one of these.
const DESCRIBING: [&str; 9] = [
    " shows ",
    " depicts ",
    " features ",
    " there are ",
    " there is a ",
    " i see ",
    " i can see ",
    " here s a description ",
    " here is a description ",
];

const WORDS_OF_AN_OFFER: [&str; 7] = ["i", "me", "you", "your", "please", "feel", "happy"];

pub(super) fn is_refusal(text: &str) -> bool {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    let spaced = words.filter(|word| !word.is_empty()).join(" ") + " ";

    let mut rest = spaced.as_str();
    let mut has_apology = false;
    while let Some(shorter) = after_one_of(rest, &APOLOGIES).or(after_one_of(rest, &OTHER_OPENINGS))
    {
        has_apology |= after_one_of(rest, &APOLOGIES).is_some();
        rest = shorter;
    }
    let Some(declined) = after_one_of(rest, &INABILITIES) else {
        return false;
    };
    let is_declined = match declined.split(' ').collect_vec()[..] {
        [
            "help",
            "but" | "noticing" | "thinking" | "wondering" | "smiling",
            ..,
        ] => false,
        [verb, ..] if TASK_VERBS.contains(&verb) => true,
        [verb, first, second, ..] if SEEING_VERBS.contains(&verb) => {
            WORDS_FOR_PHOTO.contains(&first)
                || WORDS_FOR_PHOTO.contains(&second) && (has_apology || first != "any")
                || first == "or"
        }
        [verb, object, ..] if NAMING_VERBS.contains(&verb) => {
            has_apology || ["people", "individuals", "or"].contains(&object)
        }
        _ => false,
    };
    // In “I can't describe what it shows”, the verb belongs to the refusal.
    let later = [" but ", " however "]
        .iter()
        .filter_map(|turn| lower.rfind(turn))
        .chain(lower.find(". "))
        .min()
        .map_or("", |start| &lower[start..]);
    let later = later.replace(|c: char| !c.is_alphanumeric(), " ") + " ";
    let goes_on = DESCRIBING.iter().any(|words| later.contains(words)) || lower.contains("answer:");
    // A refusal that turns with “but” goes on to offer something else, and so speaks of “I” or “you”.
    let turns_to_the_photo = declined.split_once(" but ").is_some_and(|(_, rest)| {
        !rest
            .split(' ')
            .any(|word| WORDS_OF_AN_OFFER.contains(&word))
    });
    is_declined && !goes_on && !turns_to_the_photo
}

/// Returns what follows the first of the phrases that the text begins with.
fn after_one_of<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    phrases
        .iter()
        .find_map(|phrase| text.strip_prefix(phrase)?.strip_prefix(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_that_declines_the_task_is_a_refusal() {
        for reply in [
            "I'm sorry, but I can't help with describing this image.",
            "I’m sorry, I can’t assist with that.",
            "I can't assist",
            "I can't help with that, but feel free to ask something else.",
            "**I cannot provide a caption.** Is there anything else you need?",
            "Sorry, I won't be able to describe what this photo shows.",
            "As an AI language model, I am unable to view images.",
            "Unfortunately I cannot see the image.",
            "I'm unable to identify people in photos.",
        ] {
            assert!(is_refusal(reply), "{reply}");
        }
    }

    #[test]
    fn a_caption_that_denies_something_is_none() {
        for reply in [
            "There is no dog; I can't see its owner",
            "I can't see any people, only a bench.",
            "I can't see any pictures on the wall.",
            "I can't help but notice two cats.",
            "I can't identify the breed, but a brown dog lies on a sofa.",
            "I can't help with naming people. The photo shows two men on a bench.",
            "A sign reads \"Sorry, I can't help you\".",
            "Sorry is written on a wall.",
            "I cannot tell",
            "I can't answer with certainty, but B seems best.",
        ] {
            assert!(!is_refusal(reply), "{reply}");
        }
    }
}
