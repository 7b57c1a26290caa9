//! The second pass, as staff see it.

pub mod console;
pub(super) mod form;
pub mod second_pass;
