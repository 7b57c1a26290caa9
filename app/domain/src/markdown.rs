//! Reads researchers' Markdown, in the same way for workers' pages and for a report.

use itertools::Itertools;
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TextMergeStream};

use crate::images::Digest;
use crate::words::is_han_or_kana;

/// Comes before a digest in the address of an example photo.
const PHOTO_PATH: &str = "/photos/";

/// Unicode keeps this code point out of all text, and Markdown takes it for a letter.
const STAND_IN_LETTER: char = '\u{FDD0}';

/// Parses Markdown with tables, and with emphasis that also works without spaces around it.
pub fn events(markdown: &str) -> Vec<Event<'static>> {
    let spaced = with_stand_ins(markdown);
    let restored = |text: CowStr<'_>| text.replace(STAND_IN_LETTER, "").into();
    let events = TextMergeStream::new(Parser::new_ext(&spaced, Options::ENABLE_TABLES));
    events
        .map(|event| match event {
            Event::Text(text) => Event::Text(restored(text)),
            Event::Code(text) => Event::Code(restored(text)),
            Event::Html(text) => Event::Html(restored(text)),
            Event::InlineHtml(text) => Event::InlineHtml(restored(text)),
            other => other.into_static(),
        })
        .collect()
}

/// Returns the photo that an image's address names, if it is one of Tacit's own.
pub fn photo_at(address: &str) -> Option<Digest> {
    address.strip_prefix(PHOTO_PATH)?.parse().ok()
}

/// Writes the Markdown that shows this photo.
pub fn showing(photo: &Digest) -> String {
    format!("![An example photo]({PHOTO_PATH}{photo})")
}

/// Finds an address that is meant for one of Tacit's photos, and has been mistyped or cut short.
pub fn broken_photo_in(markdown: &str) -> Option<String> {
    events(markdown).into_iter().find_map(|event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => {
            let is_broken = dest_url.starts_with(PHOTO_PATH) && photo_at(&dest_url).is_none();
            is_broken.then(|| dest_url.to_string())
        }
        _ => None,
    })
}

/// Lists the photos that a text shows.
pub fn photos_in(markdown: &str) -> Vec<Digest> {
    let photo = |event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => photo_at(&dest_url),
        _ => None,
    };
    events(markdown).into_iter().filter_map(photo).collect()
}

/// The standard ignores asterisks between punctuation and a letter, as in `**「数」**を`, since in
/// English a space would stand there. A letter on the punctuation's side makes them count.
fn with_stand_ins(markdown: &str) -> String {
    let is_unspaced = |c: &char| {
        c.is_alphanumeric() && (is_han_or_kana(*c) || matches!(c, '\u{AC00}'..='\u{D7A3}'))
    };
    let is_punctuation = |c: &char| {
        "()[]\"'`!?.,:;%".contains(*c)
            || !c.is_ascii() && !c.is_alphanumeric() && !c.is_whitespace()
    };
    let mut spaced = String::new();
    let mut rest = markdown.chars().peekable();
    while let Some(next) = rest.next() {
        if next != '*' {
            spaced.push(next);
            continue;
        }
        let asterisks = "*".repeat(1 + rest.peeking_take_while(|&c| c == '*').count());
        let (before, after) = (spaced.chars().next_back(), rest.peek().copied());
        if before.as_ref().is_some_and(is_punctuation) && after.as_ref().is_some_and(is_unspaced) {
            spaced.push(STAND_IN_LETTER);
        }
        spaced.push_str(&asterisks);
        if before.as_ref().is_some_and(is_unspaced) && after.as_ref().is_some_and(is_punctuation) {
            spaced.push(STAND_IN_LETTER);
        }
    }
    spaced
}
