//! The pages of a long list.

use leptos::prelude::*;
use tacit_domain::words::grouped;

use super::fields::hidden_fields;
use super::html::Prerender;

/// Which part of a long list is shown.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// Pages are numbered from 1.
    pub page: usize,
    pub per_page: usize,
    pub total: usize,
    /// The list goes on beyond `total`, by an unknown number of rows.
    pub is_open_ended: bool,
}

impl Paging {
    /// Chooses the page that was asked for, or the nearest one that exists.
    pub fn new(asked: Option<usize>, per_page: usize, total: usize) -> Self {
        let first = Self {
            page: 1,
            per_page,
            total,
            is_open_ended: false,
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

    /// Returns this page's part of the whole list.
    pub fn of<T>(self, all: &[T]) -> &[T] {
        all.chunks(self.per_page)
            .nth(self.page - 1)
            .unwrap_or_default()
    }

    fn pages(self) -> usize {
        self.total.div_ceil(self.per_page).max(1)
    }

    /// Renders the ways to the previous, the next and any other page, unless there is only one. `query`
    /// holds the list's other parameters, already escaped.
    pub fn links(self, query: &str) -> Option<AnyView> {
        self.links_at("", query)
    }

    /// Does as [`Self::links`], for a list that may be shown at another address than its own `path`.
    pub fn links_at(self, path: &str, query: &str) -> Option<AnyView> {
        let link = |page: usize, text: &'static str| {
            let separator = if query.is_empty() { "" } else { "&" };
            view! {
                <a class="button" href=format!("{path}?{query}{separator}page={page}")>
                    {text}
                </a>
            }
        };
        let place = if self.is_open_ended {
            format!("Page {}", grouped(self.page))
        } else {
            format!("Page {} of {}", grouped(self.page), grouped(self.pages()))
        };
        let others = form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect();
        let jump = view! {
            <form action=Some(path.to_owned())
                .filter(|path| {
                    !path.is_empty()
                })>
                {hidden_fields(others)}
                <input
                    type="number"
                    name="page"
                    min="1"
                    required
                    aria-label="Page to go to"
                    placeholder="Page"
                /> <button>"Go"</button>
            </form>
        };
        let nav = view! {
            <nav class="paging" aria-label="Pages">
                {(self.page > 1).then(|| link(self.page - 1, "Previous"))}
                <span>{place}</span>
                {(self.page < self.pages()).then(|| link(self.page + 1, "Next"))}
                {(self.pages() > 2 || self.is_open_ended).then(|| jump.prerender())}
            </nav>
        };
        (self.pages() > 1).then(|| nav.prerender())
    }
}
