//! A study's first page: how it is going, and what to do next.

mod advice;
mod figures;
mod money;

use leptos::prelude::*;
use tacit_domain::collect::invitation::Invitation;
use tacit_domain::collect::pace::Pace;
use tacit_domain::collect::progress::{Progress, QueueCounts};
use tacit_domain::images::Digest;
use tacit_domain::pay::spending::Finances;
use tacit_domain::study::checklist::{Checklist, Warning};
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tasks::Description;

use super::checklist;
use super::links::{self, Reach};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::photo_strip;
use crate::components::shell::Page;
use crate::islands::live::{LIVE, Refresh};
use crate::pages::staff::checks::second_pass::{self, SecondPass};
use crate::pages::staff::collect::invitations;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub const PHOTOS_SHOWN: usize = 8;

pub struct Overview {
    pub study: Study,
    pub progress: Progress,
    /// Absent until someone has consented.
    pub pace: Option<Pace>,
    /// Absent unless the study pays.
    pub finances: Option<Finances>,
    /// Absent unless its workers write captions.
    pub second_pass: Option<SecondPass>,
    /// The study whose captions its workers check, if they do.
    pub checked: Option<Study>,
    pub photos: Vec<Digest>,
    pub invitations: Vec<Invitation>,
    pub checklist: Checklist,
    pub detectable_points: Option<usize>,
    pub can_create_draft: bool,
    pub hits: QueueCounts,
    pub reach: Reach,
    /// In the demo, this is a link with made-up ids that nobody has used.
    pub demo_worker_url: Option<String>,
    pub error: Option<String>,
}

impl Overview {
    pub fn page(self, frame: &Frame) -> Page {
        let settings = &self.study.settings;
        let is_about_data = |warning: &Warning| matches!(warning, Warning::Untranscribed(_));
        let warnings =
            checklist::warnings(&self.checklist, settings, |warning| !is_about_data(warning));
        let plan = checklist::figures(&self.checklist, self.detectable_points, settings);
        let photos = (!self.photos.is_empty()).then(|| photo_strip(&self.photos));
        let main = if self.is_for_imports() {
            (self.next_step(), photos, self.figures(), self.second_pass()).prerender()
        } else if self.study.state == StudyState::Draft {
            view! {
                {self.next_step()}
                {photos}
                {self.second_pass()}
                <h2>"Before opening"</h2>
                {warnings}
                {plan}
                {self.invitation_list()}
                {self.link_section()}
            }
            .prerender()
        } else {
            let has_begun = self.pace.is_some() || self.progress.total().all_captions() > 0;
            let figures = has_begun.then(|| self.progress_section(frame));
            // An unpaid study without keywords has no plan but the summary that its making gave.
            let has_plan = settings.pays() || self.study.has_keywords;
            let is_closed = self.study.state == StudyState::Closed;
            view! {
                <div id=LIVE data-refresh>
                    {checklist::warnings(&self.checklist, settings, is_about_data)}
                    {self.next_step()}
                    {photos}
                    {figures}
                    {self.second_pass()}
                    {self.invitation_list()}
                </div>
                {(!is_closed).then(|| self.link_section())}
                {has_plan.then(|| view! { <h2>"The plan"</h2> })}
                {(!is_closed).then_some(warnings)}
                {has_plan.then_some(plan)}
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

    fn is_for_imports(&self) -> bool {
        let conditions = self.progress.conditions.iter();
        self.study
            .is_for_imports(conditions.map(|progress| &progress.condition))
    }

    fn second_pass(&self) -> Option<AnyView> {
        if let Some(checked) = &self.checked {
            return Some(second_pass::of_check(&self.study, checked));
        }
        let is_of_use = |pass: &&SecondPass| {
            self.progress.total().all_captions() > 0 || !pass.checks.is_empty()
        };
        // A guess compares instructions, so a simple study is not offered one.
        let conditions = &self.progress.conditions;
        let offers_guess = conditions.len() > 1
            || conditions
                .iter()
                .any(|one| one.condition.spec.manner.among.is_some());
        Some(
            self.second_pass
                .as_ref()
                .filter(is_of_use)?
                .view(&self.study, true, offers_guess),
        )
    }

    fn invitation_list(&self) -> Option<AnyView> {
        let list = invitations::List {
            study: &self.study,
            all: &self.invitations,
            reach: &self.reach,
        };
        (!self.invitations.is_empty()).then(|| list.for_overview())
    }

    /// Renders the link that all workers follow, and whatever else is to be entered on Prolific.
    fn link_section(&self) -> Option<AnyView> {
        let settings = &self.study.settings;
        if settings.is_by_invitation() {
            return None;
        }
        let (title, links) = if settings.uses_prolific() {
            // The plan leaves out the places that a retired condition, surplus and exclusions have used.
            let places = match self.study.state {
                StudyState::Draft => self.checklist.batches,
                _ => self.progress.places(),
            };
            let create = self.can_create_draft.then(|| {
                view! {
                    <p>
                        <a href=routes::PAY
                            .path(&settings.slug)>"Or let Tacit create the draft on Prolific"</a>
                    </p>
                }
            });
            let values = links::for_prolific(places, settings, &self.reach);
            ("What to enter on Prolific", (values, create).prerender())
        } else {
            ("The link to share", links::to_share(settings, &self.reach))
        };
        let demo = self.demo_worker_url.clone().map(|href| {
            view! {
                <p>
                    <a class="button" href=href target="_blank">
                        "Arrive as a new demo worker"
                    </a>
                </p>
            }
        });
        Some(
            view! {
                <section class="card">
                    <h2>{title}</h2>
                    {links}
                    {demo}
                </section>
            }
            .prerender(),
        )
    }
}
