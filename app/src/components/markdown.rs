//! Researchers' Markdown, rendered so that it cannot run a script or load from another host.

use leptos::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};
use tacit_domain::language::grouped_numbers;

use super::html::Prerender;

#[component]
pub fn Markdown(text: String) -> AnyView {
    view! { <div class="prose" dir="auto" inner_html=to_html(&text)></div> }.prerender()
}

/// Renders Markdown as safe HTML: raw HTML becomes text, and unsafe links and any images but Tacit's own
/// photos are dropped.
pub fn to_html(markdown: &str) -> String {
    let mut link_is_kept = false;
    let mut images_are_kept = Vec::new();
    let events = tacit_domain::markdown::events(markdown)
        .into_iter()
        .filter_map(|event| match event {
            Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            // An image that is dropped leaves its alternative text.
            Event::Start(Tag::Image { ref dest_url, .. }) => {
                let is_kept = tacit_domain::markdown::photo_at(dest_url).is_some();
                images_are_kept.push(is_kept);
                is_kept.then_some(event)
            }
            Event::End(TagEnd::Image) => images_are_kept.pop()?.then_some(event),
            Event::Start(Tag::Link {
                link_type,
                ref dest_url,
                ..
            }) => {
                link_is_kept =
                    link_type == pulldown_cmark::LinkType::Email || has_safe_scheme(dest_url);
                link_is_kept.then_some(event)
            }
            Event::End(TagEnd::Link) => link_is_kept.then_some(event),
            // The page has its own top heading.
            Event::Start(Tag::Heading {
                level: HeadingLevel::H1,
                id,
                classes,
                attrs,
            }) => Some(Event::Start(Tag::Heading {
                level: HeadingLevel::H2,
                id,
                classes,
                attrs,
            })),
            Event::End(TagEnd::Heading(HeadingLevel::H1)) => {
                Some(Event::End(TagEnd::Heading(HeadingLevel::H2)))
            }
            // Alignment would need an inline style, which the content security policy forbids.
            Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
            other => Some(other),
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.flat_map(with_numbers_left_to_right));
    html
}

/// Marks up the grouped numbers of a text, so that they keep their order in any script. Unicode's
/// control characters would be copied along with a telephone number.
fn with_numbers_left_to_right(event: Event<'static>) -> Vec<Event<'static>> {
    let Event::Text(text) = event else {
        return vec![event];
    };
    let part = |from: usize, to: usize| Event::Text(text[from..to].to_owned().into());
    let mut events = Vec::new();
    let mut copied = 0;
    for number in grouped_numbers(&text) {
        events.extend([
            part(copied, number.start),
            Event::InlineHtml(r#"<bdo dir="ltr">"#.into()),
            part(number.start, number.end),
            Event::InlineHtml("</bdo>".into()),
        ]);
        copied = number.end;
    }
    events.push(part(copied, text.len()));
    events
}

fn has_safe_scheme(url: &str) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    ["https", "http", "mailto"]
        .iter()
        .any(|safe| scheme.eq_ignore_ascii_case(safe))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formatting_and_plain_links_get_through() {
        for (markdown, html) in [
            (
                "**a** <b>b</b>",
                "<p><strong>a</strong> &lt;b&gt;b&lt;/b&gt;</p>",
            ),
            (
                "<script>x</script>",
                "<p>&lt;script&gt;x&lt;/script&gt;</p>",
            ),
            ("[a](javascript:x)", "<p>a</p>"),
            (
                "[a](https://example.org)",
                "<p><a href=\"https://example.org\">a</a></p>",
            ),
            ("![a](https://example.org/a.png)", "<p>a</p>"),
            ("![a](/photos/../admin)", "<p>a</p>"),
            ("# a", "<h2>a</h2>"),
            (
                "必ず**「ものの数」**を",
                "<p>必ず<strong>「ものの数」</strong>を</p>",
            ),
            (
                "**(수)**를、**数**を",
                "<p><strong>(수)</strong>를、<strong>数</strong>を</p>",
            ),
            ("`「*を` \\*を 2*(3)", "<p><code>「*を</code> *を 2*(3)</p>"),
        ] {
            assert_eq!(to_html(markdown).trim(), html);
        }
    }
}
