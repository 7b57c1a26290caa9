//! A model as annotator: its conditions, its questions, and its captions.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{AuthorId, ConditionId, StudyId};
use tacit_domain::length::LengthRule;
use tacit_domain::models::Model;
use tacit_domain::models::prompts::{self, Prompt};
use tacit_domain::study::{Condition, ConditionSpec, MAX_CONDITIONS, Study};
use tacit_store::collect::authors;
use tacit_store::collect::captions::{self, Caption, NewCaption, Origin};
use tacit_store::models::requests::{self, Topic};
use tacit_store::models::unasked::{self, Asked};
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, Tx};

use super::run::{Answered, Cursor, PAGE, Question};
use crate::review::hits::HitWriter;
use crate::study::condition_named;
use crate::{Core, Error, Result};

/// The condition that a model's captions go to.
pub(super) struct Target {
    /// It asks what its source asks, and is not given to workers.
    spec: ConditionSpec,
    pub source: String,
    pub stored: Option<ConditionId>,
}

/// Works out the model's condition for each of the named ones, or for all that workers get.
pub(super) async fn targets(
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
    pub study: StudyId,
    author: AuthorId,
    conditions: Vec<ModelCondition>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ModelCondition {
    id: ConditionId,
    prompt: String,
    rule: LengthRule,
    is_added_by_run: bool,
}

/// Adds the model's conditions, and the model as an author. The study must be locked.
pub(super) async fn prepare(
    tx: &mut Tx,
    study: &Study,
    model: &Model,
    names: &[String],
) -> Result<Captioning> {
    let mut prepared = Vec::new();
    for Target { spec, stored, .. } in targets(tx, study, model, names).await? {
        let id = match stored {
            Some(id) => id,
            None => conditions::append(tx, study.id, &spec).await?,
        };
        prepared.push(ModelCondition {
            id,
            prompt: prompts::for_caption(&spec, &study.settings),
            rule: spec.length,
            is_added_by_run: stored.is_none(),
        });
    }
    Ok(Captioning {
        study: study.id,
        author: authors::find_or_add_model(tx, study.id, model.name.as_str()).await?,
        conditions: prepared,
    })
}

impl Captioning {
    /// Returns the next page of questions, which may be empty, or `None` after the last.
    pub async fn questions(
        &self,
        conn: &mut Conn,
        asked: &Asked,
        cursor: &mut Cursor,
    ) -> Result<Option<Vec<Question>>> {
        let Some(condition) = self.conditions.get(cursor.part) else {
            return Ok(None);
        };
        let photos =
            unasked::photos(conn, self.study, condition.id, asked, cursor.after, PAGE).await?;
        *cursor = match photos.last() {
            Some(last) => Cursor {
                after: last.image.0,
                ..*cursor
            },
            None => Cursor {
                part: cursor.part + 1,
                after: 0,
            },
        };
        // With several conditions, a photo's name alone does not say which request is meant.
        let suffix = conditions::of_study(conn, self.study)
            .await?
            .into_iter()
            .find(|stored| self.conditions.len() > 1 && stored.id == condition.id)
            .map(|stored| format!(" in “{}”", stored.spec.name))
            .unwrap_or_default();
        let question = |photo: unasked::Photo| Question {
            topic: Topic::Photo {
                condition: condition.id,
                image: photo.image,
                caption: None,
            },
            photo: photo.digest,
            name: photo.name + &suffix,
            prompt: Prompt::for_free_text(&condition.prompt),
        };
        Ok(Some(photos.into_iter().map(question).collect()))
    }

    pub async fn remove_unused_conditions(&self, tx: &mut Tx) -> Result<()> {
        for condition in self.conditions.iter().filter(|ours| ours.is_added_by_run) {
            requests::delete_condition_if_unused(tx, self.study, condition.id).await?;
        }
        Ok(())
    }

    /// Stores each whole reply as a caption, with its hits. Returns how many break the length rule.
    pub async fn store(&self, core: &Core, tx: &mut Tx, answers: &mut [Answered]) -> Result<usize> {
        let study = studies::lock(tx, self.study).await?;
        let stored = conditions::of_study(tx, self.study).await?;
        if !self
            .conditions
            .iter()
            .all(|ours| stored.iter().any(|condition| condition.id == ours.id))
        {
            return Err(Error::conflict("the model’s condition has been removed"));
        }
        let mut new = Vec::new();
        let mut links = Vec::new();
        let mut breaking = 0;
        for answer in answers {
            if let (
                Topic::Photo {
                    condition,
                    image,
                    caption,
                },
                Ok(text),
            ) = (&mut answer.request.topic, answer.completion.reply())
            {
                let breaks_length_rule = (self.conditions.iter())
                    .any(|ours| ours.id == *condition && ours.rule.check(&text).is_err());
                breaking += usize::from(breaks_length_rule);
                new.push(NewCaption {
                    caption: Caption {
                        condition: *condition,
                        author: self.author,
                        image: *image,
                        text,
                    },
                    origin: Origin::Model { breaks_length_rule },
                });
                links.push(caption);
            }
        }
        let hits = HitWriter::of_study(tx, &study).await?;
        let ids = captions::insert(tx, &new, hits.versions.current, core.clock.now()).await?;
        hits.add_captions(core, tx, &ids).await?;
        for (id, link) in ids.into_iter().zip(links) {
            *link = Some(id);
        }
        Ok(breaking)
    }
}
