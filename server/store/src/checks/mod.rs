//! The second pass.

pub mod items;
pub mod own_work;
pub mod pool;
pub mod queue;
pub mod results;
pub mod source;
pub mod verdicts;
