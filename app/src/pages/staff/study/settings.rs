//! A study's settings.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::images::ImageSet;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::money::Currency;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{Setting, Study};
use tacit_domain::words::plural;

use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, upload_form};
use crate::components::html::Prerender;
use crate::components::keyed_form::KeyedForm;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct SettingsPage {
    pub study: Study,
    pub form: KeyedForm<Setting>,

    pub sets: Vec<ImageSet>,
    pub has_begun: bool,
    /// A study that recruits elsewhere speaks of Prolific only when this is asked for.
    pub offers_every_way: bool,
    pub error: Option<String>,
}

impl SettingsPage {
    pub fn page(self, frame: &Frame) -> Page {
        let group = |title: &'static str| {
            let mut keys = Setting::VARIANTS
                .iter()
                .filter(|&&key| group_of(key) == Some(title) && self.offers(key))
                .peekable();
            keys.peek()?;
            let links = (title == WORKERS_PAGES).then(|| self.links_to_texts());
            Some(view! {
                <section class="card">
                    <h2>{title}</h2>
                    <div class="fields">{keys.map(|&key| self.control(key)).collect_view()}</div>
                    {links}
                </section>
            })
        };
        let body = view! {
            {refusal(self.error.clone())}
            <form method="post">
                {GROUPS.map(group)} {self.form.original_fields()} <div class="save-bar">
                    <button class="primary">"Save settings"</button>
                </div>
            </form>
        };
        frame.study_page(&self.study, Tab::Settings, body)
    }

    fn offers(&self, key: Setting) -> bool {
        let settings = &self.study.settings;
        let has_use = key != Setting::ScreenOutCode
            || settings.survey.screens()
            || settings.screen_out_code.is_some();
        has_use && settings.has(key)
    }

    fn links_to_texts(&self) -> AnyView {
        let settings = &self.study.settings;
        let survey = match settings.survey.all().len() {
            0 => "Ask a survey before or after the task".into(),
            questions => format!("Edit the survey ({})", plural(questions, "question")),
        };
        view! {
            <p>
                <a href=routes::WORDING
                    .path(&settings.slug)>"Translate or reword what workers read"</a>
            </p>
            <p>
                <a href=routes::SURVEY.path(&settings.slug)>{survey}</a>
            </p>
        }
        .prerender()
    }

    fn control(&self, key: Setting) -> AnyView {
        let settings = &self.study.settings;
        match key {
            _ if self.has_begun && Setting::FIXED_ONCE_BEGUN.contains(&key) => self
                .form
                .field(key)
                .hint("Fixed, since workers have begun.")
                .read_only()
                .text(),
            Setting::ImageSet => image_set_field(&self.form, &self.sets),
            Setting::Currency if settings.uses_prolific() => {
                self.form.field(key).choice(None, Currency::ON_PROLIFIC)
            }
            Setting::Recruitment if !settings.uses_prolific() && !self.offers_every_way => {
                let field = recruitment_field(
                    &self.form,
                    &[Recruitment::Panel, Recruitment::Open],
                    RECRUITMENT_HINT,
                );
                view! { <div>{field}<a href="?every_way=true">"Show every way to recruit"</a></div> }.prerender()
            }
            Setting::Recruitment => {
                recruitment_field(&self.form, Recruitment::VARIANTS, RECRUITMENT_HINT)
            }
            _ => self
                .form
                .control_with_hint(key, key.help_for(settings.recruitment)),
        }
    }
}

pub(crate) fn recruitment_field(
    form: &KeyedForm<Setting>,
    choices: &[Recruitment],
    hint: &str,
) -> AnyView {
    let options = choices
        .iter()
        .map(|choice| (choice.to_string(), choice.label().to_owned()));
    form.field(Setting::Recruitment).hint(hint).select(options)
}

const RECRUITMENT_HINT: &str = "Save, and the settings that go with it appear.";
const WORKERS_PAGES: &str = "Workers’ pages";
const GROUPS: [&str; 6] = [
    "Task",
    "Time and pay",
    "Recruitment",
    "Consent",
    WORKERS_PAGES,
    "Review",
];

fn group_of(key: Setting) -> Option<&'static str> {
    use Setting as S;
    let index = match key {
        S::Slug | S::Task => return None,
        S::Title
        | S::ImageSet
        | S::FirstImages
        | S::ImagesPerWorker
        | S::CaptionsPerImage
        | S::Benchmark
        | S::ItemsPerWorker
        | S::AnswersPerItem => 0,
        S::Estimate
        | S::AbandonAfter
        | S::IdleAfter
        | S::HourlyRate
        | S::Currency
        | S::BonusCap => 1,
        S::Recruitment
        | S::ParticipantParameter
        | S::ReturnUrl
        | S::ScreenOutUrl
        | S::SubmissionsPerParticipant
        | S::FeePercent
        | S::CompletionCode
        | S::NoConsentCode
        | S::ScreenOutCode
        | S::ExcludeParticipantsOf
        | S::VerifyArrivals => 2,
        S::Contact | S::Protocol | S::Consent | S::Debrief => 3,
        S::Language | S::NoAiNotice => 4,
        S::DoubleLabelPercent | S::MissSamplePercent => 5,
    };
    Some(GROUPS[index])
}

pub(crate) fn image_set_field(form: &KeyedForm<Setting>, sets: &[ImageSet]) -> AnyView {
    let option = |set: &ImageSet| {
        (
            set.name.to_string(),
            format!("{} ({})", set.name, plural(set.images, "image")),
        )
    };
    let mut options: Vec<_> = sets.iter().map(option).collect();
    // A study file may name a set that has yet to be imported.
    let typed = form.text(Setting::ImageSet);
    if !typed.is_empty() && !options.iter().any(|(name, _)| name == typed) {
        options.push((typed.into(), format!("{typed} (not imported)")));
    }
    form.field(Setting::ImageSet).select(options)
}

pub(crate) fn file_form(action: String, label: &'static str, more_fields: AnyView) -> AnyView {
    let field = Field::new("file", "Study file")
        .required()
        .file(".toml,.txt");
    upload_form(
        action,
        label,
        STUDY_FILE,
        (field, more_fields, encoding_field("study-file")).prerender(),
    )
}
