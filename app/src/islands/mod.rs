//! The parts that run in the browser. Each improves a form that works without it.
//!
//! An island's props can be read in the page's source, so they never hold a condition's name, a
//! completion code or anything about pay.

mod browser;
pub mod done;
pub mod task;
