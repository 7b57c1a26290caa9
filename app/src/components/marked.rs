//! A caption with its keywords marked.

use leptos::prelude::*;

use crate::domain::review::Segment;

pub fn marked(caption: Vec<Segment>) -> AnyView {
    let segment = |Segment { text, is_keyword }| {
        if is_keyword { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() }
    };
    caption.into_iter().map(segment).collect_view().into_any()
}
