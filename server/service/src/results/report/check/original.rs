//! What the original study had and a loaded one has not: submissions, and conditions that take workers.

use std::collections::{HashMap, HashSet};

use tacit_domain::collect::progress::SubmissionCounts;
use tacit_domain::collect::submission::Status;
use tacit_domain::results::judging::Predictions;
use tacit_domain::results::{ConditionCounts, Evidence};
use tacit_domain::study::ConditionSpec;
use tacit_formats::report::data::{ReportData, WorkerRecord};
use tacit_formats::report::manifest::{Manifest, UnpublishedCounts};

pub(super) struct Original {
    conditions: HashMap<String, OriginalCondition>,
}

struct OriginalCondition {
    spec: ConditionSpec,
    submissions: SubmissionCounts,
    /// The time of each analysed batch, by its worker's pseudonym.
    seconds: HashMap<String, Vec<usize>>,
}

impl Original {
    pub fn new(data: &ReportData) -> Self {
        let begin = |spec: &ConditionSpec| {
            let condition = OriginalCondition {
                spec: spec.clone(),
                submissions: SubmissionCounts::default(),
                seconds: HashMap::new(),
            };
            (spec.name.clone(), condition)
        };
        let mut conditions: HashMap<_, _> = data.spec.conditions.iter().map(begin).collect();
        for submission in &data.workers {
            if let Some(condition) = conditions.get_mut(&submission.condition.0) {
                condition.add(submission);
            }
        }
        let participants: HashSet<_> = data.workers.iter().map(|row| &row.worker).collect();
        for caption in &data.captions {
            let Some(condition) = conditions.get_mut(&caption.condition.0) else {
                continue;
            };
            let counts = &mut condition.submissions;
            if caption.model.is_some() {
                counts.by_models += 1;
            } else if participants.contains(&caption.worker) {
                counts.captions += 1;
            } else {
                counts.imported += 1;
            }
        }
        Self { conditions }
    }

    /// Makes a loaded study's evidence that of the original.
    pub fn restore(&self, evidence: &mut Evidence, manifest: &Manifest) {
        for counts in &mut evidence.conditions {
            let name = &counts.spec.name;
            let unpublished = manifest.conditions.get(name).cloned().unwrap_or_default();
            if let Some(original) = self.conditions.get(name) {
                original.restore(counts, &unpublished);
            }
        }
        let judges = &manifest.judges;
        for judge in judges.iter().take(MAX_JUDGES) {
            if evidence
                .predictions
                .iter()
                .all(|known| known.model != *judge)
            {
                evidence.predictions.push(Predictions {
                    model: judge.clone(),
                    counts: Vec::new(),
                });
            }
        }
        let place = |known: &Predictions| judges.iter().position(|judge| *judge == known.model);
        evidence.predictions.sort_by_key(place);
    }
}

/// No study has nearly so many, and each adds rows to a table.
const MAX_JUDGES: usize = 1_000;

impl OriginalCondition {
    fn add(&mut self, submission: &WorkerRecord) {
        let counts = &mut self.submissions;
        match submission.status {
            Status::Counted => counts.counted += 1,
            Status::Surplus => counts.surplus += 1,
            Status::Pending => counts.pending += 1,
            Status::Excluded | Status::Erased => counts.excluded += 1,
            Status::Returned | Status::Rejected => counts.withdrawn += 1,
            Status::FailedQuestions => counts.failed_questions += 1,
            Status::ScreenedOut => counts.screened_out += 1,
            Status::Unfinished => counts.abandoned += 1,
            Status::Restarted => {}
        }
        let is_analysed = submission.status == Status::Counted && submission.captions != Some(0);
        if let Some(seconds) = submission.seconds.filter(|_| is_analysed) {
            self.seconds
                .entry(submission.worker.clone())
                .or_default()
                .push(seconds as usize);
        }
    }

    fn restore(&self, counts: &mut ConditionCounts, unpublished: &UnpublishedCounts) {
        let unfinished = self.submissions.abandoned;
        let working = unfinished.min(unpublished.working as usize);
        counts.spec = self.spec.clone();
        counts.seconds = self
            .seconds
            .values()
            .flatten()
            .map(|&seconds| (seconds, 1))
            .collect();
        for worker in &mut counts.workers {
            worker.seconds = worker
                .author
                .pseudonym()
                .and_then(|name| self.seconds.get(&name))
                .cloned()
                .unwrap_or_default();
        }
        counts.set_aside = unpublished.set_aside_captions as usize;
        counts.submission_counts = SubmissionCounts {
            batches: unpublished.planned_batches as usize,
            working,
            abandoned: unfinished - working,
            ..self.submissions
        };
        for written in &mut counts.models {
            if let Some(&photos) = unpublished.photos_without_caption.get(&written.model) {
                written.photos_without_caption = photos as usize;
            }
            if let Some(&captions) = unpublished.misread_captions.get(&written.model) {
                written.misread = captions as usize;
            }
        }
    }
}
