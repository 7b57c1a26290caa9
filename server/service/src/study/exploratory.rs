//! Types that are found in a study's own captions, and the fresh study that would confirm one.

use itertools::Itertools;
use tacit_domain::parse::{self, Slug};
use tacit_domain::results::{Choices, ConditionResult};
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::study::plan::{Plan, Primary};
use tacit_domain::study::{ConditionSpec, Study, StudyState, TypeKey};
use tacit_domain::type_name::TypeName;
use tacit_domain::words::truncate;

use super::{Applied, Start, create, edit, find, start};
use crate::{Actor, Core, Error, Result, results};

const GUIDE: &str =
    "The word is used in the sense that the type’s name says, and the photo agrees.";

/// Adds a type with these keywords. It `is_exploratory` if they were found in the study's own captions.
pub async fn add_type(
    core: &Core,
    actor: &Actor,
    study: &Study,
    name: &str,
    keywords: &[String],
    is_exploratory: bool,
) -> Result<Applied> {
    study.settings.require_captions()?;
    if keywords.is_empty() {
        return Err(Error::invalid("tick some words first"));
    }
    let given = [
        (TypeKey::Name, name.into()),
        (TypeKey::Keywords, keywords.join(",")),
        (TypeKey::Guide, GUIDE.into()),
    ];
    let new = ReasoningType::read(&given).map_err(|mistakes| {
        Error::invalid(format!(
            "the new type: {}",
            mistakes.iter().map(|mistake| &mistake.problem).join("; ")
        ))
    })?;
    edit(core, actor, study, |spec| {
        if spec.lexicon.get(&new.name).is_some() {
            return Err(Error::conflict(format!(
                "the study already has a type “{}”; choose another name",
                new.name
            )));
        }
        let types = spec.lexicon.types.iter().cloned().chain([ReasoningType {
            is_exploratory,
            ..new
        }]);
        spec.lexicon = Lexicon::new(types.collect())?;
        Ok(())
    })
    .await
}

/// Keeps the mark on the types that have it, also under a new name.
pub(super) fn keep_marks(old: &Lexicon, new: &mut Lexicon) {
    for known in &mut new.types {
        let is_same = |earlier: &ReasoningType| {
            earlier.name == known.name
                || earlier
                    .keywords
                    .iter()
                    .sorted()
                    .eq(known.keywords.iter().sorted())
        };
        known.is_exploratory |= old
            .types
            .iter()
            .any(|earlier| earlier.is_exploratory && is_same(earlier));
    }
}

/// Makes a draft for new workers, whose plan is to test this type in the conditions in which it differed, or else in all.
pub async fn confirm(core: &Core, actor: &Actor, study: &Study, type_name: &str) -> Result<Study> {
    let found = results::of(core, study, Choices::default()).await?;
    let type_name = found
        .exploratory
        .iter()
        .find(|name| **name == *type_name.trim().to_lowercase())
        .ok_or_else(|| {
            parse::unknown(
                type_name,
                "is not an exploratory type of this study",
                found.exploratory.iter().map(TypeName::as_str),
            )
        })?;
    let mut askable = found
        .conditions
        .iter()
        .filter(|condition| {
            condition.counts.models.is_empty() && condition.counts.spec.has_instructions()
        })
        .collect_vec();
    askable.sort_by_key(|condition| Some(condition.series) != found.baseline);
    let differs = |condition: &&ConditionResult| {
        found.comparisons.iter().any(|one| {
            one.condition == condition.series
                && found.type_names[one.reasoning_type] == *type_name
                && one.is_significant()
        })
    };
    let mut others = askable.split_off(askable.len().min(1));
    if others.iter().any(differs) {
        others.retain(differs);
    }

    let mut spec = start(
        core,
        Start::CopyOf(study.clone().into()),
        study.settings.source.as_str(),
    )
    .await?;
    spec.settings.slug = free_slug(core, study).await?;
    spec.conditions = askable
        .iter()
        .chain(&others)
        .map(|condition| ConditionSpec {
            has_workers: true,
            ..condition.counts.spec.clone()
        })
        .collect();
    let primary = others.iter().map(|condition| Primary {
        condition: condition.name().into(),
        type_name: type_name.clone(),
    });
    spec.settings.plan = Plan {
        primary: primary.collect(),
        ..Plan::default()
    };
    let knows_workers = study.settings.recruitment.has_ids()
        && !study.is_purged
        && study.state != StudyState::Loaded;
    spec.settings
        .exclude_participants_of
        .extend(knows_workers.then(|| study.settings.slug.clone()));
    create(core, actor, spec, None).await
}

/// Says what [`confirm`] has made, and what is left to do.
pub fn next_step(original: &Study, fresh: &Study) -> String {
    let made = format!(
        "Made the draft “{}”, on the same photos.",
        fresh.settings.slug
    );
    let workers = if fresh
        .settings
        .exclude_participants_of
        .contains(&original.settings.slug)
    {
        format!("It turns away the workers of “{}”.", original.settings.slug)
    } else {
        "Tacit cannot tell who took part before, so recruit other people.".into()
    };
    let plan = if fresh.settings.plan.is_empty() {
        "It has no plan yet, since it needs two instructions to compare."
    } else {
        "Check its plan and its power before you open it."
    };
    format!("{made} {workers} {plan}")
}

async fn free_slug(core: &Core, study: &Study) -> Result<Slug> {
    let stem = format!(
        "{}-confirm",
        truncate(study.settings.slug.as_str(), 25).trim_end_matches('-')
    );
    let mut slug = stem.clone();
    for number in 2.. {
        if find(core, &slug).await?.is_none() {
            break;
        }
        slug = format!("{stem}-{number}");
    }
    Ok(slug.parse()?)
}
