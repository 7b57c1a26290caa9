//! An audit that is kept, so that its sample can be judged.

use super::Audit;
use crate::Timestamp;
use crate::id::AuditId;
use crate::parse::{self, Invalid, Slug};
use crate::report::{Figure, Table};
use crate::results::HitCounts;
use crate::results::judging::{self, Predictions};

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
        let names: Vec<_> = saved.iter().map(|audit| &audit.name).collect();
        Ok(&saved[Self::position_of(name, &names)?])
    }

    /// Does as [`Self::named`] among the audits' names alone.
    pub fn position_of(name: &str, names: &[&Slug]) -> Result<usize, Invalid> {
        let names = names.iter().map(|known| known.as_str());
        let found = names
            .clone()
            .position(|known| known.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| parse::unknown(name, "is not a saved audit", names))
    }

    /// Lays out the assisted figures: the true share of each type's sample, times its occurrence.
    pub fn assisted_table(&self, predictions: &[Predictions], margin: usize) -> Table {
        let types = &self.audit.types;
        let type_names: Vec<_> = types
            .iter()
            .map(|count| count.reasoning_type.name.clone())
            .collect();
        let judgings: Vec<_> = predictions
            .iter()
            .map(|of_model| of_model.of_sample(&self.labels, &type_names))
            .collect();
        let rows = judgings.iter().flat_map(|judging| {
            types
                .iter()
                .zip(&judging.cells[0])
                .map(|(count, assisted)| judging::Row {
                    model: &judging.model,
                    source: Figure::of(&self.name),
                    type_name: &count.reasoning_type.name,
                    assisted,
                    factor: self.audit.share(count.hits),
                })
        });
        let reading = judging::Reading {
            source: "Audit",
            decimals: 2,
            margin,
            margin_of: "in the share of hits that are true",
        };
        judging::table(rows, &reading)
    }
}
