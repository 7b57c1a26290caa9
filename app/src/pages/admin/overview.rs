//! A study's first page: how it is going, and what to do next.

use leptos::prelude::*;

use super::NO_VALUE;
use crate::components::fields::refusal;
use crate::components::markdown::Markdown;
use crate::components::parts::{meter, post_button, stat};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::domain::duration;
use crate::domain::progress::{ConditionProgress, Progress};
use crate::domain::study::{Condition, InstructionPreset, Study, StudyState};
use crate::domain::words::{grouped, plural};
use crate::pages::staff::{Frame, Tab};
use crate::routes;

pub struct Overview {
    pub study: Study,
    pub progress: Progress,
    pub hits: usize,
    pub labelled_hits: usize,
    /// The address to paste into Prolific.
    pub prolific_url: String,
    /// In the demo, a link with made-up ids that nobody has used.
    pub demo_worker_url: Option<String>,
    pub error: Option<String>,
}

impl Overview {
    pub fn page(self, frame: &Frame) -> Page {
        let conditions = self.progress.conditions.iter().map(|c| self.condition(&c.condition));
        let body = view! {
            {refusal(self.error.clone())}
            {self.next_step()}
            {self.figures()}
            <h2>"Progress by condition"</h2>
            {self.by_condition()}
            <h2>"Link for Prolific"</h2>
            {self.link()}
            <h2>"Instructions"</h2>
            <div class="grid">{conditions.collect_view()}</div>
        };
        frame.study_page(&self.study, Tab::Overview, body)
    }

    fn next_step(&self) -> AnyView {
        let slug = &self.study.settings.slug;
        let total = self.progress.total();
        let unlabelled = self.hits - self.labelled_hits;
        let go = |href: String, text: &'static str| {
            Some(view! { <a class="button primary" href=href>{text}</a> })
        };
        let is_over = total.is_full() || self.study.state == StudyState::Closed;
        let (advice, link) = match self.study.state {
            StudyState::Draft => ("This study is a draft. Open it to let workers in.".into(), None),
            _ if total.pending > 0 => (
                format!(
                    "{} with reported photos to accept or exclude.",
                    plural(total.pending, "submission")
                ),
                go(format!("{}?show=pending", routes::SUBMISSIONS.path(slug)), "Look at them"),
            ),
            _ if unlabelled > 0 => (
                format!(
                    "{}{} waiting for a label.",
                    if is_over { "Collection is over, with " } else { "" },
                    plural(unlabelled, "keyword hit")
                ),
                go(routes::REVIEW.path(slug), "Review hits"),
            ),
            _ if is_over => (
                "Collection is over and every hit has a label.".into(),
                go(routes::RESULTS.path(slug), "See the results"),
            ),
            StudyState::Paused => {
                ("Newcomers are turned away. Those at work can finish.".into(), None)
            }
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
                grouped(total.batches + places),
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
        let (pause, close) = ((StudyState::Paused, "", "Pause"), (StudyState::Closed, "", "Close"));
        let moves = match self.study.state {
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
                {stat("Batches done", grouped(total.counted), of(total.batches))}
                {stat("Captions", grouped(total.captions), "counted")}
                {stat("Working now", grouped(total.working), format!("{} abandoned", grouped(total.abandoned)))}
                {stat("Hits labelled", grouped(self.labelled_hits), of(self.hits))}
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
        let row = |ConditionProgress { condition, tally, median_time }: &ConditionProgress| {
            cells![
                condition.spec.name.clone(),
                meter("Batches done", tally.counted, tally.batches),
                grouped(tally.captions),
                grouped(tally.working),
                grouped(tally.abandoned),
                grouped(tally.surplus),
                grouped(tally.excluded),
                median_time.map_or(NO_VALUE.into(), duration::short),
            ]
        };
        table("Progress by condition", columns, self.progress.conditions.iter().map(row))
    }

    fn link(&self) -> AnyView {
        let demo = self.demo_worker_url.clone().map(|href| {
            view! { <p><a class="button" href=href target="_blank">"Arrive as a new demo worker"</a></p> }
        });
        view! {
            <section class="card">
                <p>"Paste this as the study’s URL, and choose to record ids by URL parameters."</p>
                <p><code class="copy">{self.prolific_url.clone()}</code></p>
                {demo}
            </section>
        }
        .into_any()
    }

    fn condition(&self, Condition { id, spec }: &Condition) -> AnyView {
        let action = routes::TRY_CONDITION.path(&self.study.settings.slug, id);
        view! {
            <section class="card condition">
                <h3>{spec.name.clone()}</h3>
                <p class="hint">{format!("{} · {}", InstructionPreset::origin(spec.preset), spec.length)}</p>
                <Markdown text=spec.instructions.clone() />
                <form method="post" action=action target="_blank">
                    <button>"Try as a worker"</button>
                </form>
            </section>
        }
        .into_any()
    }
}
