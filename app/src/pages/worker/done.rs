//! The last page: the completion code, a comment box, and later the debrief.

use leptos::prelude::*;
use tacit_domain::collect::submission::MAX_COMMENT_CHARS;
use tacit_domain::prolific::CompletionCode;

use super::parts::{preview_notice, return_to_prolific};
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::notice::success;
use crate::components::shell::Page;
use crate::islands::done::{COMMENT_FIELD, COMMENT_STATE, HandIn};

pub struct Done {
    pub url: String,
    pub task_url: String,
    pub save_url: String,
    /// Only a preview of a draft can be without one.
    pub code: Option<CompletionCode>,
    pub is_preview: bool,
    pub comment: Option<String>,
    pub comment_error: Option<String>,
    /// This is Markdown. It is only given once the study has closed.
    pub debrief: Option<String>,
}

impl Done {
    pub fn page(self) -> Page {
        let return_to_prolific = match &self.code {
            Some(code) => return_to_prolific(code),
            None => view! { <p>"The completion code will appear here once the study has one."</p> }
                .prerender(),
        };
        let lead = match self.debrief {
            Some(_) => {
                "If you have not yet done so, return to Prolific to complete your submission."
            }
            None => "One step is left: return to Prolific to complete your submission.",
        };
        let debrief = self.debrief.map(|text| {
            view! {
                <section>
                    <h2>"About this study"</h2>
                    <Markdown text />
                </section>
            }
        });
        let thanks = success(
            self.comment.is_some() && self.comment_error.is_none(),
            "Your comment is saved.",
        );
        let comment = Field::new(COMMENT_FIELD, "Anything to tell the researcher? (optional)")
            .value(self.comment.unwrap_or_default())
            .max_length(MAX_COMMENT_CHARS)
            .error(self.comment_error);
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview)} <h1>"Thank you. Your descriptions are saved."</h1>
                <p class="lead">{lead}</p> {return_to_prolific} {debrief} <section>
                    <form method="post">
                        {comment.area(3)} {thanks}
                        <p id=COMMENT_STATE class="error" aria-live="polite"></p>
                        <button>"Send comment"</button>
                    </form>
                </section>
                <HandIn task_url=self.task_url save_url=self.save_url comment_url=self.url />
            </main>
        };
        Page::new("Thank you", body).with_worker_islands()
    }
}
