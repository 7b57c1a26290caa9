//! A caption with its keywords marked.

use super::html::escaped;
use crate::domain::review::Segment;

/// Returns HTML.
pub fn marked(caption: &[Segment]) -> String {
    let segment = |Segment { text, is_keyword }: &Segment| {
        if *is_keyword { format!("<mark>{}</mark>", escaped(text)) } else { escaped(text) }
    };
    caption.iter().map(segment).collect()
}
