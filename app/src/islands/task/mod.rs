//! The worker's form: word counts, progress, saving as they type, and timing.

mod card;
mod saver;
mod state;

use leptos::html;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use self::saver::Saver;
use self::state::{Form, SaveState};
use crate::domain::draft::Stored;
use crate::domain::words::{LengthRule, plural};

/// The form's field for the browser's [`Report`](crate::domain::activity::Report), as JSON.
pub const REPORT_FIELD: &str = "report";

pub fn caption_field(position: usize) -> String {
    format!("caption-{}", position + 1)
}

pub fn problem_field(position: usize) -> String {
    format!("problem-{}", position + 1)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub url: String,
    pub save_url: String,
    pub rule: LengthRule,
    pub idle_after_millis: u32,
    /// The time since consent when the page was sent.
    pub elapsed_millis: u32,
    /// The page answers a finish that was refused.
    pub refused: bool,
    pub items: Vec<Item>,
}

/// One photo and its box.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub photo_url: String,
    pub width: u32,
    pub height: u32,
    pub stored: Stored,
    pub pasted: usize,
    pub earlier: Vec<String>,
}

#[island]
pub fn TaskForm(task: Task) -> impl IntoView {
    let form = Form::new(&task);
    let saver = Saver::new(form, &task);
    Effect::new(move || untrack(|| saver.start()));

    // A worker who has saved, or who comes back, carries on where they were.
    let has_begun =
        task.refused || task.items.iter().any(|item| !item.stored.draft.text.is_empty());
    let focus = untrack(|| form.first_unfinished()).filter(|_| has_begun);
    let card = |item: Item| {
        let takes_focus = focus == Some(item.stored.position);
        card::card(form, saver, item, takes_focus)
    };
    let cards = task.items.into_iter().map(card).collect_view();
    view! {
        // Without `autocomplete`, a reload could put back text older than the saved text.
        <form method="post" action=task.url autocomplete="off" on:submit=move |event| saver.submit(&event)>
            {cards}
            <input type="hidden" name=REPORT_FIELD node_ref=form.report />
            {bar(form)}
        </form>
        {enlarged(form)}
    }
}

fn bar(form: Form) -> AnyView {
    let total = form.len();
    let ready = move || total - form.unfinished().len();
    let jump = move || {
        let position = form.first_unfinished()?;
        let focus = move |event: leptos::ev::MouseEvent| {
            event.prevent_default();
            form.focus(position);
        };
        let href = format!("#{}", caption_field(position));
        Some(view! { <a href=href on:click=focus>"Go to first unfinished"</a> })
    };
    let warning = move || {
        if form.unreachable.get() {
            return Some("The study cannot be reached. Check your connection and try again. Your text is still here.".into());
        }
        let left = total - ready();
        (form.refused.get() && left > 0)
            .then(|| format!("Not finished yet: {} to fix.", plural(left, "description")))
    };
    // Only trouble is announced. A screen reader would otherwise speak at every pause in typing.
    let in_trouble = move || matches!(form.saving.get(), SaveState::Retrying | SaveState::Conflict);
    let state = move || form.saving.get().message();
    view! {
        <div class="task-bar">
            <p class="task-warning" role="alert">{warning}</p>
            <div class="task-progress">
                <progress aria-hidden="true" value=ready max=total></progress>
                <strong>{move || format!("{} of {total} ready", ready())}</strong>
                {jump}
            </div>
            // `public/until-started.js` looks for this attribute.
            <p class="save-state" data-saved-by-hand=move || form.saving.get() == SaveState::ByHand>
                <span class="muted">{move || (!in_trouble()).then(state)}</span>
                <span class="trouble" role="status">{move || in_trouble().then(state)}</span>
            </p>
            <div class="actions">
                <button name="action" value="save">"Save"</button>
                <button name="action" value="finish" class="primary">"Finish"</button>
            </div>
        </div>
    }
    .into_any()
}

fn enlarged(form: Form) -> AnyView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let (Some(dialog), Some(_)) = (dialog.get(), form.enlarged.get()) {
            dialog.show_modal().ok();
        }
    });
    let close = move |_| dialog.get_untracked().iter().for_each(web_sys::HtmlDialogElement::close);
    view! {
        <dialog
            class="enlarged"
            aria-label="Enlarged photo"
            node_ref=dialog
            on:click=close
            on:close=move |_: leptos::ev::Event| form.enlarged.set(None)
        >
            <button type="button">"Close"</button>
            {move || form.enlarged.get().map(|url| view! { <img src=url alt="Enlarged photo" /> })}
        </dialog>
    }
    .into_any()
}
