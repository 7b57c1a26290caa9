//! What was changed after the first caption.

use itertools::Itertools;

use super::Block;
use crate::change::amendment::{Amendment, DataAction, DatedAmendment};
use crate::words::plural;

const NONE: &str = "After the first caption, no type, keyword, guide, condition or instruction was changed, and no researcher excluded work or set a caption aside in Tacit.";
const EARLIER_RELEASE: &str = "The first captions were collected under an earlier release of Tacit, which kept no full record of changes. What is said of that time comes from its log. That does not tell a new type from new keywords, and leaves out the earlier keywords, further imports of captions, and whether labelling had begun. [Add what you know.]";
const NO_RECORD: &str = "The study was loaded from a report that has no record of changes, so those made before that report are not known. [Add them, or say that there were none.]";

pub(super) fn blocks(amendments: &[DatedAmendment]) -> Vec<Block> {
    let paragraphs = paragraphs(amendments).into_iter();
    paragraphs.map(Block::Paragraph).collect()
}

/// Says what is not known, and then what was done on each day.
pub fn paragraphs(amendments: &[DatedAmendment]) -> Vec<String> {
    if amendments.is_empty() {
        return vec![NONE.into()];
    }
    let gaps = amendments.iter().filter_map(|dated| match dated.amendment {
        Amendment::BegunUnderEarlierRelease => Some(EARLIER_RELEASE),
        Amendment::LoadedWithoutRecord => Some(NO_RECORD),
        Amendment::Design { .. } | Amendment::Data { .. } => None,
    });
    let mut paragraphs = gaps.unique().map(String::from).collect_vec();
    for run in amendments.chunk_by(|a, b| (a.day, a.is_after_labels) == (b.day, b.is_after_labels))
    {
        let clauses = added_up(run).iter().filter_map(clause).join("; ");
        if clauses.is_empty() {
            continue;
        }
        let day = run[0].day.0.format("%-d %B %Y");
        let stage = if run[0].is_after_labels {
            ", after labelling had begun,"
        } else {
            ""
        };
        paragraphs.push(format!("On {day}{stage} we {clauses}."));
    }
    paragraphs
}

/// Makes one amendment of the decisions of one kind in one condition.
fn added_up(run: &[DatedAmendment]) -> Vec<Amendment> {
    let mut sums: Vec<Amendment> = Vec::new();
    for DatedAmendment { amendment, .. } in run {
        if let Amendment::Data {
            action,
            condition,
            count,
        } = amendment
            && let Some(sum) = sums.iter_mut().find_map(|sum| match sum {
                Amendment::Data {
                    action: same_action,
                    condition: same_condition,
                    count,
                } if same_action == action && same_condition == condition => Some(count),
                _ => None,
            })
        {
            *sum = sum.saturating_add(*count);
        } else {
            sums.push(amendment.clone());
        }
    }
    sums
}

fn clause(amendment: &Amendment) -> Option<String> {
    match amendment {
        Amendment::Design { words } => Some(words.clone()),
        Amendment::Data {
            action,
            condition,
            count,
        } => {
            let (verb, noun) = match action {
                DataAction::ExcludedWorkers => ("excluded", "worker"),
                DataAction::ExcludedSubmissions => ("excluded", "single submission"),
                DataAction::LiftedExclusions => ("lifted", "exclusion"),
                DataAction::AcceptedGaps => ("accepted the missing captions of", "submission"),
                DataAction::ErasedWorkers => ("erased the work of", "worker"),
                DataAction::SetCaptionsAside => ("set aside", "caption"),
                DataAction::TookCaptionsBack => ("took back", "set-aside caption"),
                DataAction::ImportedCaptions => ("imported", "further caption"),
                DataAction::RemovedCaptions => ("removed", "imported caption"),
                DataAction::AddedPhotos => ("added", "photo"),
                DataAction::CollectedAgain => (
                    "asked for a further caption, in a batch of its own, in place of",
                    "wrong or set-aside caption",
                ),
                DataAction::WithdrewRequests => (
                    "withdrew, as no longer needed, the request for",
                    "further caption",
                ),
                DataAction::ChangedWorkers => ("changed the worker of", "imported caption"),
            };
            let place = condition.as_ref().map(|name| format!(" in “{name}”"));
            Some(format!(
                "{verb} {}{}",
                plural(*count, noun),
                place.unwrap_or_default()
            ))
        }
        Amendment::BegunUnderEarlierRelease | Amendment::LoadedWithoutRecord => None,
    }
}
