//! A caption with its keywords marked.

use tacit_domain::segment::Segment;

use super::html::escaped;

/// Returns the caption as HTML, with each keyword in a `<mark>`.
pub fn marked(caption: &[Segment]) -> String {
    let segment = |Segment { text, is_keyword }: &Segment| {
        if *is_keyword {
            format!("<mark>{}</mark>", escaped(text))
        } else {
            escaped(text)
        }
    };
    caption.iter().map(segment).collect()
}
