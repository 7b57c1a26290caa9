//! For the parts of a page that are written as HTML strings.
//!
//! A translator replaces the text nodes of a page, so an island that kept hold of one would go on
//! updating a node that nobody sees. Islands therefore replace the whole content of an element.

/// Makes text safe between tags. It is not enough for an attribute.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
