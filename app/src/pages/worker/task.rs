//! The task: every photo on one page, with the instructions always in view.

use leptos::prelude::*;

use super::preview_notice;
use crate::components::markdown::Markdown;
use crate::components::shell::Page;
use crate::islands::task::{Task, TaskForm};

pub struct TaskPage {
    pub title: String,
    /// Markdown.
    pub instructions: String,
    pub is_preview: bool,
    pub task: Task,
}

impl TaskPage {
    pub fn page(self) -> Page {
        let length = format!(
            "Write as much as the instructions call for, and {} for each photo.",
            match self.task.rule.max_words {
                Some(_) => format!("use {}", self.task.rule),
                None => self.task.rule.to_string(),
            }
        );
        let prefix = if self.task.refused { "Not finished yet: " } else { "" };
        let body = view! {
            <main class="task">
                <header>
                    <h1>{self.title.clone()}</h1>
                    {preview_notice(self.is_preview)}
                </header>
                <details class="card instructions" open>
                    <summary>"Instructions"</summary>
                    <div role="region" aria-label="Instructions" tabindex="0">
                        <Markdown text=self.instructions />
                        <p class="length-rule">{length}</p>
                    </div>
                </details>
                <div class="photos">
                    <TaskForm task=self.task />
                </div>
            </main>
        };
        Page::new(format!("{prefix}{}", self.title), body).with_islands()
    }
}
