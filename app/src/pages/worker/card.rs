//! One item of the task page: its photo, and whichever controls its form has.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::collect::draft::PhotoProblem;
use tacit_domain::collect::form::Choice;
use tacit_domain::images::Photo;
use tacit_domain::wording::{Phrase, Wording};

use super::photos::Photos;
use super::recorder::Recorder;
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::parts;
use crate::components::textarea::TextArea;
use crate::islands::task::status::ItemStatus;
use crate::islands::task::{
    Item, Task, caption_field, choice_field, conflict_id, error_id, item_id, notes_id,
    problem_field, shown_field,
};
use crate::routes;

/// What the page shows of an item beyond what its script needs.
pub struct Card {
    /// Absent if the item has been withdrawn.
    pub photos: Option<Photos>,
    pub question: Option<String>,
    /// What the instructions say of this photo alone, in Markdown.
    pub instructions: Option<String>,
    pub recorder: Option<Recorder>,
    /// Texts that the worker wrote for it, and that have since been replaced.
    pub earlier: Vec<String>,
    /// Stands for its draft, so that the server can tell what was entered on this page.
    pub fingerprint: u64,
}

/// What a text box and a set of choices both need.
#[derive(Clone, Copy)]
struct Control<'a> {
    item: &'a Item,
    position: usize,
    takes_focus: bool,
    has_error: bool,
    wording: &'a Wording,
}

impl Card {
    pub(super) fn view(
        &self,
        task: &Task,
        position: usize,
        takes_focus: bool,
        wording: &Wording,
    ) -> AnyView {
        let Some(photos) = &self.photos else {
            return view! { <p class="card muted">{wording.get(Phrase::ItemWithdrawn)}</p> }
                .prerender();
        };
        let item = &task.items[position];
        let draft = &item.stored.draft;
        let status = ItemStatus::new(draft, &item.form, task);
        let control = Control {
            item,
            position,
            takes_focus,
            has_error: status.has_error,
            wording,
        };
        let number = position + 1;
        let heading = wording.fill(
            Phrase::DescribePhoto,
            &[("number", &number), ("total", &task.items.len())],
        );
        let has_choices = !item.form.choices.is_empty();
        let heading = if matches!(photos, Photos::ToChoose(_)) {
            view! {
                <div id=question_id(position)>
                    <p class="hint">{heading}</p>
                    // A translator would change what is being tested.
                    <blockquote class="described" tabindex="0" translate="no" dir="auto">
                        {self.question.clone()}
                    </blockquote>
                    <p class="question">{wording.get(Phrase::WhichFits)}</p>
                </div>
            }
            .prerender()
        } else if self.recorder.is_some() {
            view! {
                <p id=question_id(position) class="question">
                    {heading}
                </p>
            }
            .prerender()
        } else if has_choices {
            let question = match &self.question {
                Some(question) => question.clone(),
                None => wording.get(Phrase::WhichFits),
            };
            view! {
                <div id=question_id(position)>
                    <p class="hint">{heading}</p>
                    <p class="question" dir="auto">
                        {question}
                    </p>
                </div>
            }
            .prerender()
        } else {
            view! { <label for=caption_field(position)>{heading}</label> }.prerender()
        };
        let instructions = self.instructions.clone().map(|text| {
            view! {
                <div class="about-photo">
                    <Markdown text />
                </div>
            }
        });
        let recorder = self
            .recorder
            .as_ref()
            .map(|recorder| recorder.view(position, wording));
        view! {
            <fieldset
                id=item_id(position)
                class="card photo-card"
                data-position=position
                data-ready=status.is_ready
                aria-labelledby=(has_choices || self.recorder.is_some())
                    .then(|| question_id(position))
            >
                {photos.view(position, wording)}
                <p class="photo-is-hidden muted">{wording.get(Phrase::PhotoHidden)}</p>
                <div class="answer">
                    // Below the controls, an error could lie under the bar or a keyboard.
                    {heading} {instructions}
                    <div id=error_id(position) inner_html=status.error_html></div> {recorder}
                    {item.form.text.map(|_| control.text_box())}
                    {has_choices.then(|| control.choices(photos.to_choose()))}
                    <div id=notes_id(position) inner_html=status.notes_html></div>
                    // `public/fallback.js` removes this once it has seen the item being changed.
                    <input
                        type="hidden"
                        name=shown_field(position)
                        value=self.fingerprint.to_string()
                    /> <div id=conflict_id(position)></div>
                    {item.form.given_text.as_deref().map(|text| given_text(text, wording))}
                    {problem_menu(position, draft.problem, wording)}
                    {earlier_texts(&self.earlier, wording)}
                </div>
            </fieldset>
        }
        .prerender()
    }
}

fn question_id(position: usize) -> String {
    format!("question-{}", position + 1)
}

impl Control<'_> {
    fn text_box(self) -> AnyView {
        let position = self.position;
        // An empty box with `auto` starts from the left, whatever the page does.
        let direction = if self.wording.is_right_to_left {
            "rtl"
        } else {
            "auto"
        };
        let attributes = view! {
            <{..}
                id=caption_field(position)
                name=caption_field(position)
                rows="5"
                dir=direction
                translate="no"
                autofocus=self.takes_focus && self.item.form.choices.is_empty()
                    && self.item.form.sound.is_none()
                aria-labelledby=(!self.item.form.choices.is_empty()).then(|| question_id(position))
                aria-describedby=format!("{} {}", error_id(position), notes_id(position))
                aria-invalid=self.has_error.then_some("true")
            />
        };
        view! { <TextArea text=self.item.stored.draft.text.clone() /> }
            .add_any_attr(attributes)
            .prerender()
    }

    fn choices(self, photos: &[Photo]) -> AnyView {
        let chosen = self.item.form.place_chosen(&self.item.stored.draft);
        let button = |(place, choice): (usize, &Choice)| {
            let is_chosen = chosen == Some(place);
            let takes_focus = self.takes_focus && place == 0;
            let label = view! {
                <label>
                    <input
                        type="radio"
                        name=choice_field(self.position)
                        value=choice.value.clone()
                        checked=is_chosen
                        autofocus=takes_focus
                        aria-describedby=error_id(self.position)
                    />
                    // A translator would change what is being tested.
                    <bdi translate="no">{choice.label.clone()}</bdi>
                    {photos.get(place).map(|photo| parts::photo(photo, ""))}
                </label>
            };
            let Some(photo) = photos.get(place) else {
                return label.prerender();
            };
            view! {
                <div class="option">
                    {label}
                    <a class="enlarge" href=routes::PHOTO.path(&photo.digest) target="_blank">
                        {self.wording.get(Phrase::Enlarge)}
                    </a>
                </div>
            }
            .prerender()
        };
        let buttons = self.item.form.choices.iter().enumerate().map(button);
        let class = if photos.is_empty() {
            "choices"
        } else {
            "choices to-choose"
        };
        view! { <div class=class>{buttons.collect_view()}</div> }.prerender()
    }
}

/// Renders the menu with which the worker reports a problem with the photo.
fn problem_menu(position: usize, reported: Option<PhotoProblem>, wording: &Wording) -> AnyView {
    let option = |&problem: &PhotoProblem| {
        let value = <&str>::from(problem);
        let is_selected = reported == Some(problem);
        view! {
            <option value=value selected=is_selected>
                {wording.get(problem.phrase())}
            </option>
        }
    };
    view! {
        <details open=reported.is_some()>
            <summary>{wording.get(Phrase::ReportProblem)}</summary>
            <select
                id=problem_field(position)
                name=problem_field(position)
                aria-label=wording.fill(Phrase::ProblemWithPhoto, &[("number", &(position + 1))])
            >
                <option value="">{wording.get(Phrase::NoProblem)}</option>
                {PhotoProblem::VARIANTS.iter().map(option).collect_view()}
            </select>
            <p class="hint">{wording.get(Phrase::ReportHint)}</p>
        </details>
    }
    .prerender()
}

fn given_text(text: &str, wording: &Wording) -> AnyView {
    view! {
        <details>
            <summary>{wording.get(Phrase::GivenText)}</summary>
            <blockquote translate="no" dir="auto">
                {text.to_owned()}
            </blockquote>
        </details>
    }
    .prerender()
}

fn earlier_texts(texts: &[String], wording: &Wording) -> Option<AnyView> {
    let quotes = texts.iter().map(|text| {
        view! {
            <blockquote translate="no" dir="auto">
                {text.clone()}
            </blockquote>
        }
    });
    let details = view! {
        <details>
            <summary>{wording.get(Phrase::EarlierText)}</summary>
            {quotes.collect_view()}
        </details>
    };
    (!texts.is_empty()).then(|| details.prerender())
}
