//! The one source of the time.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use chrono::{SubsecRound, Utc};
use tacit_domain::Timestamp;

/// The system's clock, or a stopped one for tests.
#[derive(Clone, Debug)]
pub struct Clock(Option<Arc<Mutex<Timestamp>>>);

impl Clock {
    pub fn system() -> Self {
        Self(None)
    }

    /// Makes a clock that stands still until it is advanced.
    pub fn stopped_at(moment: Timestamp) -> Self {
        Self(Some(Arc::new(Mutex::new(moment))))
    }

    /// Returns the time in whole milliseconds, which both databases keep exactly.
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn now(&self) -> Timestamp {
        match &self.0 {
            Some(moment) => *moment.lock().unwrap_or_else(PoisonError::into_inner),
            None => Utc::now().trunc_subsecs(3),
        }
    }

    pub fn advance(&self, by: Duration) {
        let moment = self
            .0
            .as_ref()
            .expect("only a stopped clock can be advanced");
        *moment.lock().unwrap_or_else(PoisonError::into_inner) += by;
    }
}
