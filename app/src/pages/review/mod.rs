//! The review page: one hit at a time, with no word of its condition or its worker.

pub mod lexicon;

use leptos::prelude::*;

use super::staff::{Frame, Tab, nav_link};
use crate::components::markdown;
use crate::components::parts::Empty;
use crate::components::shell::Page;
use crate::domain::account::Role;
use crate::domain::id::HitId;
use crate::domain::lexicon::Lexicon;
use crate::domain::progress::QueueCounts;
use crate::domain::review::{Card, Queue};
use crate::domain::study::Study;
use crate::domain::words::{grouped, plural};
use crate::islands::console::{Console, Desk};
use crate::routes;

pub struct Review {
    pub study: Study,
    pub lexicon: Lexicon,
    pub queue: Queue,
    pub counts: QueueCounts,
    pub cards: Vec<Card>,
    /// The hit that was judged just before.
    pub last: Option<HitId>,
}

impl Review {
    pub fn page(self, frame: &Frame) -> Page {
        let slug = &self.study.settings.slug;
        let url = format!("{}?queue={}", routes::REVIEW.path(slug), self.queue);
        let body = if self.cards.is_empty() {
            self.nothing_left(frame, url)
        } else {
            let (done, total) = self.counts.progress(self.queue);
            let desk = Desk {
                url,
                exchange_url: format!(
                    "{}?queue={}",
                    routes::REVIEW_EXCHANGE.path(slug),
                    self.queue
                ),
                reviewer: frame.user.name.to_string(),
                cards: self.cards.clone(),
                guides: self
                    .lexicon
                    .types
                    .iter()
                    .map(|t| (t.name.clone(), markdown::to_html(&t.guide)))
                    .collect(),
                done,
                total,
                last: self.last,
            };
            view! { <Console desk /> }.into_any()
        };
        let queues = frame.may(Role::Researcher).then(|| self.queues());
        frame.study_page(&self.study, Tab::Review, (queues, body)).with_staff_islands()
    }

    fn queues(&self) -> AnyView {
        let link = |(queue, name): (Queue, &str)| {
            let is_current = queue == self.queue;
            // The console's own count moves on, and this one would not.
            let text = if is_current {
                name.into()
            } else {
                format!("{name} ({})", grouped(self.counts.waiting(queue)))
            };
            nav_link(format!("?queue={queue}"), text, is_current)
        };
        let names = [
            (Queue::Counted, "To label"),
            (Queue::Disputed, "To adjudicate"),
            (Queue::Uncounted, "Surplus and excluded work"),
        ];
        view! {
            <nav class="chips" aria-label="Queue">
                {names.map(link)}
                <a href=routes::LEXICON.path(&self.study.settings.slug)>"Edit keywords and guide"</a>
            </nav>
        }
        .into_any()
    }

    fn nothing_left(&self, frame: &Frame, url: String) -> AnyView {
        let counts = self.counts;
        let (title, text) = match (self.queue, counts.waiting(self.queue)) {
            (_, waiting @ 1..) => (
                "The rest are with other reviewers",
                format!("{} may come back within five minutes.", plural(waiting, "hit")),
            ),
            (Queue::Disputed, 0) => {
                ("Nothing to adjudicate", "Disagreements and unsures come here.".into())
            }
            (Queue::Uncounted, 0) => (
                "Nothing to label here",
                "These hits matter only for results with every finisher.".into(),
            ),
            (Queue::Counted, 0) if counts.counted == 0 => (
                "No hits to review yet",
                "A caption appears here once its worker has finished, if it holds a keyword."
                    .into(),
            ),
            (Queue::Counted, 0) if counts.for_others > 0 => (
                "Every hit has a label",
                format!("{} of yours still need a second reviewer.", grouped(counts.for_others)),
            ),
            (Queue::Counted, 0) => ("Every hit has a label", String::new()),
        };
        let next = frame.may(Role::Researcher).then(|| {
            let (href, text) = if counts.disputed > 0 && self.queue != Queue::Disputed {
                (format!("?queue={}", Queue::Disputed), "Adjudicate")
            } else {
                (routes::RESULTS.path(&self.study.settings.slug), "See the results")
            };
            view! { <a class="button primary" href=href>{text}</a> }
        });
        let undo = self.last.map(|last| {
            view! {
                <form method="post" action=url class="inline">
                    <input type="hidden" name="last" value=last.to_string() />
                    <button name="verdict" value="undo">"Undo the last"</button>
                </form>
            }
        });
        view! { <Empty title><p>{text}</p>{next}" "{undo}</Empty> }.into_any()
    }
}
