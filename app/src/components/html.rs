//! Helpers for the parts of a page that are HTML strings.
//!
//! A translator replaces the text nodes of a page, so an island that kept hold of one would go on
//! updating a node that nobody sees. Islands therefore replace the whole content of an element.

use leptos::prelude::*;
use leptos::tachys::html::InertElement;

/// Makes text safe between tags, and in an attribute with double quotes.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}

/// Gives views that only the server renders one common type, and keeps them cheap to compile.
///
/// Use this in place of Leptos's `into_any`, which compiles the code to stream, build, rebuild and
/// hydrate every element of the view. Pages need none of that. Two kinds of view still need
/// `into_any`: one inside an island, and one onto which attributes are spread afterwards.
pub trait Prerender {
    /// Renders the view to HTML now, and returns a view that holds that HTML.
    fn prerender(self) -> AnyView;
}

impl<V: RenderHtml> Prerender for V {
    fn prerender(self) -> AnyView {
        InertElement::new(self.to_html()).into_any()
    }
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::*;

    #[test]
    fn a_prerendered_view_escapes_its_text_exactly_once() {
        let typed = String::from("<b>&\"");
        let inner = view! { <p title=typed.clone()>{typed.clone()}</p> }.prerender();
        let outer = view! { <div>{inner}</div> }.prerender();
        assert_eq!(
            outer.to_html(),
            r#"<div><p title="&lt;b&gt;&amp;&quot;">&lt;b&gt;&amp;"</p></div>"#
        );
    }
}
