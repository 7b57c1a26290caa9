//! A person who answers a benchmark, and their answer.

use crate::id::AuthorId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Person {
    /// Someone who answered in the console, by their account's name.
    Staff(String),
    Worker(AuthorId),
}

#[derive(Clone, Debug)]
pub struct PersonAnswer {
    pub person: Person,
    pub item: usize,
    pub choice: usize,
}
