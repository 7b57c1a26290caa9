//! What hits belong to.

use super::audit::SavedAudit;
use super::study::Study;

#[derive(Clone, Debug)]
pub enum Subject {
    Study(Box<Study>),
    Audit(Box<SavedAudit>),
}
