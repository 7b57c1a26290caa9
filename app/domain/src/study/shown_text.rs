//! What a study's workers read: its wording, its consent text, and what of it is still in English.

use itertools::Itertools;
use strum::VariantArray;

use super::condition::ConditionSpec;
use super::settings::Settings;
use super::spec::StudySpec;
use super::survey::When;
use crate::recruitment::Recruitment;
use crate::tasks::Task;
use crate::wording::{Phrase, ShownIf, Wording};
use crate::words::as_markdown;

impl Settings {
    pub fn wording(&self) -> Wording {
        Wording::new(&self.language, |phrase| self.text_of(phrase))
    }

    /// Returns the study's replacement for the phrase, or else its English text.
    pub fn text_of(&self, phrase: Phrase) -> &str {
        // A line that was left untranslated may come from the table for another kind of study.
        let is_built_in = |text: &str| {
            itertools::iproduct!(Task::VARIANTS, Recruitment::VARIANTS)
                .any(|(task, &recruitment)| task.english(phrase, recruitment) == text)
        };
        self.replacements
            .get(phrase)
            .filter(|text| !is_built_in(text))
            .unwrap_or(self.english(phrase))
    }

    /// Returns the phrase's built-in text for this study.
    pub fn english(&self, phrase: Phrase) -> &'static str {
        self.task.english(phrase, self.recruitment)
    }

    /// Returns the whole consent text, in Markdown. What it says of the voice, the way to withdraw,
    /// the contact and the protocol number follow a researcher's text too.
    pub fn consent_text(&self, has_speech: bool) -> String {
        let mut text = self.consent.clone().unwrap_or_else(|| {
            let answers = self
                .survey
                .asks_anything()
                .then_some(Phrase::ConsentAnswers);
            let further = answers.into_iter().chain([Phrase::ConsentIds]);
            format!(
                "{}\n\n{}\n- {}\n\n{}",
                self.text_of(Phrase::ConsentInvitation),
                self.text_of(Phrase::ConsentStored),
                further.map(|phrase| self.text_of(phrase)).join("\n- "),
                self.text_of(Phrase::ConsentUse),
            )
        });
        if has_speech {
            let publishing = if self.publish_recordings {
                Phrase::ConsentVoicePublished
            } else {
                Phrase::ConsentVoicePrivate
            };
            text.extend([
                "\n\n",
                self.text_of(Phrase::ConsentVoice),
                " ",
                self.text_of(publishing),
            ]);
        }
        text.extend(["\n\n", self.text_of(Phrase::ConsentWithdrawal)]);
        for (label, value) in [
            (Phrase::Contact, &self.contact),
            (Phrase::EthicsProtocol, &self.protocol),
        ] {
            if let Some(value) = value {
                let label = as_markdown(self.text_of(label));
                text.extend(["\n\n**", &label, ":** ", &as_markdown(value)]);
            }
        }
        text
    }
}

impl StudySpec {
    /// Lists the phrases that this study's workers can come to see.
    pub fn phrases(&self) -> Vec<Phrase> {
        let settings = &self.settings;
        let any_condition = |has: fn(&ConditionSpec) -> bool| self.conditions.iter().any(has);
        let is_shown = |phrase: &Phrase| match phrase.shown_if() {
            ShownIf::Always => true,
            ShownIf::Prolific => settings.uses_prolific(),
            ShownIf::Elsewhere => !settings.uses_prolific(),
            ShownIf::Panel => settings.recruitment == Recruitment::Panel,
            ShownIf::HasIds => settings.recruitment.has_ids(),
            ShownIf::PaidElsewhere => !settings.uses_prolific() && !settings.terms.is_unpaid(),
            ShownIf::UnpaidElsewhere => !settings.uses_prolific() && settings.terms.is_unpaid(),
            ShownIf::ScreenOutUrl => settings.screen_out_url.is_some(),
            ShownIf::Open => settings.recruitment == Recruitment::Open,
            ShownIf::Returning => settings.lets_workers_return(),
            ShownIf::Questions => any_condition(|condition| condition.questions.is_some()),
            ShownIf::Survey => settings.survey.asks_anything(),
            ShownIf::SurveyBefore => settings.survey.asks(When::Before),
            ShownIf::SurveyAfter => settings.survey.asks(When::After),
            ShownIf::Screening => settings.survey.screens(),
            ShownIf::SurveyInStandardConsent => {
                settings.survey.asks_anything() && settings.consent.is_none()
            }
            ShownIf::Text => settings.task.description().has_text,
            ShownIf::Choices => settings.task.description().has_choices,
            ShownIf::Writing => settings.task.makes_captions(),
            ShownIf::Checking => settings.task == Task::Check,
            ShownIf::Guessing => settings.task == Task::Guess,
            ShownIf::OthersCaptions => settings.task.description().groups_as_workers_come,
            ShownIf::Among => any_condition(|condition| condition.manner.among.is_some()),
            ShownIf::Speech => self.has_speech(),
            ShownIf::NoPasting => settings.block_pasting,
            ShownIf::Characters => {
                any_condition(|condition| condition.length.min_characters.is_some())
            }
            ShownIf::MaxWords => any_condition(|condition| condition.length.max_words.is_some()),
            ShownIf::NoAiNotice => settings.no_ai_notice,
            ShownIf::StandardConsent => settings.consent.is_none(),
            ShownIf::Debrief => settings.debrief.is_some(),
        };
        Phrase::VARIANTS.iter().copied().filter(is_shown).collect()
    }

    /// Lists the phrases that workers can see, and that still have their English text.
    pub fn phrases_in_english(&self) -> Vec<Phrase> {
        let settings = &self.settings;
        let mut phrases = self.phrases();
        phrases.retain(|&phrase| settings.text_of(phrase) == settings.english(phrase));
        phrases
    }
}
