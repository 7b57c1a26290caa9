//! A study's types, with their keywords and guides.

use leptos::prelude::*;

use crate::components::fields::{KeyedForm, refusal, success};
use crate::components::shell::Page;
use crate::domain::study::{Key, Study, TypeKey};
use crate::pages::staff::{Frame, Tab};

/// The name in the form of one value of one type.
pub fn field_name(position: usize, key: TypeKey) -> String {
    format!("{}-{position}", key.name())
}

pub fn page(
    frame: &Frame,
    study: &Study,
    mut types: Vec<KeyedForm<TypeKey>>,
    outcome: Option<Result<(), String>>,
) -> Page {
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
        {success(outcome == Some(Ok(())), "The lexicon is saved, and the hits have been found again.")}
        {refusal(outcome.and_then(Result::err))}
        <p class="muted">"Saving finds the hits again, and keeps the labels that still apply. To remove a type, empty its name and its keywords."</p>
        <form method="post">
            {types.iter().enumerate().map(card).collect_view()}
            <div class="save-bar"><button class="primary">"Save lexicon"</button></div>
        </form>
    };
    frame.study_page(study, Tab::Review, body)
}
