//! Reads stored replies again once the rules for reading them have changed.
//!
//! Each row says by which rules it was read, so if this is interrupted, the next start goes on.

use tacit_clients::models::Completion;
use tacit_domain::benchmarks::GivenAnswer;
use tacit_domain::models::{Outcome, Said};
use tacit_domain::words::plural;
use tacit_store::Tx;
use tacit_store::benchmarks::answers;
use tacit_store::models::rereading::{self, AskedItem, ReadRequest};

use super::judging;
use crate::{Actor, Core, Result, changes};

const REQUESTS_PER_STEP: usize = 500;

pub(crate) async fn read_replies_again(core: &Core) -> Result<()> {
    let mut changed = 0;
    while !rereading::outdated(&mut core.db.read().await?, 1)
        .await?
        .is_empty()
    {
        let mut tx = core.db.write().await?;
        for mut request in rereading::outdated(&mut tx, REQUESTS_PER_STEP).await? {
            changed += usize::from(read_request(&mut tx, &mut request).await?);
            rereading::save(&mut tx, &request).await?;
        }
        tx.commit().await?;
    }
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

/// Tells whether the request's answer or prediction has changed.
async fn read_request(tx: &mut Tx, request: &mut ReadRequest) -> Result<bool> {
    // An error has no completion, and nor has a reply that a purge has emptied.
    let Some(completion) = Completion::of_stored(&request.raw_reply, &request.settings) else {
        return Ok(false);
    };
    request.usage = completion.usage;
    if let Some(caption) = &request.caption {
        // A caption may have labels and be in a paper, so it is marked and never rewritten.
        let is_clean = Said::in_reply(caption).is_ok_and(|said| said.text == *caption);
        request.has_misread_caption = !is_clean || completion.ending != Outcome::Whole;
        return Ok(false);
    }
    if request.was_repeated {
        return Ok(false);
    }
    if let Some(AskedItem {
        set,
        position,
        options,
        shown,
    }) = &request.item
    {
        let given = GivenAnswer::of_reply_to(
            *position,
            options,
            shown,
            &completion.content,
            completion.ending,
        );
        request.outcome = given.outcome;
        return Ok(answers::set_reading(tx, *set, &given).await?);
    }
    let earlier = request.prediction;
    if request.hit.is_some() {
        (request.outcome, request.prediction) = judging::read(&completion);
    }
    Ok(request.prediction != earlier)
}
