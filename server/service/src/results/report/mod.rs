//! Reports: writing the folder that a paper can cite, and loading its data into another install.

mod check;
mod data;
mod load;
mod load_job;
pub(crate) mod public_study_file;
mod write;

pub use load::{Loaded, load, unfinished_study};
pub(crate) use load_job::LoadJob;
pub use write::{name, write, write_zip};
