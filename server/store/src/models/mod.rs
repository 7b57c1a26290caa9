//! Models, and the requests that have been made to them.

pub mod added;
pub mod exported;
mod instructions;
pub mod predictions;
pub mod requests;
pub mod rereading;
pub mod suggestions;
pub mod summaries;
pub mod topic;
pub mod unanswered;
