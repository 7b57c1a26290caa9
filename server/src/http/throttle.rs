//! Rate limits by key. A turn can be given back, so that only failed sign-ins count.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tacit_domain::Timestamp;

const MINUTE: Duration = Duration::from_mins(1);

/// Allows a minute's turns at once, and wins them back evenly over a minute.
pub(super) struct Throttle<K> {
    cost: Duration,
    /// When each key will have all its turns again.
    rested_at: Mutex<HashMap<K, Timestamp>>,
}

impl<K: Eq + Hash> Throttle<K> {
    pub fn per_minute(turns: NonZero<u32>) -> Self {
        Self {
            cost: MINUTE / turns.get(),
            rested_at: Mutex::default(),
        }
    }

    pub fn take(&self, key: K, now: Timestamp) -> bool {
        let mut keys = self
            .rested_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if keys.len() == keys.capacity() {
            keys.retain(|_, rested_at| *rested_at > now);
        }
        let rested_at = keys.entry(key).or_insert(now);
        let next = now.max(*rested_at) + self.cost;
        let is_allowed = next <= now + MINUTE;
        if is_allowed {
            *rested_at = next;
        }
        is_allowed
    }

    pub fn give_back(&self, key: &K) {
        if let Some(rested_at) = self
            .rested_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_mut(key)
        {
            *rested_at -= self.cost;
        }
    }
}
