//! Tries a call to an outside service again after a failure that may pass. Use it only for calls
//! that do no harm when they are repeated.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use chrono::DateTime;
use reqwest::StatusCode;
use reqwest::header::{DATE, HeaderMap, RETRY_AFTER};
use tokio::time::Instant;

/// How often and for how long a call is tried.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// The first attempt is one of these.
    pub attempts: usize,
    /// The pause doubles after each failure.
    pub first_pause: Duration,
    /// No pause is longer than this, whatever the service asks for.
    pub longest_pause: Duration,
    /// No attempt begins once this long has passed since the first one began.
    pub deadline: Duration,
}

/// A failure that can say whether another attempt is worth making.
pub trait Transient {
    fn is_transient(&self) -> bool;

    /// Returns the pause that the service asked for, or zero.
    fn retry_after(&self) -> Duration;
}

impl Policy {
    /// Makes the call until it succeeds, fails for good, or runs out of attempts or time. Returns
    /// the last result.
    pub async fn run<T, E: Transient, F: Future<Output = Result<T, E>>>(
        self,
        call: impl FnMut() -> F,
    ) -> Result<T, E> {
        self.run_and_tell(call, |_, _| {}).await
    }

    /// Does as [`Self::run`], and tells of each pause as it begins.
    pub async fn run_and_tell<T, E: Transient, F: Future<Output = Result<T, E>>>(
        self,
        call: impl FnMut() -> F,
        tell: impl FnMut(&E, Duration),
    ) -> Result<T, E> {
        let started = Instant::now();
        let pauses = ExponentialBuilder::new()
            .with_min_delay(self.first_pause)
            .with_max_delay(self.longest_pause)
            .with_max_times(self.attempts.saturating_sub(1));
        call.retry(pauses)
            .when(E::is_transient)
            .adjust(|failure, pause| {
                let pause = pause?.max(failure.retry_after()).min(self.longest_pause);
                (started.elapsed() + pause < self.deadline).then_some(pause)
            })
            .notify(tell)
            .await
    }
}

/// Whether a status says that the service is busy or at fault, and not that the request is wrong.
pub fn is_transient_status(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

/// Returns the pause that a `Retry-After` header asks for, or zero. A date in it is compared with the
/// answer's own, so that the two clocks need not agree.
pub fn retry_after(headers: &HeaderMap) -> Duration {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| DateTime::parse_from_rfc2822(text(name)?).ok();
    let seconds =
        text(RETRY_AFTER).and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok());
    seconds
        .or_else(|| (date(RETRY_AFTER)? - date(DATE)?).to_std().ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUICK: Policy = Policy {
        attempts: 3,
        first_pause: Duration::from_millis(1),
        longest_pause: Duration::from_mins(10),
        deadline: Duration::from_secs(30),
    };

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Failure {
        Lasting,
        Busy(Duration),
    }

    impl Transient for Failure {
        fn is_transient(&self) -> bool {
            *self != Self::Lasting
        }

        fn retry_after(&self) -> Duration {
            match self {
                Self::Lasting => Duration::ZERO,
                Self::Busy(pause) => *pause,
            }
        }
    }

    /// Counts the attempts at a call that always fails in this way.
    async fn attempts(policy: Policy, failure: Failure) -> usize {
        let mut attempts = 0;
        let call = || {
            attempts += 1;
            std::future::ready(Err::<(), _>(failure))
        };
        assert_eq!(policy.run(call).await, Err(failure));
        attempts
    }

    #[tokio::test]
    async fn only_a_transient_failure_is_tried_again() {
        assert_eq!(attempts(QUICK, Failure::Busy(Duration::ZERO)).await, 3);
        assert_eq!(attempts(QUICK, Failure::Lasting).await, 1);
    }

    #[tokio::test]
    async fn the_pause_is_what_the_service_asks_for() {
        let started = Instant::now();
        attempts(QUICK, Failure::Busy(Duration::from_millis(100))).await;
        assert!(started.elapsed() >= Duration::from_millis(200));
    }

    #[tokio::test]
    async fn a_pause_past_the_deadline_ends_the_attempts_unless_it_is_cut_short() {
        let busy = Failure::Busy(Duration::from_secs(31));
        assert_eq!(attempts(QUICK, busy).await, 1);
        let longest_pause = Duration::from_millis(1);
        assert_eq!(
            attempts(
                Policy {
                    longest_pause,
                    ..QUICK
                },
                busy
            )
            .await,
            3
        );
    }

    #[test]
    fn retry_after_is_read_in_seconds() {
        let headers = HeaderMap::from_iter([(RETRY_AFTER, 7.into())]);
        assert_eq!(retry_after(&headers), Duration::from_secs(7));
        assert_eq!(retry_after(&HeaderMap::new()), Duration::ZERO);
    }
}
