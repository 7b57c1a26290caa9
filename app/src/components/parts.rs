//! Small pieces of staff pages.

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::images::Photo;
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

/// Which part of a long list is shown.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// Pages are numbered from 1.
    pub page: usize,
    pub per_page: usize,
    pub total: usize,
}

impl Paging {
    /// Chooses the page that was asked for, or the nearest one that exists.
    pub fn new(asked: Option<usize>, per_page: usize, total: usize) -> Self {
        let first = Self {
            page: 1,
            per_page,
            total,
        };
        Self {
            page: asked.unwrap_or(1).clamp(1, first.pages()),
            ..first
        }
    }

    /// Returns the indices of the rows on this page.
    pub fn rows(self) -> std::ops::Range<usize> {
        (self.page - 1) * self.per_page..self.page * self.per_page
    }

    fn pages(self) -> usize {
        self.total.div_ceil(self.per_page).max(1)
    }

    /// Renders the links to the previous and the next page, unless there is only one. `query` holds
    /// the list's other parameters, already escaped.
    pub fn links(self, query: &str) -> Option<AnyView> {
        let link = |page: usize, text: &'static str| {
            let href = format!(
                "?{query}{}page={page}",
                if query.is_empty() { "" } else { "&" }
            );
            view! {
                <a class="button" href=href>
                    {text}
                </a>
            }
        };
        let nav = view! {
            <nav class="paging" aria-label="Pages">
                {(self.page > 1).then(|| link(self.page - 1, "Previous"))}
                <span>{format!("Page {} of {}", grouped(self.page), grouped(self.pages()))}</span>
                {(self.page < self.pages()).then(|| link(self.page + 1, "Next"))}
            </nav>
        };
        (self.pages() > 1).then(|| nav.prerender())
    }
}
