//! The paper's Table 1, from saved audits, mixes of them and studies.

use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::comparison::{self, MixPart, Row};
use tacit_domain::report::Table;
use tacit_domain::results::Choices;
use tacit_domain::study::lexicon::Lexicon;

use super::saved::list;
use crate::review::queue;
use crate::{Core, Result, results, study};

/// A weighted mix of audits, as it was typed.
#[derive(Clone, Debug)]
pub struct TypedMix {
    pub name: String,
    pub parts: Vec<TypedPart>,
}

#[derive(Clone, Debug)]
pub struct TypedPart {
    pub audit: String,
    pub weight: String,
}

/// What Table 1 is to show.
#[derive(Clone, Debug, Default)]
pub struct Comparing {
    /// If it names none, all are shown.
    pub audits: Vec<String>,
    pub mixes: Vec<TypedMix>,
    pub studies: Vec<String>,
    pub with_paper: bool,
}

pub async fn table(core: &Core, comparing: &Comparing) -> Result<Table> {
    let saved = list(core).await?;
    let mut shown: Vec<_> = comparing
        .audits
        .iter()
        .map(|name| SavedAudit::named(&saved, name))
        .collect::<Result<_, _>>()?;
    if shown.is_empty() {
        shown.extend(&saved);
    }
    let mut rows: Vec<_> = shown.iter().copied().map(Row::of_audit).collect();
    let mut lexicons: Vec<_> = shown.iter().map(|saved| saved.audit.lexicon()).collect();
    lexicons.extend(comparing.with_paper.then(Lexicon::paper));
    for TypedMix { name, parts } in &comparing.mixes {
        let part = |TypedPart { audit, weight }: &TypedPart| {
            Ok(MixPart {
                weight: comparison::parse_weight(weight)?,
                saved: SavedAudit::named(&saved, audit)?,
            })
        };
        rows.push(Row::of_mix(
            name,
            &parts.iter().map(part).collect::<Result<Vec<_>>>()?,
        ));
    }
    for slug in &comparing.studies {
        let study = study::get(core, slug).await?;
        lexicons.push(queue::lexicon(core, &study).await?);
        rows.extend(Row::of_study(
            &study.settings.slug,
            &results::of(core, &study, Choices::default()).await?,
        ));
    }
    let mut table = comparison::table(&rows, comparing.with_paper);
    table.notes.extend(comparison::unlike_keywords(&lexicons));
    Ok(table)
}
