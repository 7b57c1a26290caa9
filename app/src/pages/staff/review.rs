//! The review page: one hit at a time, with no word of its condition or its worker.

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::audit::subject::Subject;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::review::console::{Card, LastStep, Queue};
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::{grouped, plural};

use super::frame::{Frame, Section, Tab, nav_link};
use crate::components::markdown;
use crate::components::parts::Empty;
use crate::components::shell::Page;
use crate::islands::console::{Console, Desk};
use crate::routes;

pub struct Review {
    pub subject: Subject,
    pub lexicon: Lexicon,
    pub queue: Queue,
    pub counts: QueueCounts,
    pub cards: Vec<Card>,
    /// The hit that was judged just before.
    pub last: Option<LastStep>,
}

impl Review {
    pub fn page(self, frame: &Frame) -> Page {
        let (url, exchange_url) = routes::review(&self.subject);
        let [url, exchange_url] =
            [url, exchange_url].map(|path| format!("{path}?queue={}", self.queue));
        let body = if self.cards.is_empty() {
            self.nothing_left(frame, url)
        } else {
            let (done, total) = self.counts.progress(self.queue);
            let desk = Desk {
                url,
                exchange_url,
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
        let page = match &self.subject {
            Subject::Study(study) => frame.study_page(study, Tab::Review, (queues, body)),
            Subject::Audit(audit) => {
                let heading = view! { <div class="heading"><h1>{format!("Sampled hits of {}", audit.name)}</h1></div> };
                frame
                    .page(
                        Section::Audits,
                        &format!("Review · {}", audit.name),
                        (heading, queues, body),
                    )
                    .with_remote_images()
            }
        };
        page.with_staff_islands()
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
        let of_study = match &self.subject {
            Subject::Study(study) => Some(view! {
                {link((Queue::Uncounted, "Surplus and excluded work"))}
                <a href=routes::LEXICON.path(&study.settings.slug)>"Edit keywords and guide"</a>
            }),
            Subject::Audit(_) => None,
        };
        let queues = [
            (Queue::Counted, "To label"),
            (Queue::Disputed, "To adjudicate"),
        ]
        .map(link);
        view! { <nav class="chips" aria-label="Queue">{queues}{of_study}</nav> }.into_any()
    }

    fn nothing_left(&self, frame: &Frame, url: String) -> AnyView {
        let counts = self.counts;
        let (title, text) = match (self.queue, counts.waiting(self.queue)) {
            (_, waiting @ 1..) => (
                "The rest are with other reviewers",
                format!(
                    "{} may come back within five minutes.",
                    plural(waiting, "hit")
                ),
            ),
            (Queue::Disputed, 0) => (
                "Nothing to adjudicate",
                "Disagreements and unsures come here.".into(),
            ),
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
                format!(
                    "{} of yours still need a second reviewer.",
                    grouped(counts.for_others)
                ),
            ),
            (Queue::Counted, 0) => ("Every hit has a label", String::new()),
        };
        let next = frame.may(Role::Researcher).then(|| {
            let (href, text) = if counts.disputed > 0 && self.queue != Queue::Disputed {
                (format!("?queue={}", Queue::Disputed), "Adjudicate")
            } else if let Subject::Study(study) = &self.subject {
                (
                    routes::RESULTS.path(&study.settings.slug),
                    "See the results",
                )
            } else {
                (routes::AUDITS.path().into(), "See the results")
            };
            view! { <a class="button primary" href=href>{text}</a> }
        });
        let undo = self.last.map(|last| {
            view! {
                <form method="post" action=url class="inline">
                    <input type="hidden" name="last" value=last.hit.to_string() />
                    <input type="hidden" name="undo_to" value=last.last_label.map(|label| label.to_string()) />
                    <input type="hidden" name="reviewer" value=frame.user.name.to_string() />
                    <button name="verdict" value="undo">"Undo the last"</button>
                </form>
            }
        });
        view! { <Empty title><p>{text}</p>{next}" "{undo}</Empty> }.into_any()
    }
}
