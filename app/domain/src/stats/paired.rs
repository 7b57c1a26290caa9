//! The difference between two models' accuracies on the same items.

use itertools::Itertools;
use statrs::distribution::{Binomial, Discrete};

use super::interval::{Interval, normal_quantile, t_quantile};
use super::real;

/// The items on one image, or all items together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairs {
    pub items: usize,
    /// Only the first model got this many right.
    pub only_first: usize,
    pub only_second: usize,
}

impl Pairs {
    /// Returns how many more the second model got right.
    fn gain(self) -> f64 {
        real(self.only_second) - real(self.only_first)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub total: Pairs,
    /// This is the second model's share of right answers, less the first's.
    pub share: f64,
    pub interval: Interval,
    pub p: f64,
}

/// Compares two models, given their answers image by image. Returns `None` if there are none.
pub fn difference(images: &[Pairs]) -> Option<Difference> {
    let total = Pairs {
        items: images.iter().map(|image| image.items).sum(),
        only_first: images.iter().map(|image| image.only_first).sum(),
        only_second: images.iter().map(|image| image.only_second).sum(),
    };
    (total.items > 0).then(|| Difference {
        total,
        share: total.gain() / real(total.items),
        interval: interval(images, total),
        p: sign_flip_p(images),
    })
}

/// Returns Agresti and Min's interval, with the variance taken between images. It adds half an item
/// to each of the four outcomes, so that two models that never differed still get some width.
fn interval(images: &[Pairs], total: Pairs) -> Interval {
    let size = real(total.items) + 2.0;
    let centre = total.gain() / size;
    let observed: f64 = images
        .iter()
        .map(|image| (image.gain() - centre * real(image.items)).powi(2))
        .sum();
    let added = 1.0 + 2.0 * centre * centre;
    let error = (observed + added).sqrt() / size;
    let radius = if images.len() == total.items {
        normal_quantile() * error
    } else {
        let count = real(images.len());
        t_quantile(images.len() - 1).map_or(f64::INFINITY, |quantile| {
            quantile * error * (count / (count - 1.0)).sqrt()
        })
    };
    let share = total.gain() / real(total.items);
    Interval {
        low: (centre - radius).clamp(-1.0, share),
        high: (centre + radius).clamp(share, 1.0),
    }
}

/// Returns the exact two-sided chance of so large a gain, if each image's gain were as likely to have
/// had the other sign. With one item on each image, this is the exact test of McNemar.
fn sign_flip_p(images: &[Pairs]) -> f64 {
    let lead = |first: usize, second: usize| first.saturating_sub(second);
    let for_first: usize = images
        .iter()
        .map(|image| lead(image.only_first, image.only_second))
        .sum();
    let for_second: usize = images
        .iter()
        .map(|image| lead(image.only_second, image.only_first))
        .sum();
    let smaller = for_first.min(for_second);
    let sizes = images
        .iter()
        .map(|image| image.only_first.abs_diff(image.only_second));

    // Entry `n` is the chance that the leads which fall to one model add up to `n`.
    let mut chances = vec![1.0];
    for (size, count) in sizes.filter(|&size| size > 0).counts().into_iter().sorted() {
        let binomial = Binomial::new(0.5, count as u64).expect("a half is a probability");
        let mut next = vec![0.0; smaller + 1];
        for taken in 0..=count.min(smaller / size) {
            let chance_of_taken = binomial.pmf(taken as u64);
            for (sum, chance) in next[taken * size..].iter_mut().zip(&chances) {
                *sum += chance * chance_of_taken;
            }
        }
        chances = next;
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn pairs(items: usize, only_first: usize, only_second: usize) -> Pairs {
        Pairs {
            items,
            only_first,
            only_second,
        }
    }

    fn unshared(items: usize, only_first: usize, only_second: usize) -> Difference {
        let images = [
            vec![pairs(1, 1, 0); only_first],
            vec![pairs(1, 0, 1); only_second],
            vec![pairs(1, 0, 0); items - only_first - only_second],
        ];
        difference(&images.concat()).unwrap()
    }

    #[test]
    fn without_shared_images_p_is_that_of_scipys_binomial_test() {
        // These are from `scipy.stats.binomtest(only_first, only_first + only_second).pvalue`.
        for (only_first, only_second, expected) in [
            (31, 54, 1.650_882_202_85e-2),
            (0, 7, 1.562_500_000_00e-2),
            (12, 12, 1.000_000_000_00e0),
            (9, 2, 6.542_968_750_00e-2),
            (4_900, 5_200, 2.926_506_228_02e-3),
        ] {
            let p = unshared(20_000, only_first, only_second).p;
            assert!((p / expected - 1.0).abs() < 1e-8, "{p} for {expected}");
        }
        assert!((unshared(10, 0, 0).p - 1.0).abs() < 1e-12);
    }

    #[test]
    fn without_shared_images_the_interval_is_agresti_and_mins() {
        let found = unshared(507, 31, 54);
        let radius = 1.959_964 * (86.0_f64 - 23.0 * 23.0 / 509.0).sqrt() / 509.0;
        assert!((found.share - 23.0 / 507.0).abs() < 1e-12);
        assert!((found.interval.low - (23.0 / 509.0 - radius)).abs() < 1e-7);
        assert!((found.interval.high - (23.0 / 509.0 + radius)).abs() < 1e-7);
    }

    #[test]
    fn items_that_stand_or_fall_with_their_image_do_not_give_false_findings() {
        const STUDIES: usize = 2_000;
        let mut rng = StdRng::seed_from_u64(1);
        let mut covered = 0;
        let mut significant = 0;
        for _ in 0..STUDIES {
            let image = |_| {
                let items = rng.random_range(1..=5);
                match rng.random_range(0..4) {
                    0 => pairs(items, items, 0),
                    1 => pairs(items, 0, items),
                    _ => pairs(items, 0, 0),
                }
            };
            let found = difference(&(0..40).map(image).collect_vec()).unwrap();
            covered += usize::from(found.interval.low <= 0.0 && 0.0 <= found.interval.high);
            significant += usize::from(found.p < 0.05);
        }
        assert!(covered >= STUDIES * 93 / 100, "{covered}");
        assert!(significant <= STUDIES * 6 / 100, "{significant}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn p_is_the_share_of_all_sign_flips_that_gain_as_much(
            leads in prop::collection::vec((0..4_usize, 0..4_usize), 1..9),
        ) {
            let images = leads.iter().map(|&(first, second)| pairs(6, first, second)).collect_vec();
            let observed = images.iter().map(|image| image.gain()).sum::<f64>().abs();
            let flips = images.iter().map(|image| [image.gain(), -image.gain()]).multi_cartesian_product();
            let as_large = flips.filter(|gains| gains.iter().sum::<f64>().abs() >= observed).count();
            let expected = real(as_large) / real(1 << images.len());
            prop_assert!((difference(&images).unwrap().p - expected).abs() < 1e-9);
        }
    }
}
