//! The task: every item on one page, with the instructions always in view.

use leptos::prelude::*;
use tacit_domain::length::LengthRule;
use tacit_domain::study::Manner;
use tacit_domain::wording::{Phrase, Section, Wording};

use super::card::Card;
use super::parts::{OwnLink, preview_notice};
use super::photos::Photos;
use super::recorder;
use crate::components::html::Prerender;
use crate::components::instructions::Instructions;
use crate::components::shell::Page;
use crate::islands::task::status::{Progress, SaveState};
use crate::islands::task::{REPORT_FIELD, SENT_AT_FIELD, Task, TaskScript, ids};

pub struct TaskPage {
    pub wording: Wording,
    pub title: String,
    /// This is Markdown.
    pub instructions: String,
    pub rule: Option<LengthRule>,
    pub manner: Manner,
    pub has_no_ai_notice: bool,
    pub is_preview: bool,
    /// Finish was pressed on an old page, which lacked some of the saved text.
    pub was_outdated: bool,
    pub own_link: Option<OwnLink>,
    pub task: Task,
    /// One for each of the task's items.
    pub cards: Vec<Card>,
}

impl TaskPage {
    pub fn page(self) -> Page {
        let task = &self.task;
        let wording = &self.wording;
        let progress = Progress::new(task, |position| &task.items[position].stored.draft);
        // A worker who has saved, or who comes back, carries on where they were.
        let has_begun = task.refused
            || task
                .items
                .iter()
                .any(|item| item.stored.revision > 0 && !item.stored.draft.is_blank());
        let focus = progress.first_unfinished().filter(|_| has_begun);
        let cards = (self.cards.iter().enumerate())
            .map(|(position, card)| card.view(task, position, focus == Some(position), wording));
        let is_spoken = self.manner.is_spoken();
        let has_lookalikes = self.cards.iter().any(|card| {
            matches!(
                card.photos,
                Some(Photos::Marked { .. } | Photos::ToChoose(_))
            )
        });
        let has_tag_text = self.cards.iter().any(|card| card.instructions.is_some());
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
                    rule=self.rule
                    manner=self.manner
                    wording=wording.clone()
                    has_no_ai_notice=self.has_no_ai_notice
                    blocks_pasting=task.blocks_pasting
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
                    {is_spoken.then(|| recorder::phrases(wording, &[Section::Recording]))}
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
            .with_script("growing_box.js")
            .with_extra("lookalikes.css", has_lookalikes)
            .with_extra("lookalikes.js", has_lookalikes)
            .with_extra("about_photo.css", has_tag_text)
            .with_extra("speech.css", is_spoken)
            .with_extra("recorder.js", is_spoken)
            .with_worker_islands()
    }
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
