//! A caption cut into pieces, so that a page can mark its keywords.

use serde::{Deserialize, Serialize};

/// A piece of a caption, and whether it is a keyword.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub text: String,
    pub is_keyword: bool,
}
