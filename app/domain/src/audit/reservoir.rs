//! A uniform sample of a stream: the items with the lowest of random priorities.
//!
//! An item's priority depends on the item alone. So the sample is the same in any order and on any
//! number of threads, and the samples of parts merge into the sample of the whole.

use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: Deserialize<'de> + Ord"))]
pub struct Reservoir<T> {
    size: usize,
    items: BinaryHeap<(u64, T)>,
}

impl<T: Ord> Reservoir<T> {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            items: BinaryHeap::new(),
        }
    }

    /// `item` is made only if it may be kept.
    pub fn offer(&mut self, priority: u64, item: impl FnOnce() -> T) {
        if self.items.len() < self.size
            || self
                .items
                .peek()
                .is_some_and(|(worst, _)| priority <= *worst)
        {
            self.items.push((priority, item()));
            if self.items.len() > self.size {
                self.items.pop();
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (priority, item) in other.items {
            self.offer(priority, || item);
        }
    }

    /// In random order, so that any first part is a uniform sample too.
    pub fn items(&self) -> Vec<&T> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_unstable();
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// Hands over the items of several reservoirs at once.
    pub fn change<R>(reservoirs: Vec<&mut Self>, change: impl FnOnce(Vec<&mut T>) -> R) -> R {
        let mut taken: Vec<_> = reservoirs
            .into_iter()
            .map(|own| (std::mem::take(&mut own.items).into_sorted_vec(), own))
            .collect();
        let result = change(
            taken
                .iter_mut()
                .flat_map(|(items, _)| items)
                .map(|(_, item)| item)
                .collect(),
        );
        for (items, own) in taken {
            own.items = items.into();
        }
        result
    }
}

impl<T: Ord> PartialEq for Reservoir<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items() == other.items()
    }
}

impl<T: Ord> Eq for Reservoir<T> {}
