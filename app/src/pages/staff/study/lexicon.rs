//! A study's types, with their keywords and guides.

use leptos::prelude::*;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::study::{Study, TypeKey};

use crate::components::html::Prerender;
use crate::components::keyed_form::{KeyedForm, field_name};
use crate::components::notice;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};

pub const READY_MADE_FIELD: &str = "ready_made";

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
    let offer = ready_made(&types);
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
                {(!form.text(TypeKey::Exploratory).is_empty())
                    .then(|| {
                        view! {
                            <input
                                type="hidden"
                                name=field_name(position, TypeKey::Exploratory)
                                value="true"
                            />
                            <p class="hint">
                                "It was found in this study’s captions, and so is exploratory here."
                            </p>
                        }
                    })}
            </fieldset>
        }
    };
    let body = view! {
        {notice::refusal(error)}
        <p class="muted">{advice}</p>
        <form method="post">
            <input type="hidden" name="version" value=version.to_owned() />
            {types.iter().enumerate().map(card).collect_view()}
            {offer}
            <div class="save-bar">
                <button class="primary">"Save keywords"</button>
            </div>
        </form>
    };
    frame.study_page(study, Tab::Keywords, body.prerender())
}

/// Offers the ready-made types that the study lacks.
fn ready_made(present: &[KeyedForm<TypeKey>]) -> Option<AnyView> {
    const KEYWORDS_SHOWN: usize = 3;
    let mut lacking = Lexicon::ready_made().types;
    lacking.retain(|ready| {
        present
            .iter()
            .all(|form| ready.name != form.text(TypeKey::Name))
    });
    let choice = |ready: &ReasoningType| {
        view! {
            <label class="check">
                <input type="checkbox" name=READY_MADE_FIELD value=ready.name.to_string() />
                {format!("{}: {}, …", ready.name, ready.keywords[..KEYWORDS_SHOWN].join(", "))}
            </label>
        }
    };
    (!lacking.is_empty()).then(|| {
        view! {
            <fieldset class="card">
                <legend>"Add ready-made types"</legend>
                {lacking.iter().map(choice).collect_view()}
                <p class="hint">
                    "Each has English keywords and a guide, which you can change once it is saved."
                </p>
            </fieldset>
        }
        .prerender()
    })
}
