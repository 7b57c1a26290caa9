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
    /// Each item is paired with its priority. The heap's top is the first to be dropped.
    items: BinaryHeap<(u64, T)>,
}

impl<T: Ord> Reservoir<T> {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            items: BinaryHeap::new(),
        }
    }

    /// Keeps the item if its priority is among the lowest. `item` is called only if it may be kept.
    pub fn offer(&mut self, priority: u64, item: impl FnOnce() -> T) {
        let has_room = self.items.len() < self.size;
        if has_room
            || self
                .items
                .peek()
                .is_some_and(|(highest, _)| priority <= *highest)
        {
            self.items.push((priority, item()));
            if self.items.len() > self.size {
                self.items.pop();
            }
        }
    }

    /// Adds the other's items. The smaller of the two sizes holds, since a larger sample would have
    /// too few of that part's items.
    pub fn merge(&mut self, other: Self) {
        self.size = self.size.min(other.size);
        while self.items.len() > self.size {
            self.items.pop();
        }
        for (priority, item) in other.items {
            self.offer(priority, || item);
        }
    }

    /// Returns the items in random order, so that any first part is a uniform sample too.
    pub fn items(&self) -> Vec<&T> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_unstable();
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// Lets `edit` change the items of several reservoirs in one call, and returns its result.
    pub fn edit_items<R>(mut reservoirs: Vec<&mut Self>, edit: impl FnOnce(Vec<&mut T>) -> R) -> R {
        // A heap lends out no mutable items, so they are taken out and put back.
        let mut lists: Vec<_> = reservoirs
            .iter_mut()
            .map(|reservoir| std::mem::take(&mut reservoir.items).into_sorted_vec())
            .collect();
        let result = edit(lists.iter_mut().flatten().map(|(_, item)| item).collect());
        for (reservoir, items) in reservoirs.into_iter().zip(lists) {
            reservoir.items = items.into();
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
