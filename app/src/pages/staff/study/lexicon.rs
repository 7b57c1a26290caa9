//! A study's types, with their keywords and guides.

use leptos::prelude::*;
use tacit_domain::study::{Study, TypeKey};

use crate::components::html::Prerender;
use crate::components::keyed_form::{KeyedForm, field_name};
use crate::components::notice;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};

/// Shows a form for each type and an empty one. `version` comes back with the form, so that an old
/// page does not undo a colleague's change.
pub fn page(
    frame: &Frame,
    study: &Study,
    mut types: Vec<KeyedForm<TypeKey>>,
    version: &str,
    error: Option<String>,
) -> Page {
    let advice = if study.has_keywords {
        "Saving finds the hits again, and keeps the labels that still apply. To remove a type, empty its name and its keywords."
    } else {
        "This study looks for no keywords. Below are the paper’s, to change as you like. Once you save, each caption that holds one becomes a hit for reviewers to judge."
    };
    types.push(KeyedForm::new(Vec::new()));
    let card = |(position, form): (usize, &KeyedForm<TypeKey>)| {
        let field = |key| form.field(key).name(field_name(position, key));
        let title = Some(form.text(TypeKey::Name)).filter(|name| !name.is_empty());
        view! {
            <fieldset class="card">
                <legend>{title.unwrap_or("A further type").to_owned()}</legend>
                <div class="pair">
                    <div>{field(TypeKey::Name).text()}{field(TypeKey::Keywords).area(2)}</div>
                    {field(TypeKey::Guide).area(7)}
                </div>
            </fieldset>
        }
    };
    let body = view! {
        {notice::refusal(error)}
        <p class="muted">{advice}</p>
        <form method="post">
            <input type="hidden" name="version" value=version.to_owned() />
            {types.iter().enumerate().map(card).collect_view()}
            <div class="save-bar">
                <button class="primary">"Save keywords"</button>
            </div>
        </form>
    };
    frame.study_page(study, Tab::Keywords, body.prerender())
}
