//! Writes the rows of a report's `data` folder, and counts what the methods section says of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Write};

use itertools::Itertools;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{AuthorId, CaptionId, SubmissionId};
use tacit_domain::images::{Image, comparable_name};
use tacit_domain::redaction::Redactor;
use tacit_domain::results::Results;
use tacit_domain::results::methods::{DataCounts, LabelCounts, ModelUse, Respondent};
use tacit_domain::review::label::UNNAMED_REVIEWER;
use tacit_domain::study::Study;
use tacit_formats::report::checksums::CheckedWriter;
use tacit_formats::report::data::{
    CaptionRecord, HitRecord, LabelRecord, PhotoRecord, REQUESTS, Record, RequestRecord, Text,
    WorkerRecord, csv_rows,
};
use tacit_store::models::exported::StoredRequest;
use tacit_store::results::finished::{CaptionRow, HitRow, Selection, Whose};
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::workers::WorkerRow;
use tacit_store::review::Owner;
use tacit_store::{Conn, Pages, images};

use crate::Result;
use crate::images::public_source;
use crate::study::redaction::next_page;

pub(super) async fn write<W: Write + Send>(
    conn: &mut Conn,
    study: &Study,
    results: &Results,
    redactor: &Redactor,
    out: &mut CheckedWriter<W>,
) -> Result<DataCounts> {
    let mut writer = DataWriter {
        conn,
        out,
        redactor,
        selection: Selection {
            study: study.id,
            whose: Whose::Counted,
            condition: None,
        },
        captions: HashSet::new(),
        captions_by_submission: HashMap::new(),
        photos: BTreeMap::new(),
        counts: DataCounts::default(),
    };
    writer.captions(results).await?;
    writer.hits().await?;
    writer.labels().await?;
    writer.workers().await?;
    writer.requests().await?;
    writer.photos(study).await?;
    Ok(writer.counts)
}

struct DataWriter<'a, W: Write> {
    conn: &'a mut Conn,
    out: &'a mut CheckedWriter<W>,
    redactor: &'a Redactor,
    selection: Selection,
    /// These have been written.
    captions: HashSet<CaptionId>,
    captions_by_submission: HashMap<SubmissionId, usize>,
    /// These are the photos of those captions, by name.
    photos: BTreeMap<String, Image>,
    counts: DataCounts,
}

impl<W: Write + Send> DataWriter<'_, W> {
    fn begin<R: Record>(&mut self) -> io::Result<()> {
        self.out.append(R::PATH, format!("{}\n", R::HEADER))
    }

    fn add<R: Record>(&mut self, records: Vec<R>) -> io::Result<()> {
        self.out.append(R::PATH, csv_rows(records)?)
    }

    async fn captions(&mut self, results: &Results) -> Result<()> {
        let batches = batch_numbers(results);
        self.begin::<CaptionRecord>()?;
        let mut pages = Pages::<CaptionRow>::new(self.selection);
        while let Some(page) = next_page(self.conn, &mut pages, self.redactor).await? {
            let mut records = Vec::new();
            for row in page {
                self.captions.insert(row.id);
                if let Some(submission) = row.submission {
                    *self.captions_by_submission.entry(submission).or_default() += 1;
                }
                records.push(CaptionRecord {
                    caption_id: row.id,
                    batch: batches
                        .get(&(row.condition.as_str(), row.author.id))
                        .copied()
                        .unwrap_or_default(),
                    condition: Text(row.condition.clone()),
                    image: Text(row.image.name.clone()),
                    caption: Text(row.text),
                    words: row.words,
                    worker: row.author.pseudonym().unwrap_or_default(),
                    model: row.model.map(Text),
                    breaks_length_rule: row.breaks_length_rule,
                    sample_seed: row.sample_seed,
                });
                self.photos.insert(row.image.name.clone(), row.image);
            }
            self.add(records)?;
        }
        Ok(())
    }

    async fn hits(&mut self) -> Result<()> {
        self.begin::<HitRecord>()?;
        let mut pages = Pages::<HitRow>::new(self.selection);
        while let Some(page) = next_page(self.conn, &mut pages, self.redactor).await? {
            let record = |row: HitRow| HitRecord {
                caption_id: row.caption.id,
                type_name: Text(row.hit.type_name),
                keywords: Text::of_keywords(&row.hit.keywords),
                label: row.hit.verdict,
                queue_place: row.place,
                draw: row.draw,
            };
            self.add(page.into_iter().map(record).collect())?;
        }
        Ok(())
    }

    /// Writes the labels that stand, even if they no longer hold: a lapsed ruling still keeps what it
    /// overruled from counting. Their notes stay out, since anything may have been typed there.
    async fn labels(&mut self) -> Result<()> {
        let mut ruled_on = HashSet::new();
        self.begin::<LabelRecord>()?;
        let mut pages = Pages::<LabelRow>::new(self.selection);
        while let Some(page) = next_page(self.conn, &mut pages, self.redactor).await? {
            let mut records = Vec::new();
            for row in page.into_iter().filter(|row| row.stands) {
                count_label(&mut self.counts.labels, &row);
                if row.hit_keywords.is_none() {
                    continue;
                }
                let label = row.past.label;
                if label.is_ruling && row.past.holds {
                    ruled_on.insert((row.caption.id, row.type_name.clone()));
                }
                records.push(LabelRecord {
                    caption_id: row.caption.id,
                    type_name: Text(row.type_name),
                    reviewer: Text(label.reviewer),
                    label: label.verdict,
                    reason: label.reason,
                    keywords: Text::of_keywords(&label.keywords),
                    ruling: label.is_ruling,
                    holds: row.past.holds,
                });
            }
            self.add(records)?;
        }
        self.counts.labels.hits_with_ruling = ruled_on.len();
        Ok(())
    }

    async fn workers(&mut self) -> Result<()> {
        self.begin::<WorkerRecord>()?;
        let mut pages = Pages::<WorkerRow>::new(self.selection.study);
        while let Some(page) = next_page(self.conn, &mut pages, self.redactor).await? {
            for row in &page {
                count_answers(&mut self.counts.respondents, row);
            }
            let record = |WorkerRow { submission, .. }: &WorkerRow| {
                let currency = submission.terms.currency;
                let captions = self.captions_by_submission.get(&submission.id);
                WorkerRecord {
                    worker: submission.worker.to_string(),
                    condition: Text(submission.condition.clone()),
                    status: submission.status,
                    seconds: submission
                        .credit
                        .and_then(|credit| credit.time.as_secs().try_into().ok()),
                    base: currency.number(submission.base()),
                    bonus: currency.number(submission.bonus()),
                    currency: currency.to_string(),
                    captions: Some(captions.copied().unwrap_or(0)),
                }
            };
            let records = page.iter().map(record).collect();
            self.add(records)?;
        }
        Ok(())
    }

    /// Writes the requests to models, but for those about a caption that is not published.
    async fn requests(&mut self) -> Result<()> {
        self.out.append(REQUESTS, "")?;
        let mut pages = Pages::<StoredRequest>::new(Owner::Study(self.selection.study));
        while let Some(page) = next_page(self.conn, &mut pages, self.redactor).await? {
            for request in page {
                if request
                    .caption_id
                    .is_none_or(|id| self.captions.contains(&id))
                {
                    let record = Self::request_record(request);
                    count_request(&mut self.counts.models, &record);
                    self.out.append(
                        REQUESTS,
                        serde_json::to_string(&record).map_err(io::Error::from)? + "\n",
                    )?;
                }
            }
        }
        Ok(())
    }

    fn request_record(request: StoredRequest) -> RequestRecord {
        RequestRecord {
            prompt: request.prompt,
            raw_reply: request.raw_reply,
            made_at: request.made_at.to_rfc3339(),
            model: request.model,
            model_id: request.model_id,
            condition: request.condition,
            image: request.image,
            caption_id: request.caption_id,
            type_name: request.type_name,
            keywords: request.keywords,
            settings: request.settings,
            outcome: request.outcome,
            prediction: request.prediction,
            prompt_tokens: request.prompt_tokens,
            completion_tokens: request.completion_tokens,
        }
    }

    async fn photos(&mut self, study: &Study) -> Result<()> {
        let mut digests = images::source_digests(self.conn, &study.settings.source).await?;
        let record = |image: Image| PhotoRecord {
            sha256: digests.remove(&comparable_name(&image.name)),
            source: public_source(&image).map(Text),
            image: Text(image.name),
            licence: image.licence.map(Text),
        };
        let records = std::mem::take(&mut self.photos)
            .into_values()
            .map(record)
            .collect_vec();
        self.counts.photos = records.len();
        self.begin::<PhotoRecord>()?;
        Ok(self.add(records)?)
    }
}

/// Numbers the different sets of photos that authors had, by condition and author. The numbers keep
/// the sets' order, on which a seeded permutation depends.
fn batch_numbers(results: &Results) -> HashMap<(&str, AuthorId), i64> {
    let workers = || {
        results.conditions.iter().flat_map(|condition| {
            condition
                .counts
                .workers
                .iter()
                .map(move |worker| (condition.name(), worker))
        })
    };
    let sets: BTreeSet<_> = workers().map(|(_, worker)| worker.images).collect();
    let numbers: BTreeMap<_, _> = sets.into_iter().zip(1..).collect();
    workers()
        .map(|(condition, worker)| ((condition, worker.author), numbers[&worker.images]))
        .collect()
}

/// Keeps a person's answers for the methods. They stay out of the data, where they would stand beside
/// a pseudonym and its captions.
fn count_answers(respondents: &mut HashMap<AuthorId, Respondent>, row: &WorkerRow) {
    let WorkerRow {
        submission,
        answers,
    } = row;
    if !answers.0.is_empty() {
        let person = respondents
            .entry(submission.author)
            .or_insert_with(|| Respondent {
                condition: submission.condition.clone(),
                is_accepted: false,
                answers: answers.clone(),
            });
        person.is_accepted |= submission.status == Status::Counted;
    }
}

fn count_label(counts: &mut LabelCounts, row: &LabelRow) {
    let label = &row.past.label;
    if !row.past.holds {
        counts.lapsed += usize::from(row.is_current);
    } else if label.is_ruling {
        counts.adjudicators.insert(label.reviewer.clone());
        counts.imported_rulings += usize::from(row.is_imported);
    } else {
        counts.labels += 1;
        counts.imported += usize::from(row.is_imported);
        counts.without_keyword += usize::from(row.hit_keywords.as_ref().is_some_and(Vec::is_empty));
        if label.reviewer == UNNAMED_REVIEWER {
            counts.unnamed += 1;
        } else {
            counts.reviewers.insert(label.reviewer.clone());
        }
    }
}

fn count_request(uses: &mut Vec<ModelUse>, request: &RequestRecord) {
    let is_same = |known: &&mut ModelUse| {
        known.model == request.model && known.model_id == request.model_id && known.condition == request.condition && known.settings == request.settings
            // A judge's prompt differs from caption to caption.
            && (request.condition.is_none() || known.prompt == request.prompt)
    };
    match uses.iter_mut().find(is_same) {
        Some(known) => {
            known.requests += 1;
            // The latest prompt has the guide under which the predictions count.
            known.prompt.clone_from(&request.prompt);
        }
        None => uses.push(ModelUse {
            model: request.model.clone(),
            model_id: request.model_id.clone(),
            condition: request.condition.clone(),
            settings: request.settings.clone(),
            prompt: request.prompt.clone(),
            requests: 1,
        }),
    }
}
