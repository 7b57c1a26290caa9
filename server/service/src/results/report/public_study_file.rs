//! The study file as a report publishes it.

use tacit_domain::redaction::Redactor;
use tacit_domain::study::StudySpec;
use tacit_formats::study::study_file;

/// Writes the study file without the settings that would let a reader claim pay, or that only
/// this install knows.
pub(crate) fn write(spec: &StudySpec, redactor: &Redactor) -> String {
    let mut spec = spec.clone();
    let settings = &mut spec.settings;
    settings.completion_code = None;
    settings.no_consent_code = None;
    settings.screen_out_code = None;
    settings.return_url = None;
    settings.screen_out_url = None;
    settings.exclude_participants_of.clear();
    settings.survey.reword(|text| redactor.without_codes(text));
    let instructions = spec
        .conditions
        .iter_mut()
        .map(|condition| &mut condition.instructions);
    for text in settings
        .consent
        .iter_mut()
        .chain(&mut settings.debrief)
        .chain(&mut settings.plan.hypothesis)
        .chain(instructions)
    {
        *text = redactor.without_codes(text);
    }
    // Names must stay as they are, and only the last table holds nothing but prose.
    let file = study_file::write(&spec);
    let (rest, texts) = file.split_at(file.rfind("\n[text]\n").unwrap_or(file.len()));
    format!("{rest}{}", redactor.without_codes(texts))
}
