//! The job that stores a report's captions, with their hits, labels and requests to models.

use std::collections::HashMap;

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, HitId, ImageId, LabelImportId};
use tacit_domain::images::comparable_name;
use tacit_domain::jobs::{JobProgress, JobReport};
use tacit_domain::models::Usage;
use tacit_domain::review::label::Label;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::type_name::TypeName;
use tacit_formats::report::data::{
    CaptionRecord, HitRecord, LabelRecord, ReportData, RequestRecord,
};
use tacit_store::collect::captions::{self, Caption, NewCaption, Origin};
use tacit_store::collect::loaded;
use tacit_store::models::requests::{self, NewRequest};
use tacit_store::models::topic::{AskedHit, AskedPhoto, Topic};
use tacit_store::review::hits::{self, NewHit};
use tacit_store::review::labels::{self, NewLabel};
use tacit_store::review::{label_imports, reviewers};
use tacit_store::study::{conditions, studies};
use tacit_store::{Tx, images, jobs};

use crate::jobs::{Job, Step};
use crate::review::hits::HitWriter;
use crate::review::next_version::VersionChange;
use crate::{Error, Result, study};

#[derive(Serialize, Deserialize)]
pub(crate) struct LoadJob {
    /// This is made by the first step.
    label_import: Option<LabelImportId>,
    inputs: usize,
    inputs_done: usize,
}

/// A caption with all that refers to it, or a request for one that gave none.
#[derive(Serialize, Deserialize)]
struct Input {
    condition: ConditionId,
    image: ImageId,
    caption: Option<CaptionRecord>,
    hits: Vec<HitRecord>,
    labels: Vec<LabelRecord>,
    requests: Vec<RequestRecord>,
}

/// The ids that a step has given to its hits, by their captions and types.
type HitIds = HashMap<(CaptionId, TypeName), HitId>;

impl LoadJob {
    /// Groups the report's rows by caption, and stores them as the job's inputs.
    pub(super) async fn prepare(job: &mut Job, study: &Study, data: ReportData) -> Result<Self> {
        let mut conn = job.core.db.read().await?;
        let conditions = conditions::of_study(&mut conn, study.id).await?;
        let images = images::ids_by_name(&mut conn, &study.settings.source).await?;
        drop(conn);
        let image_named = |name: &str| images.get(&comparable_name(name)).copied();

        let mut hits = data
            .hits
            .into_iter()
            .into_group_map_by(|hit| hit.caption_id);
        let mut labels = data
            .labels
            .into_iter()
            .into_group_map_by(|label| label.caption_id);
        let mut requests = data
            .requests
            .into_iter()
            .into_group_map_by(|request| request.caption_id);
        let mut inputs = Vec::new();
        for caption in data.captions {
            let id = caption.caption_id;
            inputs.push(Input {
                condition: study::condition_named(&conditions, &caption.condition.0)?.id,
                image: image_named(&caption.image.0).ok_or_else(|| {
                    Error::invalid(format!(
                        "caption {} is of a photo that the report does not list",
                        id.0
                    ))
                })?,
                caption: Some(caption),
                hits: hits.remove(&id).unwrap_or_default(),
                labels: labels.remove(&id).unwrap_or_default(),
                requests: requests.remove(&Some(id)).unwrap_or_default(),
            });
        }
        if let Some(id) = hits.keys().chain(labels.keys()).min() {
            return Err(Error::invalid(format!(
                "the report has a hit or a label of caption {}, which it does not list",
                id.0
            )));
        }
        for request in requests.remove(&None).unwrap_or_default() {
            // A photo that nobody captioned is not among the report's, and so may not be here.
            if let (Some(condition), Some(image)) = (
                &request.condition,
                request.image.as_deref().and_then(image_named),
            ) {
                let condition = study::condition_named(&conditions, condition)?.id;
                inputs.push(Input {
                    condition,
                    image,
                    caption: None,
                    hits: Vec::new(),
                    labels: Vec::new(),
                    requests: vec![request],
                });
            }
        }
        job.store_inputs(&inputs).await?;
        Ok(Self {
            label_import: None,
            inputs: inputs.len(),
            inputs_done: 0,
        })
    }
}

#[async_trait]
impl VersionChange for LoadJob {
    async fn prepare_some(
        &mut self,
        job: &Job,
        step: &mut Step,
        writer: &HitWriter,
    ) -> Result<bool> {
        let tx = &mut step.tx;
        let version = writer.versions.next;
        if self.label_import.is_none() {
            self.label_import = Some(
                label_imports::insert(
                    tx,
                    job.study()?,
                    &job.actor.to_string(),
                    version,
                    job.core.clock.now(),
                )
                .await?,
            );
        }
        let inputs: Vec<Input> = jobs::take_inputs(tx, job.id(), step.limit).await?;
        let (with_caption, without): (Vec<_>, Vec<_>) =
            inputs.iter().partition(|input| input.caption.is_some());
        let ids = store_captions(job, tx, &with_caption, version).await?;
        let stored = ids.iter().copied().zip(with_caption).collect_vec();
        let hit_ids = store_hits(job, tx, &stored).await?;
        store_labels(job, tx, &stored, &hit_ids, self.label_import).await?;
        for (id, input) in &stored {
            store_requests(job, tx, input, Some(*id), &hit_ids).await?;
        }
        for input in without {
            store_requests(job, tx, input, None, &hit_ids).await?;
        }
        // The hits and their verdicts are worked out afresh, and not taken from the report.
        writer.add_captions(&job.core, tx, &ids).await?;
        self.inputs_done += inputs.len();
        Ok(inputs.len() < step.limit)
    }

    async fn on_switch(&self, tx: &mut Tx, study: &Study, _: &ReviewRules) -> Result<()> {
        Ok(studies::set_state(tx, study.id, StudyState::Loaded).await?)
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.inputs_done,
            total: self.inputs,
        }
    }

    fn log_entry(&self) -> Option<String> {
        Some("Loaded a report".into())
    }

    fn report(&self) -> JobReport {
        JobReport::new("Loaded the report’s captions and labels.")
    }
}

async fn store_captions(
    job: &Job,
    tx: &mut Tx,
    inputs: &[&Input],
    version: i64,
) -> Result<Vec<CaptionId>> {
    let records = inputs
        .iter()
        .filter_map(|input| input.caption.as_ref())
        .collect_vec();
    let mut authors: HashMap<(ConditionId, &str), AuthorId> = HashMap::new();
    let mut captions = Vec::new();
    for (input, record) in inputs.iter().zip(&records) {
        let key = (input.condition, record.worker.as_str());
        let author = if let Some(known) = authors.get(&key) {
            *known
        } else {
            let model = record.model.as_ref().map(|model| model.0.as_str());
            let author =
                loaded::find_or_add_author(tx, job.study()?, record.worker.parse()?, model).await?;
            loaded::set_batch(tx, input.condition, author, record.batch).await?;
            authors.insert(key, author);
            author
        };
        captions.push(NewCaption {
            caption: Caption {
                condition: input.condition,
                author,
                image: input.image,
                text: record.caption.0.clone(),
            },
            origin: Origin::Report {
                sample_seed: record.sample_seed,
                words: record.words,
                breaks_length_rule: record.breaks_length_rule,
            },
        });
    }
    Ok(captions::insert(tx, &captions, version, job.core.clock.now()).await?)
}

/// Stores the hits first, so that they keep their places in the queue.
async fn store_hits(job: &Job, tx: &mut Tx, captions: &[(CaptionId, &Input)]) -> Result<HitIds> {
    let mut new = Vec::new();
    for &(caption, input) in captions {
        new.extend(input.hits.iter().map(|hit| NewHit {
            caption,
            type_name: hit.type_name.0.as_str().into(),
            place: hit.queue_place,
            draw: hit.draw,
        }));
    }
    let stored = hits::insert(tx, job.study()?, &new).await?;
    Ok(stored
        .into_iter()
        .filter_map(|hit| Some(((hit.caption?, hit.type_name), hit.id)))
        .collect())
}

async fn store_labels(
    job: &Job,
    tx: &mut Tx,
    captions: &[(CaptionId, &Input)],
    hit_ids: &HitIds,
    import: Option<LabelImportId>,
) -> Result<()> {
    let mut reviewer_ids = HashMap::new();
    let mut given = Vec::new();
    for &(caption, input) in captions {
        for record in &input.labels {
            let name = &record.reviewer.0;
            if !reviewer_ids.contains_key(name) {
                reviewer_ids.insert(
                    name.clone(),
                    reviewers::find_or_add(tx, job.study()?.into(), name).await?,
                );
            }
            let hit = hit_ids
                .get(&(caption, record.type_name.0.as_str().into()))
                .ok_or_else(|| {
                    Error::invalid(format!(
                        "caption {} has a label for a hit that the report does not list",
                        record.caption_id.0
                    ))
                })?;
            let label = Label {
                reviewer: name.clone(),
                verdict: record.label,
                reason: record.reason,
                note: None,
                is_ruling: record.ruling,
                keywords: record.keywords.keywords(),
            };
            given.push((*hit, label));
        }
    }
    let new = given
        .iter()
        .map(|(hit, label)| NewLabel {
            hit: *hit,
            reviewer: reviewer_ids[&label.reviewer],
            label,
            import,
        })
        .collect_vec();
    Ok(labels::add(tx, &new, job.core.clock.now()).await?)
}

async fn store_requests(
    job: &Job,
    tx: &mut Tx,
    input: &Input,
    caption: Option<CaptionId>,
    hit_ids: &HitIds,
) -> Result<()> {
    for record in &input.requests {
        let topic = match (&record.type_name, caption) {
            (Some(type_name), Some(caption)) => match hit_ids.get(&(caption, type_name.clone())) {
                Some(&id) => Topic::Hit(AskedHit {
                    id,
                    keywords: record.keywords.clone().unwrap_or_default(),
                    prediction: record.prediction,
                }),
                // The keywords had changed since, so that it was no longer a hit.
                None => continue,
            },
            _ => Topic::Photo(AskedPhoto {
                condition: input.condition,
                image: input.image,
                caption,
            }),
        };
        let request = NewRequest {
            topic,
            prompt: record.prompt.clone(),
            settings: record.settings.clone(),
            raw_reply: record.raw_reply.clone(),
            outcome: record.outcome,
            usage: record.prompt_tokens.zip(record.completion_tokens).map(
                |(prompt_tokens, completion_tokens)| Usage {
                    prompt_tokens,
                    completion_tokens,
                },
            ),
        };
        let made_at = record
            .made_at
            .parse()
            .map_err(|_| Error::invalid(format!("“{}” is not a time", record.made_at)))?;
        requests::insert(
            tx,
            Some(job.study()?.into()),
            &record.model,
            &record.model_id,
            &[request],
            made_at,
        )
        .await?;
    }
    Ok(())
}
