//! An edit as a difference, word by word.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Kept(String),
    Removed(String),
    Added(String),
}

pub fn between(old: &str, new: &str) -> Vec<Part> {
    let [old, new]: [Vec<_>; 2] = [old, new].map(|text| text.split_whitespace().collect());
    let part = |(tag, words): (ChangeTag, &[&str])| match tag {
        ChangeTag::Equal => Part::Kept(words.join(" ")),
        ChangeTag::Delete => Part::Removed(words.join(" ")),
        ChangeTag::Insert => Part::Added(words.join(" ")),
    };
    let changes = capture_diff_slices(Algorithm::Myers, &old, &new);
    let slices = changes
        .iter()
        .flat_map(|change| change.iter_slices(&old[..], &new[..]));
    slices.map(part).collect()
}

/// Tells whether the edit keeps at most half of the old words. It then says something else, and does not mend.
pub fn is_rewrite(old: &str, new: &str) -> bool {
    let kept_words = |part: &Part| match part {
        Part::Kept(text) => crate::words::count_words(text),
        Part::Removed(_) | Part::Added(_) => 0,
    };
    let kept: usize = between(old, new).iter().map(kept_words).sum();
    2 * kept <= crate::words::count_words(old)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_mended_word_is_no_rewrite() {
        assert!(!is_rewrite(
            "Two dgos run on a beach",
            "Two dogs run on a beach"
        ));
        assert!(is_rewrite(
            "Two dogs run on a beach",
            "A cat sleeps on a sofa"
        ));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_give_both_texts_back(old in "[abc]( [abc]){0,12}", new in "[abc]( [abc]){0,12}") {
            let (mut before, mut after) = (Vec::new(), Vec::new());
            for part in between(&old, &new) {
                match part {
                    Part::Kept(text) => {
                        before.push(text.clone());
                        after.push(text);
                    }
                    Part::Removed(text) => before.push(text),
                    Part::Added(text) => after.push(text),
                }
            }
            prop_assert_eq!((before.join(" "), after.join(" ")), (old, new));
        }
    }
}
