//! The turns of a conversation, in LLaVA's layout or in that of chat APIs.

use itertools::Itertools;
use serde_json::Value;

/// A turn says who speaks under one of these keys.
pub const SPEAKER_KEYS: [&str; 2] = ["from", "role"];
/// A turn has what is said under one of these keys.
pub const WORDS_KEYS: [&str; 2] = ["value", "content"];
const MODELS_NAMES: [&str; 2] = ["gpt", "assistant"];
const IMAGE_TOKEN: &str = "<image>";

pub struct Turn<'a> {
    pub speaker: &'a str,
    pub text: String,
}

/// Reads a record's conversation, under whichever key it stands.
pub fn turns(record: &Value) -> Option<Vec<Turn<'_>>> {
    let mut lists = record
        .as_object()?
        .values()
        .filter_map(Value::as_array)
        .filter(|list| !list.is_empty());
    lists.find_map(|list| list.iter().map(turn).collect())
}

/// Returns all that the model says in a list of turns, as one text. Only that is what it learns to say.
pub fn models_words(conversation: &Value) -> Option<String> {
    let mut said = Vec::new();
    for turn in conversation.as_array()? {
        if MODELS_NAMES.contains(&speaker(turn)?) {
            said.extend(parts(words(turn)?).into_iter().flatten());
        }
    }
    Some(said.join("\n").trim_end().into())
}

fn turn(turn: &Value) -> Option<Turn<'_>> {
    let parts = parts(words(turn)?).into_iter();
    Some(Turn {
        speaker: speaker(turn)?,
        text: parts
            .map(|part| part.unwrap_or(IMAGE_TOKEN.into()))
            .join("\n"),
    })
}

fn speaker(turn: &Value) -> Option<&str> {
    SPEAKER_KEYS.iter().find_map(|key| turn.get(key)?.as_str())
}

fn words(turn: &Value) -> Option<&Value> {
    WORDS_KEYS.iter().find_map(|key| turn.get(key))
}

/// Returns the texts of a turn, with `None` where the image stands among them.
fn parts(words: &Value) -> Vec<Option<String>> {
    match words {
        Value::String(text) => vec![Some(text.clone())],
        Value::Number(number) => vec![Some(number.to_string())],
        Value::Array(list) => list.iter().flat_map(parts).collect(),
        _ if words["type"]
            .as_str()
            .is_some_and(|kind| kind.starts_with("image")) =>
        {
            vec![None]
        }
        Value::Object(part) => {
            let text = ["text", "value"]
                .iter()
                .find_map(|key| part.get(*key).filter(|text| text.is_string()));
            text.map(parts).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
