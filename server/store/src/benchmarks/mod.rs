//! Benchmarks, and the answers of models and people.

pub mod answers;
pub mod items;
pub mod people;
pub mod scored_models;
pub mod unanswered;
