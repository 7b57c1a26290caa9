//! What to know before a study opens: its size, its cost, and what looks like a mistake.

use super::StudySpec;
use super::image_groups::ImageGroups;
use super::listing::Difference;
use crate::money::{Currency, Money};
use crate::parse::Slug;
use crate::stats::power;

#[derive(Clone, Debug, PartialEq)]
pub struct Checklist {
    pub images: usize,
    pub conditions: usize,
    pub workers: usize,
    pub captions: usize,
    /// The design can detect this difference between two conditions, as a share.
    pub detectable_difference: Option<f64>,
    /// This is for all the workers, without bonuses.
    pub base_pay: Money,
    pub fee: Money,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    #[error("The image set has no images.")]
    NoImages,
    #[error("There is no condition for workers.")]
    NoConditions,
    #[error("There is no completion code.")]
    NoCode,
    #[error("The hourly rate is under Prolific’s minimum of {}.", .0.format(.0.minimum_rate()))]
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
    #[error("The consent page names no contact.")]
    NoContact,
    #[error("{0} mentions a bonus. Workers who know of it write more, which is what is measured.")]
    MentionsBonus(String),
    #[error(
        "A batch is offered again after less silence than the estimated time, so workers without scripts will seem to have left."
    )]
    AbandonedEarly,
    #[error(
        "The image set has grown. The study keeps the images that it opened with, but its file names the whole set."
    )]
    SetHasGrown,
    #[error(
        "Arrivals are to be looked up on Prolific, but there is no API token, so they are not."
    )]
    NoToken,
    #[error(
        "The public URL is not https, so workers’ ids and text would travel unencrypted. Put the server behind a TLS proxy, and start it with --public-url."
    )]
    NotHttps,
}

impl Warning {
    pub fn prevents_opening(&self) -> bool {
        matches!(self, Self::NoImages | Self::NoConditions | Self::NoCode)
    }
}

impl Checklist {
    pub fn new(spec: &StudySpec, images: usize) -> Self {
        let settings = &spec.settings;
        let conditions = spec
            .conditions
            .iter()
            .filter(|condition| condition.has_workers)
            .count();
        let rounds = settings.captions_per_image;
        let workers = ImageGroups::new(images, settings.images_per_worker).groups * rounds;
        let base_pay = settings.terms.base().times(workers * conditions);
        Self {
            images,
            conditions,
            workers: workers * conditions,
            captions: images * rounds * conditions,
            detectable_difference: power::detectable_difference(workers, images * rounds)
                .filter(|_| conditions > 1),
            base_pay,
            fee: settings.fee.on(base_pay),
            warnings: warnings(spec, images),
        }
    }
}

/// Lists what looks like a mistake in the study itself.
fn warnings(spec: &StudySpec, images: usize) -> Vec<Warning> {
    let settings = &spec.settings;
    let terms = settings.terms;
    let mut warnings = Vec::new();
    if images == 0 {
        warnings.push(Warning::NoImages);
    }
    if spec
        .conditions
        .iter()
        .all(|condition| !condition.has_workers)
    {
        warnings.push(Warning::NoConditions);
    }
    if settings.completion_code.is_none() {
        warnings.push(Warning::NoCode);
    }
    if terms.listed_rate().min(terms.hourly_rate) < terms.currency.minimum_rate() {
        warnings.push(Warning::LowPay(terms.currency));
    }
    if terms.listed_rate() < terms.hourly_rate {
        warnings.push(Warning::RoundedEstimate {
            minutes: terms.listed_minutes(),
            rate: terms.currency.format(terms.listed_rate()),
        });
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

/// Names each text that workers see and that holds the word "bonus".
fn texts_that_mention_bonus(spec: &StudySpec) -> Vec<String> {
    let mentions_bonus = |text: &str| text.to_lowercase().contains("bonus");
    let mut names = Vec::new();
    if mentions_bonus(&spec.settings.title) {
        names.push("The title".into());
    }
    if mentions_bonus(&spec.settings.consent_text()) {
        names.push("The consent text".into());
    }
    for condition in &spec.conditions {
        if mentions_bonus(&condition.instructions) {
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
        let list = Checklist::new(&paper(), 100);
        assert_eq!((list.workers, list.captions), (40, 400));
        assert_eq!((list.base_pay, list.fee), (Money(10_000), Money(3_330)));
        assert_eq!(list.warnings, [Warning::NoContact]);
    }

    #[test]
    fn the_minimum_goes_by_currency_and_a_word_of_the_bonus_is_found() {
        let mut spec = paper();
        spec.settings.contact = Some("lab@example.org".into());
        spec.settings.terms.hourly_rate = Money(700);
        assert_eq!(warnings(&spec, 1), [Warning::LowPay(Currency::Usd)]);

        spec.settings.terms.currency = Currency::Gbp;
        spec.conditions[1].instructions = "Long captions earn **BONUSES**.".into();
        assert_eq!(
            warnings(&spec, 1),
            [Warning::MentionsBonus("The condition “llava”".into())]
        );
    }
}
