//! What the task form shows, as signals.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::Task;
use crate::domain::draft::Draft;
use crate::domain::words::LengthRule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveState {
    /// No script is running, or not yet.
    ByHand,
    Untouched,
    Saving,
    Saved,
    Retrying,
    Conflict,
}

impl SaveState {
    pub fn message(self) -> &'static str {
        match self {
            Self::ByHand => "Press Save to keep new text",
            Self::Untouched => "Saves as you type",
            Self::Saving => "Saving…",
            Self::Saved => "Saved",
            Self::Retrying => "Not saved yet, retrying",
            Self::Conflict => "Choose which text to keep",
        }
    }
}

/// One photo's controls.
#[derive(Clone, Copy)]
pub struct Controls {
    pub text: NodeRef<html::Textarea>,
    pub problem: NodeRef<html::Select>,
    pub draft: RwSignal<Draft>,
    /// Text for the same photo that was saved from another tab or device.
    pub rival: RwSignal<Option<String>>,
}

impl Controls {
    /// Takes the draft from the page, which is ahead of the signal.
    pub fn read(self) -> Draft {
        let text = self.text.get_untracked().map(|text| text.value()).unwrap_or_default();
        let problem = self.problem.get_untracked().and_then(|select| select.value().parse().ok());
        let draft = Draft { text, problem };
        self.draft.set(draft.clone());
        draft
    }

    /// Leaves the box alone if it differs only by white space at its ends: the worker may be
    /// between two words.
    pub fn show(self, draft: &Draft) {
        if self.draft.with_untracked(|shown| shown.cleaned() == *draft) {
            return;
        }
        if let (Some(text), Some(select)) =
            (self.text.get_untracked(), self.problem.get_untracked())
        {
            text.set_value(&draft.text);
            select.set_value(draft.problem.map_or("", Into::into));
        }
        self.draft.set(draft.clone());
    }
}

#[derive(Clone, Copy)]
pub struct Form {
    controls: StoredValue<Vec<Controls>>,
    pub rule: LengthRule,
    pub report: NodeRef<html::Input>,
    pub saving: RwSignal<SaveState>,
    /// A finish was refused, so unfinished boxes show their errors.
    pub refused: RwSignal<bool>,
    /// A button was pressed while the server could not be reached.
    pub unreachable: RwSignal<bool>,
    pub enlarged: RwSignal<Option<String>>,
}

impl Form {
    pub fn new(task: &Task) -> Self {
        let controls = task.items.iter().map(|item| Controls {
            text: NodeRef::new(),
            problem: NodeRef::new(),
            draft: RwSignal::new(item.stored.draft.clone()),
            rival: RwSignal::new(None),
        });
        Self {
            controls: StoredValue::new(controls.collect()),
            rule: task.rule,
            report: NodeRef::new(),
            saving: RwSignal::new(SaveState::ByHand),
            refused: RwSignal::new(task.refused),
            unreachable: RwSignal::new(false),
            enlarged: RwSignal::new(None),
        }
    }

    pub fn len(self) -> usize {
        self.controls.with_value(Vec::len)
    }

    pub fn at(self, position: usize) -> Controls {
        self.controls.with_value(|controls| controls[position])
    }

    pub fn unfinished(self) -> Vec<usize> {
        let is_unfinished = |draft: &Draft| draft.outcome(self.rule).is_err();
        (0..self.len()).filter(|&position| self.at(position).draft.with(is_unfinished)).collect()
    }

    pub fn first_unfinished(self) -> Option<usize> {
        self.unfinished().first().copied()
    }

    /// Brings the whole card into view, not just its box.
    pub fn focus(self, position: usize) {
        let Some(text) = self.at(position).text.get_untracked() else { return };
        if let Ok(Some(card)) = text.closest("section") {
            card.scroll_into_view();
        }
        text.focus().ok();
    }

    pub fn focus_conflict(self, position: usize) {
        let card = self.at(position).text.get_untracked().and_then(|text| text.parent_element());
        let Some(panel) = card.and_then(|card| card.query_selector(".conflict").ok()?) else {
            return;
        };
        panel.scroll_into_view_with_bool(false);
        if let Ok(Some(choice)) = panel.query_selector("button") {
            choice.unchecked_into::<HtmlElement>().focus().ok();
        }
    }
}
