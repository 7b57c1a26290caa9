//! Microphone checks, recordings and their transcripts.

pub mod captions;
pub mod microphone;
pub mod takes;
pub mod transcripts;
