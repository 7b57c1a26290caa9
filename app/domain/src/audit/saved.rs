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
    /// Each type's sampled hits, by what their labels come to.
    pub labels: Vec<HitCounts>,
}

impl SavedAudit {
    pub fn named<'a>(saved: &'a [Self], name: &str) -> Result<&'a Self, Invalid> {
        let found = saved
            .iter()
            .find(|own| own.name.as_str().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            parse::unknown(
                name,
                "is not a saved audit",
                saved.iter().map(|own| own.name.as_str()),
            )
        })
    }
}
