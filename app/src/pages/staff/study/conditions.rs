//! A study's conditions: the list, and the form for one.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::id::ConditionId;
use tacit_domain::study::{
    Condition, ConditionKey, ConditionSpec, Input, InstructionPreset, Key, ListedCondition,
    PaperRow, Settings, Study, StudyState, tag_text,
};
use tacit_domain::words::plural;

use crate::components::html::Prerender;
use crate::components::instructions::Instructions;
use crate::components::keyed_form::KeyedForm;
use crate::components::markdown::Markdown;
use crate::components::notice::refusal;
use crate::components::parts::{Empty, badge, post_button};
use crate::components::shell::Page;
use crate::islands::live::{LIVE, Preview};
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

/// Lists the conditions, with what can still be done to each.
pub fn list(frame: &Frame, study: &Study, conditions: Vec<ListedCondition>) -> Page {
    let slug = &study.settings.slug;
    let is_for_captions = study.settings.task.makes_captions();
    let new_url = routes::NEW_CONDITION.path(slug);
    let card = |ListedCondition { condition, is_seen }| {
        let Condition { id, spec } = condition;
        let edit = (!is_seen).then(|| {
            view! {
                <a class="button" href=routes::CONDITION.path(slug, id)>
                    "Edit"
                </a>
            }
        });
        let action = routes::CONDITION.path(slug, id);
        let presentation = is_for_captions.then(|| presentation_form(action.clone(), id, &spec));
        let origin = is_for_captions.then(|| {
            format!(
                "{} · {}{}",
                InstructionPreset::origin(spec.preset),
                spec.length,
                spec.manner
                    .in_words()
                    .map(|manner| format!(" · {manner}"))
                    .unwrap_or_default()
            )
        });
        let name = spec
            .display_name
            .is_some()
            .then(|| format!("{} · ", spec.name));
        let retire = retire_button(study, action, spec.has_workers, is_seen);
        view! {
            <section class="card condition">
                <h2>
                    {frame.condition(&spec.name)}" "
                    {is_seen.then(|| badge("plain", "seen by workers, so fixed"))}
                    {(!spec.has_workers).then(|| badge("warn", "not given to workers"))}
                </h2>
                <p class="hint">{name}{origin}</p>
                <Markdown text=spec.instructions />
                {spec
                    .questions
                    .map(|questions| {
                        view! {
                            <details>
                                <summary>
                                    {plural(questions.all().len(), "comprehension question")}
                                </summary>
                                <pre dir="auto">{questions.to_string()}</pre>
                            </details>
                        }
                    })}
                {presentation}
                <div class="actions">
                    <form method="post" action=routes::TRY_CONDITION.path(slug, id) target="_blank">
                        <button>"Try as a worker"</button>
                    </form>
                    {edit}
                    <a class="button" href=format!("{new_url}?copy={id}")>
                        "Make a copy"
                    </a>
                    {retire}
                </div>
            </section>
        }
    };
    let add = view! {
        <a class="button primary" href=new_url.clone()>
            "Add a condition"
        </a>
    };
    let body = if conditions.is_empty() {
        view! {
            <Empty title="No conditions yet">
                <p>"A condition is one set of instructions with its length rule."</p>
                {add}
            </Empty>
        }
        .prerender()
    } else {
        view! {
            <div class="heading">
                <span class="muted">
                    "Each worker sees one condition. Trying one leaves no trace in the data."
                </span>
                <div class="actions">{add}</div>
            </div>
            <div class="grid">{conditions.into_iter().map(card).collect_view()}</div>
        }
        .prerender()
    };
    frame.study_page(study, Tab::Conditions, body)
}

/// Renders the button that stops giving a condition to workers, or that gives it out again.
fn retire_button(
    study: &Study,
    action: String,
    has_workers: bool,
    is_seen: bool,
) -> Option<AnyView> {
    let (value, label) = match (has_workers, is_seen) {
        (true, _) if study.state.has_opened() => ("retire", "Stop giving it out"),
        (false, true) => ("resume", "Give it out again"),
        _ => return None,
    };
    Some(post_button(action, ("action", value), "", label))
}

/// Renders the form for what only results show, and so may change after workers have come.
fn presentation_form(action: String, id: ConditionId, spec: &ConditionSpec) -> AnyView {
    let form = KeyedForm::new(spec.form());
    let original = |key: ConditionKey| {
        KeyedForm::new(vec![(key, form.text(key).to_owned())]).original_fields()
    };
    view! {
        <details>
            <summary>"How results show it"</summary>
            <form method="post" action=action>
                {presentation_fields(&form, &format!("-{id}"))}
                {[ConditionKey::DisplayName, ConditionKey::Replicates].map(original)}
                <button name="action" value="present">
                    "Save"
                </button>
            </form>
        </details>
    }
    .prerender()
}

/// `suffix` tells the fields from those of the page's other conditions.
fn presentation_fields(form: &KeyedForm<ConditionKey>, suffix: &str) -> [AnyView; 2] {
    let field = |key: ConditionKey| form.field(key).id(format!("{}{suffix}", key.name()));
    [
        field(ConditionKey::DisplayName).text(),
        field(ConditionKey::Replicates).choice(Some("none"), PaperRow::VARIANTS),
    ]
}

pub struct ConditionPage {
    pub study: Study,
    /// This is `None` for a new condition.
    pub id: Option<ConditionId>,
    /// A worker has seen the condition, so it can only be saved as a copy.
    pub is_seen: bool,
    pub form: KeyedForm<ConditionKey>,
    pub error: Option<String>,
}

impl ConditionPage {
    pub fn page(self, frame: &Frame) -> Page {
        const FORM: &str = "condition";
        let Self {
            study,
            id,
            is_seen,
            form,
            error,
        } = self;
        let slug = &study.settings.slug;
        let new_url = routes::NEW_CONDITION.path(slug);
        let action = id.map_or(new_url.clone(), |id| routes::CONDITION.path(slug, id));

        let is_for_captions = study.settings.task.makes_captions();
        let presets = (id.is_none() && is_for_captions).then(|| {
            let link = |preset: &InstructionPreset| view! { <a href=format!("{new_url}?preset={preset}")>{preset.to_string()}</a> };
            view! {
                <nav class="chips" aria-label="Presets">
                    <span>"Start from an adapted preset:"</span>
                    {InstructionPreset::VARIANTS.iter().map(link).collect_view()}
                </nav>
            }
        });
        let save = if is_seen {
            view! {
                <button class="primary" formaction=new_url>
                    "Save as a copy"
                </button>
            }
            .prerender()
        } else {
            view! { <button class="primary">"Save condition"</button> }.prerender()
        };
        let seen = (is_seen && error.is_none()).then(|| {
            let text = "Workers have seen this condition, so it cannot change under their work. Give this version another name and save it as a copy.";
            view! { <p class="notice warn">{text}</p> }
        });
        let goes_live = (study.state == StudyState::Open).then(|| {
            view! {
                <p class="notice warn">
                    "The study is open, so the next worker may be given this as soon as you save it."
                </p>
            }
        });
        let remove = (id.is_some() && !is_seen).then(|| {
            view! {
                <details>
                    <summary>"Remove this condition"</summary>
                    {post_button(action.clone(), ("action", "remove"), "bad", "Remove")}
                </details>
            }
        });
        let task_fields = if is_for_captions {
            caption_fields(&form)
        } else {
            form.control(ConditionKey::Questions)
        };
        let hint = "Markdown: **bold**, - lists, 1. numbers. HTML stays text. To show an example photo, paste the line from its page under Images.";
        let body = view! {
            {refusal(error)}
            {seen}
            {presets}
            <div class="with-aside">
                <div>
                    <form id=FORM method="post" action=action class="card">
                        // Enter presses the first button, and must not hand workers a half-written condition.
                        <button name="action" value="preview" hidden></button>
                        {form.field(ConditionKey::Name).text()}
                        {form.field(ConditionKey::Instructions).hint(hint).area(9)}
                        {task_fields}
                        {form.control(ConditionKey::Workers)}
                        {form.original_fields()}
                        {goes_live}
                        <div class="actions">
                            {save}<button name="action" value="preview">
                                "Preview"
                            </button>
                        </div>
                    </form>
                    {remove}
                </div>
                <div id=LIVE>
                    <h2>"As the worker sees it"</h2>
                    {preview(&form, &study.settings)}
                </div>
            </div>
            <Preview form_id=FORM.into() />
        };
        frame
            .study_page(&study, Tab::Conditions, body.prerender())
            .with_staff_islands()
    }
}

/// Renders the fields of a captioning study's condition, beyond its name and its instructions.
fn caption_fields(form: &KeyedForm<ConditionKey>) -> AnyView {
    let has_mistake_in_presentation = (form.mistakes.iter()).any(|mistake| {
        matches!(
            mistake.key,
            ConditionKey::DisplayName | ConditionKey::Replicates
        )
    });
    view! {
        <div class="pair">
            {form.control(ConditionKey::MinWords)} {form.control(ConditionKey::MaxWords)}
        </div>
        {manner_fields(form)}
        {rarer_fields(form)}
        <details open=has_mistake_in_presentation>
            <summary>"How results show it"</summary>
            {presentation_fields(form, "")}
        </details>
    }
    .prerender()
}

/// Renders the fields for speech and lookalikes, folded away until one is used.
fn manner_fields(form: &KeyedForm<ConditionKey>) -> AnyView {
    let keys = [ConditionKey::MinSeconds, ConditionKey::Among];
    let is_used = form.text(ConditionKey::Input) == <&str>::from(Input::Speech)
        || keys.iter().any(|&key| !form.text(key).is_empty());
    view! {
        <details open=is_used>
            <summary>"Have it spoken, or show lookalikes"</summary>
            {form.field(ConditionKey::Input).choice(None, Input::VARIANTS)}
            {keys.map(|key| form.control(key))}
        </details>
    }
    .prerender()
}

/// Renders the fields that most conditions leave empty, folded away until one is used.
fn rarer_fields(form: &KeyedForm<ConditionKey>) -> AnyView {
    let keys = [ConditionKey::MinCharacters, ConditionKey::Questions];
    view! {
        <details open=keys.iter().any(|&key| !form.text(key).is_empty())>
            <summary>"Count characters, or ask comprehension questions"</summary>
            {keys.map(|key| form.control(key))}
        </details>
    }
    .prerender()
}

/// Renders the form's instructions as a worker would see them.
fn preview(form: &KeyedForm<ConditionKey>, settings: &Settings) -> AnyView {
    // A preview needs no name, so any valid one will do.
    let mut typed = form.typed.clone();
    typed.insert(0, (ConditionKey::Name, "preview".into()));
    let Ok(spec) = ConditionSpec::read(&typed) else {
        let text = "The preview needs instructions, and no mistake in the other fields.";
        return view! { <p class="muted">{text}</p> }.prerender();
    };
    let spec = spec.with_origin(None);
    let beside = tag_text::about_photo(&spec.instructions);
    let beside = (!beside.is_empty()).then(|| {
        view! {
            <p class="hint">"Beside each photo, with the text of its tag:"</p>
            <Markdown text=beside />
        }
    });
    view! {
        <div
            lang=settings.language.to_string()
            dir=settings.language.is_right_to_left().then_some("rtl")
        >
            <Instructions
                rule=spec.rule_in(settings.task)
                manner=spec.manner
                text=spec.instructions
                wording=settings.wording()
                has_no_ai_notice=settings.no_ai_notice
            />
            {beside}
        </div>
    }
    .prerender()
}
