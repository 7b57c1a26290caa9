//! Hits, their labels, and the counts that follow from them.

pub mod caption_counts;
pub mod hit_states;
pub mod hits;
pub mod label_imports;
pub mod labels;
mod owner;
pub mod queue;
pub mod reviewers;
pub mod samples;
pub mod searched_captions;

pub use owner::Owner;
