//! Rate limits by key. A turn can be given back, so that only failed sign-ins count.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::accounts::UserName;

const MINUTE: Duration = Duration::from_mins(1);

/// Allows a minute's turns at once, and refills them evenly over a minute.
pub(super) struct Throttle<K> {
    time_per_turn: Duration,
    /// This is when each key will have all its turns again.
    refilled_at: Mutex<HashMap<K, Timestamp>>,
}

impl<K: Eq + Hash> Throttle<K> {
    pub fn per_minute(turns: NonZero<u32>) -> Self {
        Self {
            time_per_turn: MINUTE / turns.get(),
            refilled_at: Mutex::default(),
        }
    }

    /// Uses one of the key's turns. Returns false if it has none left.
    pub fn take(&self, key: K, now: Timestamp) -> bool {
        let mut keys = self
            .refilled_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if keys.len() == keys.capacity() {
            keys.retain(|_, refilled_at| *refilled_at > now);
        }
        let refilled_at = keys.entry(key).or_insert(now);
        let next = now.max(*refilled_at) + self.time_per_turn;
        let is_allowed = next <= now + MINUTE;
        if is_allowed {
            *refilled_at = next;
        }
        is_allowed
    }

    /// Returns a turn that [`Self::take`] used.
    pub fn give_back(&self, key: &K) {
        if let Some(refilled_at) = self
            .refilled_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_mut(key)
        {
            *refilled_at -= self.time_per_turn;
        }
    }
}

/// The limits on wrong passwords. The tight one is on a name from one address, so that a stranger
/// cannot lock a colleague out by guessing at their name.
pub(super) struct SignInThrottle {
    by_address: Throttle<IpAddr>,
    by_name: Throttle<SignInAttempt>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SignInAttempt {
    pub address: IpAddr,
    /// This is `None` if what was typed cannot be a name.
    pub name: Option<UserName>,
}

impl Default for SignInThrottle {
    fn default() -> Self {
        Self {
            by_address: Throttle::per_minute(const { NonZero::new(30).unwrap() }),
            by_name: Throttle::per_minute(const { NonZero::new(6).unwrap() }),
        }
    }
}

impl SignInThrottle {
    /// Counts an attempt. Returns false if there have been too many.
    pub fn take(&self, attempt: &SignInAttempt, now: Timestamp) -> bool {
        self.by_name.take(attempt.clone(), now) && self.by_address.take(attempt.address, now)
    }

    /// Stops counting an attempt whose password was right.
    pub fn give_back(&self, attempt: &SignInAttempt) {
        self.by_name.give_back(attempt);
        self.by_address.give_back(&attempt.address);
    }
}
