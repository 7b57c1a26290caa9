//! The console in which staff check captions, one key for each.

use leptos::prelude::*;
use tacit_domain::checks::console::{BlindCaption, CheckQueue, Turn};
use tacit_domain::id::CaptionId;
use tacit_domain::study::Study;
use tacit_domain::words::grouped;

use super::form::CheckForm;
use super::second_pass::SecondPass;
use crate::components::fields::hidden_fields;
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::{Empty, badge, photo};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct Console {
    pub study: Study,
    pub turn: Turn,
    pub second_pass: SecondPass,
    /// Why the check of the first caption was refused, and what its box held.
    pub error: Option<String>,
    pub typed: Option<String>,
}

impl Console {
    pub fn page(self, frame: &Frame) -> Page {
        let current = self.turn.upcoming.first();
        let next = self.turn.upcoming.get(1);
        // `public/answering.js` shows this as soon as the current caption is checked.
        let next_html = current.zip(next).map(|(current, next)| {
            self.content(frame, Some(next), Some(current.text.caption), None)
                .to_html()
        });
        let body = view! {
            <form
                method="post"
                action=self.address(self.turn.queue)
                class="answering"
                data-next=next_html
            >
                {refusal(self.error.clone())}
                {self.content(frame, current, self.turn.last, self.typed.as_deref())}
                {next.map(|next| view! { <div hidden>{photo(&next.photo, "")}</div> })}
            </form>
            {self.second_pass.view(&self.study, false, false)}
        };
        frame
            .study_page(&self.study, Tab::Checks, body.prerender())
            .with_first_script("answering.js")
    }

    fn address(&self, queue: CheckQueue) -> String {
        format!(
            "{}?queue={queue}",
            routes::CHECKS.path(&self.study.settings.slug)
        )
    }

    fn queues(&self) -> AnyView {
        let link = |&(queue, count): &(CheckQueue, usize)| {
            view! {
                <a
                    href=self.address(queue)
                    aria-current=(queue == self.turn.queue).then_some("page")
                >
                    {queue.label()}
                    " "
                    {badge(if count > 0 { "info" } else { "plain" }, grouped(count))}
                </a>
            }
        };
        view! {
            <nav class="chips queues" aria-label="Queues">
                {self.turn.waiting.iter().map(link).collect_view()}
            </nav>
        }
        .prerender()
    }

    /// Renders a caption, or the end, for someone who checked the `last` one before it.
    fn content(
        &self,
        frame: &Frame,
        caption: Option<&BlindCaption>,
        last: Option<CaptionId>,
        typed: Option<&str>,
    ) -> AnyView {
        let undo = last.map(|caption| {
            view! {
                <button class="quiet" name="undo" value=caption.to_string() aria-keyshortcuts="Z">
                    "Undo my last check"
                    <kbd aria-hidden="true">"Z"</kbd>
                </button>
            }
            .prerender()
        });
        let person = hidden_fields(vec![("person".into(), frame.user.name.to_string())]);
        let Some(caption) = caption else {
            return view! {
                {self.queues()}
                {person}
                <Empty title="No caption is waiting here">{undo}</Empty>
            }
            .prerender();
        };
        let form = CheckForm {
            text: &caption.text,
            typed,
            has_keys: true,
        };
        let heading = match caption.text.last_counted() {
            Some(_) => "Your ruling overrides these checks",
            None => "Is all of it true of the photo?",
        };
        view! {
            {self.queues()}
            {person}
            <div class="card console">
                <div class="photo">
                    {photo(&caption.photo, "The photo whose caption is checked")}
                </div>
                <div>
                    <h2>{heading}</h2>
                    {form.history()}
                    {form.controls()}
                    {undo}
                </div>
            </div>
        }
        .prerender()
    }
}
