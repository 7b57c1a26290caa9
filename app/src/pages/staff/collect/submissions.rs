//! The list of a study's submissions. Conditions are left out, so that whoever decides on
//! exclusions can stay blind to them.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::collect::submission::{Filter, Status, Submission, TimeSource};
use tacit_domain::prolific::ProlificStatus;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_domain::{Timestamp, duration};

use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::paging::Paging;
use crate::components::parts::{Empty, badge, moment};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::NO_VALUE;
use crate::pages::staff::frame::{Frame, Tab, nav_link};
use crate::routes;

pub struct Submissions {
    pub study: Study,
    pub filter: Filter,
    pub submissions: Vec<Submission>,
    pub paging: Paging,
    pub now: Timestamp,
    pub has_questions: bool,
    pub not_found: Option<FailedSearch>,
}

/// The form that excludes or restores many names each ticked submission in a field of this name.
pub const CHOSEN_FIELD: &str = "chosen";
/// If this box is ticked, it holds the ids of all the submissions on the page, with commas between.
pub const WHOLE_PAGE_FIELD: &str = "whole_page";

/// A search that found no submission.
pub struct FailedSearch {
    pub typed: String,
    pub error: String,
}

impl Submissions {
    pub fn page(self, frame: &Frame) -> Page {
        let query = |filter: Filter| format!("show={}", <&str>::from(filter));
        let link = |&filter: &Filter| {
            nav_link(
                format!("?{}", query(filter)),
                filter.label(),
                filter == self.filter,
            )
        };
        let list = if self.submissions.is_empty() {
            view! {
                <Empty title="No submissions here">
                    <p>"A worker is listed from the moment they consent. Previews never are."</p>
                </Empty>
            }
            .prerender()
        } else {
            let mut columns = ["Worker", "Status", "Started"].map(Column::text).to_vec();
            columns.extend([
                Column::number("Time"),
                Column::text("Worth a look"),
                Column::text("Comment"),
            ]);
            let rows = self
                .submissions
                .iter()
                .map(|submission| self.row(submission));
            view! {
                <form method="post">
                    {table("Submissions", columns, rows)} {self.actions_for_chosen()}
                </form>
            }
            .prerender()
        };
        let typed = self.not_found.as_ref().map(|search| search.typed.clone());
        let error = self.not_found.as_ref().map(|search| search.error.clone());
        let recruitment = self.study.settings.recruitment;
        let filters = Filter::VARIANTS
            .iter()
            .filter(|filter| filter.applies_to(&self.study.settings, self.has_questions));
        let search_label = match recruitment {
            Recruitment::Prolific => "Prolific id or pseudonym",
            Recruitment::Panel => "Id or pseudonym",
            Recruitment::Invited => "Name or pseudonym",
            Recruitment::Open => "Pseudonym or own link",
        };
        let body = view! {
            {refusal(error)}
            <form class="search" role="search">
                <input
                    type="search"
                    name="find"
                    value=typed
                    aria-label=search_label
                    placeholder=search_label
                    required
                />
                <button>"Find"</button>
            </form>
            <nav class="chips" aria-label="Filter">
                {filters.map(link).collect_view()}
            </nav>
            {list}
            {self.paging.links(&query(self.filter))}
        };
        frame.study_page(&self.study, Tab::Submissions, body.prerender())
    }

    /// Renders the buttons that exclude or restore the ticked submissions.
    fn actions_for_chosen(&self) -> AnyView {
        let ids: Vec<_> = self
            .submissions
            .iter()
            .map(|submission| submission.id.to_string())
            .collect();
        let hint = self.study.settings.lets_workers_return().then(|| {
            view! { <p class="hint">"Excluding a submission here excludes all the batches of its worker."</p> }
        });
        view! {
            <div class="chosen-actions">
                <label class="check">
                    <input type="checkbox" name=WHOLE_PAGE_FIELD value=ids.join(",") />
                    {format!("Choose all {} on this page", ids.len())}
                </label>
                <input
                    type="text"
                    name="reason"
                    aria-label="Reason to exclude"
                    placeholder="Reason to exclude"
                    required
                />
                <button class="bad" name="decision" value="exclude">
                    "Exclude chosen"
                </button>
                <button name="decision" value="restore" formnovalidate>
                    "Restore chosen"
                </button>
            </div>
            {hint}
        }
        .prerender()
    }

    fn row(&self, submission: &Submission) -> Vec<AnyView> {
        let href = routes::SUBMISSION.path(&self.study.settings.slug, submission.id);
        cells![
            view! {
                <span class="check">
                    <input type="checkbox" name=CHOSEN_FIELD value=submission.id.to_string() aria-label=format!("Choose {}", submission.name()) />
                    <a href=href>{submission.name()}</a>
                </span>
            },
            status_badge(submission, &self.study, self.now),
            moment(submission.times.consented_at),
            time(submission),
            flags(submission),
            view! { <span class="excerpt">{submission.review.comment.clone()}</span> },
        ]
    }
}

/// Renders a submission's status. An unfinished one is working or abandoned, by when it was last
/// heard from.
pub(crate) fn status_badge(submission: &Submission, study: &Study, now: Timestamp) -> AnyView {
    let is_live = submission.times.last_seen_at > study.live_since(now)
        && submission.prolific.reported.status != Some(ProlificStatus::TimedOut);
    match submission.status {
        Status::Counted => badge("good", "counted"),
        Status::Surplus => badge("plain", "surplus"),
        Status::Pending => badge("warn", "needs a decision"),
        Status::Excluded => badge("bad", "excluded"),
        Status::Erased => badge("plain", "erased"),
        Status::FailedQuestions if submission.review.exclusion_reason.is_some() => {
            badge("bad", "failed the questions, and excluded")
        }
        Status::FailedQuestions => badge("plain", "failed the questions"),
        Status::ScreenedOut if submission.review.exclusion_reason.is_some() => {
            badge("bad", "screened out, and excluded")
        }
        Status::ScreenedOut => badge("plain", "screened out"),
        Status::Restarted => badge("plain", "begun again elsewhere"),
        Status::Returned | Status::Rejected => badge("plain", submission.status),
        Status::Unfinished if is_live => badge("info", "working"),
        Status::Unfinished => badge("plain", "abandoned"),
    }
}

/// Returns the credited time, and says so if the server's clock measured it.
pub(crate) fn time(submission: &Submission) -> String {
    submission
        .times
        .credit
        .map_or(NO_VALUE.into(), |credit| match credit.source {
            TimeSource::Browser => duration::short(credit.time),
            TimeSource::Mixed => {
                format!("{} (partly server’s clock)", duration::short(credit.time))
            }
            TimeSource::Server => format!("{} (server’s clock)", duration::short(credit.time)),
        })
}

/// Renders a badge for each quality signal, and one for the reported photos.
fn flags(submission: &Submission) -> Vec<AnyView> {
    let reported = submission.review.reported_photos;
    let reported = (reported > 0).then(|| badge("warn", plural(reported, "reported photo")));
    submission
        .review
        .signals
        .iter()
        .map(|signal| badge("warn", signal.label()))
        .chain(reported)
        .chain(
            submission
                .identity
                .is_barred
                .then(|| badge("plain", "barred")),
        )
        .collect()
}
