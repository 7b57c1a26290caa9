//! The words that differ between two audits, and the captions that leave an object out.

use leptos::prelude::*;
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::words::AuditWords;
use tacit_domain::objects::OutlinedPhoto;
use tacit_domain::parse::Slug;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::pages::staff::results::objects::outlined;
use crate::pages::staff::results::words::{new_type_controls, tickable};
use crate::routes;

pub(super) fn choice_of_two(saved: &[SavedAudit]) -> Option<AnyView> {
    let menu = |name, label, chosen: &SavedAudit| {
        Field::new(name, label)
            .value(chosen.name.as_str())
            .choice(None, saved.iter().map(|audit| &audit.name))
    };
    let [first, second, ..] = saved else {
        return None;
    };
    let form = view! {
        <form class="card filters" action=routes::AUDIT_WORDS.path()>
            {menu("first", "Words that differ between", first)}
            {menu("second", "and", second)}
            <button>"Compare their words"</button>
        </form>
    };
    Some(form.prerender())
}

/// `studies` are those that could take a new type, and `typed` holds the fields of a form that was refused.
pub fn words(
    frame: &Frame,
    words: &AuditWords,
    studies: &[Slug],
    typed: &[(String, String)],
    error: Option<String>,
) -> Page {
    let names = words.names.each_ref().map(String::as_str);
    let title = format!("Words that differ between {} and {}", names[0], names[1]);
    let controls = (!studies.is_empty() && !words.differences.is_empty()).then(|| {
        let chosen = typed
            .iter()
            .find(|(field, _)| field == "study")
            .map_or("", |(_, slug)| slug);
        view! {
            <div class="save-bar filters">
                {Field::new("study", "In the study").value(chosen).choice(None, studies)}
                {new_type_controls(typed)}
            </div>
        }
    });
    let body = view! {
        <div class="heading">
            <h1>{title.clone()}</h1>
        </div>
        {refusal(error)}
        <form method="post" class="words">
            <p class="muted">{words.table().notes.join(" ")}</p>
            {tickable(names, &words.differences, typed)}
            {controls}
        </form>
    };
    frame.page(Section::Audits, &title, body.prerender())
}

pub fn category(
    frame: &Frame,
    saved: &SavedAudit,
    category: &str,
    photos: &[OutlinedPhoto],
) -> Page {
    let title = format!("Captions that leave out “{category}”");
    let explanation = if photos.is_empty() {
        "The audit holds no such caption."
    } else if photos.iter().any(|photo| photo.digest.is_none()) {
        "These are drawn at random, with the boxes outlined. A photo is shown only if the audit was given it, with --images or by choosing its image set."
    } else {
        "These are drawn at random, with the boxes outlined."
    };
    let body = view! {
        <div class="heading">
            <h1>{title.clone()}</h1>
            <a href=routes::AUDIT.path(&saved.name)>{format!("Back to {}", saved.name)}</a>
        </div>
        <p class="muted">{explanation}</p>
        <ul class="outlined-photos">
            {photos.iter().map(|photo| outlined(frame, photo, None)).collect_view()}
        </ul>
    };
    frame.page(Section::Audits, &title, body.prerender())
}
