//! The commands that run and look after an install.

pub mod demo;
pub mod operate;
pub mod serve;
