//! A study's first page: how it is going, and what to do next.

use leptos::prelude::*;
use tacit_domain::collect::progress::{ConditionProgress, Progress, QueueCounts};
use tacit_domain::collect::submission::Filter;
use tacit_domain::duration;
use tacit_domain::review::console::Queue;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::{grouped, plural};

use super::checklist;
use crate::components::notice::refusal;
use crate::components::parts::{badge, meter, post_button, stat};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::islands::live::{LIVE, Refresh};
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct Overview {
    pub study: Study,
    pub progress: Progress,
    pub checklist: Checklist,
    pub can_create_draft: bool,
    pub hits: QueueCounts,
    /// The address to paste into Prolific.
    pub prolific_url: String,
    /// In the demo, a link with made-up ids that nobody has used.
    pub demo_worker_url: Option<String>,
    pub error: Option<String>,
}

impl Overview {
    pub fn page(self, frame: &Frame) -> Page {
        let settings = &self.study.settings;
        let warnings = checklist::warnings(&self.checklist, settings);
        let plan = checklist::figures(&self.checklist, settings);
        let main = if self.is_for_imports() {
            (self.next_step(), self.figures()).into_any()
        } else if self.study.state == StudyState::Draft {
            view! {
                {self.next_step()}
                <h2>"Before opening"</h2>
                {warnings}
                {plan}
                {self.link()}
            }
            .into_any()
        } else {
            view! {
                <div id=LIVE data-refresh>
                    {self.next_step()}
                    {self.figures()}
                    {self.by_condition()}
                    {self.to_look_at()}
                </div>
                {self.link()}
                <h2>"The plan"</h2>
                {(self.study.state != StudyState::Closed).then_some(warnings)}
                {plan}
                <Refresh url=routes::STUDY.path(&settings.slug) seconds=5 />
            }
            .into_any()
        };
        let body = (refusal(self.error.clone()), main);
        frame
            .study_page(&self.study, Tab::Overview, body)
            .with_staff_islands()
    }

    /// It has conditions, and none is for workers.
    fn is_for_imports(&self) -> bool {
        self.checklist.conditions == 0 && !self.progress.conditions.is_empty()
    }

    fn next_step(&self) -> AnyView {
        let slug = &self.study.settings.slug;
        let total = self.progress.total();
        let unlabelled = self.hits.counted - self.hits.labelled;
        let go = |href: String, text: &'static str| {
            Some(view! { <a class="button primary" href=href>{text}</a> })
        };

        let state = if self.is_for_imports() {
            StudyState::Closed
        } else {
            self.study.state
        };
        let is_over = total.is_full() || state == StudyState::Closed;
        let (advice, link) = match state {
            StudyState::Draft
                if self
                    .checklist
                    .warnings
                    .iter()
                    .any(Warning::prevents_opening) =>
            {
                (
                    "This draft lacks something that workers need. See below.".into(),
                    None,
                )
            }
            StudyState::Draft => (
                "This study is a draft. Try its conditions, check the list below, and open it."
                    .into(),
                None,
            ),
            _ if total.pending > 0 => (
                format!(
                    "{} with reported photos to accept or exclude.",
                    plural(total.pending, "submission")
                ),
                go(
                    format!("{}?show=pending", routes::SUBMISSIONS.path(slug)),
                    "Look at them",
                ),
            ),
            _ if unlabelled > 0 => (
                format!(
                    "{}{} waiting for a label.",
                    if is_over {
                        "Collection is over, with "
                    } else {
                        ""
                    },
                    plural(unlabelled, "keyword hit")
                ),
                go(routes::REVIEW.path(slug), "Review hits"),
            ),
            _ if self.hits.disputed > 0 => (
                format!("{} to adjudicate.", plural(self.hits.disputed, "hit")),
                go(routes::queue(slug, Queue::Disputed), "Adjudicate"),
            ),
            _ if is_over => (
                "Collection is over and every hit has a label.".into(),
                go(routes::RESULTS.path(slug), "See the results"),
            ),
            StudyState::Paused => (
                "Newcomers are turned away. Those at work can finish.".into(),
                None,
            ),
            _ if total.assigned() == 0 => (
                "Nobody has arrived yet. Paste the link below into your study on Prolific.".into(),
                None,
            ),
            _ => (
                format!(
                    "Waiting for {} to finish.",
                    plural(total.batches - total.counted, "more worker")
                ),
                None,
            ),
        };
        let places = self.progress.places_to_add();
        let places = (places > 0 && !is_over).then(|| {
            let text = format!(
                "Add {} on Prolific, to make {} in all: surplus and excluded work uses them up.",
                plural(places, "place"),
                grouped(self.progress.places()),
            );
            view! { <p>{text}</p> }
        });
        view! {
            <section class="card next-step">
                <div><p class="lead">{advice}</p>{places}</div>
                <div class="actions">{link}{self.state_buttons()}</div>
            </section>
        }
        .into_any()
    }

    fn state_buttons(&self) -> Vec<AnyView> {
        let (pause, close) = (
            (StudyState::Paused, "", "Pause"),
            (StudyState::Closed, "", "Close"),
        );
        let moves = match self.study.state {
            _ if self.is_for_imports() || self.study.is_purged => Vec::new(),
            StudyState::Draft => vec![(StudyState::Open, "primary", "Open the study")],
            StudyState::Open => vec![pause, close],
            StudyState::Paused => vec![(StudyState::Open, "", "Resume"), close],
            StudyState::Closed => vec![(StudyState::Open, "", "Reopen")],
        };
        let action = routes::STUDY_STATE.path(&self.study.settings.slug);
        let button = |(state, class, label): (StudyState, _, _)| {
            post_button(action.clone(), ("state", state.into()), class, label)
        };
        moves.into_iter().map(button).collect()
    }

    fn figures(&self) -> AnyView {
        let total = self.progress.total();
        let of = |count: usize| format!("of {}", grouped(count));
        view! {
            <dl class="stats">
                {(total.batches > 0).then(|| stat("Batches done", grouped(total.counted), of(total.batches)))}
                {stat("Captions", grouped(total.captions + total.imported), if total.imported > 0 { format!("{} imported", grouped(total.imported)) } else { "counted".into() })}
                {(total.batches > 0).then(|| stat("Working now", grouped(total.working), format!("{} abandoned", grouped(total.abandoned))))}
                {stat("Hits labelled", grouped(self.hits.labelled), of(self.hits.counted))}
            </dl>
        }
        .into_any()
    }

    fn by_condition(&self) -> AnyView {
        let estimate = duration::short(self.study.settings.terms.estimate);
        let mut columns = vec![Column::text("Condition"), Column::text("Batches done")];
        columns.extend(
            ["Captions", "Working", "Abandoned", "Surplus", "Excluded"].map(Column::number),
        );
        columns.push(Column::number(format!("Median time (estimate {estimate})")));
        let row = |ConditionProgress {
                       condition,
                       tally,
                       median_time,
                   }: &ConditionProgress| {
            cells![
                condition.spec.name.clone(),
                if condition.spec.has_workers {
                    meter("Batches done", tally.counted, tally.batches)
                } else {
                    (
                        grouped(tally.counted),
                        " ",
                        badge("plain", "not given to workers"),
                    )
                        .into_any()
                },
                grouped(tally.captions + tally.imported),
                grouped(tally.working),
                grouped(tally.abandoned),
                grouped(tally.surplus),
                grouped(tally.excluded),
                median_time.map_or(NO_VALUE.into(), duration::short),
            ]
        };
        table(
            "Progress by condition",
            columns,
            self.progress.conditions.iter().map(row),
        )
    }

    fn to_look_at(&self) -> AnyView {
        let total = self.progress.total();
        let counts = [
            (Filter::Working, total.working),
            (Filter::Abandoned, total.abandoned),
            (Filter::Withdrawn, total.withdrawn),
        ];
        let link = |&(filter, count): &(Filter, usize)| {
            let href = format!(
                "{}?show={}",
                routes::SUBMISSIONS.path(&self.study.settings.slug),
                <&str>::from(filter)
            );
            view! { <a href=href>{filter.label()}" "{badge(if count > 0 { "info" } else { "plain" }, grouped(count))}</a> }
        };
        let links = counts.iter().chain(&self.progress.to_look_at).map(link);
        view! { <nav class="chips" aria-label="Submissions"><span>"Submissions:"</span>{links.collect_view()}</nav> }.into_any()
    }

    fn link(&self) -> AnyView {
        // The plan leaves out the places that a retired condition, surplus and exclusions have used.
        let places = match self.study.state {
            StudyState::Draft => self.checklist.workers,
            _ => self.progress.places(),
        };
        let create = self.can_create_draft.then(|| view! { <p><a href=routes::PAY.path(&self.study.settings.slug)>"Or let Tacit create the draft on Prolific"</a></p> });
        let demo = self.demo_worker_url.clone().map(|href| {
            view! { <p><a class="button" href=href target="_blank">"Arrive as a new demo worker"</a></p> }
        });
        view! {
            <h2>"What to enter on Prolific"</h2>
            <section class="card">
                {checklist::for_prolific(places, &self.study.settings, &self.prolific_url)}
                {create}
                {demo}
            </section>
        }
        .into_any()
    }
}
