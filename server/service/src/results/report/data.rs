//! Writes the rows of a report's `data` folder, and counts what the methods section says of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Write};

use itertools::Itertools;
use tacit_domain::id::{AuthorId, CaptionId, ImageId, SubmissionId};
use tacit_domain::images::{Image, comparable_name};
use tacit_domain::models::WorkKind;
use tacit_domain::results::Results;
use tacit_domain::results::methods::questions::Respondent;
use tacit_domain::results::methods::{DataCounts, LabelCounts, ModelUse};
use tacit_domain::results::quality::Quality;
use tacit_domain::review::label::UNNAMED_REVIEWER;
use tacit_domain::study::Study;
use tacit_formats::report::checksums::CheckedWriter;
use tacit_formats::report::data::{
    CaptionRecord, HitRecord, LabelRecord, PhotoRecord, REQUESTS, Record, RequestRecord,
    WorkerRecord,
};
use tacit_formats::table_writer::{Cell, Dialect};
use tacit_store::collect::items;
use tacit_store::images;
use tacit_store::lookalikes::{self, Grouping};
use tacit_store::models::exported::StoredRequest;
use tacit_store::results::finished::{CaptionWithHits, HitRow, HitsWanted, Selection, Whose};
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::workers::WorkerRow;
use tacit_store::study::conditions;

use crate::Result;
use crate::images::public_source;
use crate::results::outgoing::Destination::Report;
use crate::results::outgoing::{Columns, Reader, Tags, columns, guess_columns};

pub(super) async fn write<W: Write + Send>(
    reader: &Reader,
    study: &Study,
    results: &Results,
    quality: &Quality,
    out: &mut CheckedWriter<W>,
) -> Result<DataCounts> {
    let mut writer = DataWriter {
        reader,
        study,
        selection: Selection {
            study: study.id,
            whose: Whose::Counted,
            condition: None,
        },
        captions: HashSet::new(),
        captions_by_submission: HashMap::new(),
        photos: BTreeSet::new(),
        counts: DataCounts::default(),
    };
    writer
        .captions(results, &mut out.file(CaptionRecord::PATH)?)
        .await?;
    writer.hits(&mut out.file(HitRecord::PATH)?).await?;
    writer.labels(&mut out.file(LabelRecord::PATH)?).await?;
    writer.workers(&mut out.file(WorkerRecord::PATH)?).await?;
    writer.requests(&mut out.file(REQUESTS)?).await?;
    writer.photos(&mut out.file(PhotoRecord::PATH)?).await?;
    if quality.guessed().next().is_some() {
        write_guesses(quality, &mut out.file("data/guesses.csv")?)?;
    }
    writer.count_what_items_showed().await?;
    Ok(writer.counts)
}

type Out<'a> = &'a mut (dyn Write + Send);

struct DataWriter<'a> {
    reader: &'a Reader,
    study: &'a Study,
    selection: Selection,
    /// The captions that have been written.
    captions: HashSet<CaptionId>,
    captions_by_submission: HashMap<SubmissionId, usize>,
    photos: BTreeSet<ImageId>,
    counts: DataCounts,
}

fn write_guesses(quality: &Quality, out: Out<'_>) -> Result<()> {
    let mut table = guess_columns::reported().begin(Dialect::Report, out)?;
    for guessing in quality.guessed() {
        guessing
            .guesses
            .iter()
            .try_for_each(|guess| table.add(&(guessing, guess)))?;
    }
    table.finish().map(drop)
}

impl DataWriter<'_> {
    async fn count_what_items_showed(&mut self) -> Result<()> {
        let conn = &mut *self.reader.conn().await;
        let seen = conditions::in_use(conn, self.study.id).await?;
        for among in seen
            .iter()
            .filter_map(|one| one.spec.manner.among)
            .sorted()
            .dedup()
        {
            let sources = lookalikes::sources(
                conn,
                Grouping {
                    study: self.study.id,
                    among,
                },
            )
            .await?;
            self.counts.lookalikes.push((among, sources));
        }
        for condition in seen.iter().filter(|one| one.spec.takes_tags()) {
            self.counts.without_tag_text +=
                items::count_without_instructions(conn, condition.id).await?;
        }
        Ok(())
    }

    async fn captions(&mut self, results: &Results, out: Out<'_>) -> Result<()> {
        let batches = batch_numbers(results);
        let mut table = columns::captions(Report, self.study)
            .reported("batch", |CaptionWithHits { caption, .. }| {
                let batch = batches.get(&(caption.condition.as_str(), caption.author.id));
                Cell::Integer(batch.copied().unwrap_or_default())
            })
            .reported("sample_seed", |row| {
                Cell::Integer(row.caption.sample_seed.0)
            })
            .begin(Dialect::Report, out)?;
        let mut add = |row: CaptionWithHits| {
            self.captions.insert(row.caption.id);
            self.photos.insert(row.caption.image_id);
            if let Some(submission) = row.caption.submission {
                *self.captions_by_submission.entry(submission).or_default() += 1;
            }
            table.add(&row)
        };
        let wanted = HitsWanted {
            selection: self.selection,
            with_hits: false,
        };
        self.reader.each(wanted, &mut add).await?;
        table.finish().map(drop)
    }

    async fn hits(&self, out: Out<'_>) -> Result<()> {
        let mut table = columns::hits(Report, true).begin(Dialect::Report, out)?;
        let mut add = |row: HitRow| table.add(&row.into());
        self.reader.each(self.selection, &mut add).await?;
        table.finish().map(drop)
    }

    /// Writes the labels that stand, even if they no longer hold: a lapsed ruling still keeps what it
    /// overruled from counting.
    async fn labels(&mut self, out: Out<'_>) -> Result<()> {
        let mut ruled_on = HashSet::new();
        let mut table = columns::labels(Report).begin(Dialect::Report, out)?;
        let mut add = |row: LabelRow| {
            if !row.stands {
                return Ok(());
            }
            count_label(&mut self.counts.labels, &row);
            if row.hit_keywords.is_none() {
                return Ok(());
            }
            if row.past.label.is_ruling && row.past.holds {
                ruled_on.insert((row.caption.id, row.type_name.clone()));
            }
            table.add(&row.into())
        };
        self.reader.each(self.selection, &mut add).await?;
        self.counts.labels.hits_with_ruling = ruled_on.len();
        table.finish().map(drop)
    }

    async fn workers(&mut self, out: Out<'_>) -> Result<()> {
        let mut table = columns::workers(Report, &[])
            .reported("captions", |row| {
                let captions = self.captions_by_submission.get(&row.submission.id);
                Cell::count(captions.copied().unwrap_or(0))
            })
            .begin(Dialect::Report, out)?;
        let mut add = |row: WorkerRow| {
            // The answers stay out of the data, where they would stand beside a pseudonym and its captions.
            Respondent::note(&mut self.counts.respondents, &row.submission, &row.answers);
            table.add(&row)
        };
        self.reader.each(self.study.id, &mut add).await?;
        table.finish().map(drop)
    }

    /// Writes the requests to models, but for checks and lists, and those about a caption that is not published.
    async fn requests(&mut self, out: Out<'_>) -> Result<()> {
        let mut add = |request: StoredRequest| {
            if matches!(request.kind, WorkKind::Captioning | WorkKind::Judging)
                && request
                    .caption_id
                    .is_none_or(|id| self.captions.contains(&id))
            {
                let record = Self::request_record(request);
                count_request(&mut self.counts.models, &record);
                let line = serde_json::to_string(&record).map_err(io::Error::from)? + "\n";
                out.write_all(line.as_bytes())?;
            }
            Ok(())
        };
        self.reader.each(self.study.id.into(), &mut add).await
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

    async fn photos(&mut self, out: Out<'_>) -> Result<()> {
        let photos = self.reader.images(std::mem::take(&mut self.photos)).await?;
        let set = &self.study.settings.source;
        let digests = images::source_digests(&mut *self.reader.conn().await, set).await?;
        let tags = Tags::of(self.reader, self.study).await?;
        let columns = Columns::<Image>::new(Report)
            .reported("image", |image| Cell::text(&image.name))
            .reported("sha256", |image| {
                Cell::optional(digests.get(&comparable_name(&image.name)), Cell::text)
            })
            .reported("licence", |image| {
                Cell::optional(image.licence.as_ref(), Cell::text)
            })
            .reported("source", |image| {
                Cell::optional(public_source(image), Cell::Text)
            })
            .within(|(_, image): &(ImageId, Image)| image);
        let mut table = tags
            .add_to(columns, |(id, _)| *id)
            .begin(Dialect::Report, out)?;
        let by_name = photos
            .into_iter()
            .sorted_by(|(_, a), (_, b)| a.name.cmp(&b.name));
        for photo in by_name.dedup_by(|(_, a), (_, b)| a.name == b.name) {
            table.add(&photo)?;
        }
        self.counts.photos = table.finish()?;
        Ok(())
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
        .map(|(condition, worker)| ((condition, worker.author.id), numbers[&worker.images]))
        .collect()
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
