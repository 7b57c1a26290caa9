//! Small pieces of staff pages.

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::images::{Digest, Photo};
use tacit_domain::words::grouped;

use super::chart::swatch;
use super::html::Prerender;
use crate::routes;

/// Renders a state as one coloured word. `tone` is a class of `style/components.css`.
pub fn badge(tone: &'static str, text: impl ToString) -> AnyView {
    view! { <span class=format!("badge {tone}")>{text.to_string()}</span> }.prerender()
}

/// Renders a condition's display name, after the colour and the stripes that it has in the charts.
pub fn condition_label(label: &str, series: usize) -> AnyView {
    // The content security policy forbids an inline style, so the colour is a drawing's.
    view! {
        <span class="condition-label">
            <svg viewBox="0 0 12 12" aria-hidden="true" inner_html=swatch(series)></svg>
            <bdi>{label.to_owned()}</bdi>
        </span>
    }
    .prerender()
}

/// Renders a headline figure, for use inside a `<dl class="stats">`.
pub fn stat(label: &'static str, value: impl Into<String>, detail: impl Into<String>) -> AnyView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd class="value">{value.into()}</dd>
            <dd class="muted">{detail.into()}</dd>
        </div>
    }
    .prerender()
}

/// Renders a name and its value, for use inside a `<dl class="facts">`.
pub fn fact(label: &'static str, value: impl IntoView + 'static) -> AnyView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd>{value.prerender()}</dd>
        </div>
    }
    .prerender()
}

/// Renders a progress bar with its numbers beside it.
pub fn meter(label: &'static str, done: usize, total: usize) -> AnyView {
    view! {
        <span class="meter">
            <progress aria-label=label value=done max=total.max(1)></progress>
            {format!("{} of {}", grouped(done), grouped(total))}
        </span>
    }
    .prerender()
}

/// Renders a date and a time, in UTC.
pub fn moment(at: Timestamp) -> AnyView {
    let text = at.format("%-d %b %Y, %H:%M UTC").to_string();
    view! { <time datetime=at.format("%FT%TZ").to_string()>{text}</time> }.prerender()
}

pub fn photo(photo: &Photo, alt: impl Into<String>) -> AnyView {
    let src = routes::PHOTO.path(&photo.digest);
    view! { <img src=src width=photo.width height=photo.height alt=alt.into() /> }.prerender()
}

/// Renders a photo's small copy. The text around it says what it is.
pub fn thumbnail(photo: &Digest) -> AnyView {
    view! { <img src=routes::THUMBNAIL.path(photo) alt="" loading="lazy" /> }.prerender()
}

/// Renders a few photos in a row, to show what a study or a set is about.
pub fn photo_strip(photos: &[Digest]) -> AnyView {
    view! { <div class="strip">{photos.iter().map(thumbnail).collect_view()}</div> }.prerender()
}

/// Renders a link, a code or some lines with a button that copies them. `what` names them for a
/// screen reader.
pub fn copyable(what: &str, text: impl ToString) -> AnyView {
    let text = text.to_string();
    let text = if text.contains('\n') {
        view! {
            <pre class="copy" tabindex="0">
                {text}
            </pre>
        }
        .prerender()
    } else {
        view! { <code class="copy">{text}</code> }.prerender()
    };
    view! {
        <div class="copyable">
            {text} <button type="button" data-copy aria-label=format!("Copy {what}")>
                "Copy"
            </button>
        </div>
    }
    .prerender()
}

/// Renders a form with one button, which posts one name and value to `action`.
pub fn post_button(
    action: String,
    (name, value): (&'static str, &'static str),
    class: &'static str,
    label: &'static str,
) -> AnyView {
    view! {
        <form method="post" action=action class="inline">
            <button class=class name=name value=value>
                {label}
            </button>
        </form>
    }
    .prerender()
}

/// Says how to fill a page that has nothing to show yet.
#[component]
pub fn Empty(#[prop(into)] title: String, children: Children) -> AnyView {
    view! {
        <section class="card empty">
            <h2>{title}</h2>
            {children()}
        </section>
    }
    .prerender()
}
