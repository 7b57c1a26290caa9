//! A study's first page: how it is going, and what to do next.

use leptos::prelude::*;
use tacit_domain::collect::progress::{ConditionProgress, FilterCount, Progress, QueueCounts};
use tacit_domain::collect::submission::Filter;
use tacit_domain::duration;
use tacit_domain::review::console::Queue;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tasks::Description;
use tacit_domain::words::{grouped, plural};

use super::checklist;
use crate::components::html::Prerender;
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
    pub detectable_points: Option<usize>,
    pub can_create_draft: bool,
    pub hits: QueueCounts,
    /// Workers follow this address, once any ids have been filled in.
    pub link: String,
    /// In the demo, this is a link with made-up ids that nobody has used.
    pub demo_worker_url: Option<String>,
    pub error: Option<String>,
}

/// What the researcher should do or know next, with a link if there is a page for it.
struct Advice {
    text: String,
    link: Option<AnyView>,
}

impl Advice {
    fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            link: None,
        }
    }

    fn with_link(self, href: String, label: &'static str) -> Self {
        let link = view! {
            <a class="button primary" href=href>
                {label}
            </a>
        };
        Self {
            link: Some(link.prerender()),
            ..self
        }
    }
}

impl Overview {
    pub fn page(self, frame: &Frame) -> Page {
        let settings = &self.study.settings;
        let warnings = checklist::warnings(&self.checklist, settings);
        let plan = checklist::figures(&self.checklist, self.detectable_points, settings);
        let main = if self.is_for_imports() {
            (self.next_step(), self.figures()).prerender()
        } else if self.study.state == StudyState::Draft {
            view! {
                {self.next_step()}
                <h2>"Before opening"</h2>
                {warnings}
                {plan}
                {self.link_section()}
            }
            .prerender()
        } else {
            view! {
                <div id=LIVE data-refresh>
                    {self.next_step()}
                    {self.figures()}
                    {self.condition_table(frame)}
                    {self.submission_links()}
                </div>
                {self.link_section()}
                <h2>"The plan"</h2>
                {(self.study.state != StudyState::Closed).then_some(warnings)}
                {plan}
                <Refresh url=routes::STUDY.path(&settings.slug) seconds=5 />
            }
            .prerender()
        };
        let body = (refusal(self.error.clone()), main);
        frame
            .study_page(&self.study, Tab::Overview, body.prerender())
            .with_staff_islands()
    }

    fn task(&self) -> &'static Description {
        self.study.settings.task.description()
    }

    /// Returns whether the study was loaded, or has conditions of which none is for workers.
    fn is_for_imports(&self) -> bool {
        self.study.state == StudyState::Loaded
            || self.checklist.conditions == 0 && !self.progress.conditions.is_empty()
    }

    /// Returns the study's state, in which one that only holds imports counts as closed.
    fn effective_state(&self) -> StudyState {
        if self.is_for_imports() {
            StudyState::Closed
        } else {
            self.study.state
        }
    }

    /// Says why no more workers will come, if none will.
    fn ending(&self) -> Option<&'static str> {
        let total = self.progress.total();
        let has_all_captions =
            total.counted == total.batches && self.progress.missing_responses == 0;
        match (
            self.effective_state() == StudyState::Closed,
            total.is_full(),
        ) {
            (false, false) => None,
            _ if self.study.state == StudyState::Loaded => {
                Some("This study was loaded from a report")
            }
            _ if has_all_captions => Some("Collection is over"),
            (true, _) => Some("The study is closed"),
            (false, true) => Some("Every batch is done"),
        }
    }

    /// Says how many responses the done batches lack, if any.
    fn missing_responses(&self) -> Option<String> {
        let missing = self.progress.missing_responses;
        let cause = if self.study.settings.task.makes_captions() {
            "set aside, or of a reported photo"
        } else {
            "of a reported photo"
        };
        (missing > 0).then(|| {
            format!(
                "In the batches that are done, {} of {} {} missing: {cause}. A batch is offered again only if you exclude it.",
                grouped(missing),
                plural(self.progress.total().captions + missing, self.task().response),
                if missing == 1 { "is" } else { "are" }
            )
        })
    }

    /// Chooses the one thing that the researcher should do or know next.
    fn advice(&self) -> Advice {
        let slug = &self.study.settings.slug;
        let state = self.effective_state();
        let total = self.progress.total();
        let unlabelled = self.hits.counted - self.hits.labelled;
        let cannot_open = self
            .checklist
            .warnings
            .iter()
            .any(Warning::prevents_opening);
        if state == StudyState::Draft && cannot_open {
            Advice::new("This draft lacks something that workers need. See below.")
        } else if state == StudyState::Draft {
            Advice::new(
                "This study is a draft. Try its conditions, check the list below, and open it.",
            )
        } else if total.pending > 0 {
            let pending = plural(total.pending, "submission");
            let href = format!("{}?show=pending", routes::SUBMISSIONS.path(slug));
            Advice::new(format!(
                "{pending} with reported photos to accept or exclude."
            ))
            .with_link(href, "Look at them")
        } else if unlabelled > 0 {
            let opening = self.ending().map(|ending| format!("{ending}, with "));
            let opening = opening.unwrap_or_default();
            let hits = plural(unlabelled, "keyword hit");
            Advice::new(format!("{opening}{hits} waiting for a label."))
                .with_link(routes::REVIEW.path(slug), "Review hits")
        } else if self.hits.disputed > 0 {
            let hits = plural(self.hits.disputed, "hit");
            Advice::new(format!("{hits} to adjudicate."))
                .with_link(routes::queue(slug, Queue::Disputed), "Adjudicate")
        } else if let Some(ending) = self.ending() {
            let has_hits = self.study.settings.task.makes_captions();
            let labels = if has_hits {
                " and every hit has a label"
            } else {
                ""
            };
            Advice::new(format!("{ending}{labels}."))
                .with_link(routes::RESULTS.path(slug), "See the results")
        } else if state == StudyState::Paused {
            Advice::new("Newcomers are turned away. Those at work can finish.")
        } else if total.assigned() == 0 && !self.study.settings.uses_prolific() {
            Advice::new("Nobody has arrived yet. Share the link below.")
        } else if total.assigned() == 0 {
            Advice::new("Nobody has arrived yet. Paste the link below into your study on Prolific.")
        } else {
            let unit = if self.study.settings.lets_workers_return() {
                "more submission"
            } else {
                "more worker"
            };
            let workers = plural(total.batches - total.counted, unit);
            Advice::new(format!("Waiting for {workers} to finish."))
        }
    }

    /// Renders the advice, any places to add on Prolific, and the buttons that change the state.
    fn next_step(&self) -> AnyView {
        let advice = self.advice();
        let places = self.progress.places_to_add();
        let places = (self.study.settings.uses_prolific()
            && places > 0
            && self.ending().is_none())
        .then(|| {
            let text = format!(
                "Add {} on Prolific, to make {} in all: surplus and excluded work uses them up.",
                plural(places, "place"),
                grouped(self.progress.places()),
            );
            view! { <p>{text}</p> }
        });
        view! {
            <section class="card next-step">
                <div>
                    <p class="lead">{advice.text}</p>
                    {self.missing_responses().map(|text| view! { <p>{text}</p> })}
                    {places}
                </div>
                <div class="actions">{advice.link}{self.state_buttons()}</div>
            </section>
        }
        .prerender()
    }

    fn state_buttons(&self) -> Vec<AnyView> {
        if self.is_for_imports() || self.study.is_purged {
            return Vec::new();
        }
        let button = |state: StudyState, class, label| {
            let action = routes::STUDY_STATE.path(&self.study.settings.slug);
            post_button(action, ("state", state.into()), class, label)
        };
        let close = button(StudyState::Closed, "", "Close");
        match self.study.state {
            StudyState::Draft => vec![button(StudyState::Open, "primary", "Open the study")],
            StudyState::Open => vec![button(StudyState::Paused, "", "Pause"), close],
            StudyState::Paused => vec![button(StudyState::Open, "", "Resume"), close],
            StudyState::Closed => vec![button(StudyState::Open, "", "Reopen")],
            StudyState::Loaded => Vec::new(),
        }
    }

    /// Renders the headline counts of batches, captions, workers and hits.
    fn figures(&self) -> AnyView {
        let total = self.progress.total();
        let of = |count: usize| format!("of {}", grouped(count));
        let hits = (self.study.settings.task.makes_captions()).then(|| {
            stat(
                "Hits labelled",
                grouped(self.hits.labelled),
                of(self.hits.counted),
            )
        });
        let origins = match (total.imported, total.by_models) {
            (0, 0) => "counted".into(),
            (imported, 0) => format!("{} imported", grouped(imported)),
            (0, by_models) => format!("{} by models", grouped(by_models)),
            (imported, by_models) => format!(
                "{} imported, {} by models",
                grouped(imported),
                grouped(by_models)
            ),
        };
        view! {
            <dl class="stats">
                {(total.batches > 0)
                    .then(|| stat("Batches done", grouped(total.counted), of(total.batches)))}
                {stat(self.task().responses_heading, grouped(total.all_captions()), origins)}
                {(total.batches > 0)
                    .then(|| stat(
                        "Working now",
                        grouped(total.working),
                        format!("{} abandoned", grouped(total.abandoned)),
                    ))} {hits}
            </dl>
        }
        .prerender()
    }

    fn condition_table(&self, frame: &Frame) -> AnyView {
        let estimate = duration::short(self.study.settings.terms.estimate);
        let mut columns = vec![Column::text("Condition"), Column::text("Batches done")];
        columns.extend(
            [
                self.task().responses_heading,
                "Working",
                "Abandoned",
                "Surplus",
                "Excluded",
            ]
            .map(Column::number),
        );
        columns.push(Column::number(format!("Median time (estimate {estimate})")));
        let row = |progress: &ConditionProgress| {
            let ConditionProgress {
                condition,
                submission_counts,
                median_time,
            } = progress;
            cells![
                frame.condition(&condition.spec.name),
                if condition.spec.has_workers {
                    meter(
                        "Batches done",
                        submission_counts.counted,
                        submission_counts.batches,
                    )
                } else {
                    (
                        grouped(submission_counts.counted),
                        " ",
                        badge("plain", "not given to workers"),
                    )
                        .prerender()
                },
                grouped(submission_counts.all_captions()),
                grouped(submission_counts.working),
                grouped(submission_counts.abandoned),
                grouped(submission_counts.surplus),
                grouped(submission_counts.excluded),
                median_time.map_or(NO_VALUE.into(), duration::short),
            ]
        };
        table(
            "Progress by condition",
            columns,
            self.progress.conditions.iter().map(row),
        )
    }

    /// Renders a link to each filtered list of submissions, with its count.
    fn submission_links(&self) -> AnyView {
        let total = self.progress.total();
        let counts = [
            (Filter::Working, total.working),
            (Filter::Abandoned, total.abandoned),
            (Filter::Withdrawn, total.withdrawn),
            (Filter::FailedQuestions, total.failed_questions),
            (Filter::ScreenedOut, total.screened_out),
        ];
        let has_questions = self
            .progress
            .conditions
            .iter()
            .any(|progress| progress.condition.spec.questions.is_some());
        let mut counts = counts
            .map(|(filter, count)| FilterCount { filter, count })
            .to_vec();
        counts.retain(|count| count.filter.applies_to(&self.study.settings, has_questions));
        let link = |&FilterCount { filter, count }| {
            let href = format!(
                "{}?show={}",
                routes::SUBMISSIONS.path(&self.study.settings.slug),
                <&str>::from(filter)
            );
            view! {
                <a href=href>
                    {filter.label()}" "
                    {badge(if count > 0 { "info" } else { "plain" }, grouped(count))}
                </a>
            }
        };
        let links = counts.iter().chain(&self.progress.to_look_at).map(link);
        view! {
            <nav class="chips" aria-label="Submissions">
                <span>"Submissions:"</span>
                {links.collect_view()}
            </nav>
        }
        .prerender()
    }

    /// Renders the link that workers follow, and whatever else is to be entered on Prolific.
    fn link_section(&self) -> AnyView {
        // The plan leaves out the places that a retired condition, surplus and exclusions have used.
        let places = match self.study.state {
            StudyState::Draft => self.checklist.batches,
            _ => self.progress.places(),
        };
        let create = self.can_create_draft.then(|| view! {
            <p>
                <a href=routes::PAY
                    .path(&self.study.settings.slug)>"Or let Tacit create the draft on Prolific"</a>
            </p>
        });
        let demo = self.demo_worker_url.clone().map(|href| {
            view! {
                <p>
                    <a class="button" href=href target="_blank">
                        "Arrive as a new demo worker"
                    </a>
                </p>
            }
        });
        if !self.study.settings.uses_prolific() {
            return view! {
                <h2>"The link for workers"</h2>
                <section class="card">
                    {checklist::link_to_share(&self.study.settings, &self.link)}{demo}
                </section>
            }
            .prerender();
        }
        view! {
            <h2>"What to enter on Prolific"</h2>
            <section class="card">
                {checklist::for_prolific(places, &self.study.settings, &self.link)} {create} {demo}
            </section>
        }
        .prerender()
    }
}
