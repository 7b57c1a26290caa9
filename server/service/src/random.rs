//! The one source of randomness.

use std::sync::{Arc, Mutex, PoisonError};

use rand::rngs::{StdRng, SysRng};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tacit_domain::prolific::CompletionCode;
use uuid::Uuid;

/// A cryptographic generator, since workers' addresses come from it.
#[derive(Clone)]
pub struct Random(Arc<Mutex<StdRng>>);

impl Random {
    pub fn system() -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(StdRng::try_from_rng(
            &mut SysRng,
        )?))))
    }

    /// Makes a predictable generator, which is only for tests.
    pub fn seeded(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(StdRng::seed_from_u64(seed))))
    }

    /// Lends the generator to `draw`.
    pub fn with<T>(&self, draw: impl FnOnce(&mut StdRng) -> T) -> T {
        draw(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Draws the secret of a worker's address or a link.
    pub fn token(&self) -> Uuid {
        uuid::Builder::from_random_bytes(self.with(RngExt::random)).into_uuid()
    }

    /// Draws `length` characters from the alphabet.
    pub fn text(&self, alphabet: &[u8], length: usize) -> String {
        self.with(|rng| {
            (0..length)
                .filter_map(|_| alphabet.choose(rng).copied().map(char::from))
                .collect()
        })
    }

    /// Draws a password without the characters that are easily misread.
    pub fn password(&self) -> String {
        self.text(b"abcdefghjkmnpqrstuvwxyz23456789", 16)
    }

    pub fn completion_code(&self) -> CompletionCode {
        let code = format!("C{}", self.text(b"ABCDEFGHJKMNPQRSTUVWXYZ23456789", 7));
        code.parse().expect("letters and digits make a code")
    }
}
