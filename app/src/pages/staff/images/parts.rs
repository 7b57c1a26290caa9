//! What the pages of images share with a study's gallery.

use leptos::prelude::*;
use tacit_domain::images::TaggedImage;
use tacit_domain::tags::Tag;
use tacit_domain::words::truncate;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::parts;

/// Renders the menu that filters by a tag, if there is any to choose.
pub fn tag_field(choices: &[Tag], chosen: Option<&Tag>) -> Option<AnyView> {
    let tags = choices
        .iter()
        .chain(chosen.filter(|tag| !choices.contains(tag)));
    let mut options = vec![(String::new(), "any".to_owned())];
    options.extend(tags.map(|tag| (tag.as_filter(), truncate(&tag.to_string(), 60).to_owned())));
    let field = Field::new("tag", "Tag").value(chosen.map(Tag::as_filter).unwrap_or_default());
    (options.len() > 1).then(|| field.select(options))
}

/// Renders a photo with its name, licence, source and tags.
pub fn photo_with_credit(TaggedImage { image, tags, .. }: &TaggedImage) -> AnyView {
    let credit = [
        Some(&image.name),
        image.licence.as_ref(),
        image.source.as_ref(),
    ];
    let credit: Vec<_> = credit.into_iter().flatten().map(String::as_str).collect();
    let tags = tags
        .iter()
        .map(|tag| view! { <span class="badge plain tag">{tag.to_string()}</span> });
    view! {
        <div class="photo">{parts::photo(&image.photo, &image.name)}</div>
        <p class="hint credit">{credit.join(" · ")}</p>
        <p>{tags.collect_view()}</p>
    }
    .prerender()
}
