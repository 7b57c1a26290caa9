//! One job on any page: its progress and Cancel while it runs, and then how it ended.

use leptos::prelude::*;
use tacit_domain::Timestamp;
use tacit_domain::jobs::{JobState, JobStatus};

use super::html::Prerender;
use super::notice::sentence;
use super::parts::{meter, post_button};
use crate::routes;

/// The jobs as they stood at one moment.
#[derive(Clone, Debug, Default)]
pub struct Jobs {
    pub statuses: Vec<JobStatus>,
    pub read_at: Timestamp,
}

impl Jobs {
    /// Renders a job. While it runs, `link` leads to a page with its latest progress.
    pub fn view(&self, job: &JobStatus, link: Option<String>) -> AnyView {
        let has_warnings = job
            .report
            .as_ref()
            .is_some_and(|report| !report.warnings.is_empty());
        let class = match job.state {
            JobState::Running if job.report.is_none() => "notice job plain",
            JobState::Done if !has_warnings => "notice job good",
            JobState::Running | JobState::Done | JobState::Stopped => "notice job warn",
        };
        let outcome = job.report.as_ref().map(|report| {
            let lines: Vec<_> = [sentence(&report.text)]
                .into_iter()
                .chain(report.warnings.clone())
                .collect();
            view! { <p>{lines.join("\n")}</p> }
        });
        let pause = job.pause.clone().filter(|_| job.is_held(self.read_at));
        let progress = (job.is_running() && job.progress.total > 0)
            .then(|| meter("Done so far", job.progress.done, job.progress.total));
        let link = link
            .filter(|_| job.is_running())
            .map(|href| view! { <a href=href>"Show progress"</a> });
        view! {
            <div class=class>
                <div>
                    <p>
                        <strong>{job.title()}</strong>
                        {format!(": {}", self.stage(job))}
                    </p>
                    {outcome}
                    {pause.map(|pause| view! { <p>{pause}</p> })}
                </div>
                <div class="actions">{progress}{link}{button(job)}</div>
            </div>
        }
        .prerender()
    }

    fn stage(&self, job: &JobStatus) -> &'static str {
        match job.state {
            JobState::Done => "done.",
            JobState::Stopped => "not done.",
            JobState::Running if job.report.is_some() => "it failed, and will be tried again.",
            JobState::Running if job.is_abandoned(self.read_at) => {
                "its process has ended, and the server will take it over."
            }
            JobState::Running if job.is_cancelling => "cancelling.",
            JobState::Running if self.statuses.iter().any(|other| other.comes_before(job)) => {
                "waiting for an earlier job."
            }
            JobState::Running if job.can_cancel => "under way.",
            JobState::Running => "finishing.",
        }
    }
}

fn button(job: &JobStatus) -> Option<AnyView> {
    let action = routes::JOB.path(job.id);
    if !job.is_running() {
        return Some(post_button(
            action,
            ("action", "dismiss"),
            "quiet",
            "Dismiss",
        ));
    }
    (job.can_cancel && !job.is_cancelling)
        .then(|| post_button(action, ("action", "cancel"), "", "Cancel"))
}
