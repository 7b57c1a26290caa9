//! A study's settings.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::images::ImageSet;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::money::Currency;
use tacit_domain::study::{Setting, Study};
use tacit_domain::words::plural;

use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, upload_form};
use crate::components::html::Prerender;
use crate::components::keyed_form::KeyedForm;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};

pub struct SettingsPage {
    pub study: Study,
    pub form: KeyedForm<Setting>,

    pub sets: Vec<ImageSet>,
    pub has_begun: bool,
    pub error: Option<String>,
}

impl SettingsPage {
    pub fn page(self, frame: &Frame) -> Page {
        let group = |title: &'static str| {
            let keys = Setting::VARIANTS
                .iter()
                .filter(|&&key| group_of(key) == Some(title));
            view! {
                <section class="card">
                    <h2>{title}</h2>
                    <div class="fields">{keys.map(|&key| self.control(key)).collect_view()}</div>
                </section>
            }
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

    fn control(&self, key: Setting) -> AnyView {
        match key {
            _ if self.has_begun && Setting::FIXED_ONCE_BEGUN.contains(&key) => self
                .form
                .field(key)
                .hint("Fixed, since workers have begun.")
                .read_only()
                .text(),
            Setting::ImageSet => image_set_field(&self.form, &self.sets),
            Setting::Currency => self.form.field(key).choice(None, Currency::VARIANTS),
            _ => self.form.control(key),
        }
    }
}

const GROUPS: [&str; 5] = ["Task", "Time and pay", "Prolific", "Consent", "Review"];

fn group_of(key: Setting) -> Option<&'static str> {
    use Setting as S;
    let index = match key {
        S::Slug => return None,
        S::Title | S::ImageSet | S::FirstImages | S::ImagesPerWorker | S::CaptionsPerImage => 0,
        S::Estimate
        | S::AbandonAfter
        | S::IdleAfter
        | S::HourlyRate
        | S::Currency
        | S::BonusCap => 1,
        S::FeePercent
        | S::CompletionCode
        | S::NoConsentCode
        | S::ExcludeParticipantsOf
        | S::VerifyArrivals => 2,
        S::Contact | S::Protocol | S::Consent | S::Debrief => 3,
        S::DoubleLabelPercent | S::MissSamplePercent => 4,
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
