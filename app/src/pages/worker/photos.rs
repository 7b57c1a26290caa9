//! An item's photo: alone, marked among its lookalikes, or hidden among them.

use leptos::prelude::*;
use tacit_domain::collect::item::Shown;
use tacit_domain::images::Photo;
use tacit_domain::wording::{Phrase, Wording};

use crate::components::html::Prerender;
use crate::components::parts;
use crate::islands::task::photo_id;
use crate::routes;

pub enum Photos {
    One(Photo),
    Marked {
        own: Photo,
        among: Vec<Photo>,
    },
    /// The page is not told which is right, and so cannot give it away.
    ToChoose(Vec<Photo>),
}

impl Photos {
    /// Returns `None` for an item that has been withdrawn.
    pub fn of(shown: &Shown) -> Option<Self> {
        let (own, among) = (shown.photo.clone()?, shown.among.clone());
        Some(if among.is_empty() {
            Self::One(own)
        } else if shown.form.choices.is_empty() {
            Self::Marked { own, among }
        } else {
            Self::ToChoose(among)
        })
    }

    pub(super) fn to_choose(&self) -> &[Photo] {
        match self {
            Self::ToChoose(photos) => photos,
            Self::One(_) | Self::Marked { .. } => &[],
        }
    }

    /// Renders what stands beside the controls. Photos to choose from are among the controls.
    pub(super) fn view(&self, position: usize, wording: &Wording) -> Option<AnyView> {
        match self {
            Self::One(photo) => Some(own_photo(photo, position, wording)),
            Self::Marked { own, among } => {
                let figure = |(number, photo): (usize, &Photo)| {
                    if photo.digest == own.digest {
                        return view! {
                            <figure class="is-own">
                                <figcaption>{wording.get(Phrase::YourPhoto)}</figcaption>
                                {own_photo(photo, position, wording)}
                            </figure>
                        }
                        .prerender();
                    }
                    view! {
                        <figure>
                            <a
                                class="lookalike"
                                href=routes::PHOTO.path(&photo.digest)
                                target="_blank"
                                title=wording.get(Phrase::Enlarge)
                            >
                                {parts::photo(
                                    photo,
                                    wording.fill(Phrase::Lookalike, &[("number", &number)]),
                                )}
                            </a>
                        </figure>
                    }
                    .prerender()
                };
                Some(view! { <div class="among">{(1..).zip(among).map(figure).collect_view()}</div> }.prerender())
            }
            Self::ToChoose(_) => None,
        }
    }
}

fn own_photo(photo: &Photo, position: usize, wording: &Wording) -> AnyView {
    let url = routes::PHOTO.path(&photo.digest);
    view! {
        <a class="photo" href=url.clone() target="_blank" title=wording.get(Phrase::Enlarge)>
            // The text must not describe the photo: that is the worker's task.
            <img
                id=photo_id(position)
                src=url.clone()
                width=photo.width
                height=photo.height
                alt=wording.fill(Phrase::Photo, &[("number", &(position + 1))])
            />
        </a>
    }
    .prerender()
}
