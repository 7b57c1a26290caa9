//! The captions of another study, as the source of a check or a guess.

pub(super) mod dealing;
pub(crate) mod supply;
