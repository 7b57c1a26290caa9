//! What surrounds every staff page: the top bar, and a study's heading and tabs.

use leptos::prelude::*;
use tacit_domain::accounts::{Role, User};
use tacit_domain::id::AuditId;
use tacit_domain::jobs::{JobKind, JobStatus};
use tacit_domain::study::{Outline, Study, StudyState};

use super::tabs;
pub(super) use super::tabs::Tab;
use crate::components::html::Prerender;
use crate::components::job::Jobs;
use crate::components::notice::{Notice, sentence};
use crate::components::parts::{badge, condition_label};
use crate::components::shell::{Assets, Page};
use crate::routes::{self, Route};

/// Who is looking.
#[derive(Clone, Debug)]
pub struct Frame {
    pub user: User,
    /// What their last action did. A study's pages show it.
    pub notice: Option<Notice>,
    /// A reviewer is shown none.
    pub jobs: Jobs,
    /// Until a model has been added, no page offers to use one.
    pub has_models: bool,
    /// Of the study that the page is about. A reviewer is shown none of it.
    pub outline: Outline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub(super) enum Section {
    Studies,
    Audits,
    Benchmarks,
    Images,
    Accounts,
    Log,
}

impl Section {
    fn link(self) -> (Route<0>, Role) {
        match self {
            Self::Studies => (routes::STUDIES, Role::Reviewer),
            Self::Audits => (routes::AUDITS, Role::Reviewer),
            Self::Benchmarks => (routes::BENCHMARKS, Role::Reviewer),
            Self::Images => (routes::IMAGE_SETS, Role::Researcher),
            Self::Accounts => (routes::USERS, Role::Admin),
            Self::Log => (routes::LOG, Role::Admin),
        }
    }
}

impl Frame {
    pub(super) fn may(&self, role: Role) -> bool {
        self.user.role >= role
    }

    /// Renders the study's condition with this name by its display name, in its colour.
    pub(super) fn condition(&self, name: &str) -> AnyView {
        match self
            .outline
            .conditions
            .iter()
            .position(|condition| condition.name == name)
        {
            Some(series) => condition_label(self.outline.conditions[series].label(), series),
            None => name.to_owned().prerender(),
        }
    }

    /// Returns the values and the texts for a menu of the study's conditions.
    pub(super) fn condition_options(&self, blank: &str) -> Vec<(String, String)> {
        let named = self
            .outline
            .conditions
            .iter()
            .map(|condition| (condition.name.clone(), condition.label().to_owned()));
        [(String::new(), blank.to_owned())]
            .into_iter()
            .chain(named)
            .collect()
    }

    pub(super) fn page(
        &self,
        section: impl Into<Option<Section>>,
        title: &str,
        body: impl IntoView + 'static,
    ) -> Page {
        let section = section.into();
        let link = |&other: &Section| {
            let (route, role) = other.link();
            self.may(role)
                .then(|| nav_link(route.path().into(), other, Some(other) == section))
        };
        let links = <Section as strum::VariantArray>::VARIANTS
            .iter()
            .filter_map(link);
        let document = view! {
            <header class="top">
                <a class="brand" href=routes::STUDIES.path()>
                    "Tacit"
                </a>
                <nav aria-label="Main">{links.collect_view()}</nav>
                <form method="post" action=routes::LOGOUT.path()>
                    <a href=routes::OWN_ACCOUNT.path()>{self.user.name.to_string()}</a>
                    <button class="quiet">"Sign out"</button>
                </form>
            </header>
            <main class="staff">{missing_bundle()}{body.prerender()}</main>
        };
        Page::new(format!("{title} · Tacit"), document).with_script("staff.js")
    }

    /// Renders the jobs on a study, or those on none. Imports of images and syncs are left out, because
    /// their own pages tell of them.
    pub(super) fn jobs_on(&self, study: Option<&Study>) -> Vec<AnyView> {
        self.jobs_where(&|job| {
            job.study == study.map(|study| study.id)
                && !matches!(job.kind, JobKind::ImportImages | JobKind::SyncProlific)
        })
    }

    pub(super) fn jobs_on_audit(&self, audit: AuditId) -> Vec<AnyView> {
        self.jobs_where(&|job| job.audit == Some(audit))
    }

    /// Renders the jobs of these kinds.
    pub(super) fn jobs_of(&self, kinds: &[JobKind]) -> Vec<AnyView> {
        self.jobs_where(&|job| kinds.contains(&job.kind))
    }

    fn jobs_where(&self, is_shown: &dyn Fn(&JobStatus) -> bool) -> Vec<AnyView> {
        let shown = self.jobs.statuses.iter().filter(|job| is_shown(job));
        shown
            .map(|job| self.jobs.view(job, Some(routes::JOBS.path().into())))
            .collect()
    }

    /// Puts a study's heading, tabs, notice and jobs above the body of one of its pages.
    pub(super) fn study_page(
        &self,
        study: &Study,
        tab: Tab,
        body: impl IntoView + 'static,
    ) -> Page {
        self.in_study(study, Some(tab), &tab.to_string(), body.prerender())
    }

    fn in_study(&self, study: &Study, tab: Option<Tab>, title: &str, body: AnyView) -> Page {
        let slug = &study.settings.slug;
        let content = view! {
            <div class="heading study-heading">
                <h1>{slug.to_string()}</h1>
                {state_badge(study.state, self.outline.is_finished)}
                {study.is_archived.then(|| badge("plain", "archived"))}
                <bdi class="muted">{study.settings.title.clone()}</bdi>
            </div>
            {tabs::view(self, study, tab)}
            {self.notice.as_ref().map(Notice::view)}
            {self.jobs_on(Some(study))}
            {body}
        };
        self.page(Section::Studies, &format!("{title} · {slug}"), content)
    }

    /// Says what went wrong, with the way on to the other pages.
    pub fn error_page(&self, study: Option<&Study>, title: &str, message: &str) -> Page {
        let message = view! { <p role="alert">{sentence(message)}</p> };
        let Some(study) = study else {
            let body = view! {
                <section class="card empty">
                    <h1>{title.to_owned()}</h1>
                    {message}
                </section>
            };
            return self.page(None, title, body);
        };
        let body = view! {
            <section class="card empty">
                <h2>{title.to_owned()}</h2>
                {message}
            </section>
        };
        self.in_study(study, None, title, body.prerender())
    }
}

/// A finished study keeps its state too, since that decides what those who come now are told.
pub(super) fn state_badge(state: StudyState, is_finished: bool) -> AnyView {
    let tone = match state {
        _ if is_finished => "plain",
        StudyState::Open => "good",
        StudyState::Paused => "warn",
        StudyState::Draft | StudyState::Closed | StudyState::Loaded => "plain",
    };
    (
        is_finished.then(|| badge("info", "finished")),
        badge(tone, state),
    )
        .prerender()
}

pub(super) fn nav_link(href: String, text: impl ToString, is_current: bool) -> AnyView {
    view! {
        <a href=href aria-current=is_current.then_some("page")>
            {text.to_string()}
        </a>
    }
    .prerender()
}

fn missing_bundle() -> Option<AnyView> {
    let notice = view! {
        <p class="notice warn">
            "This build has plain forms only: no live word count, saving while typing or active time. Run "
            <code>"rustup target add wasm32-unknown-unknown"</code> " and build again."
        </p>
    };
    use_context::<Assets>()?
        .islands
        .is_none()
        .then(|| notice.prerender())
}
