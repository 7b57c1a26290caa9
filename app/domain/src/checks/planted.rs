//! Planted items, which pair a photo with another photo's caption, and how many a page has.

use super::check::CheckVerdict;
use super::difference;
use crate::study::Settings;
use crate::tasks::Task;

/// With more, a checker who calls everything wrong would be right most of the time.
pub const MAX_PERCENT: usize = 50;

/// How a full page of a check is made up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageSize {
    pub real: usize,
    pub planted: usize,
}

impl PageSize {
    pub fn of(settings: &Settings) -> Self {
        let percent = if settings.task == Task::Check {
            settings.planted_percent
        } else {
            0
        };
        Self::new(settings.items_per_worker, percent)
    }

    fn new(items: usize, percent: usize) -> Self {
        let planted = ((items * percent + 50) / 100).min(items - 1);
        Self {
            real: items - planted,
            planted,
        }
    }

    /// Returns how many items are planted on a page that has this many real ones.
    pub fn planted_beside(self, real: usize) -> usize {
        (self.planted * real).div_ceil(self.real)
    }

    /// Returns how many further groups the `waiting` captions make. A page is paid in full however short it is,
    /// so while more captions are coming, less than half of one waits for them. The first page never waits.
    pub fn groups_for(self, waiting: usize, expects_more: bool, is_first: bool) -> usize {
        if expects_more && !(is_first && waiting < self.real) {
            (waiting + self.real / 2) / self.real
        } else {
            waiting.div_ceil(self.real)
        }
    }
}

/// Tells whether a checker has noticed that the `shown` caption is another photo's.
pub fn is_caught(verdict: CheckVerdict, shown: &str, returned: &str) -> bool {
    match verdict {
        CheckVerdict::Right => false,
        CheckVerdict::Edited => difference::is_rewrite(shown, returned),
        CheckVerdict::Wrong => true,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_few_captions_wait_for_more_unless_they_are_the_first() {
        let size = PageSize::new(10, 10);
        assert_eq!((size.real, size.planted), (9, 1));
        assert_eq!(size.groups_for(10, true, true), 1);
        assert_eq!(size.groups_for(10, false, true), 2);
        assert_eq!(size.groups_for(2, true, true), 1);
        assert_eq!(size.groups_for(2, true, false), 0);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_page_is_longer_than_the_setting_or_wholly_planted(
            items in 1..=100usize, percent in 0..=MAX_PERCENT, share in 1..=100usize,
        ) {
            let size = PageSize::new(items, percent);
            let real = (size.real * share).div_ceil(100);
            prop_assert!(real > 0 && real + size.planted_beside(real) <= items);
            prop_assert_eq!(size.planted > 0, size.planted_beside(real) > 0);
        }
    }
}
