//! Records in JSON. The rows of Parquet and Arrow are turned into these too.

pub mod cut;
pub mod members;
mod picker;
pub mod python;
pub mod values;

pub use picker::{Object, Objects, Picker, records};
