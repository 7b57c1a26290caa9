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
        let keys_in = |fold: Option<Fold>| {
            let mut keys = Setting::VARIANTS.to_vec();
            keys.retain(|&key| self.offers(frame, key) && self.fold_of(key) == fold);
            keys
        };
        let fields = |keys: &[Setting]| {
            view! { <div class="fields">{keys.iter().map(|&key| self.control(key)).collect_view()}</div> }
        };
        let folded = |&fold: &Fold| {
            let keys = keys_in(Some(fold));
            let has_mistake = self
                .form
                .mistakes
                .iter()
                .any(|mistake| keys.contains(&mistake.key));
            (!keys.is_empty()).then(|| {
                view! {
                    <details class="fold" open=has_mistake>
                        <summary>{fold.to_string()}</summary>
                        {fields(&keys)}
                    </details>
                }
            })
        };
        let body = view! {
            {refusal(self.error.clone())}
            <form method="post">
                <section class="card">{fields(&keys_in(None))}</section>
                <section class="card folds">
                    {Fold::VARIANTS.iter().map(folded).collect_view()}
                </section>
                {self.additions()}
                {self.form.original_fields()}
                <div class="save-bar">
                    <button class="primary">"Save settings"</button>
                </div>
            </form>
        };
        frame.study_page(&self.study, Tab::Settings, body)
    }

    /// Returns the fold that holds a setting, unless it is one of the few that matter to this study.
    fn fold_of(&self, key: Setting) -> Option<Fold> {
        use Setting as S;
        let settings = &self.study.settings;
        match key {
            S::Slug
            | S::Task
            | S::Title
            | S::ImageSet
            | S::ImagesPerWorker
            | S::CaptionsPerImage
            | S::Benchmark
            | S::CaptionsFrom
            | S::PlantedPercent
            | S::Among
            | S::LookalikesBy
            | S::Transcriber
            | S::PublishRecordings
            | S::ItemsPerWorker
            | S::AnswersPerItem
            | S::Recruitment
            | S::Contact
            | S::ParticipantParameter => None,
            S::Estimate | S::HourlyRate | S::Budget if settings.pays() => None,
            S::CompletionCode if settings.uses_prolific() => None,
            S::ReturnUrl if settings.recruitment == Recruitment::Panel => None,
            S::Estimate
            | S::AbandonAfter
            | S::IdleAfter
            | S::HourlyRate
            | S::Currency
            | S::BonusCap
            | S::Budget
            | S::FeePercent => Some(Fold::Pay),
            S::FirstImages
            | S::SubmissionsPerParticipant
            | S::ExcludeParticipantsOf
            | S::VerifyArrivals => Some(Fold::Who),
            S::ReturnUrl
            | S::ScreenOutUrl
            | S::CompletionCode
            | S::NoConsentCode
            | S::ScreenOutCode => Some(Fold::Codes),
            S::Protocol | S::Consent | S::Debrief => Some(Fold::Consent),
            S::Language | S::NoAiNotice | S::BlockPasting => Some(Fold::Pages),
            S::DoubleLabelPercent | S::MissSamplePercent => Some(Fold::Review),
        }
    }

    fn offers(&self, frame: &Frame, key: Setting) -> bool {
        let settings = &self.study.settings;
        let has_use = match key {
            Setting::Slug | Setting::Task => false,
            Setting::ScreenOutCode => {
                settings.survey.screens() || settings.screen_out_code.is_some()
            }
            Setting::DoubleLabelPercent | Setting::MissSamplePercent => self.study.has_keywords,
            Setting::Transcriber | Setting::PublishRecordings => self.study.has_speech,
            Setting::LookalikesBy => {
                settings.has(Setting::Among)
                    || settings.lookalikes_by.is_some()
                    || frame
                        .outline
                        .conditions
                        .iter()
                        .any(|spec| spec.manner.among.is_some())
            }
            Setting::BonusCap => settings.pays(),
            Setting::Budget => settings.pays() || settings.budget.is_some(),
            _ => true,
        };
        has_use && settings.has(key)
    }

    /// Leads to the parts of the set-up that have no tab until the study uses them.
    fn additions(&self) -> AnyView {
        let settings = &self.study.settings;
        let survey = match settings.survey.all().len() {
            0 => "Ask a survey before or after the task".into(),
            questions => format!("Edit the survey ({})", plural(questions, "question")),
        };
        let keywords = (settings.task.makes_captions() && !self.study.has_keywords).then(|| {
            view! { <a href=routes::LEXICON.path(&settings.slug)>"Look for keywords in the captions"</a> }
        });
        view! {
            <p class="additions">
                {keywords} <a href=routes::SURVEY.path(&settings.slug)>{survey}</a>
                <a href=routes::WORDING
                    .path(&settings.slug)>"Translate or reword what workers read"</a>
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
                    &[Recruitment::Invited, Recruitment::Panel, Recruitment::Open],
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

/// A group of settings that stays folded until it is wanted.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
enum Fold {
    #[strum(to_string = "Time and pay")]
    Pay,
    #[strum(to_string = "Who does how much")]
    Who,
    #[strum(to_string = "Codes and return addresses")]
    Codes,
    #[strum(to_string = "Consent and debrief")]
    Consent,
    #[strum(to_string = "Workers’ pages")]
    Pages,
    #[strum(to_string = "Review of hits")]
    Review,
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
