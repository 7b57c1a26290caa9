//! The study or the audit that hits and reviewers belong to. Code that works on hits asks the owner,
//! and does not look at which of the two it is.

use tacit_domain::audit::subject::Subject;
use tacit_domain::id::{AuditId, StudyId};

use crate::study::studies;
use crate::{Conn, Result, Tx, audit, versions};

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

impl From<AuditId> for Owner {
    fn from(audit: AuditId) -> Self {
        Self::Audit(audit)
    }
}

impl Owner {
    /// Only a study has captions, versions and ids to redact.
    pub fn study(self) -> Option<StudyId> {
        match self {
            Self::Study(study) => Some(study),
            Self::Audit(_) => None,
        }
    }

    pub fn audit(self) -> Option<AuditId> {
        match self {
            Self::Study(_) => None,
            Self::Audit(audit) => Some(audit),
        }
    }

    /// Takes the lock that whatever changes its hits, labels or queue must hold.
    pub async fn lock(self, tx: &mut Tx) -> Result<()> {
        match self {
            Self::Study(study) => studies::lock(tx, study).await.map(drop),
            Self::Audit(audit) => audit::lock(tx, audit).await,
        }
    }

    /// Returns the version that readers see. An audit has only its first.
    pub async fn version(self, conn: &mut Conn) -> Result<i64> {
        Ok(match self.study() {
            Some(study) => versions::of_study(conn, study).await?.numbers().current,
            None => 0,
        })
    }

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

    /// Returns the filter for the hit states or label imports `s` that readers see. `$1` must be the owner's id.
    pub(crate) fn is_current(self) -> String {
        self.study()
            .map_or_else(|| "TRUE".into(), |_| versions::is_current("s"))
    }
}
