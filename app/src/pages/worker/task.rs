//! The task: every photo on one page, with the instructions always in view.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::collect::draft::PhotoProblem;
use tacit_domain::images::Photo;
use tacit_domain::wording::{Phrase, Wording};

use super::parts::{OwnLink, preview_notice};
use crate::components::html::Prerender;
use crate::components::instructions::Instructions;
use crate::components::shell::Page;
use crate::components::textarea::TextArea;
use crate::islands::task::status::{BoxStatus, Progress, SaveState};
use crate::islands::task::{
    REPORT_FIELD, SENT_AT_FIELD, Task, TaskScript, caption_field, conflict_id, error_id, ids,
    notes_id, photo_id, problem_field, shown_field,
};
use crate::routes;

pub struct TaskPage {
    pub wording: Wording,
    pub title: String,
    /// This is Markdown.
    pub instructions: String,
    pub has_no_ai_notice: bool,
    pub is_preview: bool,
    /// Finish was pressed on an old page, which lacked some of the saved text.
    pub was_outdated: bool,
    pub own_link: Option<OwnLink>,
    pub task: Task,
    /// There is one for each of the task's items.
    pub photos: Vec<TaskPhoto>,
}

pub struct TaskPhoto {
    pub photo: Photo,
    /// The worker wrote these texts for the photo earlier, and they have since been replaced.
    pub earlier: Vec<String>,
    /// Stands for what its box holds now, so that the server can tell what was typed on this page.
    pub fingerprint: u64,
}

impl TaskPage {
    pub fn page(self) -> Page {
        let task = &self.task;
        let wording = &self.wording;
        let progress = Progress::new(task.items.iter().map(|item| &item.stored.draft), task.rule);
        // A worker who has saved, or who comes back, carries on where they were.
        let has_begun = task.refused
            || task
                .items
                .iter()
                .any(|item| !item.stored.draft.text.is_empty());
        let focus = progress.first_unfinished().filter(|_| has_begun);
        let cards =
            (0..task.items.len()).map(|position| self.card(position, focus == Some(position)));
        let outdated = view! {
            <p class="notice warn" role="alert">
                {wording.get(Phrase::PageWasOld)}
            </p>
        };
        let body = view! {
            <main class="task">
                <header>
                    <h1>{self.title.clone()}</h1>
                    {preview_notice(self.is_preview, wording)}
                    {self.own_link.as_ref().map(|link| link.view(wording))}
                    {self.was_outdated.then_some(outdated)}
                </header>
                <Instructions
                    text=self.instructions.clone()
                    rule=task.rule
                    wording=wording.clone()
                    has_no_ai_notice=self.has_no_ai_notice
                />
                <div class="photos">
                    // Without `autocomplete`, a reload could put back text older than the saved text.
                    <form method="post" action=task.url.clone() autocomplete="off">
                        {cards.collect_view()}
                        <input type="hidden" id=REPORT_FIELD name=REPORT_FIELD />
                        <input type="hidden" name=SENT_AT_FIELD value=task.elapsed_millis />
                        {bottom_bar(&progress, task, wording)}
                    </form>
                    <dialog
                        id=ids::ENLARGED
                        class="enlarged"
                        aria-label=wording.get(Phrase::EnlargedPhoto)
                    >
                        <button type="button">{wording.get(Phrase::Close)}</button>
                        <div id=ids::ENLARGED_PHOTO></div>
                    </dialog>
                    <TaskScript task=task.clone() />
                </div>
            </main>
        };
        let title = if task.refused {
            wording.fill(Phrase::NotFinishedTitle, &[("title", &self.title)])
        } else {
            self.title.clone()
        };
        Page::new(title, body)
            .in_language_of(wording)
            .with_worker_islands()
    }

    /// Renders one photo with its box.
    fn card(&self, position: usize, takes_focus: bool) -> AnyView {
        let TaskPhoto {
            photo,
            earlier,
            fingerprint,
        } = &self.photos[position];
        let draft = &self.task.items[position].stored.draft;
        let status = BoxStatus::new(draft, &self.task);
        let wording = &self.wording;
        let number = position + 1;
        let label = wording.fill(
            Phrase::DescribePhoto,
            &[("number", &number), ("total", &self.photos.len())],
        );
        // An empty box with `auto` starts from the left, whatever the page does.
        let direction = if wording.is_right_to_left {
            "rtl"
        } else {
            "auto"
        };
        let url = routes::PHOTO.path(&photo.digest);
        let attributes = view! {
            <{..}
                id=caption_field(position)
                name=caption_field(position)
                rows="5"
                dir=direction
                translate="no"
                autofocus=takes_focus
                aria-describedby=format!("{} {}", error_id(position), notes_id(position))
                aria-invalid=status.has_error.then_some("true")
            />
        };
        view! {
            <section class="card photo-card" data-position=position data-ready=status.is_ready>
                <a
                    class="photo"
                    href=url.clone()
                    target="_blank"
                    title=wording.get(Phrase::Enlarge)
                >
                    // The text must not describe the photo: that is the worker's task.
                    <img
                        id=photo_id(position)
                        src=url.clone()
                        width=photo.width
                        height=photo.height
                        alt=wording.fill(Phrase::Photo, &[("number", &number)])
                    />
                </a>
                <p class="photo-is-hidden muted">{wording.get(Phrase::PhotoHidden)}</p>
                <div class="answer">
                    <label for=caption_field(position)>{label}</label>
                    // Below the box, an error could lie under the bar or a keyboard.
                    <div id=error_id(position) inner_html=status.error_html></div>
                    {view! { <TextArea text=draft.text.clone() /> }
                        .add_any_attr(attributes)
                        .prerender()}
                    <div id=notes_id(position) inner_html=status.count_html></div>
                    // `public/fallback.js` removes this once it has seen the box being changed.
                    <input type="hidden" name=shown_field(position) value=fingerprint.to_string() />
                    <div id=conflict_id(position)></div>
                    {problem_menu(position, draft.problem, wording)}
                    {earlier_texts(earlier, wording)}
                </div>
            </section>
        }
        .prerender()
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

/// Renders the progress, the state of saving, and the Save and Finish buttons.
fn bottom_bar(progress: &Progress, task: &Task, wording: &Wording) -> AnyView {
    let by_hand = wording.get(SaveState::ByHand.phrase());
    view! {
        <div class="task-bar">
            <p
                id=ids::WARNING
                class="task-warning"
                role="alert"
                inner_html=progress.warning_html(task)
            ></p>
            <div id=ids::PROGRESS class="task-progress" inner_html=progress.html(wording)></div>
            // `public/fallback.js` reads these two attributes.
            <p
                id=ids::SAVE_STATE
                class="save-state"
                data-saved-by-hand
                data-by-hand-message=by_hand.clone()
            >
                <span id=ids::QUIET_STATE class="muted">
                    {by_hand.clone()}
                </span>
                <span id=ids::ANNOUNCED_STATE class="trouble" role="status"></span>
            </p>
            <div class="actions">
                <button name="action" value="save">
                    {wording.get(Phrase::Save)}
                </button>
                <button name="action" value="finish" class="primary">
                    {wording.get(Phrase::Finish)}
                </button>
            </div>
        </div>
    }
    .prerender()
}
