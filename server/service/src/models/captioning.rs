//! A model as annotator: its conditions, its questions, and its captions.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{ConditionId, StudyId};
use tacit_domain::jobs::JobReport;
use tacit_domain::length::LengthRule;
use tacit_domain::markdown;
use tacit_domain::models::prompts::{self, Prompt};
use tacit_domain::models::{Model, Tally};
use tacit_domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study, tag_text};
use tacit_domain::words::listed;
use tacit_store::collect::authors;
use tacit_store::collect::captions::{self, Caption, NewCaption, Origin};
use tacit_store::images::tags;
use tacit_store::models::requests;
use tacit_store::models::topic::{AskedPhoto, Topic};
use tacit_store::models::unanswered::{self, Amount};
use tacit_store::review::Owner;
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, Tx};

use super::added::require_unchanged;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::review::hits::HitWriter;
use crate::study::condition_named;
use crate::{Core, Error, Result};

/// The condition that a model's captions go to.
struct Target {
    /// It asks what its source asks, and is not given to workers.
    spec: ConditionSpec,
    source: String,
    stored: Option<ConditionId>,
}

impl Target {
    fn stored_as(&self, id: ConditionId, study: &Study) -> ModelCondition {
        ModelCondition {
            id,
            prompt: prompts::for_caption(&self.spec, &study.settings),
            rule: self.spec.length,
            is_added_by_run: self.stored.is_none(),
        }
    }
}

/// Works out the model's condition for each of the named ones, or for all that workers get.
async fn targets(
    conn: &mut Conn,
    study: &Study,
    model: &Model,
    names: &[String],
) -> Result<Vec<Target>> {
    let all = conditions::of_study(conn, study.id).await?;
    let sources: Vec<&Condition> = match names {
        [] => all
            .iter()
            .filter(|condition| condition.spec.has_workers)
            .collect(),
        names => names
            .iter()
            .map(|name| condition_named(&all, name))
            .try_collect()?,
    };
    if sources.is_empty() {
        return Err(Error::invalid(
            "no condition is given to workers, so name one",
        ));
    }
    let target = |source: &Condition| {
        if let Some(manner) = source.spec.manner.in_words() {
            return Err(Error::conflict(format!(
                "the captions of “{}” are {manner}, which a model’s would not be. Name another condition",
                source.spec.name
            )));
        }
        if !markdown::photos_in(&source.spec.instructions).is_empty() {
            return Err(Error::conflict(format!(
                "the instructions of “{}” show example photos, which a model is not sent. Name a condition without any",
                source.spec.name
            )));
        }
        let name = format!("{}-{}", source.spec.name, model.name);
        let spec = ConditionSpec {
            instructions: source.spec.instructions.clone(),
            length: source.spec.length,
            ..ConditionSpec::for_imports(&name).map_err(|problem| {
                Error::invalid(format!(
                    "the model’s condition cannot be named “{name}”: {problem}"
                ))
            })?
        };
        match all.iter().find(|condition| condition.spec.has_name(&name)) {
            Some(stored) if stored.spec.has_workers || !stored.spec.asks_the_same_as(&spec) => {
                Err(Error::conflict(format!(
                    "the condition “{name}” exists, and is for workers or no longer asks what “{}” does; rename or remove it",
                    source.spec.name
                )))
            }
            stored => Ok(Target {
                spec,
                source: source.spec.name.clone(),
                stored: stored.map(|stored| stored.id),
            }),
        }
    };
    let targets: Vec<_> = sources
        .into_iter()
        .unique_by(|source| source.id)
        .map(target)
        .try_collect()?;
    for Target { spec, stored, .. } in &targets {
        if let Some(id) = *stored
            && conditions::has_other_author(conn, id, model.name.as_str()).await?
        {
            return Err(Error::conflict(format!(
                "the condition “{}” has captions that this model did not write; remove them, or rename it",
                spec.name
            )));
        }
    }
    if all.len()
        + targets
            .iter()
            .filter(|target| target.stored.is_none())
            .count()
        > MAX_CONDITIONS
    {
        return Err(Error::conflict(format!(
            "a study has at most {MAX_CONDITIONS} conditions"
        )));
    }
    Ok(targets)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Captioning {
    study: StudyId,
    conditions: Vec<ModelCondition>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ModelCondition {
    id: ConditionId,
    prompt: String,
    rule: LengthRule,
    is_added_by_run: bool,
}

pub(super) async fn scope(
    conn: &mut Conn,
    study: &Study,
    model: &Model,
    names: &[String],
) -> Result<Scope> {
    study.settings.require_captions()?;
    let name = model.name.as_str();
    require_unchanged(
        model,
        requests::last_sent(conn, study.id.into(), name).await?,
    )?;
    let targets = targets(conn, study, model, names).await?;
    let mut amount = Amount::default();
    for target in &targets {
        amount += unanswered::count_photos(conn, study.id, target.stored, name).await?;
    }
    if amount.all == 0 {
        return Err(Error::conflict(
            "the study has no photos yet. Import them, and then save or open the study",
        ));
    }
    let sources = listed(targets.iter().map(|target| format!("“{}”", target.source)));
    let stored = targets
        .iter()
        .filter_map(|target| Some(target.stored_as(target.stored?, study)));
    Ok(Scope {
        in_words: format!(
            "caption the photos of “{}” under {sources}",
            study.settings.slug
        ),
        amount,
        earlier: Box::new(Captioning {
            study: study.id,
            conditions: stored.collect(),
        }),
    })
}

/// Adds the model's conditions.
pub(super) async fn prepare(
    tx: &mut Tx,
    study: StudyId,
    model: &Model,
    names: &[String],
) -> Result<Captioning> {
    let study = studies::lock(tx, study).await?;
    let mut prepared = Vec::new();
    for target in targets(tx, &study, model, names).await? {
        let id = match target.stored {
            Some(id) => id,
            None => conditions::append(tx, study.id, &target.spec).await?,
        };
        prepared.push(target.stored_as(id, &study));
    }
    Ok(Captioning {
        study: study.id,
        conditions: prepared,
    })
}

#[async_trait]
impl RunKind for Captioning {
    fn owner(&self) -> Option<Owner> {
        Some(self.study.into())
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let Some(condition) = self.conditions.get(cursor.part) else {
            return Ok(None);
        };
        let photos =
            unanswered::photos(conn, self.study, condition.id, model, cursor.after, limit).await?;
        match photos.last() {
            Some(last) => cursor.after = last.image.0,
            None => cursor.go_to_next_part(),
        }
        // With several conditions, a photo's name alone does not say which request is meant.
        let suffix = conditions::of_study(conn, self.study)
            .await?
            .into_iter()
            .find(|stored| self.conditions.len() > 1 && stored.id == condition.id)
            .map(|stored| format!(" in “{}”", stored.spec.name))
            .unwrap_or_default();
        let mut tags =
            tags::of_images(conn, &photos.iter().map(|photo| photo.image).collect_vec()).await?;
        let question = |photo: unanswered::Photo| {
            let prompt = tag_text::for_model(
                &condition.prompt,
                &tags.remove(&photo.image).unwrap_or_default(),
            );
            let prompt = prompt.ok_or_else(|| {
                Error::conflict(format!(
                    "{} lacks a tag that the instructions take a text from",
                    photo.name
                ))
            })?;
            Ok::<_, Error>(Question {
                topic: Topic::Photo(AskedPhoto {
                    condition: condition.id,
                    image: photo.image,
                    caption: None,
                }),
                photos: vec![photo.digest],
                name: photo.name + &suffix,
                prompt: Prompt::for_free_text(prompt),
            })
        };
        photos.into_iter().map(question).try_collect().map(Some)
    }

    /// Stores each whole reply as a caption, with its hits.
    async fn read_replies(
        &self,
        core: &Core,
        tx: &mut Tx,
        replies: &mut Replies<'_>,
    ) -> Result<()> {
        let study = studies::lock(tx, self.study).await?;
        let stored = conditions::of_study(tx, self.study).await?;
        if !self
            .conditions
            .iter()
            .all(|ours| stored.iter().any(|condition| condition.id == ours.id))
        {
            return Err(Error::conflict("the model’s condition has been removed"));
        }
        if replies.answers.is_empty() {
            return Ok(());
        }
        let author = authors::find_or_add_model(tx, self.study, replies.model).await?;
        let mut new = Vec::new();
        let mut links = Vec::new();
        for answer in &mut replies.answers {
            if let Topic::Photo(photo) = &mut answer.request.topic
                && let Ok(text) = answer.completion.reply()
            {
                let breaks_length_rule = (self.conditions.iter())
                    .any(|ours| ours.id == photo.condition && ours.rule.check(&text).is_err());
                replies.tally.breaking_length_rule += usize::from(breaks_length_rule);
                new.push(NewCaption {
                    caption: Caption {
                        condition: photo.condition,
                        author,
                        image: photo.image,
                        text,
                    },
                    origin: Origin::Model { breaks_length_rule },
                });
                links.push(&mut photo.caption);
            }
        }
        let hits = HitWriter::of_study(tx, &study).await?;
        let ids = captions::insert(tx, &new, hits.versions.current, core.clock.now()).await?;
        hits.add_captions(core, tx, &ids).await?;
        for (id, link) in ids.into_iter().zip(links) {
            *link = Some(id);
        }
        Ok(())
    }

    async fn clear_away(&self, tx: &mut Tx) -> Result<()> {
        for condition in self.conditions.iter().filter(|ours| ours.is_added_by_run) {
            conditions::delete_if_unused(tx, self.study, condition.id).await?;
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("caption")).with_warnings(tally.warnings())
    }
}
