//! The study or the audit that hits belong to.

use super::SavedAudit;
use crate::study::Study;

#[derive(Clone, Debug)]
pub enum Subject {
    Study(Box<Study>),
    Audit(Box<SavedAudit>),
}
