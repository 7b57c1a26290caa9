//! Finds amendments in the sentences that releases up to 0.2.0 wrote into the log.

use super::Change;
use super::amendment::{Amendment, DataAction, DatedAmendment};
use super::edit::{PUBLISHED_SETTINGS, asked_for_captions};
use crate::Timestamp;
use crate::study::Key;

/// How the parts of an edit begin that concern the lexicon or a condition.
const DESIGN_OPENINGS: [&str; 8] = [
    "set the keywords of “",
    "changed the guide to “",
    "removed the type “",
    "added the condition “",
    "changed the condition “",
    "removed the condition “",
    "began giving out the condition “",
    "stopped giving out the condition “",
];

/// How the sentences on one worker, submission or caption begin. The first that fits decides.
const DECISION_OPENINGS: [(&str, DataAction); 8] = [
    ("Excluded batch ", DataAction::ExcludedSubmissions),
    ("Excluded ", DataAction::ExcludedWorkers),
    ("Lifted the exclusion ", DataAction::LiftedExclusions),
    ("Restored ", DataAction::LiftedExclusions),
    ("Accepted the gaps ", DataAction::AcceptedGaps),
    ("Erased ", DataAction::ErasedWorkers),
    ("Set aside caption ", DataAction::SetCaptionsAside),
    ("Took back caption ", DataAction::TookCaptionsBack),
];

/// Takes a study's entries from those releases, oldest first, and the time of the oldest caption that it still has.
pub fn amendments(entries: &[Change], oldest_caption: Option<Timestamp>) -> Vec<DatedAmendment> {
    let first_import = entries.iter().find(|entry| is_import(&entry.action));
    let first_import = first_import.map(|entry| entry.made_at);
    let Some(begun_at) = oldest_caption.into_iter().chain(first_import).min() else {
        return Vec::new();
    };
    let dated = |time: Timestamp, amendment| DatedAmendment {
        day: time.into(),
        is_after_labels: false,
        amendment,
    };
    let mut found = vec![dated(begun_at, Amendment::BegunUnderEarlierRelease)];
    for entry in entries.iter().filter(|entry| entry.made_at >= begun_at) {
        let amendments = in_sentence(&entry.action).into_iter();
        found.extend(amendments.map(|amendment| dated(entry.made_at, amendment)));
    }
    found
}

fn is_import(sentence: &str) -> bool {
    sentence.starts_with("Imported ") && sentence.contains(" caption")
}

fn in_sentence(sentence: &str) -> Vec<Amendment> {
    let design = |words: String| Amendment::Design { words };
    if let Some(parts) = sentence.strip_prefix("Edited the study: ") {
        let published = parts.split("; ").filter(|part| is_published(part));
        return published.map(|part| design(part.into())).collect();
    }
    if let Some(captions) = sentence.strip_prefix("Removed the imported ") {
        return vec![design(format!("removed the imported {captions}"))];
    }
    if is_import(sentence) && sentence.contains(", and removed ") {
        return vec![design("replaced some imported captions".into())];
    }
    // The rest of the sentence has the endpoint's address.
    if let Some((model, rest)) = sentence
        .strip_prefix("Had the model “")
        .and_then(|rest| rest.split_once("” at "))
        && rest.contains(" caption “")
    {
        return vec![asked_for_captions(model)];
    }
    if sentence == "Loaded a report" {
        return vec![Amendment::LoadedWithoutRecord];
    }
    let mut decisions = DECISION_OPENINGS.into_iter();
    let decision = decisions.find(|(opening, _)| sentence.starts_with(opening));
    Vec::from_iter(decision.map(|(_, action)| action.times(1, None)))
}

fn is_published(part: &str) -> bool {
    let setting = part.strip_prefix("changed ");
    let setting = setting.and_then(|rest| rest.split(' ').next());
    DESIGN_OPENINGS
        .iter()
        .any(|opening| part.starts_with(opening))
        || PUBLISHED_SETTINGS
            .iter()
            .any(|key| setting == Some(key.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_followed_the_first_caption_is_taken_and_nothing_private() {
        let sentences = [
            "Edited the study: removed the type “early”",
            "Imported 3 captions",
            "Edited the study: changed completion_code from A1 to B2; changed miss_sample_percent from 0 to 5; removed the type “late”",
            "Excluded w0002",
            "Paid w0002",
        ];
        let entry = |(second, sentence): (i64, &str)| Change {
            made_at: Timestamp::from_timestamp(second, 0).unwrap(),
            actor: "ann".into(),
            study: None,
            action: sentence.into(),
        };
        let entries: Vec<_> = (0..).zip(sentences).map(entry).collect();
        let found = amendments(&entries, None).into_iter();
        let design = |words: &str| Amendment::Design {
            words: words.into(),
        };
        assert_eq!(
            found.map(|dated| dated.amendment).collect::<Vec<_>>(),
            [
                Amendment::BegunUnderEarlierRelease,
                design("changed miss_sample_percent from 0 to 5"),
                design("removed the type “late”"),
                DataAction::ExcludedWorkers.times(1, None),
            ]
        );
    }
}
