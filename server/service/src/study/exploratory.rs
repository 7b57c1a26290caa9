//! Types that are found in a study's own captions, and the fresh study that would confirm one.

use itertools::Itertools;
use tacit_domain::parse::{self, Slug};
use tacit_domain::results::{Choices, Results};
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_domain::study::plan::{Plan, Primary};
use tacit_domain::study::{ConditionSpec, Study, StudyState, TypeKey};
use tacit_domain::type_name::TypeName;
use tacit_domain::words::{listed, truncate};

use super::{Applied, Start, create, edit, find, start};
use crate::{Actor, Core, Error, Result, results};

const SUFFIX: &str = "-confirm";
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

/// Adds a lexicon's exploratory types, and their keywords, to those that have ever had the mark.
pub(super) fn remember(lexicon: &Lexicon, marked: &mut Lexicon) {
    for found in lexicon.types.iter().filter(|known| known.is_exploratory) {
        match marked.types.iter_mut().find(|one| one.name == found.name) {
            Some(earlier) => {
                let keywords = earlier.keywords.iter().chain(&found.keywords);
                earlier.keywords = keywords.unique().cloned().collect();
            }
            None => marked.types.push(found.clone()),
        }
    }
}

/// Keeps the mark on the types that have ever had it, and gives it to a new one that takes a keyword from them.
pub(super) fn keep_marks(old: &Lexicon, marked: &Lexicon, new: &mut Lexicon) {
    let marked_keywords = marked
        .types
        .iter()
        .flat_map(|earlier| &earlier.keywords)
        .collect_vec();
    for known in &mut new.types {
        let is_new = old.get(&known.name).is_none();
        known.is_exploratory |= marked.get(&known.name).is_some()
            || is_new
                && known
                    .keywords
                    .iter()
                    .any(|keyword| marked_keywords.contains(&keyword));
    }
}

/// Chooses the baseline and the other conditions of a fresh study. A model's condition stands for the workers'
/// one with its instructions. There is no baseline if the only ones that workers could get have all differed.
fn conditions_to_compare<'a>(
    found: &'a Results,
    type_name: &TypeName,
) -> (Option<&'a ConditionSpec>, Vec<&'a ConditionSpec>) {
    let asks_as = |index: usize, spec: &ConditionSpec| {
        let counts = &found.conditions[index].counts;
        counts.spec.name == spec.name
            || !counts.models.is_empty() && counts.spec.asks_the_same_as(spec)
    };
    let clear = found
        .comparisons
        .iter()
        .filter(|one| found.type_names[one.reasoning_type] == *type_name && one.is_significant());
    let differs = |spec: &&ConditionSpec| clear.clone().any(|one| asks_as(one.condition, spec));
    let for_workers = found
        .conditions
        .iter()
        .filter(|condition| condition.counts.models.is_empty());
    let mut others = for_workers
        .map(|condition| &condition.counts.spec)
        .filter(|spec| spec.has_instructions())
        .collect_vec();
    let own = others
        .iter()
        .position(|spec| found.baseline.is_some_and(|index| asks_as(index, spec)));
    let baseline = own
        .or_else(|| others.iter().position(|spec| !differs(spec)))
        .map(|place| others.remove(place));
    if others.iter().any(differs) {
        others.retain(differs);
    }
    (baseline, others)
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
    let (baseline, others) = conditions_to_compare(&found, type_name);
    let mut spec = start(
        core,
        Start::CopyOf(study.clone().into()),
        study.settings.source.as_str(),
    )
    .await?;
    spec.settings.slug = free_slug(core, study).await?;
    spec.conditions = baseline
        .iter()
        .chain(&others)
        .map(|&condition| ConditionSpec {
            has_workers: true,
            ..condition.clone()
        })
        .collect();
    let primary = others
        .iter()
        .filter(|_| baseline.is_some())
        .map(|condition| Primary {
            condition: condition.name.clone(),
            type_name: type_name.clone(),
        });
    spec.settings.plan = Plan {
        primary: primary.collect(),
        pilot: Some(study.settings.slug.to_string()),
        ..Plan::default()
    };
    if spec.settings.plan.is_empty() {
        spec.settings.plan = Plan::default();
    }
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
        "Made the draft “{}”, on the same image set.",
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
    let plan = match &fresh.settings.plan.baseline {
        Some(baseline) => format!("Its plan is to compare {} with “{baseline}”. Check that and its power before you open it.", listed(&fresh.settings.plan.primary)),
        None => "It has no plan yet, since it needs a baseline and another instruction that workers can get.".into(),
    };
    let earlier = if fresh.settings.slug.as_str().ends_with(SUFFIX) {
        ""
    } else {
        " An earlier one is under Studies too."
    };
    format!("{made}{earlier} {workers} {plan}")
}

async fn free_slug(core: &Core, study: &Study) -> Result<Slug> {
    let stem = format!(
        "{}{SUFFIX}",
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
