//! The pages on which staff set up studies, follow them, review hits and take their results.

pub mod accounts;
pub mod audit;
pub mod benchmarks;
pub mod checks;
pub mod collect;
mod frame;
pub mod images;
pub mod jobs;
pub mod models;
pub mod pay;
pub mod release;
pub mod results;
pub mod review;
pub mod study;
mod tabs;

pub use frame::Frame;

use tacit_domain::report::NO_VALUE;
