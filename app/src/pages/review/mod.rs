//! The review page: one hit at a time, with no word of its condition or its worker.

use leptos::prelude::*;

use super::staff::{Frame, Tab};
use crate::components::parts::{self, Empty, meter};
use crate::components::shell::Page;
use crate::domain::account::Role;
use crate::domain::id::HitId;
use crate::domain::image::Photo;
use crate::domain::lexicon::Segment;
use crate::domain::study::Study;
use crate::routes;

pub struct Hit {
    pub id: HitId,
    pub type_name: String,
    pub photo: Photo,
    pub caption: Vec<Segment>,
}

pub struct Review {
    pub study: Study,
    pub hit: Option<Hit>,
    pub labelled: usize,
    pub total: usize,
}

impl Review {
    pub fn page(self, frame: &Frame) -> Page {
        let results = routes::RESULTS.path(&self.study.settings.slug);
        let body = match self.hit {
            Some(hit) => console(hit, self.labelled, self.total),
            None if self.total == 0 => view! {
                <Empty title="No hits to review yet">
                    <p>"A caption appears here once its worker has finished, if it holds a keyword."</p>
                </Empty>
            }
            .into_any(),
            None => {
                let link = view! { <a class="button primary" href=results>"See the results"</a> };
                let link = frame.may(Role::Researcher).then_some(link);
                view! { <Empty title="Every hit has a label">{link}</Empty> }.into_any()
            }
        };
        frame.study_page(&self.study, Tab::Review, body)
    }
}

fn console(hit: Hit, labelled: usize, total: usize) -> AnyView {
    let segment = |Segment { text, is_keyword }| {
        if is_keyword { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() }
    };
    view! {
        <form method="post" class="card console">
            <div class="photo">{parts::photo(&hit.photo, "The photo that the caption describes")}</div>
            <div class="judgement">
                {meter("Hits labelled", labelled, total)}
                <h2>"Is this true " <span class="type">{hit.type_name}</span> " language?"</h2>
                <p class="caption" dir="auto">{hit.caption.into_iter().map(segment).collect_view()}</p>
                <input type="hidden" name="hit" value=hit.id.to_string() />
                <div class="verdicts">
                    <button class="good" name="verdict" value="true">"True"</button>
                    <button class="bad" name="verdict" value="false">"False"</button>
                    <button name="verdict" value="unsure">"Unsure"</button>
                </div>
                <p class="hint">
                    "True only if a marked word really expresses this kind of reasoning, and the photo bears it out."
                </p>
            </div>
        </form>
    }
    .into_any()
}
