//! The arithmetic of a fine-tuning mix: how many targeted examples bring a general sample to a share.

use crate::parse::Invalid;
use crate::results::percent;
use crate::stats::real;
use crate::words::grouped;

/// Returns how many targeted examples, all hits, must take the place of the last general ones for
/// `wanted` examples to be hits. `general` says of each general example whether it is a hit, since
/// those count too, as in the paper.
pub fn targeted_needed(
    general: &[bool],
    wanted: usize,
    available: usize,
) -> Result<usize, Invalid> {
    let share = |hits: usize| percent(real(hits) / real(general.len()));
    let mut hits = general.iter().filter(|&&is_hit| is_hit).count();
    if hits > wanted {
        return Err(Invalid(format!(
            "the share cannot be reached: the general source alone has {}%",
            share(hits)
        )));
    }
    let mut targeted = 0;
    for &is_hit in general.iter().rev().take(available) {
        if hits == wanted {
            break;
        }
        targeted += 1;
        if !is_hit {
            hits += 1;
        }
    }
    if hits < wanted {
        let available = grouped(available);
        let most = share(hits);
        return Err(Invalid(format!(
            "the share cannot be reached: with all {available} targeted hits it is {most}%"
        )));
    }
    Ok(targeted)
}

/// Takes from each list in turn, so that any first part is as even as the lists allow.
pub fn in_turns<T: Copy>(lists: &[Vec<T>]) -> Vec<T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest)
        .flat_map(|index| {
            lists
                .iter()
                .filter_map(move |list| list.get(index).copied())
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_share_is_met_exactly_or_cannot_be(general in prop::collection::vec(any::<bool>(), 1..20), wanted in 0..20usize, available in 0..20usize) {
            let hits = |targeted: usize| targeted + general[..general.len() - targeted].iter().filter(|&&is_hit| is_hit).count();
            let fewest = (0..=available.min(general.len())).find(|&targeted| hits(targeted) == wanted);
            prop_assert_eq!(targeted_needed(&general, wanted, available).ok(), fewest);
        }
    }
}
