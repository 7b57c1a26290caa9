//! Reads all that a study's results rest on.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use tacit_domain::id::StudyId;
use tacit_domain::results::same_photos::{SharedPhotos, Side};
use tacit_domain::results::sample::Samples;
use tacit_domain::results::texts::Reading;
use tacit_domain::results::{Choices, ConditionCounts, Evidence, Results, ReviewState};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::review::reviewer::Reviewers;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::study::{Condition, Study};
use tacit_domain::type_name::TypeName;
use tacit_domain::{Timestamp, parse};
use tacit_store::Conn;
use tacit_store::collect::submissions;
use tacit_store::models::predictions;
use tacit_store::results::by_photo::{self, PhotoKey};
use tacit_store::results::{agreement, counts};
use tacit_store::review::caption_counts::Included;
use tacit_store::review::{queue, reviewers, samples};
use tacit_store::study::{conditions, lexicons, studies};

use super::texts::{OwnCaptions, TextsWanted};
use crate::{Core, Error, Result, blocking, study};

/// Computes a study's results from its running counts.
pub async fn of(core: &Core, study: &Study, choices: Choices) -> Result<Results> {
    with_texts(core, study, choices, Reading::COUNTS).await
}

/// Does as [`of`], and also reads the captions themselves, from the same snapshot.
pub async fn with_texts(
    core: &Core,
    study: &Study,
    choices: Choices,
    reading: Reading,
) -> Result<Results> {
    let evidence = read_stored(
        &mut core.db.snapshot().await?,
        study,
        &choices,
        reading,
        core.clock.now(),
    )
    .await?;
    blocking(move || Results::new(evidence, choices)).await
}

pub(super) async fn read_stored(
    conn: &mut Conn,
    study: &Study,
    choices: &Choices,
    reading: Reading,
    now: Timestamp,
) -> Result<Evidence> {
    study.settings.require_captions()?;
    let wanted = TextsWanted::with_stored_photos(conn, study, choices, reading).await?;
    Box::pin(read(conn, study, choices, wanted, now)).await
}

/// The connection must be a snapshot.
pub(super) async fn read(
    conn: &mut Conn,
    study: &Study,
    choices: &Choices,
    wanted: TextsWanted,
    now: Timestamp,
) -> Result<Evidence> {
    let lexicon = lexicons::of_study(conn, study.id).await?;
    let type_names = lexicon
        .types
        .iter()
        .map(|reasoning_type| reasoning_type.name.clone())
        .collect_vec();
    let included = Included {
        everyone: choices.everyone,
        without_flagged: choices.without_flagged,
    };

    let own = conditions::of_study(conn, study.id).await?;
    let mut sources = own
        .into_iter()
        .map(|condition| Source {
            study: study.clone(),
            condition,
        })
        .collect_vec();
    if let Some(typed) = choices
        .with
        .as_deref()
        .filter(|typed| !typed.trim().is_empty())
    {
        sources.push(find_in_other_study(conn, study, &lexicon, typed).await?);
    }
    let mut conditions = count_conditions(conn, study, &sources, &lexicon, included, now).await?;
    let samples = find_samples(
        conn,
        study,
        &sources,
        &mut conditions,
        &type_names,
        included,
    )
    .await?;
    let baseline = choices.baseline_among(&conditions, &study.settings.plan);
    if let (Some(name), None) = (&choices.baseline, baseline) {
        let names = conditions
            .iter()
            .map(|condition| condition.spec.name.as_str());
        return Err(parse::unknown(name, "is not a condition of this study", names).into());
    }
    let by_photo = match baseline {
        Some(baseline) => {
            shared_photos(
                conn,
                &sources,
                &conditions,
                baseline,
                &type_names,
                included,
                &samples,
            )
            .await?
        }
        None => BTreeMap::new(),
    };

    let double_labelled = agreement::double_labelled(conn, study.id, choices.everyone).await?;
    let agreement_on = |type_name: &TypeName| {
        let of_type = double_labelled
            .iter()
            .filter(|hit| hit.type_name == *type_name);
        Agreement::of(of_type.map(|hit| &hit.verdicts))
    };
    let agreement = type_names.iter().map(agreement_on).collect();
    let predictions =
        predictions::by_model(conn, study.id.into(), included, &samples[&study.id]).await?;
    let review = ReviewState {
        unsettled: queue::unsettled(conn, study.id, choices.everyone).await?,
        lookalikes: Reviewers::new(reviewers::names_with_labels(conn, study.id.into()).await?)
            .lookalikes(),
    };
    let own = OwnCaptions {
        study: study.id,
        conditions: &conditions,
        included,
    };
    let exploratory = lexicon.types.iter().filter(|known| known.is_exploratory);
    Ok(Evidence {
        tagged: own
            .tagged(conn, wanted.tag, &type_names, &samples[&study.id])
            .await?,
        texts: own.texts(conn, wanted.words, wanted.objects).await?,
        exploratory: exploratory.map(|known| known.name.clone()).collect(),
        plan: study.settings.plan.clone(),
        frozen_plan: study::plan::with_changes(conn, study).await?,
        terms: study.settings.terms,
        title: study.settings.title.clone(),
        type_names,
        conditions,
        by_photo,
        agreement,
        review,
        predictions,
    })
}

/// A condition, with the study that it is in.
struct Source {
    study: Study,
    condition: Condition,
}

async fn count_conditions(
    conn: &mut Conn,
    study: &Study,
    sources: &[Source],
    lexicon: &Lexicon,
    included: Included,
    now: Timestamp,
) -> Result<Vec<ConditionCounts>> {
    let mut conditions = Vec::new();
    for Source {
        study: owner,
        condition,
    } in sources
    {
        let submission_counts =
            submissions::submission_counts(conn, condition.id, owner.live_since(now)).await?;
        let counts = counts::of_condition(
            conn,
            owner.id,
            condition.clone(),
            submission_counts,
            included,
            lexicon,
        )
        .await?;
        conditions.push(if owner.id == study.id {
            counts
        } else {
            counts.of_other_study(&owner.settings.slug)
        });
    }
    Ok(conditions)
}

/// Finds which labels are a random sample in each of the studies, and notes that in the counts.
async fn find_samples(
    conn: &mut Conn,
    study: &Study,
    sources: &[Source],
    conditions: &mut [ConditionCounts],
    type_names: &[TypeName],
    included: Included,
) -> Result<HashMap<StudyId, Samples>> {
    let mut groups = HashMap::from([(study.id, HashMap::new())]);
    for (source, condition) in sources.iter().zip(&*conditions) {
        let of_study = groups.entry(source.study.id).or_default();
        of_study.extend(condition.hit_groups(type_names));
    }
    let mut by_study = HashMap::new();
    for (id, groups) in groups {
        by_study.insert(id, samples::of(conn, id.into(), included, &groups).await?);
    }
    for (source, condition) in sources.iter().zip(conditions) {
        condition.mark_outside(&by_study[&source.study.id], type_names);
    }
    Ok(by_study)
}

/// Finds the condition that `typed` names as `STUDY:CONDITION`. Its study must count the same keywords.
async fn find_in_other_study(
    conn: &mut Conn,
    study: &Study,
    lexicon: &Lexicon,
    typed: &str,
) -> Result<Source> {
    let Some((slug, name)) = typed.split_once(':') else {
        return Err(Error::invalid(format!(
            "“{typed}” names no condition of another study; write it as STUDY:CONDITION"
        )));
    };
    let all = studies::all(conn).await?;
    let slugs = all.iter().map(|other| other.settings.slug.as_str());
    let other = all
        .iter()
        .find(|other| {
            other
                .settings
                .slug
                .as_str()
                .eq_ignore_ascii_case(slug.trim())
        })
        .ok_or_else(|| parse::unknown(slug, "is not a study", slugs))?;
    if other.id == study.id {
        return Err(Error::invalid(format!(
            "“{slug}” is this study; to compare its own conditions, choose a baseline"
        )));
    }
    let condition =
        study::condition_named(&conditions::of_study(conn, other.id).await?, name)?.clone();
    let theirs = lexicons::of_study(conn, other.id).await?;
    for ours in &lexicon.types {
        if theirs.get(&ours.name).is_none_or(|theirs| {
            theirs
                .keywords
                .iter()
                .sorted()
                .ne(ours.keywords.iter().sorted())
        }) {
            return Err(Error::conflict(format!(
                "“{slug}” does not have this study’s keywords for “{}”, so their figures cannot be compared; give both the same",
                ours.name
            )));
        }
    }
    Ok(Source {
        study: other.clone(),
        condition,
    })
}

/// Reads the captions of each condition that is compared with the baseline on the same photos.
async fn shared_photos(
    conn: &mut Conn,
    sources: &[Source],
    conditions: &[ConditionCounts],
    baseline: usize,
    type_names: &[TypeName],
    included: Included,
    samples: &HashMap<StudyId, Samples>,
) -> Result<BTreeMap<usize, SharedPhotos>> {
    let mut all = BTreeMap::new();
    for (index, condition) in conditions.iter().enumerate() {
        if index == baseline
            || condition.workers.is_empty()
            || !condition.is_compared_by_photo(&conditions[baseline])
        {
            continue;
        }
        let is_same_set =
            sources[index].study.settings.source == sources[baseline].study.settings.source;
        let wanted = |side: usize, other: usize| by_photo::Wanted {
            study: sources[side].study.id,
            condition: conditions[side].id,
            other: conditions[other].id,
            key: if is_same_set {
                PhotoKey::Name
            } else {
                PhotoKey::Content
            },
            included,
            type_names,
            samples: &samples[&sources[side].study.id],
        };
        let of_condition = Side {
            captions: by_photo::captions(conn, wanted(index, baseline)).await?,
            has_single_author: condition.has_single_author(),
        };
        let of_baseline = Side {
            captions: by_photo::captions(conn, wanted(baseline, index)).await?,
            has_single_author: conditions[baseline].has_single_author(),
        };
        all.insert(index, SharedPhotos::new(of_condition, of_baseline));
    }
    Ok(all)
}
