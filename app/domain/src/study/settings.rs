//! A study's settings, and how they are read from what people type.

use std::time::Duration;

use strum::VariantArray;

use super::fields::{Mistake, Reader, text_of, texts};
use super::pay_terms::Terms;
use super::plan::Plan;
use super::replacements::Replacements;
use super::setting::Setting;
use super::survey::Survey;
use crate::checks::planted;
use crate::duration;
use crate::language::Language;
use crate::lookalikes::read_among;
use crate::money::{Currency, Fee, Money};
use crate::parse::{self, Invalid, Slug};
use crate::participant::SAMPLE_ID;
use crate::prolific::{CompletionCode, LINK_TEMPLATE};
use crate::recruitment::{self, Recruitment, ReturnUrl};
use crate::tags::TagName;
use crate::tasks::Task;

pub(super) const MAX_MARKDOWN_CHARS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each is a setting")]
pub struct Settings {
    pub slug: Slug,
    pub title: String,
    pub task: Task,
    /// The image set, the benchmark or the study that the task's items come from.
    pub source: Slug,
    pub first_images: Option<usize>,
    pub items_per_worker: usize,
    /// In each condition.
    pub responses_per_item: usize,
    pub planted_percent: usize,
    /// The number of photos that a guesser chooses from.
    pub among: usize,
    pub lookalikes_by: Option<TagName>,
    /// The name of an added model.
    pub transcriber: Option<Slug>,
    pub publish_recordings: bool,
    pub recruitment: Recruitment,
    pub participant_parameter: String,
    pub return_url: Option<ReturnUrl>,
    pub screen_out_url: Option<ReturnUrl>,
    pub submissions_per_participant: usize,
    pub abandon_after: Duration,
    pub idle_after: Duration,
    pub terms: Terms,
    pub fee: Fee,
    pub budget: Option<Money>,
    pub completion_code: Option<CompletionCode>,
    pub no_consent_code: Option<CompletionCode>,
    pub screen_out_code: Option<CompletionCode>,
    pub exclude_participants_of: Vec<Slug>,
    pub verify_arrivals: bool,
    pub contact: Option<String>,
    pub protocol: Option<String>,
    pub consent: Option<String>,
    pub debrief: Option<String>,
    pub language: Language,
    pub replacements: Replacements,
    pub survey: Survey,
    pub plan: Plan,
    pub no_ai_notice: bool,
    pub block_pasting: bool,
    pub double_label_percent: usize,
    pub miss_sample_percent: usize,
}

impl Settings {
    pub const MAX_ITEMS_PER_WORKER: usize = 100;

    pub const MAX_RESPONSES_PER_ITEM: usize = 1_000;

    /// All of one person's work is excluded or erased in one transaction, which must stay short.
    pub const MAX_SUBMISSIONS_PER_PARTICIPANT: usize = 200;

    /// Reads the settings from typed values, or returns all their mistakes. One that does not apply
    /// to the task or to the way of recruiting keeps its default.
    pub fn read(typed: &[(Setting, String)]) -> Result<Self, Vec<Mistake<Setting>>> {
        let number = |max| move |text: &str| parse::whole_number(text, 1..=max);
        let line = |text: &str| parse::line(text, 200);
        let markdown = |text: &str| parse::text(text, MAX_MARKDOWN_CHARS);

        let recruitment =
            parse::variant(text_of(typed, Setting::Recruitment)).unwrap_or(Recruitment::Prolific);
        let task = parse::variant(text_of(typed, Setting::Task)).unwrap_or_default();
        let mut used = typed.to_vec();
        used.retain(|(key, _)| key.applies_to(recruitment) && key.belongs_to(task));
        let mut reader = Reader::new(&used);
        let slug = reader.required(Setting::Slug, str::parse);
        let title = reader.required(Setting::Title, line);
        let source = read_source(&mut reader, typed, task);
        let first_images = reader.optional(Setting::FirstImages, number(10_000_000));
        let items_per_worker = reader.required(
            Setting::items_per_worker(task),
            number(Self::MAX_ITEMS_PER_WORKER),
        );
        let responses_per_item = reader.required(
            Setting::responses_per_item(task),
            number(Self::MAX_RESPONSES_PER_ITEM),
        );
        reader.required(Setting::Recruitment, parse::variant::<Recruitment>);
        let parameter = reader.required(Setting::ParticipantParameter, recruitment::parameter_name);
        let return_url = reader.optional(Setting::ReturnUrl, str::parse);
        let screen_out_url = reader.optional(Setting::ScreenOutUrl, |typed| {
            recruitment::screen_out_url(typed, return_url.as_ref())
        });
        let submissions_per_participant = reader.required(
            Setting::SubmissionsPerParticipant,
            number(Self::MAX_SUBMISSIONS_PER_PARTICIPANT),
        );
        let abandon_after = reader.required(Setting::AbandonAfter, duration::parse);
        let idle_after = reader.required(Setting::IdleAfter, duration::parse);
        let terms = read_terms(&mut reader, recruitment);
        let fee = reader.required(Setting::FeePercent, str::parse);
        let currency = terms.map_or(Currency::USD, |terms| terms.currency);
        let budget = reader.optional(Setting::Budget, |text| Money::parse_budget(text, currency));
        let [completion_code, no_consent_code, screen_out_code] = read_codes(&mut reader);
        let excluded = reader.optional(Setting::ExcludeParticipantsOf, parse_slugs);
        let verify_arrivals = reader.required(Setting::VerifyArrivals, parse::flag);
        let contact = reader.optional(Setting::Contact, line);
        let protocol = reader.optional(Setting::Protocol, line);
        let consent = reader.optional(Setting::Consent, markdown);
        let debrief = reader.optional(Setting::Debrief, markdown);
        let language = reader.required(Setting::Language, str::parse);
        let no_ai_notice = reader.required(Setting::NoAiNotice, parse::flag);
        let block_pasting = reader.required(Setting::BlockPasting, parse::flag);
        let planted = reader.required(Setting::PlantedPercent, percent_up_to(planted::MAX_PERCENT));
        let among = reader.required(Setting::Among, read_among);
        let lookalikes_by = reader.optional(Setting::LookalikesBy, str::parse);
        let transcriber = reader.optional(Setting::Transcriber, str::parse);
        let publish_recordings = reader.required(Setting::PublishRecordings, parse::flag);
        let doubled = reader.required(Setting::DoubleLabelPercent, percent_up_to(100));
        let sampled = reader.required(Setting::MissSamplePercent, percent_up_to(100));

        require_code_for(&mut reader, return_url.as_ref());
        reader.finish(|| {
            Some(Self {
                slug: slug?,
                title: title?,
                task,
                source: source?,
                first_images,
                items_per_worker: items_per_worker?,
                responses_per_item: responses_per_item?,
                recruitment,
                participant_parameter: parameter?,
                return_url,
                screen_out_url,
                submissions_per_participant: submissions_per_participant?,
                abandon_after: abandon_after?,
                idle_after: idle_after?,
                terms: terms?,
                fee: fee?,
                budget,
                planted_percent: planted?,
                among: among?,
                lookalikes_by,
                transcriber,
                publish_recordings: publish_recordings?,
                block_pasting: block_pasting?,
                completion_code,
                no_consent_code,
                screen_out_code,
                exclude_participants_of: excluded.unwrap_or_default(),
                verify_arrivals: verify_arrivals?,
                contact,
                protocol,
                consent,
                debrief,
                language: language?,
                replacements: Replacements::default(),
                survey: Survey::default(),
                plan: Plan::default(),
                no_ai_notice: no_ai_notice?,
                double_label_percent: doubled?,
                miss_sample_percent: sampled?,
            })
        })
    }

    /// Returns these settings with the typed ones in place of the old.
    pub fn with(&self, typed: &[(Setting, String)]) -> Result<Self, Vec<Mistake<Setting>>> {
        let kept = texts(|key| self.text(key).filter(|_| key != Setting::BonusCap));
        let mut new = Self {
            replacements: self.replacements.clone(),
            survey: self.survey.clone(),
            plan: self.plan.clone(),
            ..Self::read(&[typed, &kept].concat())?
        };
        if typed.iter().all(|(key, _)| *key != Setting::BonusCap) {
            new.terms.bonus_cap = new.terms.cap_after(&self.terms);
        }
        Ok(new)
    }

    /// Tells whether the setting has any effect on this study.
    pub fn has(&self, setting: Setting) -> bool {
        setting.belongs_to(self.task) && setting.applies_to(self.recruitment)
    }

    /// Refuses what needs captions, such as an import of them or a report, if the study has another task.
    pub fn require_captions(&self) -> Result<(), Invalid> {
        let Self {
            slug, task, source, ..
        } = self;
        if task.makes_captions() {
            return Ok(());
        }
        let report = if *task == Task::Guess {
            format!(". Its figures are also in the report of “{source}”")
        } else {
            String::new()
        };
        Err(Invalid(format!(
            "“{slug}” has no captions: its workers’ items come from the {} “{source}”. Use “tacit results {slug}” with no option but --json or --format, or “tacit export answers {slug}”{report}",
            task.description().source
        )))
    }

    /// Returns how many of its source's items a full page has.
    pub fn group_size(&self) -> usize {
        planted::PageSize::of(self).real
    }

    pub fn uses_prolific(&self) -> bool {
        self.recruitment == Recruitment::Prolific
    }

    pub fn is_by_invitation(&self) -> bool {
        self.recruitment == Recruitment::Invited
    }

    /// Tells whether those who come now are paid. On Prolific everyone is.
    pub fn pays(&self) -> bool {
        self.uses_prolific() || !self.terms.is_unpaid()
    }

    pub fn lets_workers_return(&self) -> bool {
        self.submissions_per_participant > 1
    }

    /// Returns what follows the study's address in its link, with placeholders for any ids.
    pub fn link_query(&self) -> String {
        match self.recruitment {
            Recruitment::Prolific => format!("?{LINK_TEMPLATE}"),
            Recruitment::Panel => format!("?{}={SAMPLE_ID}", self.participant_parameter),
            Recruitment::Open | Recruitment::Invited => String::new(),
        }
    }

    /// Writes one setting as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn text(&self, setting: Setting) -> Option<String> {
        Some(match setting {
            _ if !self.has(setting) => return None,
            Setting::Slug => self.slug.to_string(),
            Setting::Title => self.title.clone(),
            Setting::Task => self.task.to_string(),
            Setting::ImageSet | Setting::Benchmark | Setting::CaptionsFrom => {
                self.source.to_string()
            }
            Setting::PlantedPercent => self.planted_percent.to_string(),
            Setting::Among => self.among.to_string(),
            Setting::LookalikesBy => self.lookalikes_by.as_ref()?.to_string(),
            Setting::Transcriber => self.transcriber.as_ref()?.to_string(),
            Setting::PublishRecordings => self.publish_recordings.to_string(),
            Setting::Budget => self.terms.currency.number(self.budget?),
            Setting::BlockPasting => self.block_pasting.to_string(),
            Setting::FirstImages => self.first_images?.to_string(),
            Setting::ImagesPerWorker | Setting::ItemsPerWorker => self.items_per_worker.to_string(),
            Setting::CaptionsPerImage | Setting::AnswersPerItem => {
                self.responses_per_item.to_string()
            }
            Setting::Recruitment => self.recruitment.to_string(),
            Setting::ParticipantParameter => self.participant_parameter.clone(),
            Setting::ReturnUrl => self.return_url.as_ref()?.to_string(),
            Setting::ScreenOutUrl => self.screen_out_url.as_ref()?.to_string(),
            Setting::SubmissionsPerParticipant => self.submissions_per_participant.to_string(),
            Setting::Language => self.language.to_string(),
            Setting::NoAiNotice => self.no_ai_notice.to_string(),
            Setting::Estimate => duration::short(self.terms.estimate),
            Setting::AbandonAfter => duration::short(self.abandon_after),
            Setting::IdleAfter => duration::short(self.idle_after),
            Setting::HourlyRate => self.terms.currency.number(self.terms.hourly_rate),
            Setting::Currency => self.terms.currency.to_string(),
            Setting::BonusCap => self.terms.currency.number(self.terms.bonus_cap),
            Setting::FeePercent => self.fee.to_string(),
            Setting::CompletionCode => self.completion_code.as_ref()?.to_string(),
            Setting::NoConsentCode => self.no_consent_code.as_ref()?.to_string(),
            Setting::ScreenOutCode => self.screen_out_code.as_ref()?.to_string(),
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

/// Reads the task's source. If only another task's is `typed`, the mistake is in the task.
fn read_source(
    reader: &mut Reader<'_, Setting>,
    typed: &[(Setting, String)],
    task: Task,
) -> Option<Slug> {
    reader.required(Setting::Task, parse::variant::<Task>)?;
    let is_typed = |task| !text_of(typed, Setting::source_of(task)).trim().is_empty();
    match Task::VARIANTS.iter().find(|&&other| is_typed(other)) {
        Some(&meant) if !is_typed(task) && !reader.is_typed(Setting::Task) => {
            let problem = format!("this goes with task = \"{meant}\"");
            reader.reject(Setting::source_of(meant), &problem);
            None
        }
        _ => reader.required(Setting::source_of(task), str::parse),
    }
}

fn read_terms(reader: &mut Reader<'_, Setting>, recruitment: Recruitment) -> Option<Terms> {
    let estimate = reader.required(Setting::Estimate, duration::parse);
    let currency = reader.required(Setting::Currency, |text| match text.parse()? {
        currency
            if recruitment != Recruitment::Prolific
                || Currency::ON_PROLIFIC.contains(&currency) =>
        {
            Ok(currency)
        }
        _ => Err(Invalid::value(
            text,
            "is not a currency that Prolific pays in; the choices are USD, GBP",
        )),
    });
    let money = |text: &str| Money::parse(text, currency.unwrap_or(Currency::USD));
    let hourly_rate = reader.required(Setting::HourlyRate, money);
    let bonus_cap = reader.optional(Setting::BonusCap, money);
    let mut terms = Terms {
        hourly_rate: hourly_rate?,
        currency: currency?,
        estimate: estimate?,
        bonus_cap: Money::ZERO,
    };
    terms.bonus_cap = bonus_cap.unwrap_or(terms.default_cap());
    Some(terms)
}

/// Reads the codes for finishing, declining and being screened out, none of which may pass for another.
fn read_codes(reader: &mut Reader<'_, Setting>) -> [Option<CompletionCode>; 3] {
    let completed = reader.optional(Setting::CompletionCode, str::parse);
    let declined = reader.optional(Setting::NoConsentCode, str::parse);
    let screened_out = reader.optional(Setting::ScreenOutCode, str::parse);
    for (key, code, other, name) in [
        (Setting::NoConsentCode, &declined, &completed, "completion"),
        (
            Setting::ScreenOutCode,
            &screened_out,
            &completed,
            "completion",
        ),
        (
            Setting::ScreenOutCode,
            &screened_out,
            &declined,
            "no-consent",
        ),
    ] {
        if let (Some(code), Some(other)) = (code, other)
            && CompletionCode::reads_like(code, other)
        {
            reader.reject(key, &format!("this must differ from the {name} code"));
        }
    }
    [completed, declined, screened_out]
}

fn require_code_for(reader: &mut Reader<'_, Setting>, return_url: Option<&ReturnUrl>) {
    if return_url.is_some_and(ReturnUrl::has_code) && !reader.is_given(Setting::CompletionCode) {
        reader.reject(
            Setting::ReturnUrl,
            "this has {code}, and there is no completion code",
        );
    }
}

fn percent_up_to(max: usize) -> impl Fn(&str) -> Result<usize, Invalid> {
    move |text| parse::whole_number(text.trim_end_matches(['%', ' ']), 0..=max)
}

fn parse_slugs(list: &str) -> Result<Vec<Slug>, Invalid> {
    list.split(',')
        .filter(|name| !name.trim().is_empty())
        .map(str::parse)
        .collect()
}
