//! The groups of lookalikes, for a researcher to look over.

use leptos::prelude::*;
use tacit_domain::lookalikes::{Basis, ListedGroup, ListedPhoto, Listing};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;

use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::{Empty, badge, thumbnail};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub fn page(frame: &Frame, study: &Study, listing: &Listing, paging: Paging) -> Page {
    let slug = &study.settings.slug;
    if listing.groups.is_empty() {
        let when = if listing.sizes.is_empty() {
            "No condition shows lookalikes. To have one do so, say under Instructions among how many photos it is shown.".into()
        } else {
            format!(
                "They are made once the study has photos, and their set has {} different ones.",
                listing.among
            )
        };
        let empty = view! {
            <Empty title="No groups yet">
                <p>{when}</p>
            </Empty>
        };
        return frame.study_page(study, Tab::Lookalikes, empty.prerender());
    }
    let size = |&among: &usize| {
        view! {
            <a
                href=format!("?among={among}")
                aria-current=(among == listing.among).then_some("page")
            >
                {format!("Groups of {among}")}
            </a>
        }
    };
    let sizes = (listing.sizes.len() > 1).then(|| {
        view! {
            <nav class="chips" aria-label="Sizes">
                {listing.sizes.iter().map(size).collect_view()}
            </nav>
        }
    });
    let advice = if study.state == StudyState::Draft {
        view! {
            " The closer they are, the more a caption must say. To choose them yourself, give the photos a tag and name it in the "
            <a href=routes::SETTINGS.path(slug)>"settings"</a>
            ". They are fixed when the study opens."
        }
        .prerender()
    } else {
        " They stay as they are once anyone has seen them.".prerender()
    };
    let body = view! {
        {sizes}
        <p>
            {format!(
                "{} of {}. {}",
                plural(listing.total, "group"),
                listing.among,
                listing.sources.in_words(),
            )}{advice}
        </p>
        <ol class="groups">
            {listing.groups.iter().map(|one| group(one, listing.tag.is_some())).collect_view()}
        </ol>
        {paging.links(&format!("among={}", listing.among))}
    };
    frame
        .study_page(study, Tab::Lookalikes, body.prerender())
        .with_extra("lookalikes.css", true)
}

fn group(group: &ListedGroup, wants_tag: bool) -> AnyView {
    let member = |member: &ListedPhoto| {
        view! {
            <a href=routes::PHOTO
                .path(
                    &member.photo.digest,
                )>
                {thumbnail(&member.photo.digest)}
                <small>
                    {member.name.clone()}{(!member.is_described).then_some(" (fills the group up)")}
                </small>
            </a>
        }
    };
    let label = match group.basis {
        Basis::PartlyTag | Basis::Objects | Basis::Colours if wants_tag => badge(
            "warn",
            format!("too few with its tag, so {}", group.basis.label()),
        ),
        basis => badge("plain", basis.label()),
    };
    view! {
        <li class="card">
            <p>{label}</p>
            <div>{group.members.iter().map(member).collect_view()}</div>
        </li>
    }
    .prerender()
}
