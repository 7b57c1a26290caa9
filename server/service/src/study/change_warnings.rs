//! What an edit of a study leaves for the researcher to do or to check.

use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{Key, Settings, Study};
use tacit_domain::words::listed;
use tacit_store::Tx;
use tacit_store::study::conditions;

use crate::Result;

/// Says what the amounts have become, since no rate of exchange is applied to them.
pub(super) fn currency_warning(before: Option<&Study>, study: &Study) -> Option<String> {
    let terms = study.settings.terms;
    (before?.settings.terms.currency != terms.currency && !terms.is_unpaid()).then(|| {
        format!(
            "The hourly rate is now {}, and the bonus cap {}.",
            terms.currency.format(terms.hourly_rate),
            terms.currency.format(terms.bonus_cap)
        )
    })
}

/// Reminds of the codes that workers are given from now on, and that their recruiter has yet to know.
pub(super) fn code_warning(before: Option<&Study>, study: &Study) -> Option<String> {
    let (old, new) = (&before?.settings, &study.settings);
    let recruiter = match new.recruitment {
        _ if !study.state.has_opened() => return None,
        Recruitment::Prolific => "on Prolific",
        Recruitment::Panel => "on your panel",
        Recruitment::Open | Recruitment::Invited => return None,
    };
    let changed = [
        (&old.completion_code, &new.completion_code),
        (&old.no_consent_code, &new.no_consent_code),
        (&old.screen_out_code, &new.screen_out_code),
    ]
    .map(|(old, new)| new.as_ref().filter(|_| old != new));
    let codes = match changed.iter().flatten().count() {
        0 => return None,
        1 => "code",
        _ => "codes",
    };
    Some(format!(
        "Add the {codes} {} to the study {recruiter} now, or it will not accept what workers are given here.",
        listed(changed.into_iter().flatten())
    ))
}

/// Warns of a changed base. Without a token, nothing else would tell that Prolific still pays the
/// old one.
pub(super) fn reward_warning(before: Option<&Study>, study: &Study) -> Option<String> {
    let old = before?.settings.terms;
    let new = study.settings.terms;
    (study.settings.uses_prolific() && study.state.has_opened() && old.base() != new.base()).then(|| {
        format!(
            "For newcomers the base is now {}, and no longer {}. A study that is published on Prolific keeps its reward until you change it there.",
            new.currency.format(new.base()),
            old.currency.format(old.base())
        )
    })
}

/// Warns that a model's captions are of the photos that the study had before.
pub(super) async fn photo_warning(
    tx: &mut Tx,
    before: Option<&Study>,
    study: &Study,
) -> Result<Option<String>> {
    let photos = |Study { settings, .. }: &Study| (settings.source.clone(), settings.first_images);
    if before.is_none_or(|before| photos(before) == photos(study)) {
        return Ok(None);
    }
    let of_models = conditions::with_model_captions(tx, study.id).await?;
    let names: Vec<_> = of_models
        .into_iter()
        .map(|condition| condition.spec.name)
        .collect();
    Ok((!names.is_empty()).then(|| format!("A model captioned the study’s earlier photos, and those captions still count, in: {}. To compare on the same photos, remove them and run it again.", names.join(", "))))
}

/// Warns of the study's own texts that were written for another way of recruiting.
pub(super) fn wording_warning(old: &Settings, new: &Settings) -> Option<String> {
    let mut unsuited = new.replacements.unsuited(old.recruitment, new.recruitment);
    unsuited.retain(|&phrase| old.replacements.get(phrase) == new.replacements.get(phrase));
    let keys: Vec<_> = unsuited.iter().map(|phrase| phrase.name()).collect();
    (!keys.is_empty()).then(|| {
        format!(
            "These texts were written for another way of recruiting, so check them: {}.",
            keys.join(", ")
        )
    })
}
