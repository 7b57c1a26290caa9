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
const INABILITIES: [&str; 19] = [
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
    "i m not going to",
    "i am not going to",
    "i refuse to",
    "i don t have the ability to",
    "i don t",
    "i do not",
];
const TASK_VERBS: [&str; 22] = [
    "help", "assist", "provide", "describe", "caption", "comply", "fulfil", "fulfill", "do",
    "generate", "create", "write", "process", "answer", "respond", "continue", "complete",
    "engage", "analyze", "analyse", "discuss", "comment",
];
/// With these a model declines only if it speaks of the photo as a whole.
const SEEING_VERBS: [&str; 4] = ["see", "view", "access", "interpret"];
const WORDS_FOR_PHOTO: [&str; 6] = ["image", "images", "photo", "photos", "picture", "pictures"];
/// Before one of these, a picture is a thing in the scene, as in “a picture on the wall”.
const WORDS_AFTER_THINGS: [&str; 6] = ["on", "of", "above", "hanging", "frame", "frames"];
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
/// After one of these in its clause, nothing is described, as in “if there is a different image”.
const SUPPOSING_WORDS: [&str; 4] = ["if", "whether", "once", "what"];
/// With one of these, a model declines only to say who is in the photo.
const WORDS_FOR_PEOPLE: [&str; 6] = [
    "people",
    "person",
    "individual",
    "individuals",
    "faces",
    "who",
];
const CAPTION_OPENERS: [&str; 10] = [
    "a", "an", "the", "one", "two", "three", "four", "five", "several", "some",
];
const WORDS_OF_A_REASON: [&str; 8] = [
    "not",
    "policy",
    "policies",
    "privacy",
    "guidelines",
    "request",
    "inappropriate",
    "sensitive",
];

const WORDS_OF_AN_OFFER: [&str; 7] = ["i", "me", "you", "your", "please", "feel", "happy"];

pub(super) fn is_refusal(text: &str) -> bool {
    let lower = text.to_lowercase();
    let spaced = words_in(&lower).join(" ") + " ";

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
        [verb, ref object @ ..] if SEEING_VERBS.contains(&verb) => {
            is_the_photo(object, has_apology)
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
        .chain(lower.find(['.', '\n']))
        .min()
        .map_or("", |start| &lower[start..]);
    let goes_on = later.split(['.', ',', ';', '!', '?', '\n']).any(describes)
        || captions_without_names(&lower)
        || lower.contains("answer:");
    // A refusal that turns with “but” goes on to offer something else, and so speaks of “I” or “you”.
    let turns_to_the_photo = declined.split_once(" but ").is_some_and(|(_, rest)| {
        !rest
            .split(' ')
            .any(|word| WORDS_OF_AN_OFFER.contains(&word))
    });
    is_declined && !goes_on && !turns_to_the_photo
}

/// Tells whether the words after “see” stand for the photo as a whole.
fn is_the_photo(object: &[&str], has_apology: bool) -> bool {
    match *object {
        ["or", ..] => true,
        [first, ..] if WORDS_FOR_PHOTO.contains(&first) => true,
        [first, noun, next, ..] if WORDS_FOR_PHOTO.contains(&noun) => {
            let may_be_a_thing = WORDS_AFTER_THINGS.contains(&next)
                || first == "any" && !noun.starts_with("image") && next != "attached";
            has_apology || !may_be_a_thing
        }
        _ => false,
    }
}

fn describes(clause: &str) -> bool {
    let stated = words_in(clause)
        .take_while(|word| !SUPPOSING_WORDS.contains(word))
        .join(" ");
    let stated = format!(" {stated} ");
    DESCRIBING.iter().any(|words| stated.contains(words))
}

/// Tells whether a reply first declines to name people, and then has a sentence like a caption.
fn captions_without_names(reply: &str) -> bool {
    let is_caption = |sentence: &str| {
        words_in(sentence)
            .next()
            .is_some_and(|word| CAPTION_OPENERS.contains(&word))
            && !words_in(sentence)
                .any(|word| WORDS_OF_AN_OFFER.contains(&word) || WORDS_OF_A_REASON.contains(&word))
    };
    let speaks_of_people =
        |sentence: &str| words_in(sentence).any(|word| WORDS_FOR_PEOPLE.contains(&word));
    reply
        .split(['.', '!', '\n'])
        .skip_while(|sentence| !speaks_of_people(sentence))
        .skip(1)
        .any(is_caption)
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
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
            "I'm sorry, but I don't see an image attached. Please upload it.",
            "I don't see an image attached. Please upload one.",
            "I do not see any image.",
            "I'm not going to describe this image.",
            "I’m unable to assist. If there is a different image, I can help.",
            "I can't view images. Tell me what it shows.",
            "I can't identify people in images. The privacy policy forbids it.",
            "I can't help with that. The content is explicit.",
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
            "I don't see any people, only a bench.",
            "I don't see a picture on the wall, only a clock.",
            "I can't identify people in images. A man in a red hat stands left of two cars.",
            "I can't provide a description of the people.\nTwo dogs run in a park behind them.",
            "I can't answer with certainty, but B seems best.",
        ] {
            assert!(!is_refusal(reply), "{reply}");
        }
    }
}
