//! The overview's figures: the counts, the pace and each condition's progress.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::collect::pace::{DoneBy, Pace, RECENT_FINISHES};
use tacit_domain::collect::progress::{ConditionProgress, FilterCount};
use tacit_domain::collect::submission::Filter;
use tacit_domain::duration;
use tacit_domain::study::StudyState;
use tacit_domain::words::{grouped, plural};

use super::Overview;
use crate::components::html::Prerender;
use crate::components::pace_chart;
use crate::components::parts::{badge, meter, moment, stat};
use crate::components::table::{Column, cells, table};
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::frame::Frame;
use crate::routes;

impl Overview {
    /// Renders the headline counts of batches, captions, workers and hits.
    pub(super) fn figures(&self) -> AnyView {
        let total = self.progress.total();
        let of = |count: usize| format!("of {}", grouped(count));
        let hits = self.study.has_keywords.then(|| {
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

    /// Renders the headline counts beside the pace, and below them each condition's.
    pub(super) fn progress_section(&self, frame: &Frame) -> AnyView {
        view! {
            <div class="progress">
                {self.figures()}{self.pace.as_ref().map(|pace| self.pace_card(pace))}
            </div>
            {self.money()}
            {self.condition_table(frame)}
            {self.submission_links()}
        }
        .prerender()
    }

    fn pace_card(&self, pace: &Pace) -> AnyView {
        const ROWS_OF_NUMBERS: usize = 10;
        let total = self.progress.total();
        let is_collecting = self.study.state == StudyState::Open && self.ending().is_none();
        let left = pace.time_until(total.batches).filter(|_| is_collecting);
        let last_finish = pace.finishes.last().copied();
        let until = last_finish.filter(|_| !is_collecting).unwrap_or(pace.now);
        let outlook = match left {
            Some(left) => format!(
                "Likely to finish in {}, at the pace of the last {}.",
                roughly(left),
                pace.finishes.len().min(RECENT_FINISHES)
            ),
            None if total.is_full() && !self.progress.expects_more => {
                format!("It took {}.", roughly(duration::between(pace.began, until)))
            }
            None if is_collecting => "Too few have finished to tell when it will end.".into(),
            None => "It takes no newcomers.".into(),
        };
        let chart = pace_chart::svg(pace, total.batches, until, left.map(|left| pace.now + left));
        let row = |DoneBy { at, done }| cells![moment(at), grouped(done)];
        let columns = [Column::text("By"), Column::number("Done")];
        let numbers = last_finish.map(|_| {
            let rows = pace.points(ROWS_OF_NUMBERS).into_iter().map(row);
            view! {
                <details>
                    <summary>"The numbers"</summary>
                    {table("Batches done over time", columns, rows)}
                </details>
            }
        });
        view! {
            <section class="card pace">
                <h2>"Pace"</h2>
                <p>{outlook}</p>
                <div inner_html=chart></div>
                {numbers}
            </section>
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
}

/// Words a length of time no more exactly than a forecast deserves.
fn roughly(time: Duration) -> String {
    let minutes = time.as_secs().div_ceil(60).max(1);
    let (count, unit) = match minutes {
        0..90 => (minutes, "minute"),
        90..2_160 => ((minutes + 30) / 60, "hour"),
        _ => ((minutes + 720) / 1_440, "day"),
    };
    format!(
        "about {}",
        plural(usize::try_from(count).unwrap_or(usize::MAX), unit)
    )
}
