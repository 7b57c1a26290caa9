//! Omissions as JSON, for programs.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_domain::objects::{Counting, Naming, Omissions, Size};
use tacit_domain::results::Results;
use tacit_domain::results::texts::Compared;

use super::results_json::{percent, percent_range};

#[derive(Serialize)]
pub(crate) struct Objects<'a> {
    all: Share,
    #[serde(flatten)]
    sizes: BTreeMap<Size, Share>,
    categories: BTreeMap<&'a str, Share>,
    counting: Counted<'a>,
    captions: usize,
    captions_without_photo: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    models: &'a [String],
    /// By “all” and the sizes, and by category.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    against_baseline: BTreeMap<&'a str, AgainstBaseline>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    categories_against_baseline: BTreeMap<&'a str, AgainstBaseline>,
}

#[derive(Serialize)]
struct AgainstBaseline {
    difference_pct: f64,
    ci95_pct: Option<[f64; 2]>,
    p_adjusted: Option<f64>,
}

impl<'a> Objects<'a> {
    /// Returns those of the condition with this index, if any of its study's photos has objects from that source.
    pub fn in_study(results: &'a Results, condition: usize, by_model: bool) -> Option<Self> {
        let source = results
            .objects
            .iter()
            .find(|source| source.is_by_model() == by_model)?;
        let differences = |all: &'a [Compared]| {
            let own = all.iter().filter(|one| one.condition == condition);
            own.map(|one| {
                (
                    one.objects.as_str(),
                    AgainstBaseline {
                        difference_pct: percent(one.difference),
                        ci95_pct: one.interval.map(percent_range),
                        p_adjusted: one.p_adjusted,
                    },
                )
            })
            .collect()
        };
        Some(Self {
            models: &source.models,
            against_baseline: differences(&source.by_size),
            categories_against_baseline: differences(&source.by_category),
            ..source.conditions.get(condition)?.into()
        })
    }
}

#[derive(Serialize)]
struct Share {
    photos: usize,
    present: usize,
    named: usize,
    named_pct: Option<f64>,
    ci95_pct: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct Counted<'a> {
    two_or_more: Counting,
    by_boxes: &'a BTreeMap<usize, Counting>,
    crowds: Counting,
}

impl<'a> From<&'a Omissions> for Objects<'a> {
    fn from(omissions: &'a Omissions) -> Self {
        let named = |naming: &Naming| Share {
            photos: naming.photos(),
            present: naming.present(),
            named: naming.named(),
            named_pct: naming.share().map(percent),
            ci95_pct: naming.interval().map(percent_range),
        };
        Self {
            all: named(&omissions.all),
            sizes: omissions
                .sizes
                .iter()
                .map(|(&size, naming)| (size, named(naming)))
                .collect(),
            categories: omissions
                .categories
                .iter()
                .map(|(category, naming)| (category.as_str(), named(naming)))
                .collect(),
            counting: Counted {
                two_or_more: omissions.two_or_more(),
                by_boxes: &omissions.by_count,
                crowds: omissions.crowds,
            },
            captions: omissions.captions,
            captions_without_photo: omissions.captions_without_photo,
            models: &[],
            against_baseline: BTreeMap::new(),
            categories_against_baseline: BTreeMap::new(),
        }
    }
}
