//! A caption cut into pieces, so that a page can mark its keywords.

use serde::{Deserialize, Serialize};

/// A piece of a caption, and whether it is a keyword.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub text: String,
    pub is_keyword: bool,
}

/// Shortens the stretches between the keywords to the few words beside them.
pub fn around_keywords(caption: &[Segment]) -> Vec<Segment> {
    const WORDS_KEPT: usize = 4;
    let shortened = |(place, segment): (usize, &Segment)| {
        let words: Vec<_> = segment.text.split(' ').collect();
        let kept_first = if place == 0 { 0 } else { WORDS_KEPT };
        let kept_last = if place + 1 == caption.len() {
            0
        } else {
            WORDS_KEPT
        };
        if segment.is_keyword || words.len() <= kept_first + kept_last + 1 {
            return segment.clone();
        }
        let text = [
            &words[..kept_first],
            &["…"],
            &words[words.len() - kept_last..],
        ]
        .concat()
        .join(" ");
        Segment {
            text,
            is_keyword: false,
        }
    };
    caption.iter().enumerate().map(shortened).collect()
}
