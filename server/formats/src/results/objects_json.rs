//! Omissions as JSON, for programs.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_domain::objects::{Counting, Naming, Omissions, Size};

use super::results_json::percent;

#[derive(Serialize)]
pub(crate) struct Objects<'a> {
    all: Share,
    #[serde(flatten)]
    sizes: BTreeMap<Size, Share>,
    categories: BTreeMap<&'a str, Share>,
    counting: Counted<'a>,
    captions: usize,
    captions_without_photo: usize,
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
            ci95_pct: naming
                .interval()
                .map(|interval| [interval.low, interval.high].map(percent)),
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
        }
    }
}
