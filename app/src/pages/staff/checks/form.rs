//! A caption's checks so far, and the controls that add one. The console and the gallery share them.

use leptos::prelude::*;
use tacit_domain::checks::check::{Check, CheckOutcome, CheckVerdict};
use tacit_domain::checks::console::CheckedText;
use tacit_domain::id::CheckId;

use crate::components::difference::difference;
use crate::components::fields::{Field, hidden_fields};
use crate::components::html::Prerender;
use crate::components::parts::badge;

pub(crate) fn outcome_badge(outcome: CheckOutcome) -> AnyView {
    let tone = match outcome {
        CheckOutcome::Right => "good",
        CheckOutcome::Edited => "info",
        CheckOutcome::Wrong => "bad",
        CheckOutcome::Disputed => "warn",
    };
    badge(tone, outcome)
}

pub(crate) struct CheckForm<'a> {
    pub text: &'a CheckedText,
    /// What was in the box when the form was refused.
    pub typed: Option<&'a str>,
    /// Only the console, which has one form, has keys.
    pub has_keys: bool,
}

impl CheckForm<'_> {
    fn button(
        &self,
        (name, value): (&'static str, String),
        class: &'static str,
        label: &'static str,
        key: Option<String>,
    ) -> AnyView {
        let key = key.filter(|_| self.has_keys);
        view! {
            <button class=class name=name value=value aria-keyshortcuts=key.clone()>
                {label}
                {key
                    .clone()
                    .map(|key| {
                        view! { <kbd aria-hidden="true">{key.replace("Control", "Ctrl")}</kbd> }
                    })}
            </button>
        }
        .prerender()
    }

    /// Renders each check, an edit as a difference from the text that its checker saw.
    pub fn history(&self) -> AnyView {
        let mut keys = 1..=9;
        let mut line = |check: &Check| {
            let verdict = match (check.is_ruling, check.verdict, check.basis) {
                (true, CheckVerdict::Right, _) => "ruled that it is right as written",
                (true, CheckVerdict::Edited, _) => "ruled for this text",
                (true, CheckVerdict::Wrong, _) => "ruled that it is wrong",
                (false, CheckVerdict::Right, None) => "called it right",
                (false, CheckVerdict::Right, Some(_)) => "called the edit right",
                (false, CheckVerdict::Edited, None) => "edited it",
                (false, CheckVerdict::Edited, Some(_)) => "edited it further",
                (false, CheckVerdict::Wrong, None) => "called it wrong",
                (false, CheckVerdict::Wrong, Some(_)) => "called the edit wrong",
            };
            let seen = self.text.text_of(check.basis.filter(|_| !check.is_ruling));
            let can_be_chosen =
                check.counts && check.text.is_some() && self.text.final_edit() != Some(check.id);
            let choice = can_be_chosen.then(|| {
                self.button(
                    ("use", check.id.to_string()),
                    "minor",
                    "Use this text",
                    keys.next().map(|key| key.to_string()),
                )
            });
            view! {
                <li class=(!check.counts).then_some("muted")>
                    <p class="hint">
                        <bdi>{check.checker.to_string()}</bdi>
                        {format!(
                            " {verdict}{}",
                            if check.counts { "" } else { " (does not count)" },
                        )}
                    </p>
                    {check.text.as_ref().map(|text| difference(seen, text))}
                    {choice}
                </li>
            }
            .prerender()
        };
        // A first check is a blind one, so checks that do not count wait until there is one that does.
        let is_shown = !self.has_keys || self.text.last_counted().is_some();
        let lines: Vec<_> = self
            .text
            .checks
            .iter()
            .filter(|_| is_shown)
            .map(&mut line)
            .collect();
        (!lines.is_empty())
            .then(|| view! { <ol class="checks">{lines}</ol> })
            .prerender()
    }

    /// Renders the box with the text so far, and the buttons.
    pub fn controls(&self) -> AnyView {
        let text = self.text;
        let edit = text.final_edit();
        let ids = [("basis", edit), ("last_seen", text.last_counted())];
        let known = ids
            .into_iter()
            .filter_map(|(name, id): (&str, Option<CheckId>)| Some((name.into(), id?.to_string())));
        let fields = [("caption".into(), text.caption.to_string())]
            .into_iter()
            .chain(known);
        let label = if edit.is_some() {
            "The caption, as edited"
        } else {
            "The caption"
        };
        let text_box = Field::new("text", label)
            .id(format!("text-{}", text.caption))
            .value(self.typed.unwrap_or(text.text_of(edit)));
        let verdict = |verdict: CheckVerdict, class, label, key: &str| {
            self.button(
                ("check", verdict.to_string()),
                class,
                label,
                Some(key.into()),
            )
        };
        let begin_edit = view! {
            <button type="button" class="minor" data-edits aria-keyshortcuts="E">
                "Edit"
                <kbd aria-hidden="true">"E"</kbd>
            </button>
        };
        view! {
            {hidden_fields(fields.collect())}
            {text_box.area(5)}
            <div class="verdicts">
                {verdict(CheckVerdict::Right, "good", "Right", "R")}
                {verdict(CheckVerdict::Wrong, "bad", "Wrong", "W")}
            </div>
            <div class="verdicts">
                {self.has_keys.then_some(begin_edit)}
                {verdict(CheckVerdict::Edited, "minor", "Save the edit", "Control+Enter")}
                {edit
                    .map(|_| {
                        self.button(
                            ("use", "0".into()),
                            "minor",
                            "Right as first written",
                            Some("0".into()),
                        )
                    })}
            </div>
        }
        .prerender()
    }
}
