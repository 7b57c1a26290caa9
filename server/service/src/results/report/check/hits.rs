//! Compares a report's `hits.csv` with the hits that its captions and labels give.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use tacit_domain::id::CaptionId;
use tacit_domain::review::label::Verdict;
use tacit_domain::study::Study;
use tacit_domain::type_name::TypeName;
use tacit_formats::report::data::ReportData;
use tacit_store::results::finished::{HitRow, Selection, Whose};
use tacit_store::{Conn, Pages};

use super::listing::Listing;
use crate::Result;

/// A hit as both the report and the loaded study know it. Of its caption's ids, only the seed is kept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HitKey {
    sample_seed: CaptionId,
    type_name: TypeName,
    /// Its keywords and its verdict.
    state: String,
}

impl HitKey {
    fn new(
        sample_seed: CaptionId,
        type_name: TypeName,
        keywords: &[String],
        verdict: Option<Verdict>,
    ) -> Self {
        let verdict = verdict.map_or("unlabelled", Into::into);
        Self {
            sample_seed,
            type_name,
            state: format!(
                "{verdict}, with the keywords “{}”",
                keywords.iter().sorted().join(", ")
            ),
        }
    }
}

/// The report's ids of the captions that have each hit.
#[derive(Default)]
pub(super) struct ReportedHits(BTreeMap<HitKey, Vec<CaptionId>>);

impl ReportedHits {
    pub fn new(data: &ReportData) -> Self {
        let captions = data.captions.iter();
        let seeds: HashMap<_, _> = captions
            .map(|caption| (caption.caption_id, caption.sample_seed))
            .collect();
        let mut hits = Self::default();
        for hit in &data.hits {
            let seed = seeds
                .get(&hit.caption_id)
                .copied()
                .unwrap_or(hit.caption_id);
            let key = HitKey::new(
                seed,
                hit.type_name.0.as_str().into(),
                &hit.keywords.keywords(),
                hit.label,
            );
            hits.0.entry(key).or_default().push(hit.caption_id);
        }
        hits
    }

    pub async fn compare(
        mut self,
        conn: &mut Conn,
        study: &Study,
        faults: &mut Listing,
    ) -> Result<()> {
        let mut pages = Pages::<HitRow>::new(Selection {
            study: study.id,
            whose: Whose::Counted,
            condition: None,
        });
        while let Some(page) = pages.next(conn).await? {
            for HitRow { hit, caption, .. } in page {
                let key = HitKey::new(
                    caption.sample_seed,
                    hit.type_name,
                    &hit.keywords,
                    hit.verdict,
                );
                if self.0.get_mut(&key).and_then(Vec::pop).is_none() {
                    faults.add(|| {
                        format!(
                            "data/hits.csv lacks a {} hit of {} that is {}",
                            key.type_name, caption.image_name, key.state
                        )
                    });
                }
            }
        }
        for (
            HitKey {
                type_name, state, ..
            },
            captions,
        ) in self.0
        {
            for caption in captions {
                faults.add(|| format!("data/hits.csv has a {type_name} hit of caption {} that is {state}, which the captions and labels do not give", caption.0));
            }
        }
        Ok(())
    }
}
