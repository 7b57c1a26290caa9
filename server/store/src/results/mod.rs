//! What results, searches and exports read.

pub mod agreement;
pub mod answers;
pub mod by_photo;
pub mod counts;
mod false_hits;
pub mod finished;
pub mod given_labels;
pub mod released;
pub mod search;
pub mod signals;
pub mod texts;
pub mod workers;
