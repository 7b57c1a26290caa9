//! A study's pages, in the groups and the order in which the work comes.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::accounts::Role;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::tasks::Task;

use super::frame::{Frame, nav_link};
use crate::components::html::Prerender;
use crate::routes::{self, Route};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
pub(super) enum Tab {
    Overview,
    Settings,
    #[strum(to_string = "Instructions")]
    Conditions,
    Lookalikes,
    Keywords,
    Plan,
    Survey,
    Wording,
    Manage,
    Invitations,
    Submissions,
    Pay,
    #[strum(to_string = "Gallery")]
    Captions,
    Review,
    Checks,
    Models,
    Results,
    Words,
    Objects,
    #[strum(to_string = "Export & import")]
    Export,
    Release,
}

impl Tab {
    /// Names the tab at the top under which this one stands.
    fn group(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Settings
            | Self::Conditions
            | Self::Lookalikes
            | Self::Keywords
            | Self::Plan
            | Self::Survey
            | Self::Wording
            | Self::Manage => "Set-up",
            Self::Invitations | Self::Submissions | Self::Pay => "People",
            Self::Captions | Self::Review | Self::Checks | Self::Models => "Captions",
            Self::Results | Self::Words | Self::Objects => "Results",
            Self::Export | Self::Release => "Export",
        }
    }

    fn route(self) -> Route<1> {
        match self {
            Self::Overview => routes::STUDY,
            Self::Settings => routes::SETTINGS,
            Self::Conditions => routes::CONDITIONS,
            Self::Keywords => routes::LEXICON,
            Self::Lookalikes => routes::LOOKALIKES,
            Self::Plan => routes::PLAN,
            Self::Words => routes::WORDS,
            Self::Objects => routes::OBJECTS,
            Self::Survey => routes::SURVEY,
            Self::Wording => routes::WORDING,
            Self::Manage => routes::MANAGE,
            Self::Invitations => routes::INVITATIONS,
            Self::Submissions => routes::SUBMISSIONS,
            Self::Pay => routes::PAY,
            Self::Captions => routes::CAPTIONS,
            Self::Review => routes::REVIEW,
            Self::Models => routes::MODELS,
            Self::Results => routes::RESULTS,
            Self::Export => routes::EXPORTS,
            Self::Checks => routes::CHECKS,
            Self::Release => routes::RELEASE,
        }
    }

    /// Tells whether the study has a use for it. The settings lead to those that it has yet to choose.
    fn applies(self, frame: &Frame, study: &Study) -> bool {
        let settings = &study.settings;
        match self {
            Self::Keywords | Self::Review => study.has_keywords,
            Self::Survey => !settings.survey.all().is_empty(),
            Self::Wording => {
                !settings.language.is_english() || !settings.replacements.texts().is_empty()
            }
            Self::Invitations => settings.is_by_invitation() && !study.is_purged,
            Self::Checks | Self::Release => {
                settings.task.makes_captions() && frame.outline.has_checks
            }
            Self::Plan => {
                study.has_keywords
                    && (study.state == StudyState::Draft || !settings.plan.is_empty())
            }
            Self::Words => settings.task.makes_captions() && frame.outline.conditions.len() > 1,
            Self::Objects => settings.task.makes_captions() && frame.outline.has_objects,
            Self::Pay => frame.outline.has_pay,
            Self::Captions => settings.task.makes_captions(),
            Self::Models => {
                (settings.task.makes_captions() || settings.task == Task::Guess) && frame.has_models
            }
            Self::Lookalikes => {
                settings.task == Task::Guess
                    || frame
                        .outline
                        .conditions
                        .iter()
                        .any(|spec| spec.manner.among.is_some())
            }
            Self::Overview
            | Self::Settings
            | Self::Conditions
            | Self::Manage
            | Self::Submissions
            | Self::Results
            | Self::Export => true,
        }
    }
}

/// Renders the groups, and below them the pages of the `current` one's group.
pub(super) fn view(frame: &Frame, study: &Study, current: Option<Tab>) -> AnyView {
    let href = |tab: Tab| tab.route().path(&study.settings.slug);
    // Its group has its name already.
    let name = |tab: Tab| {
        if tab == Tab::Results {
            "Finding".into()
        } else {
            tab.to_string()
        }
    };
    let link = |&tab: &Tab| nav_link(href(tab), name(tab), Some(tab) == current);
    if !frame.may(Role::Researcher) {
        return view! {
            <nav class="tabs" aria-label="Study">
                {link(&Tab::Review)}
            </nav>
        }
        .prerender();
    }
    let mut shown = Tab::VARIANTS.to_vec();
    shown.retain(|&tab| Some(tab) == current || tab.applies(frame, study));
    let groups: Vec<_> = shown.chunk_by(|a, b| a.group() == b.group()).collect();
    let is_current = |group: &[Tab]| current.is_some_and(|tab| group.contains(&tab));
    let top = groups
        .iter()
        .map(|group| nav_link(href(group[0]), group[0].group(), is_current(group)));
    let open = groups
        .iter()
        .find(|group| is_current(group) && group.len() > 1);
    let pages = open.map(|group| {
        view! {
            <nav class="sub-tabs" aria-label=group[0].group()>
                {group.iter().map(link).collect_view()}
            </nav>
        }
    });
    view! {
        <nav class="tabs" aria-label="Study">
            {top.collect_view()}
        </nav>
        {pages}
    }
    .prerender()
}
