//! Tacit's rules, as plain types and functions, with no I/O and no web framework.
//!
//! The modules that need no feature run in the browser too, so that a worker's page applies the
//! same rules as the server.

pub mod collect;
pub mod id;
pub mod length;
pub mod review;
pub mod segment;
pub mod type_name;
pub mod wording;
pub mod words;

#[cfg(feature = "server")]
pub mod accounts;
#[cfg(feature = "server")]
pub mod address;
#[cfg(feature = "server")]
pub mod audit;
#[cfg(feature = "server")]
pub mod author;
#[cfg(feature = "server")]
pub mod benchmarks;
#[cfg(feature = "server")]
pub mod change;
#[cfg(feature = "server")]
pub mod checks;
#[cfg(feature = "server")]
pub mod drawing;
#[cfg(feature = "server")]
pub mod duration;
#[cfg(feature = "server")]
pub mod image_folders;
#[cfg(feature = "server")]
pub mod images;
#[cfg(feature = "server")]
pub mod import;
#[cfg(feature = "server")]
pub mod jobs;
#[cfg(feature = "server")]
pub mod language;
#[cfg(feature = "server")]
pub mod limit;
#[cfg(feature = "server")]
pub mod lookalikes;
#[cfg(feature = "server")]
pub mod markdown;
#[cfg(feature = "server")]
pub mod models;
#[cfg(feature = "server")]
pub mod money;
#[cfg(feature = "server")]
pub mod objects;
#[cfg(feature = "server")]
pub mod parse;
#[cfg(feature = "server")]
pub mod participant;
#[cfg(feature = "server")]
pub mod pay;
#[cfg(feature = "server")]
pub mod prolific;
#[cfg(feature = "server")]
pub mod recruitment;
#[cfg(feature = "server")]
pub mod redaction;
#[cfg(feature = "server")]
pub mod release;
#[cfg(feature = "server")]
pub mod report;
#[cfg(feature = "server")]
pub mod results;
#[cfg(feature = "server")]
pub mod search;
#[cfg(feature = "server")]
pub mod speech;
#[cfg(feature = "server")]
pub mod stats;
#[cfg(feature = "server")]
pub mod study;
#[cfg(feature = "server")]
pub mod tags;
#[cfg(feature = "server")]
pub mod tasks;
#[cfg(feature = "server")]
pub mod versions;
#[cfg(feature = "server")]
pub mod vocabulary;

/// A moment by the server's clock.
#[cfg(feature = "server")]
pub type Timestamp = chrono::DateTime<chrono::Utc>;

/// Makes a property test quick, and the same on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    }
}
