//! The view of the database from which one export is read.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_domain::redaction::Redactor;
use tacit_domain::results::caption::Search;
use tacit_domain::results::export::{Exported, Options, Verification};
use tacit_domain::study::Study;
use tacit_store::results::finished::{self, CaptionRow, CurrentHit, Selection, Whose};
use tacit_store::study::lexicons;
use tacit_store::{Conn, Paged, Pages};

use crate::study::redaction::{self, Redact};
use crate::{Core, Result, study};

pub(super) struct Snapshot<'a> {
    pub conn: Conn,
    pub study: &'a Study,
    pub selection: Selection,
    redactor: Redactor,
    captions: Pages<CaptionRow>,
    /// Captions get their verdicts for these types. There are none unless labels are wanted.
    labelled_types: Vec<String>,
    /// This is present if only verified captions are wanted.
    verification: Option<Verification>,
}

/// A caption with the verdicts that are to be exported, by their columns' names.
pub(super) struct ExportedCaption {
    pub row: CaptionRow,
    /// A type of which it has no hit has an empty verdict.
    pub labels: BTreeMap<String, &'static str>,
}

impl<'a> Snapshot<'a> {
    pub async fn open(core: &Core, study: &'a Study, options: &Options) -> Result<Self> {
        let mut conn = core.db.snapshot().await?;
        let whose = if options.all {
            Whose::All
        } else {
            Whose::Counted
        };
        let selection = study::selection(&mut conn, study, whose, &options.condition).await?;
        let mut labelled_types = Vec::new();
        if options.with_labels {
            let lexicon = lexicons::of_study(&mut conn, study.id).await?;
            labelled_types.extend(
                lexicon
                    .types
                    .into_iter()
                    .map(|reasoning_type| reasoning_type.name),
            );
        }
        Ok(Self {
            redactor: redaction::redactor(&mut conn, study.id).await?,
            conn,
            study,
            selection,
            captions: Pages::new(selection),
            labelled_types,
            verification: options.verified.then(Verification::default),
        })
    }

    /// Names the columns of the verdicts, in the lexicon's order.
    pub fn label_columns(&self) -> Vec<String> {
        self.labelled_types
            .iter()
            .map(|name| format!("{name}_label"))
            .collect()
    }

    pub async fn next_page<Row: Paged + Redact>(
        &mut self,
        pages: &mut Pages<Row>,
    ) -> Result<Option<Vec<Row>>> {
        redaction::next_page(&mut self.conn, pages, &self.redactor).await
    }

    /// Reads the next page of the selected captions. Returns `None` after the last.
    pub async fn next_captions(&mut self) -> Result<Option<Vec<ExportedCaption>>> {
        let page = redaction::next_page(&mut self.conn, &mut self.captions, &self.redactor);
        let Some(page) = page.await? else {
            return Ok(None);
        };
        let mut hits = Vec::new();
        if self.verification.is_some() || !self.labelled_types.is_empty() {
            let ids = page.iter().map(|row| row.id).collect_vec();
            hits = finished::keyword_hits(&mut self.conn, self.study.id, &ids).await?;
        }
        let mut hits = hits
            .into_iter()
            .map(|found| (found.caption, found.hit))
            .into_group_map();
        let columns = self.label_columns();
        let mut captions = Vec::new();
        for row in page {
            let hits: Vec<CurrentHit> = hits.remove(&row.id).unwrap_or_default();
            if let Some(verification) = &mut self.verification
                && !verification.keeps(&hits.iter().map(|hit| hit.verdict).collect_vec())
            {
                continue;
            }
            let label = |type_name: &String| {
                let hit = hits.iter().find(|hit| hit.type_name == *type_name);
                hit.map_or("", |hit| hit.verdict.map_or(Search::UNLABELLED, Into::into))
            };
            let labels = columns
                .iter()
                .cloned()
                .zip(self.labelled_types.iter().map(label))
                .collect();
            captions.push(ExportedCaption { row, labels });
        }
        Ok(Some(captions))
    }

    /// Goes back to the first page of captions.
    pub fn rewind(&mut self) {
        self.captions = Pages::new(self.selection);
        self.verification = self.verification.map(|_| Verification::default());
    }

    /// Ends an export that has this many rows.
    pub fn finish(self, rows: usize) -> Exported {
        Exported {
            rows,
            verification: self.verification,
        }
    }
}
