//! The study or the audit that hits belong to.

use super::SavedAudit;
use crate::parse::Slug;
use crate::study::Study;

#[derive(Clone, Debug)]
pub enum Subject {
    Study(Box<Study>),
    Audit(Box<SavedAudit>),
}

impl From<Study> for Subject {
    fn from(study: Study) -> Self {
        Self::Study(study.into())
    }
}

impl From<SavedAudit> for Subject {
    fn from(audit: SavedAudit) -> Self {
        Self::Audit(audit.into())
    }
}

impl Subject {
    /// Returns the study's short name, or the audit's name.
    pub fn name(&self) -> &Slug {
        match self {
            Self::Study(study) => &study.settings.slug,
            Self::Audit(audit) => &audit.name,
        }
    }

    /// Returns the word for it in a message.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Study(_) => "study",
            Self::Audit(_) => "audit",
        }
    }

    pub fn study(&self) -> Option<&Study> {
        match self {
            Self::Study(study) => Some(study),
            Self::Audit(_) => None,
        }
    }
}
