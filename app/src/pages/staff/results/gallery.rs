//! A study's photos with their captions, to filter and sort.

use std::collections::HashSet;

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::checks::check::CheckOutcome;
use tacit_domain::checks::check::conclude;
use tacit_domain::collect::signals::Signal;
use tacit_domain::id::ImageId;
use tacit_domain::results::caption::Caption;
use tacit_domain::results::gallery::{Found, MAX_PAGES, Order, Search, Tile};
use tacit_domain::study::Study;
use tacit_domain::study::lexicon::Finder;
use tacit_domain::tags::Tag;
use tacit_domain::words::{plural, truncate};

use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::marked::marked;
use crate::components::notice::refusal;
use crate::components::paging::Paging;
use crate::components::parts::{Empty, thumbnail};
use crate::components::shell::Page;
use crate::pages::staff::checks::form::outcome_badge;
use crate::pages::staff::frame::{Frame, Tab};
use crate::pages::staff::images::tag_field;
use crate::routes;

pub struct Gallery {
    pub study: Study,
    pub finder: Finder,
    pub search: Search,
    pub found: Found,
    pub paging: Paging,
    /// The first caption of each tile on this page.
    pub captions: Vec<Caption>,
    pub signals: Vec<Signal>,
    pub tags: Vec<Tag>,
    pub error: Option<String>,
}

/// Returns the address of a photo's page, from which the keys go on through this search.
pub fn photo_url(study: &Study, search: &Search, image: ImageId, place: usize) -> String {
    let mut parameters = search.parameters();
    parameters.push(("at", place.to_string()));
    format!(
        "{}?{}",
        routes::PHOTO_CAPTIONS.path(&study.settings.slug, image),
        routes::query(parameters)
    )
}

impl Gallery {
    pub fn page(self, frame: &Frame) -> Page {
        let places = self.paging.rows();
        let tiles = places.zip(self.paging.of(&self.found.tiles));
        let tiles: Vec<_> = tiles
            .filter_map(|(place, tile)| self.tile(frame, place, tile))
            .collect();
        let parameters = self.search.parameters();
        let list = if tiles.is_empty() {
            let advice = if parameters.is_empty() {
                "Each photo appears here once a caption of it is finished or imported."
            } else {
                "No caption passes these filters."
            };
            view! {
                <Empty title="No captions here">
                    <p>{advice}</p>
                </Empty>
            }
            .prerender()
        } else {
            view! { <ul class="tiles">{tiles}</ul> }.prerender()
        };
        let is_cut_off = self.paging.page == MAX_PAGES && !self.found.is_complete;
        let body = view! {
            {refusal(self.error.clone())}
            {self.filters(frame)}
            {list}
            {is_cut_off
                .then(|| {
                    view! {
                        <p class="notice info">
                            "The gallery ends here. Use a filter to see the rest."
                        </p>
                    }
                })}
            {self.paging.links(&routes::query(parameters))}
        };
        frame.study_page(&self.study, Tab::Captions, body.prerender())
    }

    fn tile(&self, frame: &Frame, place: usize, tile: &Tile) -> Option<AnyView> {
        /// A tile has room for less, and the style sheet cuts off the rest.
        const EXCERPT_CHARS: usize = 300;
        let caption = self
            .captions
            .iter()
            .find(|caption| caption.id == tile.first_caption)?;
        let about = match tile.captions {
            1 if frame.outline.conditions.len() > 1 => frame.condition(&caption.condition),
            1 => plural(caption.words, "word").prerender(),
            count => plural(count, "caption").prerender(),
        };
        let outcome = conclude(&caption.checks)
            .map(|known| known.outcome)
            .filter(|_| tile.captions == 1);
        let excerpt = truncate(&caption.text, EXCERPT_CHARS);
        let view = view! {
            <li>
                <a
                    href=photo_url(&self.study, &self.search, tile.image, place)
                    title=format!("{}\n{excerpt}", caption.image.name)
                >
                    {thumbnail(&caption.image.photo.digest)}
                    <span class="on-photo">{about}{outcome.map(outcome_badge)}</span>
                    <span
                        class="caption"
                        dir="auto"
                        translate="no"
                        inner_html=marked(&self.finder.mark(excerpt, None))
                    ></span>
                </a>
            </li>
        };
        Some(view.prerender())
    }

    fn count(&self) -> Option<String> {
        let tiles = &self.found.tiles;
        let photos: HashSet<_> = tiles.iter().map(|tile| tile.image).collect();
        let captions = tiles.iter().map(|tile| tile.captions).sum();
        (self.found.is_complete && !tiles.is_empty()).then(|| {
            format!(
                "{} of {}",
                plural(captions, "caption"),
                plural(photos.len(), "photo")
            )
        })
    }

    fn filters(&self, frame: &Frame) -> AnyView {
        let search = &self.search;
        let types = &self.finder.lexicon.types;
        let any = |name, label, value: &str, choices: Vec<String>| {
            (!choices.is_empty()).then(|| {
                Field::new(name, label)
                    .value(value)
                    .choice(Some("any"), choices)
            })
        };
        let condition = (frame.outline.conditions.len() > 1).then(|| {
            Field::new("condition", "Condition")
                .value(&search.condition)
                .select(frame.condition_options("any"))
        });
        let labels = if types.is_empty() {
            Vec::new()
        } else {
            Search::LABELS.map(String::from).into()
        };
        let outcomes = CheckOutcome::VARIANTS
            .iter()
            .filter(|_| frame.outline.has_checks);
        let mut orders = Order::VARIANTS.to_vec();
        orders.retain(|&order| order != Order::Condition || condition.is_some());
        let orders = orders
            .into_iter()
            .map(|order| (<&str>::from(order).into(), order.label().into()));
        view! {
            <form class="filters gallery-filters" role="search">
                {Field::new("text", "Text or file name").value(&search.text).input("search", "off")}
                {condition}
                {Field::new("worker", "Worker").value(&search.worker).input("search", "off")}
                {any(
                    "type",
                    "Type",
                    &search.type_name,
                    types.iter().map(|one| one.name.to_string()).collect(),
                )}
                {any("label", "Label", &search.label, labels)}
                {any(
                    "check",
                    "Check",
                    search.check.map_or("", Into::into),
                    outcomes.map(ToString::to_string).collect(),
                )}
                {tag_field(&self.tags, search.tag.as_ref())}
                {Field::new("order", "Order").value(<&str>::from(search.order)).select(orders)}
                <button>"Search"</button>
                <div class="below-filters">
                    {self.further_filters()} <span class="muted">{self.count()}</span>
                </div>
            </form>
        }
        .prerender()
    }

    fn further_filters(&self) -> AnyView {
        let search = &self.search;
        let types = self.finder.lexicon.types.iter();
        let of_chosen_type =
            types.filter(|one| search.type_name.is_empty() || one.name == *search.type_name);
        let mut keywords: Vec<_> = of_chosen_type
            .flat_map(|one| one.keywords.clone())
            .collect();
        if !search.keyword.is_empty() && !keywords.contains(&search.keyword) {
            keywords.push(search.keyword.clone());
        }
        let keyword = (!keywords.is_empty()).then(|| {
            Field::new("keyword", "Keyword")
                .value(&search.keyword)
                .choice(Some("any"), keywords)
        });
        let length = |name, label, words: Option<usize>| {
            Field::new(name, label)
                .value(words.map(|words| words.to_string()).unwrap_or_default())
                .input("number", "off")
        };
        let mut signals = self.signals.clone();
        signals.extend(
            search
                .signal
                .filter(|chosen| !self.signals.contains(chosen)),
        );
        let signal = (!signals.is_empty()).then(|| {
            let options = signals
                .iter()
                .map(|signal| (signal.to_string(), signal.label().to_owned()));
            Field::new("signal", "Signal")
                .value(search.signal.map_or("", Into::into))
                .select([(String::new(), "any".into())].into_iter().chain(options))
        });
        let is_in_use = !search.keyword.is_empty()
            || search.min_words.or(search.max_words).is_some()
            || search.signal.is_some()
            || search.is_set_aside;
        view! {
            <details open=is_in_use>
                <summary>"More filters"</summary>
                <div class="filters">
                    {keyword} {length("min_words", "Fewest words", search.min_words)}
                    {length("max_words", "Most words", search.max_words)} {signal}
                    {checkbox("set_aside", "Only captions that are set aside", search.is_set_aside)}
                </div>
            </details>
        }
        .prerender()
    }
}
