//! The parts that run in the browser. Each improves a form that works without it.
//!
//! An island's props can be read in the page's source, so those of a worker's island never hold a
//! condition's name, a completion code or anything about pay.

#[cfg_attr(not(all(feature = "worker", feature = "staff")), expect(dead_code))]
mod browser;

#[cfg(feature = "worker")]
pub mod done;
#[cfg(feature = "worker")]
pub mod task;

#[cfg(feature = "staff")]
pub mod console;
#[cfg(feature = "staff")]
pub mod keys;
#[cfg(feature = "staff")]
pub mod live;
#[cfg(feature = "staff")]
pub mod upload;
