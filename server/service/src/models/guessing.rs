//! A model as a guesser of each caption's photo, among the lookalikes that a study's workers get.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::benchmarks::GivenAnswer;
use tacit_domain::id::StudyId;
use tacit_domain::jobs::JobReport;
use tacit_domain::models::{Model, Outcome, Tally, prompts};
use tacit_domain::study::Study;
use tacit_domain::tasks::Task;
use tacit_store::checks::{queue, source};
use tacit_store::lookalikes::Grouping;
use tacit_store::models::topic::{AskedGuess, Topic};
use tacit_store::models::unanswered::OfCaptions;
use tacit_store::models::{requests, unanswered};
use tacit_store::review::Owner;
use tacit_store::study::studies;
use tacit_store::{Conn, Tx};
use xxhash_rust::xxh3::xxh3_64;

use super::added::require_unchanged;
use super::caption_pages;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::{Core, Error, Result, lookalikes};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Guessing {
    study: StudyId,
    /// The study that has the captions.
    source: StudyId,
    among: usize,
}

pub(super) async fn prepare(conn: &mut Conn, study: &Study) -> Result<Guessing> {
    let source = source::of(conn, study)
        .await?
        .filter(|_| study.settings.task == Task::Guess);
    let source = source.ok_or_else(|| {
        Error::invalid(format!(
            "a model guesses in a study with task = \"guess\", which may stay a draft, and “{}” is none",
            study.settings.slug
        ))
    })?;
    Ok(Guessing {
        study: study.id,
        source: source.study.id,
        among: study.settings.among,
    })
}

pub(super) async fn scope(conn: &mut Conn, study: &Study, model: &Model) -> Result<Scope> {
    let guessing = prepare(conn, study).await?;
    let name = model.name.as_str();
    require_unchanged(
        model,
        requests::last_sent(conn, study.id.into(), name).await?,
    )?;
    Ok(Scope {
        in_words: format!(
            "guess the photos of the captions of “{}”, each among {}",
            study.settings.source, guessing.among
        ),
        amount: unanswered::count_captions(
            conn,
            guessing.source,
            OfCaptions::Guess(study.id),
            name,
        )
        .await?,
        earlier: Box::new(guessing),
    })
}

/// Returns what becomes of a guesser's reply, and the place that it chooses if it does.
pub(super) fn read(among: usize, completion: &Completion) -> (Outcome, Option<usize>) {
    let given = GivenAnswer::of_reply(
        0,
        &prompts::photos_to_guess(among),
        &completion.content,
        completion.ending,
    );
    (given.outcome, given.answer.choice)
}

#[async_trait]
impl RunKind for Guessing {
    fn owner(&self) -> Option<Owner> {
        Some(self.study.into())
    }

    fn read_ahead(&self) -> usize {
        caption_pages::READ_AHEAD
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let asked = OfCaptions::Guess(self.study);
        let page = caption_pages::next(conn, self.source, asked, model, cursor, limit).await?;
        let Some(captions) = page else {
            return Ok(None);
        };
        let images = captions
            .iter()
            .map(|caption| caption.image_id)
            .collect_vec();
        let groups = lookalikes::of_images(
            conn,
            Grouping {
                study: self.study,
                among: self.among,
            },
            &images,
        )
        .await?;
        let question = |caption: unanswered::Caption| {
            // Each caption has an order of its own, which is the same whenever it is asked about.
            let members = groups[&caption.image_id].iter();
            let members = members
                .sorted_by_key(|member| xxh3_64(format!("{} {}", caption.id, member.id).as_bytes()))
                .collect_vec();
            Question {
                name: format!("a caption of {}", caption.image),
                prompt: prompts::for_guesser(&caption.text, self.among),
                topic: Topic::Guess(AskedGuess {
                    study: self.study,
                    caption: caption.id,
                    among: self.among,
                    right_place: members
                        .iter()
                        .take_while(|member| member.id != caption.image_id)
                        .count(),
                    chosen_place: None,
                }),
                photos: members
                    .iter()
                    .map(|member| member.photo.digest.clone())
                    .collect(),
            }
        };
        Ok(Some(captions.into_iter().map(question).collect()))
    }

    /// Drops the requests whose captions have been erased since they were sent, because their prompts quote them.
    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        if studies::lock(tx, self.study).await?.settings.among != self.among {
            return Err(Error::conflict("the study’s number of photos has changed"));
        }
        for mut answer in std::mem::take(&mut replies.answers) {
            if let Topic::Guess(guess) = &mut answer.request.topic
                && queue::caption(tx, self.source, guess.caption)
                    .await?
                    .is_some()
            {
                (answer.request.outcome, guess.chosen_place) = read(self.among, &answer.completion);
                replies.answers.push(answer);
            }
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("answer")).with_warnings(tally.warnings())
    }
}
