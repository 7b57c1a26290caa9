//! Decides whether a failure lies with one input or with the whole endpoint, and how long to wait.
//!
//! The same status can mean either, so the client asks about a drawn picture. If the endpoint answers
//! that, the input is counted as failed and the run goes on. If it does not, the run must stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::StatusCode;
use tacit_domain::models::prompts::{self, Prompt};
use tacit_domain::words::plural;
use tokio::time::Instant;

use super::{Client, Exchange, Failure, Unanswered};
use crate::retry::{Policy, Transient};

/// The pauses add up to four minutes, because a local server may answer 503 while it loads.
const RETRIES: Policy = Policy {
    attempts: 9,
    first_pause: Duration::from_secs(1),
    longest_pause: Duration::from_mins(15),
    deadline: Duration::from_hours(1),
};

/// A 500 is no request to wait. An endpoint that gives it for everything gets this many attempts,
/// over half a minute, or the fewer if it has yet to give any reply.
const ATTEMPTS_AFTER_500: usize = 6;
const ATTEMPTS_AFTER_500_AT_START: usize = 3;

/// A wait before a further attempt.
pub(super) struct Pause {
    until: Instant,
    in_words: String,
}

/// What the attempts at one request have shown.
#[derive(Default)]
struct Attempts {
    /// Those that failed in a way that the input could have caused.
    failed: AtomicUsize,
    has_endpoint_worked_since: AtomicBool,
}

impl Client {
    /// Shows the model some photos and a prompt, and tries again after a failure that may pass. It fails
    /// only if the endpoint would fail for any input.
    pub async fn ask(&self, prompt: &Prompt, jpegs: &[&[u8]]) -> Result<Exchange, Failure> {
        let attempts = Attempts::default();
        let attempt = || async {
            match self.exchange(prompt, jpegs).await {
                Ok(exchange) => Ok(Ok(exchange)),
                Err(unanswered) => self.settle(*unanswered, &attempts).await,
            }
        };
        let note_pause = |failure: &Failure, length| self.note_pause(failure, length);
        RETRIES.run_and_tell(attempt, note_pause).await?
    }

    /// Says what the client is waiting for, if it is.
    pub fn pause(&self) -> Option<String> {
        let pause = self.pause.borrow();
        let current = pause.as_ref().filter(|pause| Instant::now() < pause.until);
        current.map(|pause| pause.in_words.clone())
    }

    /// Returns what comes of the request, or as its error a failure that is worth another attempt.
    async fn settle(
        &self,
        Unanswered { failure, exchange }: Unanswered,
        attempts: &Attempts,
    ) -> Result<Result<Exchange, Failure>, Failure> {
        if !failure.may_be_about_input() {
            return Err(failure);
        }
        let has_replied = self.has_replied.load(Ordering::Relaxed);
        let names_input = match failure {
            Failure::Filtered(_) => true,
            Failure::BadRequest(_) => has_replied && exchange.raw_reply.contains("image"),
            _ => false,
        };
        // The endpoint may just have recovered, so the input must fail once more after it has worked.
        if names_input || attempts.has_endpoint_worked_since.load(Ordering::Relaxed) {
            return Ok(Ok(exchange));
        }
        let failed = attempts.failed.fetch_add(1, Ordering::Relaxed) + 1;
        if failure.is_transient() && failed == 1 {
            return Err(failure);
        }

        let allowed = if has_replied {
            ATTEMPTS_AFTER_500
        } else {
            ATTEMPTS_AFTER_500_AT_START
        };
        match self.ask_about_drawing().await {
            Ok(_) if failure.is_transient() => {
                attempts
                    .has_endpoint_worked_since
                    .store(true, Ordering::Relaxed);
                Err(failure)
            }
            Ok(_) => Ok(Ok(exchange)),
            Err(
                lasting @ Failure::Busy {
                    status: StatusCode::INTERNAL_SERVER_ERROR,
                    ..
                },
            ) if failed >= allowed => Ok(Err(lasting)),
            Err(of_endpoint) => Err(of_endpoint),
        }
    }

    /// Has the model describe a drawn picture, once.
    pub async fn ask_about_drawing(&self) -> Result<Exchange, Failure> {
        let prompt = Prompt::for_free_text(prompts::FOR_CHECK);
        let asked = self.exchange(&prompt, &[&self.drawing]).await;
        asked.map_err(|unanswered| unanswered.failure)
    }

    fn note_pause(&self, failure: &Failure, length: Duration) {
        // Of the requests that wait together, the one that waits longest is shown.
        let until = Instant::now() + length;
        let is_longer = |shown: &Pause| until > shown.until + RETRIES.first_pause / 2;
        if self.pause.borrow().as_ref().is_none_or(is_longer) {
            let seconds = plural(length.as_secs().try_into().unwrap_or(usize::MAX), "second");
            let in_words = format!("Waiting {seconds} to try again, since {failure}");
            self.pause.send_replace(Some(Pause { until, in_words }));
        }
    }
}
