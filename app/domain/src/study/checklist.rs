//! What to know before a study opens: its size, its cost, and what looks like a mistake.

use itertools::Itertools;

use super::image_groups::ImageGroups;
use super::lexicon::Lexicon;
use super::listing::Difference;
use super::survey::When;
use super::{Key, Kind, Settings, StudySpec};
use crate::checks::planted::PageSize;
use crate::money::{Currency, Money};
use crate::parse::Slug;
use crate::recruitment::Recruitment;
use crate::stats::permutation::power::Design;
use crate::tasks::Task;
use crate::wording::Phrase;
use crate::words::{grouped, plural};

#[derive(Clone, Debug, PartialEq)]
pub struct Checklist {
    pub items: usize,
    pub conditions: usize,
    pub batches: usize,
    /// The design needs at least this many people. It needs more unless each does all that they may.
    pub workers: usize,
    pub responses: usize,
    /// What decides how small a difference the study can detect.
    pub design: Design,
    /// This is for all the batches, without bonuses.
    pub base_pay: Money,
    pub fee: Money,
    /// These two have bonuses and fees, and one worker for each batch.
    pub likely_total: Money,
    pub highest_total: Money,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    #[error("The {} has no {}s.", .0.description().source, .0.description().item)]
    NoItems(Task),
    #[error("There is no condition for workers.")]
    NoConditions,
    #[error("There is no completion code.")]
    NoCode,
    #[error("The hourly rate is under Prolific’s minimum of {}.", .0.format(.0.prolific_minimum()))]
    LowPay(Currency),
    #[error(
        "Prolific takes whole minutes, so it will list the estimate as {minutes} min, and the pay as {rate} an hour."
    )]
    RoundedEstimate { minutes: u64, rate: String },
    #[error(transparent)]
    OnProlific(Difference),
    #[error(
        "The participants of “{0}” are not turned away: there is no such study, or its ids have been purged."
    )]
    NotExcluded(Slug),
    #[error(
        "“{0}” was loaded from a report, so it has no ids by which to turn its participants away."
    )]
    ExcludedIsLoaded(Slug),
    #[error(
        "With {} in each condition, no difference between them can be told from chance, however large. That takes more captions per image, or fewer images per worker.",
        plural(*.0, "worker")
    )]
    CanFindNothing(usize),
    /// What its speech, its lookalikes or its instructions need, and the install or the image set lacks.
    #[error("It is not ready for workers, since {0}.")]
    Lacks(String),
    #[error("There is no transcriber, so workers type what they said after they have spoken.")]
    NoTranscriber,
    #[error("{0}")]
    Untranscribed(String),
    #[error(
        "Browsers let only an https address use the microphone, so nobody on another device can take part. Start Tacit with --domain, or put it behind a TLS proxy and give --public-url."
    )]
    MicrophoneNeedsHttps,
    #[error("The consent page names no contact.")]
    NoContact,
    #[error("{0} mentions a bonus. Workers who know of it write more, which is what is measured.")]
    MentionsBonus(String),
    #[error(
        "A batch is offered again after less silence than the estimated time, so workers without scripts will seem to have left."
    )]
    AbandonedEarly,
    #[error("The image set has grown. The study keeps the images that it has until you add the {} new ones.", grouped(*.0))]
    SetHasGrown(usize),
    #[error(
        "The budget of {budget} is likely to be reached before every batch is done. That takes about {needed}, since the last worker is admitted only if their highest bonus fits."
    )]
    BudgetTooLow { budget: String, needed: String },
    #[error("This takes {}, and you have invited {invited}. Invite more, or raise “Batches per person”.", plural(*.needed, "worker"))]
    TooFewInvited { needed: usize, invited: usize },
    #[error("On so short a page no item is planted, so nothing tests the checkers.")]
    NothingPlanted,
    #[error(
        "Tacit cannot tell who took part in “{0}”, which has no ids that these workers come with. Someone could get a text that they wrote there."
    )]
    WritersUnknown(Slug),
    #[error(
        "Arrivals are to be looked up on Prolific, but there is no API token, so they are not."
    )]
    NoToken,
    #[error(
        "The address is not https, so workers’ ids and text travel unencrypted. To encrypt them, start Tacit with --domain, or put it behind a TLS proxy and give --public-url."
    )]
    NotHttps,
    #[error("“{0}” is open to anyone, so it has no ids by which to turn its participants away.")]
    ExcludedHasNoIds(Slug),
    #[error(
        "Anyone with the link can take part, and one person can do so twice, in another browser or by starting anew. They then count as two people, and may see two conditions."
    )]
    OpenToAnyone,
    #[error(
        "The study is paid, but its workers have no ids, so you cannot reach them. Say in the consent text how they claim their pay with their own link, or set the hourly rate to 0."
    )]
    PaidWithoutIds,
    #[error("The bonus cap is {0}, which is under five minutes’ pay.")]
    LowBonusCap(String),
    #[error("Workers will see {} in English: {}.", plural(.0.len(), "text"), keys_of(.0))]
    StillInEnglish(Vec<Phrase>),
    #[error("The instructions of “{0}” are a preset, and so in English.")]
    PresetInEnglish(String),
    #[error(
        "The study is not in English, but has the paper’s English keywords for {0}. They will find next to nothing."
    )]
    EnglishKeywords(String),
    #[error(
        "This language has no spaces between words, so a whole phrase counts as one. In “{0}”, set min_words to 1, and let min_characters decide the length."
    )]
    UncountableWords(String),
    #[error(
        "The survey screens people out, and there is no screen-out code. They are asked to return the study, and get nothing for their time."
    )]
    NoScreenOutCode,
    #[error(
        "The survey screens people out, and there is no screen-out address, so their panel is not told."
    )]
    NoScreenOutUrl,
}

/// Names the first few phrases by their keys.
fn keys_of(phrases: &[Phrase]) -> String {
    const MAX_NAMED: usize = 12;
    let named = phrases
        .iter()
        .take(MAX_NAMED)
        .map(|phrase| phrase.name())
        .join(", ");
    match phrases.len().saturating_sub(MAX_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

impl Warning {
    pub fn prevents_opening(&self) -> bool {
        match self {
            Self::NoItems(task) => !task.description().groups_as_workers_come,
            Self::NoConditions | Self::NoCode | Self::Lacks(_) => true,
            _ => false,
        }
    }
}

impl Checklist {
    /// `laid_out` is the number of batches that the study has, which may be more than its design gives.
    pub fn new(spec: &StudySpec, items: usize, laid_out: usize) -> Self {
        let settings = &spec.settings;
        let conditions = spec
            .conditions
            .iter()
            .filter(|condition| condition.has_workers)
            .count();
        let rounds = settings.responses_per_item;
        let groups = ImageGroups::new(items, settings.group_size()).groups;
        let batches = groups * rounds;
        // Nobody gets a group of photos twice, however many batches they may do.
        let workers = batches.div_ceil(settings.submissions_per_participant.min(groups).max(1));
        let further = laid_out.saturating_sub(batches * conditions);
        let all_batches = batches * conditions + further;
        let base_pay = settings.terms.base().times(all_batches);
        // Those who return seldom have all their photos in common, and so are permuted as one group.
        let (groups, workers_per_group) = if workers < batches {
            (1, workers)
        } else {
            (groups, rounds)
        };
        let (types, comparisons) = settings
            .plan
            .family()
            .unwrap_or((spec.lexicon.types.len(), conditions.saturating_sub(1)));
        let design = Design {
            groups,
            workers_per_group,
            captions_per_worker: (items * rounds + workers / 2) / workers.max(1),
            types,
            comparisons,
        };
        let mut warnings = warnings(spec, items);
        let terms = settings.terms;
        let likely_pay = base_pay + terms.likely_bonus().times(all_batches);
        let needed =
            settings.with_fee(likely_pay.less(terms.likely_bonus()) + terms.highest_bonus());
        if let Some(budget) = settings.budget.filter(|&budget| budget < needed) {
            let [budget, needed] = [budget, needed].map(|amount| terms.currency.format(amount));
            warnings.push(Warning::BudgetTooLow { budget, needed });
        }
        let compares = settings.task.makes_captions() && design.types > 0 && conditions > 1;
        if items > 0 && compares && !design.can_find_anything() {
            warnings.push(Warning::CanFindNothing(workers));
        }
        Self {
            items,
            conditions,
            batches: all_batches,
            workers: workers * conditions + further.div_ceil(settings.submissions_per_participant),
            responses: items * rounds * conditions,
            design,
            likely_total: settings.with_fee(likely_pay),
            highest_total: settings.with_fee(base_pay + terms.highest_bonus().times(all_batches)),
            base_pay,
            fee: if settings.uses_prolific() {
                settings.fee.on(base_pay)
            } else {
                Money::ZERO
            },
            warnings,
        }
    }
}

/// Lists what looks like a mistake in the study itself.
fn warnings(spec: &StudySpec, items: usize) -> Vec<Warning> {
    let settings = &spec.settings;
    let terms = settings.terms;
    let mut warnings = Vec::new();
    if items == 0 {
        warnings.push(Warning::NoItems(settings.task));
    }
    if spec
        .conditions
        .iter()
        .all(|condition| !condition.has_workers)
    {
        warnings.push(Warning::NoConditions);
    }
    if settings.uses_prolific() {
        warnings.extend(prolific_warnings(settings));
    } else if terms.bonus_cap > Money::ZERO && terms.bonus_cap.times(12) < terms.hourly_rate {
        // The default cap is meant for dollars, and is a trifle in yen.
        warnings.push(Warning::LowBonusCap(terms.currency.format(terms.bonus_cap)));
    }
    if settings.recruitment == Recruitment::Open {
        warnings.push(Warning::OpenToAnyone);
        warnings.extend((!terms.is_unpaid()).then_some(Warning::PaidWithoutIds));
    }
    if settings.survey.screens() {
        warnings.extend(match settings.recruitment {
            Recruitment::Prolific if settings.screen_out_code.is_none() => {
                Some(Warning::NoScreenOutCode)
            }
            Recruitment::Panel if settings.screen_out_url.is_none() => {
                Some(Warning::NoScreenOutUrl)
            }
            _ => None,
        });
    }
    if !settings.language.is_english() {
        warnings.extend(language_warnings(spec));
    }
    if settings.task == Task::Check
        && settings.planted_percent > 0
        && PageSize::of(settings).planted == 0
    {
        warnings.push(Warning::NothingPlanted);
    }
    if spec.has_speech() && settings.transcriber.is_none() {
        warnings.push(Warning::NoTranscriber);
    }
    if settings.contact.is_none() {
        warnings.push(Warning::NoContact);
    }
    if settings.abandon_after < terms.estimate {
        warnings.push(Warning::AbandonedEarly);
    }
    warnings.extend(
        texts_that_mention_bonus(spec)
            .into_iter()
            .map(Warning::MentionsBonus),
    );
    warnings
}

fn prolific_warnings(settings: &Settings) -> Vec<Warning> {
    let terms = settings.terms;
    let mut warnings = Vec::new();
    if settings.completion_code.is_none() {
        warnings.push(Warning::NoCode);
    }
    if terms.listed_rate().min(terms.hourly_rate) < terms.currency.prolific_minimum() {
        warnings.push(Warning::LowPay(terms.currency));
    }
    if terms.listed_rate() < terms.hourly_rate {
        warnings.push(Warning::RoundedEstimate {
            minutes: terms.listed_minutes(),
            rate: terms.currency.format(terms.listed_rate()),
        });
    }
    warnings
}

/// Lists what does not suit a study in another language than English.
fn language_warnings(spec: &StudySpec) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let in_english = spec.phrases_in_english();
    if !in_english.is_empty() {
        warnings.push(Warning::StillInEnglish(in_english));
    }
    let task = spec.settings.task;
    if !task.makes_captions() {
        let usual = task.description().usual_instructions;
        let with_usual = (spec.conditions.iter())
            .filter(|condition| Some(condition.instructions.as_str()) == usual);
        warnings.extend(with_usual.map(|usual| Warning::PresetInEnglish(usual.name.clone())));
        return warnings;
    }
    for condition in spec
        .conditions
        .iter()
        .filter(|condition| condition.has_workers)
    {
        if condition.preset.is_some() {
            warnings.push(Warning::PresetInEnglish(condition.name.clone()));
        }
        if spec.settings.language.has_uncountable_words()
            && condition.length.only_characters().is_none()
        {
            warnings.push(Warning::UncountableWords(condition.name.clone()));
        }
    }
    let paper = Lexicon::paper();
    let with_english_keywords = spec
        .lexicon
        .types
        .iter()
        .filter(|ours| {
            paper
                .types
                .iter()
                .any(|theirs| theirs.keywords == ours.keywords)
        })
        .map(|reasoning_type| &reasoning_type.name)
        .join(", ");
    if !with_english_keywords.is_empty() {
        warnings.push(Warning::EnglishKeywords(with_english_keywords));
    }
    warnings
}

/// Names each text that workers see and that holds the word "bonus".
fn texts_that_mention_bonus(spec: &StudySpec) -> Vec<String> {
    let mentions_bonus = |text: &str| text.to_lowercase().contains("bonus");
    let mut names = Vec::new();
    if mentions_bonus(&spec.settings.title) {
        names.push("The title".into());
    }
    if mentions_bonus(&spec.settings.consent_text(spec.has_speech())) {
        names.push("The consent text".into());
    }
    for (phrase, text) in spec.settings.replacements.texts() {
        if mentions_bonus(&text) && phrase.kind() != Kind::Markdown {
            names.push(format!("The text “{}”", phrase.name()));
        }
    }
    // What is asked after the task cannot change a first batch, but it can a second.
    for question in spec.settings.survey.all() {
        let comes_before_work =
            question.when == When::Before || spec.settings.lets_workers_return();
        let mut texts = question.options.iter().chain([&question.text]);
        if comes_before_work && !question.is_retired && texts.any(|text| mentions_bonus(text)) {
            names.push(format!("The survey question “{}”", question.name));
        }
    }
    for condition in &spec.conditions {
        let questions = condition.questions.as_ref().map(ToString::to_string);
        if mentions_bonus(&condition.instructions) || mentions_bonus(&questions.unwrap_or_default())
        {
            names.push(format!("The condition “{}”", condition.name));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::StudyPreset;

    fn paper() -> StudySpec {
        StudyPreset::Paper.spec(&"set".parse().unwrap(), &"C1".parse().unwrap())
    }

    #[test]
    fn the_papers_study_needs_forty_workers_and_a_contact() {
        let list = Checklist::new(&paper(), 100, 0);
        assert_eq!((list.workers, list.responses), (40, 400));
        assert_eq!((list.base_pay, list.fee), (Money(10_000), Money(3_330)));
        assert_eq!(list.warnings, [Warning::NoContact]);
    }

    #[test]
    fn a_design_that_can_find_nothing_says_so() {
        let warns = |images| {
            let list = Checklist::new(&paper(), images, 0);
            list.warnings
                .contains(&Warning::CanFindNothing(images / 10))
        };
        assert_eq!([60, 70].map(warns), [true, false]);
    }

    #[test]
    fn the_minimum_goes_by_currency_and_a_word_of_the_bonus_is_found() {
        let mut spec = paper();
        spec.settings.contact = Some("lab@example.org".into());
        spec.settings.terms.hourly_rate = Money(700);
        assert_eq!(warnings(&spec, 1), [Warning::LowPay(Currency::USD)]);

        spec.settings.terms.currency = Currency::GBP;
        spec.conditions[1].instructions = "Long captions earn **BONUSES**.".into();
        assert_eq!(
            warnings(&spec, 1),
            [Warning::MentionsBonus("The condition “llava”".into())]
        );
    }
}
