//! A benchmark and its items.

use super::Options;
use crate::id::BenchmarkId;
use crate::images::Photo;
use crate::parse::Slug;
use crate::results::PAPER_TYPES;
use crate::type_name::TypeName;

/// A benchmark, or one model's answers to it, is stored in one transaction. This keeps that short.
pub const MAX_ITEMS: usize = 25_000;

#[derive(Clone, Debug)]
pub struct Benchmark {
    pub id: BenchmarkId,
    pub name: Slug,
    /// It tests the reasoning type that has this name in an audit.
    pub type_name: TypeName,
    pub item_count: usize,
}

/// An item as a benchmark's file has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewItem {
    pub image: String,
    pub options: Options,
    pub gold: usize,
}

#[derive(Clone, Debug)]
pub struct Item {
    /// This is its place in the benchmark's file, from 0.
    pub position: usize,
    /// Items with the same path here share an image.
    pub image: String,
    pub photo: Photo,
    pub options: Options,
    /// This is the place of the right option.
    pub gold: usize,
}

/// Returns the paper's type that the benchmark or its file is named after, or else the benchmark's name.
pub fn usual_type(name: &Slug, file_name: &str) -> String {
    let named_in = |text: &str| {
        PAPER_TYPES
            .into_iter()
            .find(|known| text.to_lowercase().contains(known))
    };
    named_in(name.as_str())
        .or_else(|| named_in(file_name))
        .unwrap_or(name.as_str())
        .into()
}
