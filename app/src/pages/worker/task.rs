//! The task: every photo on one page, with the instructions always in view.

use leptos::prelude::*;

use super::preview_notice;
use crate::components::instructions::Instructions;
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
        let prefix = if self.task.refused { "Not finished yet: " } else { "" };
        let body = view! {
            <main class="task">
                <header>
                    <h1>{self.title.clone()}</h1>
                    {preview_notice(self.is_preview)}
                </header>
                <Instructions text=self.instructions rule=self.task.rule />
                <div class="photos">
                    <TaskForm task=self.task />
                </div>
            </main>
        };
        Page::new(format!("{prefix}{}", self.title), body).with_worker_islands()
    }
}
