//! Brings stored requests up to date: it adds missing digests, and reads the replies again once the
//! rules for reading them have changed.
//!
//! Each row says by which rules it was read, so if this is interrupted, the next start goes on.

use tacit_clients::models::Completion;
use tacit_domain::benchmarks::GivenAnswer;
use tacit_domain::models::{Outcome, Said};
use tacit_domain::words::plural;
use tacit_store::Tx;
use tacit_store::benchmarks::answers;
use tacit_store::models::rereading::{self, ReadRequest};
use tacit_store::models::topic::Topic;

use super::{answering, checking, guessing, judging};
use crate::{Actor, Core, Result, changes};

const REQUESTS_PER_STEP: usize = 500;

pub(crate) async fn read_replies_again(core: &Core) -> Result<()> {
    if !rereading::is_any_outdated(&mut core.db.read().await?).await? {
        return Ok(());
    }
    add_digests(core).await?;
    let changed = read_requests(core).await? + read_files(core).await?;
    if changed == 0 {
        return Ok(());
    }
    let action = format!(
        "Read models’ stored replies again by this release’s rules, which changed {}",
        plural(changed, "reading")
    );
    let tx = core.db.write().await?;
    changes::commit(core, tx, &Actor::command_line(), None, action).await
}

async fn add_digests(core: &Core) -> Result<()> {
    loop {
        let mut tx = core.db.write().await?;
        let added = rereading::add_digests(&mut tx, REQUESTS_PER_STEP).await?;
        tx.commit().await?;
        if added < REQUESTS_PER_STEP {
            return Ok(());
        }
    }
}

/// Returns how many answers and predictions have changed.
async fn read_requests(core: &Core) -> Result<usize> {
    let mut changed = 0;
    loop {
        let mut tx = core.db.write().await?;
        let outdated = rereading::outdated(&mut tx, REQUESTS_PER_STEP).await?;
        if outdated.is_empty() {
            return Ok(changed);
        }
        for mut request in outdated {
            changed += usize::from(read_request(&mut tx, &mut request).await?);
            rereading::save(&mut tx, &request).await?;
        }
        tx.commit().await?;
    }
}

/// Does as [`read_requests`], for the replies that came in files of answers.
async fn read_files(core: &Core) -> Result<usize> {
    let mut changed = 0;
    let sets = answers::outdated_sets(&mut core.db.read().await?).await?;
    for set in sets {
        let mut tx = core.db.write().await?;
        for reply in answers::take_replies(&mut tx, set).await? {
            let given =
                GivenAnswer::of_reply(reply.item, &reply.options, &reply.text, Outcome::Whole);
            changed += usize::from(answers::set_reading(&mut tx, set, &given).await?);
        }
        tx.commit().await?;
    }
    Ok(changed)
}

/// Tells whether the request's answer or prediction has changed.
async fn read_request(tx: &mut Tx, request: &mut ReadRequest) -> Result<bool> {
    // An error has no completion, and nor has a reply that a purge has emptied.
    let Some(completion) = Completion::of_stored(&request.raw_reply, &request.settings) else {
        return Ok(false);
    };
    request.usage = completion.usage;
    match &mut request.topic {
        Topic::Photo(_) => {
            // A caption may have labels and be in a paper, so it is marked and never rewritten.
            request.has_misread_caption = request.caption.as_ref().is_some_and(|caption| {
                let is_clean = Said::in_reply(caption).is_ok_and(|said| said.text == *caption);
                !is_clean || completion.ending != Outcome::Whole
            });
            Ok(false)
        }
        Topic::Objects(_) | Topic::Suggestion(_) => Ok(false),
        _ if request.was_repeated => Ok(false),
        Topic::Hit(hit) => {
            let earlier = hit.prediction;
            (request.outcome, hit.prediction) = judging::read(&completion);
            Ok(hit.prediction != earlier)
        }
        Topic::Guess(guess) => {
            let earlier = guess.chosen_place;
            (request.outcome, guess.chosen_place) = guessing::read(guess.among, &completion);
            Ok(guess.chosen_place != earlier)
        }
        Topic::Caption(caption) => {
            let earlier = caption.verdict;
            (request.outcome, caption.verdict) = checking::read(&completion);
            Ok(caption.verdict != earlier)
        }
        Topic::Item(item) => {
            let given = answering::read(item, &completion);
            request.outcome = given.outcome;
            Ok(answers::set_reading(tx, item.set, &given).await?)
        }
    }
}
