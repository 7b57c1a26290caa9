//! The captions that an export's options select, with the verdicts that they ask for.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use tacit_domain::id::ImageId;
use tacit_domain::images::Image;
use tacit_domain::results::caption::UNLABELLED;
use tacit_domain::results::export::{CheckCounts, Exported, Options, Verification};
use tacit_domain::study::Study;
use tacit_domain::type_name::TypeName;
use tacit_store::results::finished::{CaptionWithHits, HitsWanted, Selection};
use tacit_store::study::lexicons;

use super::options;
use crate::results::outgoing::{Reader, Tags};
use crate::{Core, Result};

pub(super) struct ExportedCaptions {
    pub reader: Reader,
    pub tags: Tags,
    selection: Selection,
    /// In the lexicon's order. There are none unless labels are wanted.
    pub label_columns: Vec<LabelColumn>,
    is_verified_only: bool,
    is_checked_only: bool,
}

/// The column of one type's verdicts.
pub(super) struct LabelColumn {
    pub name: String,
    type_name: TypeName,
}

impl LabelColumn {
    /// Returns `None` if the caption has no hit of the type.
    pub fn verdict(&self, caption: &CaptionWithHits) -> Option<&'static str> {
        let mut hits = caption.hits.iter();
        let hit = hits.find(|hit| hit.type_name == self.type_name)?;
        Some(hit.verdict.map_or(UNLABELLED, Into::into))
    }
}

impl ExportedCaptions {
    pub async fn open(core: &Core, study: &Study, options: &Options) -> Result<Self> {
        let (reader, selection) = options::open(core, study, options).await?;
        let mut label_columns = Vec::new();
        if options.with_labels {
            let types = lexicons::of_study(&mut *reader.conn().await, study.id)
                .await?
                .types;
            label_columns.extend(types.into_iter().map(|reasoning_type| LabelColumn {
                name: format!("{}_label", reasoning_type.name),
                type_name: reasoning_type.name,
            }));
        }
        Ok(Self {
            tags: Tags::of(&reader, study).await?,
            reader,
            selection,
            label_columns,
            is_verified_only: options.verified,
            is_checked_only: options.checked,
        })
    }

    /// Passes each caption to `take`, and says what the export then holds.
    pub async fn each(
        &self,
        take: &mut (dyn FnMut(CaptionWithHits) -> Result<()> + Send),
    ) -> Result<Exported> {
        let wanted = HitsWanted {
            selection: self.selection,
            with_hits: self.is_verified_only || !self.label_columns.is_empty(),
        };
        let mut exported = Exported {
            verification: self.is_verified_only.then(Verification::default),
            checks: self.is_checked_only.then(CheckCounts::default),
            ..Exported::default()
        };
        let mut take_if_kept = |mut caption: CaptionWithHits| {
            if let Some(checks) = &mut exported.checks {
                checks.add(caption.caption.check);
                if caption.caption.final_text().is_none() {
                    return Ok(());
                }
                caption.caption.take_final_text();
            }
            if let Some(verification) = &mut exported.verification
                && !verification.keeps(&caption.hits.iter().map(|hit| hit.verdict).collect_vec())
            {
                return Ok(());
            }
            exported.rows += 1;
            take(caption)
        };
        self.reader.each(wanted, &mut take_if_kept).await?;
        Ok(exported)
    }

    /// Returns a caption's verdicts by their columns' names. A type of which it has no hit has an empty one.
    pub fn labels(&self, caption: &CaptionWithHits) -> BTreeMap<&str, &'static str> {
        let columns = self.label_columns.iter();
        columns
            .map(|column| {
                (
                    column.name.as_str(),
                    column.verdict(caption).unwrap_or_default(),
                )
            })
            .collect()
    }

    /// Reads the captions to find their images.
    pub async fn images(&self) -> Result<BTreeMap<ImageId, Image>> {
        let mut ids = BTreeSet::new();
        let mut note_image = |row: CaptionWithHits| {
            ids.insert(row.caption.image_id);
            Ok(())
        };
        self.each(&mut note_image).await?;
        self.reader.images(ids).await
    }
}
