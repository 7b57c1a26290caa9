//! One image of a set, with its captions in every study.

use leptos::prelude::*;
use tacit_domain::images::TaggedImage;
use tacit_domain::markdown;
use tacit_domain::parse::Slug;
use tacit_domain::results::caption::Caption;

use super::photo_with_credit;
use crate::components::html::Prerender;
use crate::components::parts::{Empty, badge, copyable};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub struct InStudy {
    pub study: Slug,
    pub captions: Vec<Caption>,
}

pub fn page(frame: &Frame, set: &Slug, image: &TaggedImage, studies: &[InStudy]) -> Page {
    let caption = |caption: &Caption| {
        view! {
            <p class="caption" dir="auto" translate="no">
                {badge("plain", &caption.condition)}
                {caption.is_set_aside.then(|| badge("warn", "set aside"))}
                {caption.text.clone()}
            </p>
        }
    };
    let study = |InStudy { study, captions }: &InStudy| {
        view! {
            <section class="card">
                <h2>
                    <a href=routes::PHOTO_CAPTIONS.path(study, image.id)>{study.to_string()}</a>
                </h2>
                {captions.iter().map(caption).collect_view()}
            </section>
        }
    };
    let none = studies.is_empty().then(|| {
        view! {
            <Empty title="No captions yet">
                <p>"Those of every study appear here."</p>
            </Empty>
        }
    });
    let body = view! {
        <div class="heading">
            <h1>
                <a href=routes::IMAGE_SET.path(set)>{set.to_string()}</a>
            </h1>
            <span class="muted">{image.image.name.clone()}</span>
        </div>
        <div class="compared">
            <div>{photo_with_credit(image)}</div>
            <div>
                {studies.iter().map(study).collect_view()} {none} <section class="card folds">
                    <details class="fold">
                        <summary>"Show it in instructions"</summary>
                        <p>
                            "Paste this line into them. Keep examples in a set of their own, so that nobody is asked to describe one."
                        </p>
                        {copyable("the line", markdown::showing(&image.image.photo.digest))}
                    </details>
                    <details class="fold">
                        <summary>"Remove it"</summary>
                        <form method="post" action=routes::SET_IMAGES.path(set)>
                            <input type="hidden" name="image" value=image.id.to_string() />
                            <button class="bad" name="action" value="remove">
                                "Remove from the set"
                            </button>
                        </form>
                    </details>
                </section>
            </div>
        </div>
    };
    frame.page(Section::Images, &image.image.name, body.prerender())
}
