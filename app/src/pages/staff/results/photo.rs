//! One photo with its captions side by side, by condition.

use leptos::prelude::*;
use tacit_domain::id::CaptionId;
use tacit_domain::id::ImageId;
use tacit_domain::images::TaggedImage;
use tacit_domain::results::caption::Caption;
use tacit_domain::results::gallery::{MAX_FOR_ONE_PHOTO, Neighbours, Search, TILES_PER_PAGE};
use tacit_domain::study::lexicon::Finder;
use tacit_domain::study::{ConditionSpec, Study};

use super::caption;
use super::gallery::photo_url;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::pages::staff::images::photo_with_credit;
use crate::routes;

pub struct PhotoPage {
    pub study: Study,
    pub finder: Finder,
    pub image: TaggedImage,
    pub captions: Vec<Caption>,
    /// The gallery's search, and the place in it from which the photo was opened.
    pub search: Search,
    pub opened_at: Option<usize>,
    pub neighbours: Neighbours,
    pub error: Option<String>,
    /// The caption whose check was refused, and what its box held.
    pub typed: Option<(CaptionId, String)>,
}

impl PhotoPage {
    pub fn page(self, frame: &Frame) -> Page {
        let column = |condition: &ConditionSpec| {
            let of_condition = self
                .captions
                .iter()
                .filter(|caption| caption.condition == condition.name);
            let captions: Vec<_> = of_condition
                .map(|one| {
                    let typed = self.typed.as_ref().filter(|(id, _)| *id == one.id);
                    caption::view(
                        &self.study,
                        &frame.user,
                        &self.finder,
                        one,
                        typed.map(|(_, text)| text.as_str()),
                    )
                })
                .collect();
            let none = captions
                .is_empty()
                .then(|| view! { <p class="muted">"No caption yet."</p> });
            view! {
                <section class="card">
                    <h2>{frame.condition(&condition.name)}</h2>
                    {captions}
                    {none}
                </section>
            }
        };
        let has_hits = self.captions.iter().any(|caption| !caption.hits.is_empty());
        let notes = [
            has_hits.then(|| "A verdict that you give here is a ruling, since you see the condition. It overrides the reviewers’ labels.".to_owned()),
            (self.captions.len() == MAX_FOR_ONE_PHOTO).then(|| format!("Only the first {MAX_FOR_ONE_PHOTO} captions are shown.")),
        ];
        let body = view! {
            {refusal(self.error.clone())}
            <div class="compared">
                <div>
                    {self.navigation()} {photo_with_credit(&self.image)}
                    {notes.map(|note| note.map(|note| view! { <p class="hint">{note}</p> }))}
                </div>
                <div class="side-by-side">
                    {frame.outline.conditions.iter().map(column).collect_view()}
                </div>
            </div>
        };
        frame.study_page(&self.study, Tab::Captions, body.prerender())
    }

    fn navigation(&self) -> AnyView {
        let link = |to: Option<(usize, ImageId)>,
                    key: &'static str,
                    text: &'static str,
                    arrow: &'static str| {
            let (place, image) = to?;
            let href = photo_url(&self.study, &self.search, image, place);
            Some(view! {
                <a class="button" href=href data-key=key aria-keyshortcuts=key>
                    {text}
                    <kbd aria-hidden="true">{arrow}</kbd>
                </a>
            })
        };
        let mut parameters = self.search.parameters();
        parameters.push((
            "page",
            (1 + self.opened_at.unwrap_or(0) / TILES_PER_PAGE).to_string(),
        ));
        let gallery = format!(
            "{}?{}",
            routes::CAPTIONS.path(&self.study.settings.slug),
            routes::query(parameters)
        );
        view! {
            <nav class="actions photo-keys" aria-label="Photos">
                <a href=gallery>"Back to the gallery"</a>
                {link(self.neighbours.previous, "ArrowLeft", "Previous", "←")}
                {link(self.neighbours.next, "ArrowRight", "Next", "→")}
            </nav>
        }
        .prerender()
    }
}
