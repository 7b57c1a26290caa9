//! The caption browser, and one photo's captions side by side.

use leptos::prelude::*;
use tacit_domain::results::caption::{Caption, Hit, MAX_FOUND, Search};
use tacit_domain::review::console::Queue;
use tacit_domain::review::label::Verdict;
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Finder;
use tacit_domain::words::{count_words, plural};

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::marked::marked;
use crate::components::parts::{self, Empty, Paging, badge, moment};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct Captions {
    pub study: Study,
    pub finder: Finder,
    pub conditions: Vec<String>,
    pub captions: Vec<Caption>,
}

impl Captions {
    /// Lists one page of the captions that match the search. `query` is that search, already
    /// escaped.
    pub fn list(self, frame: &Frame, search: &Search, query: &str, paging: Paging) -> Page {
        let item = |caption: &Caption| {
            view! {
                <li class="card">
                    <a
                        href=routes::PHOTO_CAPTIONS
                            .path(&self.study.settings.slug, caption.image_id)
                        title="Compare the conditions on this photo"
                    >
                        <img
                            src=routes::THUMBNAIL.path(&caption.image.photo.digest)
                            alt=caption.image.name.clone()
                            loading="lazy"
                        />
                    </a>
                    <div>
                        <strong>{frame.condition(&caption.condition)}</strong>
                        {self.caption(caption)}
                    </div>
                </li>
            }
        };
        let list = if self.captions.is_empty() {
            view! {
                <Empty title="No captions here">
                    <p>"Counted and imported captions appear here, if they match the filters."</p>
                </Empty>
            }
            .prerender()
        } else {
            let first = if paging.total == MAX_FOUND {
                "The first "
            } else {
                ""
            };
            view! {
                <p class="muted">
                    {format!(
                        "{first}{}. Choose a photo to see it under every condition.",
                        plural(paging.total, "caption"),
                    )}
                </p>
                <ol class="captions found">{self.captions.iter().map(item).collect_view()}</ol>
            }
            .prerender()
        };
        frame.study_page(
            &self.study,
            Tab::Captions,
            (self.filters(frame, search), list, paging.links(query)).prerender(),
        )
    }

    /// Shows one photo with a column for each condition. All the captions must be of that photo,
    /// and there must be at least one.
    pub fn side_by_side(self, frame: &Frame) -> Page {
        let image = &self.captions[0].image;
        let column = |name: &String| {
            let captions: Vec<_> = self
                .captions
                .iter()
                .filter(|caption| caption.condition == *name)
                .map(|caption| self.caption(caption))
                .collect();
            let none = captions
                .is_empty()
                .then(|| view! { <p class="muted">"No caption yet."</p> });
            view! {
                <section class="card">
                    <h2>{frame.condition(name)}</h2>
                    {captions}
                    {none}
                </section>
            }
        };
        let credit: Vec<_> = [
            Some(image.name.clone()),
            image.licence.clone(),
            image.source.clone(),
        ]
        .into_iter()
        .flatten()
        .collect();
        let body = view! {
            <div class="compared">
                <div class="photo">{parts::photo(&image.photo, &image.name)}</div>
                <p class="hint">{credit.join(" · ")}</p>
                <div class="side-by-side">{self.conditions.iter().map(column).collect_view()}</div>
            </div>
        };
        frame.study_page(&self.study, Tab::Captions, body.prerender())
    }

    fn filters(&self, frame: &Frame, search: &Search) -> AnyView {
        let select =
            |name: &'static str, label: &'static str, value: &str, choices: Vec<String>| {
                Field::new(name, label)
                    .value(value)
                    .choice(Some("any"), choices)
            };
        let types = &self.finder.lexicon.types;
        let labels = ["true", "false", "unsure", Search::UNLABELLED];
        view! {
            <form class="filters" role="search">
                {Field::new("text", "Text or file name").value(&search.text).input("search", "off")}
                {Field::new("condition", "Condition")
                    .value(&search.condition)
                    .select(frame.condition_options("any"))}
                {select(
                    "type",
                    "Type",
                    &search.type_name,
                    types.iter().map(|reasoning_type| reasoning_type.name.to_string()).collect(),
                )}
                {select(
                    "keyword",
                    "Keyword",
                    &search.keyword,
                    types
                        .iter()
                        .flat_map(|reasoning_type| reasoning_type.keywords.clone())
                        .collect(),
                )}
                {select("label", "Label", &search.label, labels.map(String::from).into())}
                <button>"Search"</button>
            </form>
        }
        .prerender()
    }

    /// Renders a caption with its keywords marked, its author and its hits.
    fn caption(&self, caption: &Caption) -> AnyView {
        let author = match caption.submission {
            Some(id) => view! {
                <a href=routes::SUBMISSION
                    .path(&self.study.settings.slug, id)>{caption.author.pseudonym()}</a>
            }
            .prerender(),
            None if caption.model.is_some() => {
                let model = caption.model.as_deref().unwrap_or_default();
                let mark = if caption.breaks_length_rule {
                    ", outside the length rule"
                } else {
                    ""
                };
                format!("by the model {model}{mark}").prerender()
            }
            None => format!(
                "imported {}",
                caption.author.pseudonym().unwrap_or_default()
            )
            .prerender(),
        };
        view! {
            <p
                class="caption"
                dir="auto"
                translate="no"
                inner_html=marked(&self.finder.mark(&caption.text, None))
            ></p>
            <p class="hint">
                {format!("#{} · {} · ", caption.id, plural(count_words(&caption.text), "word"))}
                {author}
            </p>
            {caption.hits.iter().map(|hit| self.hit(hit)).collect_view()}
        }
        .prerender()
    }

    /// Renders a hit's verdict, with its labels folded away.
    fn hit(&self, hit: &Hit) -> AnyView {
        let tone = match hit.verdict {
            Some(Verdict::True) => "good",
            Some(Verdict::False) => "bad",
            Some(Verdict::Unsure) => "warn",
            None => "plain",
        };
        let verdict = hit.verdict.map_or(Search::UNLABELLED, Into::into);
        let history = hit.history.iter().map(|past| {
            let text = format!(
                " · {}{}",
                past.label,
                if past.holds { "" } else { " (no longer holds)" }
            );
            view! { <p class="hint">{moment(past.made_at)}{text}</p> }
        });
        let ruling_url = format!(
            "{}&hit={}",
            routes::queue(&self.study.settings.slug, Queue::Disputed),
            hit.id
        );
        view! {
            <details class="hit">
                <summary>{badge(tone, format!("{}: {verdict}", hit.type_name))}</summary>
                {history.collect_view()}
                <p class="hint">
                    <a href=ruling_url>"Rule on this hit"</a>
                </p>
            </details>
        }
        .prerender()
    }
}
