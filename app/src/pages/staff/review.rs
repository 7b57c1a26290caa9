//! The review page: one hit at a time, with no word of its condition or its worker.

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::audit::subject::Subject;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::review::console::{LastStep, Queue, ReviewHit};
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::{grouped, plural};

use super::frame::{Frame, Section, Tab, nav_link};
use crate::components::html::Prerender;
use crate::components::markdown;
use crate::components::parts::Empty;
use crate::components::shell::Page;
use crate::islands::console::{Console, ConsoleSetup};
use crate::routes;

pub struct Review {
    pub subject: Subject,
    pub lexicon: Lexicon,
    pub queue: Queue,
    pub counts: QueueCounts,
    pub hits: Vec<ReviewHit>,
    /// This step was taken just before, and can be undone.
    pub last: Option<LastStep>,
}

/// What the page says in place of a hit.
struct Explanation {
    title: &'static str,
    text: String,
}

impl Review {
    pub fn page(self, frame: &Frame) -> Page {
        let url = routes::review(&self.subject);
        let exchange_url = routes::review_exchange(&self.subject);
        let url = format!("{url}?queue={}", self.queue);
        let exchange_url = format!("{exchange_url}?queue={}", self.queue);
        let body = if self.hits.is_empty() {
            self.nothing_left(frame, url)
        } else {
            let total = self.counts.total(self.queue);
            let done = total - self.counts.waiting(self.queue);
            let setup = ConsoleSetup {
                url,
                exchange_url,
                photos_url: routes::PHOTO.path(""),
                reviewer: frame.user.name.to_string(),
                hits: self.hits.clone(),
                guides: self
                    .lexicon
                    .types
                    .iter()
                    .map(|reasoning_type| {
                        (
                            reasoning_type.name.to_string(),
                            markdown::to_html(&reasoning_type.guide),
                        )
                    })
                    .collect(),
                done,
                total,
                last: self.last,
            };
            view! { <Console setup /> }.prerender()
        };
        let queue_links = frame.may(Role::Researcher).then(|| self.queue_links());
        let page = match &self.subject {
            Subject::Study(study) => {
                frame.study_page(study, Tab::Review, (queue_links, body).prerender())
            }
            Subject::Audit(audit) => {
                let heading = view! {
                    <div class="heading">
                        <h1>{format!("Sampled hits of {}", audit.name)}</h1>
                    </div>
                };
                frame
                    .page(
                        Section::Audits,
                        &format!("Review · {}", audit.name),
                        (heading, queue_links, body).prerender(),
                    )
                    .with_remote_images()
            }
        };
        page.with_staff_islands()
    }

    /// Renders a link to each queue, with how many hits wait in it.
    fn queue_links(&self) -> AnyView {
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
        let of_study = self.subject.study().map(|study| {
            view! {
                {link((Queue::Uncounted, "Surplus and excluded work"))}
                <a href=routes::LEXICON.path(&study.settings.slug)>"Edit keywords and guide"</a>
            }
        });
        let queue_links = [
            (Queue::Counted, "To label"),
            (Queue::Disputed, "To adjudicate"),
        ]
        .map(link);
        view! {
            <nav class="chips" aria-label="Queue">
                {queue_links}
                {of_study}
            </nav>
        }
        .prerender()
    }

    fn why_nothing_is_left(&self) -> Explanation {
        let explain = |title, text: &str| Explanation {
            title,
            text: text.into(),
        };
        let waiting = self.counts.waiting(self.queue);
        if waiting > 0 {
            let text = format!(
                "{} may come back within five minutes.",
                plural(waiting, "hit")
            );
            return explain("The rest are with other reviewers", &text);
        }
        match self.queue {
            Queue::Disputed => explain(
                "Nothing to adjudicate",
                "Disagreements and unsures come here.",
            ),
            Queue::Uncounted => explain(
                "Nothing to label here",
                "These hits matter only for results with every finisher.",
            ),
            Queue::Counted
                if self
                    .subject
                    .study()
                    .is_some_and(|study| !study.has_keywords) =>
            {
                explain("Nothing to review", "This study looks for no keywords.")
            }
            Queue::Counted if self.counts.counted == 0 => explain(
                "No hits to review yet",
                "A caption appears here once its worker has finished, if it holds a keyword.",
            ),
            Queue::Counted if self.counts.for_others > 0 => {
                let text = format!(
                    "{} of yours still need a second reviewer.",
                    grouped(self.counts.for_others)
                );
                explain("Every hit has a label", &text)
            }
            Queue::Counted => explain("Every hit has a label", ""),
        }
    }

    /// Says why there is no hit to show, and what to do next.
    fn nothing_left(&self, frame: &Frame, url: String) -> AnyView {
        let counts = self.counts;
        let Explanation { title, text } = self.why_nothing_is_left();
        let next = frame.may(Role::Researcher).then(|| {
            let link = |href: String, text: &'static str| {
                view! {
                    <a class="button primary" href=href>
                        {text}
                    </a>
                }
            };
            if counts.disputed > 0 && self.queue != Queue::Disputed {
                link(format!("?queue={}", Queue::Disputed), "Adjudicate")
            } else if let Some(study) = self.subject.study() {
                link(
                    routes::RESULTS.path(&study.settings.slug),
                    "See the results",
                )
            } else {
                link(routes::AUDITS.path().into(), "See the results")
            }
        });
        let undo = self.last.map(|last| {
            view! {
                <form method="post" action=url class="inline">
                    <input type="hidden" name="last" value=last.hit.to_string() />
                    <input
                        type="hidden"
                        name="undo_to"
                        value=last.last_label.map(|label| label.to_string())
                    />
                    <input type="hidden" name="reviewer" value=frame.user.name.to_string() />
                    <button name="verdict" value="undo" data-key="Z" aria-keyshortcuts="Z">
                        "Undo the last"
                        <kbd aria-hidden="true">"Z"</kbd>
                    </button>
                </form>
            }
        });
        view! {
            <Empty title>
                <p>{text}</p>
                {next}
                " "
                {undo}
            </Empty>
        }
        .prerender()
    }
}
