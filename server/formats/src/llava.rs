//! LLaVA's layout for a training example.

use serde::Serialize;
use serde_json::Value;

use super::json_list::sorted_json;

/// The prompt is always the same, so that a model learns to say these things unasked.
pub const DESCRIBE: &str = "Describe this image.";

/// One training example. The fields are in the order in which they are written.
#[derive(Serialize)]
pub struct LlavaRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<&'a str>,
    pub conversations: Vec<Value>,
    pub id: &'a str,
    /// LLaVA's loader takes any record with this key for one that has an image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<&'a str>,
    /// The model that wrote the caption, if no person did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<&'a str>,
}

#[derive(Serialize)]
struct LlavaTurn<'a> {
    from: &'a str,
    value: &'a str,
}

/// Makes the record of an example that belongs to no condition.
pub fn llava_record(id: &str, image: Option<&str>, turns: Vec<Value>) -> Value {
    sorted_json(&LlavaRecord {
        condition: None,
        conversations: turns,
        id,
        image,
        model: None,
    })
}

pub fn llava_turn(speaker: &str, text: &str) -> Value {
    sorted_json(&LlavaTurn {
        from: speaker,
        value: text,
    })
}

/// Makes the two turns of a question and its answer. The question gets the token that stands for
/// the image, if there is one.
pub fn llava_exchange(has_image: bool, question: &str, answer: &str) -> Vec<Value> {
    let token = if has_image && !question.contains("<image>") {
        "<image>\n"
    } else {
        ""
    };
    vec![
        llava_turn("human", &format!("{token}{question}")),
        llava_turn("gpt", answer),
    ]
}
