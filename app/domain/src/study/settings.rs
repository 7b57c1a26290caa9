//! A study's settings: their names, defaults and limits.

use std::time::Duration;

use super::fields::{Key, Kind, Mistake, Reader, texts};
use super::pay_terms::Terms;
use crate::duration;
use crate::money::{Currency, Fee, Money};
use crate::parse::{self, Invalid, Slug};
use crate::prolific::CompletionCode;

pub(super) const MAX_MARKDOWN_CHARS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub slug: Slug,
    pub title: String,
    pub image_set: Slug,
    pub first_images: Option<usize>,
    pub images_per_worker: usize,
    pub captions_per_image: usize,
    pub abandon_after: Duration,
    pub idle_after: Duration,
    pub terms: Terms,
    pub fee: Fee,
    pub completion_code: Option<CompletionCode>,
    pub no_consent_code: Option<CompletionCode>,
    pub exclude_participants_of: Vec<Slug>,
    pub verify_arrivals: bool,
    pub contact: Option<String>,
    pub protocol: Option<String>,
    pub consent: Option<String>,
    pub debrief: Option<String>,
    pub double_label_percent: usize,
    pub miss_sample_percent: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Setting {
    Slug,
    Title,
    ImageSet,
    FirstImages,
    ImagesPerWorker,
    CaptionsPerImage,
    Estimate,
    AbandonAfter,
    IdleAfter,
    HourlyRate,
    Currency,
    BonusCap,
    FeePercent,
    CompletionCode,
    NoConsentCode,
    ExcludeParticipantsOf,
    VerifyArrivals,
    Contact,
    Protocol,
    Consent,
    Debrief,
    DoubleLabelPercent,
    MissSamplePercent,
}

impl Setting {
    /// These cannot change once workers have begun. They decide which images share a batch, and the
    /// currency of the pay.
    pub const FIXED_ONCE_BEGUN: [Self; 4] = [
        Self::ImageSet,
        Self::FirstImages,
        Self::ImagesPerWorker,
        Self::Currency,
    ];
}

impl Key for Setting {
    fn kind(self) -> Kind {
        match self {
            Self::FirstImages
            | Self::ImagesPerWorker
            | Self::CaptionsPerImage
            | Self::DoubleLabelPercent
            | Self::MissSamplePercent => Kind::Number,
            Self::ExcludeParticipantsOf => Kind::List,
            Self::VerifyArrivals => Kind::Flag,
            Self::Consent | Self::Debrief => Kind::Markdown,
            Self::Slug
            | Self::Title
            | Self::ImageSet
            | Self::Estimate
            | Self::AbandonAfter
            | Self::IdleAfter
            | Self::HourlyRate
            | Self::Currency
            | Self::BonusCap
            | Self::FeePercent
            | Self::CompletionCode
            | Self::NoConsentCode
            | Self::Contact
            | Self::Protocol => Kind::Line,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Slug => "Short name",
            Self::Title => "Title",
            Self::ImageSet => "Image set",
            Self::FirstImages => "Use only the first",
            Self::ImagesPerWorker => "Images per worker",
            Self::CaptionsPerImage => "Captions per image",
            Self::Estimate => "Estimated time",
            Self::AbandonAfter => "Abandoned after",
            Self::IdleAfter => "Idle after",
            Self::HourlyRate => "Hourly rate",
            Self::Currency => "Currency",
            Self::BonusCap => "Bonus cap",
            Self::FeePercent => "Prolific’s fee, %",
            Self::CompletionCode => "Completion code",
            Self::NoConsentCode => "No-consent code",
            Self::ExcludeParticipantsOf => "Turn away participants of",
            Self::VerifyArrivals => "Admit only real participants",
            Self::Contact => "Researcher’s contact",
            Self::Protocol => "Ethics protocol number",
            Self::Consent => "Consent text",
            Self::Debrief => "Debrief",
            Self::DoubleLabelPercent => "Label twice, %",
            Self::MissSamplePercent => "Sample without hits, %",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Slug => "Names the study in commands and in the link that workers follow.",
            Self::Title => "Workers see this.",
            Self::ImageSet => "The imported images to caption.",
            Self::FirstImages => "A number of images from the start of the set. Without it, all.",
            Self::ImagesPerWorker => "How many photos are on one worker’s page.",
            Self::CaptionsPerImage => "In each condition.",
            Self::Estimate => "How long one worker should take, such as 10m. It sets the base pay.",
            Self::AbandonAfter => "A batch is free again once its worker is silent for this long.",
            Self::IdleAfter => "Time stops counting once a worker does nothing for this long.",
            Self::HourlyRate => "Paid for the estimate, and as a bonus for any time beyond it.",
            Self::Currency => "USD or GBP, as on your Prolific account.",
            Self::BonusCap => "The largest bonus that one worker can earn.",
            Self::FeePercent => "For showing costs: 33.3 for academics, 42.8 for companies.",
            Self::CompletionCode => "Must be the same as on Prolific. Needed to open the study.",
            Self::NoConsentCode => "For those who decline. Without it, they return the study.",
            Self::ExcludeParticipantsOf => "Other studies’ short names, such as a pilot’s.",
            Self::VerifyArrivals => {
                "Looks each one up on Prolific, and refuses previews. Needs an API token."
            }
            Self::Contact => "A name and email address, shown on the consent page.",
            Self::Protocol => "Shown on the consent page.",
            Self::Consent => "Markdown. Without it, a standard text says what is stored.",
            Self::Debrief => "Markdown, shown to those who finished once the study has closed.",
            Self::DoubleLabelPercent => {
                "The share of hits that two reviewers label, to measure agreement."
            }
            Self::MissSamplePercent => {
                "The share of captions with no hit of a type that is reviewed for it too."
            }
        }
    }

    fn default_text(self) -> Option<&'static str> {
        match self {
            Self::ImagesPerWorker => Some("10"),
            Self::CaptionsPerImage => Some("1"),
            Self::AbandonAfter => Some("45m"),
            Self::IdleAfter => Some("2m"),
            Self::Currency => Some("USD"),
            Self::BonusCap => Some("10.00"),
            Self::FeePercent => Some("33.3"),
            Self::VerifyArrivals => Some("false"),
            Self::DoubleLabelPercent | Self::MissSamplePercent => Some("0"),
            Self::Slug
            | Self::Title
            | Self::ImageSet
            | Self::FirstImages
            | Self::Estimate
            | Self::HourlyRate
            | Self::CompletionCode
            | Self::NoConsentCode
            | Self::ExcludeParticipantsOf
            | Self::Contact
            | Self::Protocol
            | Self::Consent
            | Self::Debrief => None,
        }
    }
}

impl Settings {
    pub const MAX_IMAGES_PER_WORKER: usize = 100;

    /// Reads the settings from typed values, or returns all their mistakes.
    pub fn read(typed: &[(Setting, String)]) -> Result<Self, Vec<Mistake<Setting>>> {
        let number = |max| move |text: &str| parse::whole_number(text, 1..=max);
        let line = |text: &str| parse::line(text, 200);
        let markdown = |text: &str| parse::text(text, MAX_MARKDOWN_CHARS);

        let mut reader = Reader::new(typed);
        let slug = reader.required(Setting::Slug, str::parse);
        let title = reader.required(Setting::Title, line);
        let image_set = reader.required(Setting::ImageSet, str::parse);
        let first_images = reader.optional(Setting::FirstImages, number(10_000_000));
        let images_per_worker = reader.required(
            Setting::ImagesPerWorker,
            number(Self::MAX_IMAGES_PER_WORKER),
        );
        let captions_per_image = reader.required(Setting::CaptionsPerImage, number(1_000));
        let abandon_after = reader.required(Setting::AbandonAfter, duration::parse);
        let idle_after = reader.required(Setting::IdleAfter, duration::parse);
        let terms = read_terms(&mut reader);
        let fee = reader.required(Setting::FeePercent, str::parse);
        let completion_code = reader.optional(Setting::CompletionCode, str::parse);
        let no_consent_code = reader.optional(Setting::NoConsentCode, str::parse);
        let excluded = reader.optional(Setting::ExcludeParticipantsOf, parse_slugs);
        let verify_arrivals = reader.required(Setting::VerifyArrivals, parse::flag);
        let contact = reader.optional(Setting::Contact, line);
        let protocol = reader.optional(Setting::Protocol, line);
        let consent = reader.optional(Setting::Consent, markdown);
        let debrief = reader.optional(Setting::Debrief, markdown);
        let percent = |text: &str| parse::whole_number(text.trim_end_matches(['%', ' ']), 0..=100);
        let doubled = reader.required(Setting::DoubleLabelPercent, percent);
        let sampled = reader.required(Setting::MissSamplePercent, percent);

        let codes = Option::zip(no_consent_code.as_ref(), completion_code.as_ref());
        if codes
            .is_some_and(|(declined, completed)| CompletionCode::reads_like(declined, completed))
        {
            reader.reject(
                Setting::NoConsentCode,
                "this must differ from the completion code",
            );
        }
        reader.finish(|| {
            Some(Self {
                slug: slug?,
                title: title?,
                image_set: image_set?,
                first_images,
                images_per_worker: images_per_worker?,
                captions_per_image: captions_per_image?,
                abandon_after: abandon_after?,
                idle_after: idle_after?,
                terms: terms?,
                fee: fee?,
                completion_code,
                no_consent_code,
                exclude_participants_of: excluded.unwrap_or_default(),
                verify_arrivals: verify_arrivals?,
                contact,
                protocol,
                consent,
                debrief,
                double_label_percent: doubled?,
                miss_sample_percent: sampled?,
            })
        })
    }

    /// Returns these settings with the typed ones in place of the old.
    pub fn with(&self, typed: &[(Setting, String)]) -> Result<Self, Vec<Mistake<Setting>>> {
        Self::read(&[typed, &texts(|key| self.text(key))].concat())
    }

    /// Writes one setting as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn text(&self, setting: Setting) -> Option<String> {
        Some(match setting {
            Setting::Slug => self.slug.to_string(),
            Setting::Title => self.title.clone(),
            Setting::ImageSet => self.image_set.to_string(),
            Setting::FirstImages => self.first_images?.to_string(),
            Setting::ImagesPerWorker => self.images_per_worker.to_string(),
            Setting::CaptionsPerImage => self.captions_per_image.to_string(),
            Setting::Estimate => duration::short(self.terms.estimate),
            Setting::AbandonAfter => duration::short(self.abandon_after),
            Setting::IdleAfter => duration::short(self.idle_after),
            Setting::HourlyRate => self.terms.hourly_rate.to_string(),
            Setting::Currency => self.terms.currency.to_string(),
            Setting::BonusCap => self.terms.bonus_cap.to_string(),
            Setting::FeePercent => self.fee.to_string(),
            Setting::CompletionCode => self.completion_code.as_ref()?.to_string(),
            Setting::NoConsentCode => self.no_consent_code.as_ref()?.to_string(),
            Setting::ExcludeParticipantsOf => {
                let slugs = self.exclude_participants_of.iter().map(Slug::to_string);
                slugs.reduce(|list, slug| format!("{list}, {slug}"))?
            }
            Setting::VerifyArrivals => self.verify_arrivals.to_string(),
            Setting::Contact => self.contact.clone()?,
            Setting::Protocol => self.protocol.clone()?,
            Setting::Consent => self.consent.clone()?,
            Setting::Debrief => self.debrief.clone()?,
            Setting::DoubleLabelPercent => self.double_label_percent.to_string(),
            Setting::MissSamplePercent => self.miss_sample_percent.to_string(),
        })
    }
}

fn read_terms(reader: &mut Reader<'_, Setting>) -> Option<Terms> {
    let estimate = reader.required(Setting::Estimate, duration::parse);
    let currency = reader.required(Setting::Currency, parse::variant);
    let money = |text: &str| Money::parse(text, currency.unwrap_or(Currency::Usd));
    let hourly_rate = reader.required(Setting::HourlyRate, money);
    let bonus_cap = reader.required(Setting::BonusCap, money);
    Some(Terms {
        hourly_rate: hourly_rate?,
        currency: currency?,
        estimate: estimate?,
        bonus_cap: bonus_cap?,
    })
}

fn parse_slugs(list: &str) -> Result<Vec<Slug>, Invalid> {
    list.split(',')
        .filter(|name| !name.trim().is_empty())
        .map(str::parse)
        .collect()
}
