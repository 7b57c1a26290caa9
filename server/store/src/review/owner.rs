//! The study or the audit that hits and reviewers belong to.

use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{AuditId, StudyId};

use crate::versions::is_current;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub enum Owner {
    Study(StudyId),
    Audit(AuditId),
}

impl From<&Subject> for Owner {
    fn from(subject: &Subject) -> Self {
        match subject {
            Subject::Study(study) => Self::Study(study.id),
            Subject::Audit(audit) => Self::Audit(audit.id),
        }
    }
}

impl From<StudyId> for Owner {
    fn from(study: StudyId) -> Self {
        Self::Study(study)
    }
}

impl Owner {
    /// Names the column that refers to it.
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Study(_) => "study_id",
            Self::Audit(_) => "audit_id",
        }
    }

    pub(crate) fn id(self) -> i64 {
        match self {
            Self::Study(StudyId(id)) | Self::Audit(AuditId(id)) => id,
        }
    }

    /// Returns the filter for the hit states or label imports `s` that readers see. `$1` must be the owner's id. An
    /// audit has only one version.
    pub(crate) fn is_current(self) -> String {
        match self {
            Self::Study(_) => is_current("s"),
            Self::Audit(_) => "TRUE".into(),
        }
    }
}
