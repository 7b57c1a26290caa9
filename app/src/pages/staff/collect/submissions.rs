//! The list of a study's submissions. Conditions are left out, so that whoever decides on
//! exclusions can stay blind to them.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::collect::submission::{Filter, Status, Submission, TimeSource};
use tacit_domain::prolific::ProlificStatus;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_domain::{Timestamp, duration};

use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::{Empty, Paging, badge, moment};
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
    pub not_found: Option<FailedSearch>,
}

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
            table(
                "Submissions",
                columns,
                self.submissions
                    .iter()
                    .map(|submission| self.row(submission)),
            )
        };
        let typed = self.not_found.as_ref().map(|search| search.typed.clone());
        let error = self.not_found.as_ref().map(|search| search.error.clone());
        let body = view! {
            {refusal(error)}
            <form class="search" role="search">
                <input
                    type="search"
                    name="find"
                    value=typed
                    aria-label="Prolific id or pseudonym"
                    placeholder="Prolific id or pseudonym"
                    required
                />
                <button>"Find"</button>
            </form>
            <nav class="chips" aria-label="Filter">
                {Filter::VARIANTS.iter().map(link).collect_view()}
            </nav>
            {list}
            {self.paging.links(&query(self.filter))}
        };
        frame.study_page(&self.study, Tab::Submissions, body.prerender())
    }

    fn row(&self, submission: &Submission) -> Vec<AnyView> {
        let href = routes::SUBMISSION.path(&self.study.settings.slug, submission.id);
        cells![
            view! { <a href=href>{submission.id.pseudonym()}</a> },
            status_badge(submission, &self.study, self.now),
            moment(submission.consented_at),
            time(submission),
            flags(submission),
            view! { <span class="excerpt">{submission.comment.clone()}</span> },
        ]
    }
}

/// Renders a submission's status. An unfinished one is working or abandoned, by when it was last
/// heard from.
pub(crate) fn status_badge(submission: &Submission, study: &Study, now: Timestamp) -> AnyView {
    let is_live = submission.last_seen_at > study.live_since(now)
        && submission.on_prolific.status != Some(ProlificStatus::TimedOut);
    match submission.status {
        Status::Counted => badge("good", "counted"),
        Status::Surplus => badge("plain", "surplus"),
        Status::Pending => badge("warn", "needs a decision"),
        Status::Excluded => badge("bad", "excluded"),
        Status::Erased => badge("plain", "erased"),
        Status::Returned | Status::Rejected => badge("plain", submission.status),
        Status::Unfinished if is_live => badge("info", "working"),
        Status::Unfinished => badge("plain", "abandoned"),
    }
}

/// Returns the credited time, and says so if the server's clock measured it.
pub(crate) fn time(submission: &Submission) -> String {
    submission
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
    let reported = submission.reported_photos;
    let reported = (reported > 0).then(|| badge("warn", plural(reported, "reported photo")));
    submission
        .signals
        .iter()
        .map(|signal| badge("warn", signal.label()))
        .chain(reported)
        .collect()
}
