//! An audit that is kept, so that its sample can be judged.

use super::Audit;
use crate::Timestamp;
use crate::id::AuditId;
use crate::parse::{self, Invalid, Slug};
use crate::results::HitCounts;

#[derive(Clone, Debug)]
pub struct SavedAudit {
    pub id: AuditId,
    pub name: Slug,
    pub saved_at: Timestamp,
    pub audit: Audit,
    /// This counts each type's sampled hits by what their labels come to.
    pub labels: Vec<HitCounts>,
}

impl SavedAudit {
    /// Finds the audit with this name in any letter case. The error suggests a spelling.
    pub fn named<'a>(saved: &'a [Self], name: &str) -> Result<&'a Self, Invalid> {
        let found = saved
            .iter()
            .find(|audit| audit.name.as_str().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            parse::unknown(
                name,
                "is not a saved audit",
                saved.iter().map(|audit| audit.name.as_str()),
            )
        })
    }
}
