//! Audits of outside corpora: counting, saving the sample for review, and comparing.

mod comparison;
mod count;
pub mod mix;
mod omissions;
mod sample;
mod saved;
pub mod upload;

pub use comparison::{Comparing, TypedMix, TypedPart, table};
pub use count::{ReadObjects, Sampling, count};
pub(super) use sample::Saving;
pub use sample::{PhotoSource, SavedSample, check_name, save};
pub use saved::{delete, get, list, words};
