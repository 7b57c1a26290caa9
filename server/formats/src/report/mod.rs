//! The files of a report: the folder that a paper can cite. `docs/report.md` describes it.

pub mod checksums;
pub mod data;
pub mod manifest;
pub mod manuscript;
pub mod methods;
pub mod pdf;
