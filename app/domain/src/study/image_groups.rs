//! How a study's images are divided into the groups that become its batches.

/// A study's images, divided in order into the groups that every condition shares.
///
/// Everyone is paid the same, so where the images do not divide evenly the groups differ by one
/// image at most: 105 images at 10 a worker make groups of 9 and 10, never one of 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageGroups {
    pub images: usize,
    pub groups: usize,
}

impl ImageGroups {
    pub fn new(images: usize, images_per_worker: usize) -> Self {
        Self {
            images,
            groups: images.div_ceil(images_per_worker),
        }
    }

    /// Returns the index of the group that holds the image with this index.
    pub fn group_of(self, image_index: usize) -> usize {
        image_index * self.groups / self.images
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn groups_are_even_and_never_too_large(images in 1..500usize, per_worker in 1..40usize) {
            let division = ImageGroups::new(images, per_worker);
            let mut sizes = vec![0usize; division.groups];
            for index in 0..images {
                sizes[division.group_of(index)] += 1;
            }
            let min = *sizes.iter().min().unwrap();
            let max = *sizes.iter().max().unwrap();
            prop_assert!(min >= 1 && max <= per_worker && max - min <= 1, "{sizes:?}");
        }
    }
}
