//! Replies as models write them.

use itertools::Itertools;
use proptest::prelude::*;

use crate::benchmarks::options::tests::options;
use crate::benchmarks::{GivenAnswer, Options};
use crate::models::Outcome;

fn places() -> Options {
    options(&[
        "A cat under a armchair",
        "A cat on a armchair",
        "A cat to the left of a armchair",
        "A cat to the right of a armchair",
    ])
}

fn counts() -> Options {
    Options::new(&(2..=10).map(|count| format!("{count} hats")).collect_vec()).unwrap()
}

#[test]
fn a_letter_or_an_options_text_is_read() {
    for (reply, choice) in [
        (" C", 2),
        ("b", 1),
        ("(d)", 3),
        ("**B**", 1),
        ("A.", 0),
        ("Answer: D.", 3),
        ("The answer is (A).", 0),
        ("Option A seems best", 0),
        ("A is right", 0),
        (" (C) A cat to the", 2),
        ("(B) A cat on a armchair", 1),
        ("A cat to the right of an armchair.", 3),
        ("Left.", 2),
        ("No, B", 1),
        ("Caption B describes the image well.", 1),
        ("Option B shows the scene.", 1),
        ("B is what I see.", 1),
        ("It is hard to tell, but B shows the scene.", 1),
        (
            "Answer: B\n\nThe cat is actually under the box, not on it as (A) says.",
            1,
        ),
        ("Answer: B (A is wrong)", 1),
        ("Answer: B. But wait, the answer is C.", 2),
        ("I choose A here", 0),
        ("The answer is A as the cat is below, unlike B.", 0),
        ("Answer: A (not B)", 0),
        ("It is not A, but C.", 2),
        ("B because the cat is not under it", 1),
        ("B fits better than D", 1),
        ("答案是B", 1),
        ("<thinking>Maybe A.</thinking>D", 3),
        ("B. A cat on a armchair\n\nOptions A, C and D are wrong.", 1),
        ("**B**\n\nIt is on top, and (A) would need it below.", 1),
        ("Answer: B. Wait, no. The answer is C.", 2),
        ("A cat sits on top, so B.", 1),
        ("<think>A, or else B.</think> C", 2),
        ("It is not A, and B is wrong too.\n**Answer:** D", 3),
        ("I'd say C, since a cat sits there.", 2),
        (
            "The best caption is (B). Caption (A) describes a different scene.",
            1,
        ),
        (
            "The best caption is (B). The second best caption is (A).",
            1,
        ),
        (
            "The best caption is (B), since (A) describes another scene.",
            1,
        ),
        ("A close look shows that it is (B).", 1),
        (r#"{"answer":"A"}"#, 0),
        (
            "{\n  \"answer\": \"C\",\n  \"reason\": \"B is close\"\n}",
            2,
        ),
        ("[THINK]Maybe the answer is A.[/THINK]C", 2),
        ("(A) and (B) are close. <|begin_of_box|>D<|end_of_box|>", 3),
    ] {
        assert_eq!(places().read_reply(reply), Some(choice), "{reply}");
    }
}

#[test]
fn an_article_a_denial_or_two_choices_are_unreadable() {
    for reply in [
        "",
        "A cat is asleep.",
        "Caption: A cat asleep",
        "It fits well.",
        "A or B",
        "B, C",
        "E",
        "Not B",
        "It isn't (C)",
        "(A) A cat on a armchair",
        "This is not a cat on a armchair",
        "A C-clamp",
        "Neither A nor B",
        "A seems best, though B is close",
        "A wins, though B is close",
        "Not option B",
        "It is not caption (B).",
        "B is incorrect.",
        "It can't be B.",
        "Option A is wrong; the cat is on top.",
        "I can rule out C.",
        "I don't see a cat on a armchair.",
        "A, B and C are wrong.",
        "A and C are not right",
        "It is not A, or B",
        "A. Incorrect.",
        "B doesn't fit",
        "The answer is B. Another possible answer is C.",
        "Answer: B\nWait, actually it's C.",
        "(A) A cat under a armchair\n(B) A cat on a armchair",
        "<think>B",
        "<answer>A</answer> <answer>B</answer>",
        "\\boxed{A} or \\boxed{B}",
        "The best caption is not (B).",
        "A beats (B)",
        "(A) describes a different scene.",
        "(A) is unlikely.",
        "Option A says that it is below, but it is on top.",
        "Although (A) shows a cat, the place differs.",
        "Answer: B (or C)",
        "Answer: B (C is also possible)",
        "Answer: B (it is on top), C (it is beside it)",
        "Answer: B\nOh wait, it's C.",
        "The worst caption is (A).",
        "the",
        "A \"cat\" sleeps",
    ] {
        assert_eq!(places().read_reply(reply), None, "{reply}");
    }
    let negated = options(&["a hill that is NOT flat", "a hill that is NOT green"]);
    assert_eq!(negated.read_reply("Flat."), None);
    assert_eq!(negated.read_reply("(B) The hill is not green."), Some(1));
    assert_eq!(
        negated.read_cut_off_reply("(B) a hill that is NOT"),
        Some(1)
    );
    assert_eq!(negated.read_reply("A hill that is not flat."), Some(0));
}

#[test]
fn an_option_within_a_longer_one_does_not_rival_it() {
    let nested = options(&["a dog", "a dog on a bed"]);
    assert_eq!(nested.read_reply("A dog on a bed."), Some(1));
    assert_eq!(nested.read_reply("A dog."), Some(0));
}

#[test]
fn a_letter_is_not_taken_for_an_options_text() {
    let points = options(&["B", "A", "D", "C"]);
    let languages = options(&["C", "Java", "Python", "Rust"]);
    let dialects = options(&["C++", "Java", "Python"]);
    for (offered, reply, choice) in [
        (&points, r#"{"answer":"A"}"#, Some(0)),
        (&points, "Answer: D", Some(3)),
        (&points, "B", Some(1)),
        (&points, "(A) B", Some(0)),
        (&points, "I choose option C.", Some(2)),
        (&points, "The highest point is C.", None),
        (&languages, r#"{"answer":"C"}"#, Some(2)),
        (&languages, "(C) Python", Some(2)),
        (&languages, "A. C", Some(0)),
        (&languages, "It is Rust.", Some(3)),
        (&languages, "It is written in C.", None),
        (&dialects, "C++", Some(0)),
    ] {
        assert_eq!(offered.read_reply(reply), choice, "{reply}");
    }
}

#[test]
fn a_reply_that_declines_is_refused_unless_it_goes_on_to_choose() {
    let (places, few, verdicts) = (
        places(),
        options(&["1 hat", "2 hats"]),
        options(&["Yes", "No"]),
    );
    for (offered, reply, choice) in [
        (
            &places,
            "I can't see the image clearly, so I'll guess C.",
            Some(2),
        ),
        (
            &places,
            "I can't provide a definitive answer. (A) seems most likely.",
            Some(0),
        ),
        (&places, "I can't answer whether it is A or B.", None),
        (
            &few,
            "I can't see the image clearly, so I'll guess 2.",
            Some(1),
        ),
        (
            &few,
            "I don't see an image attached. Please upload one.",
            None,
        ),
        (&verdicts, "I can't see the image well. No.", Some(1)),
        (
            &verdicts,
            "I can't answer that. No image was provided.",
            None,
        ),
    ] {
        let given = GivenAnswer::of_reply(0, offered, reply, Outcome::Whole);
        let outcome = choice.map_or(Outcome::Refused, |_| Outcome::Whole);
        assert_eq!(
            (given.answer.choice, given.outcome),
            (choice, outcome),
            "{reply}"
        );
    }
}

#[test]
fn closed_structured_output_is_read_though_blank_lines_ran_to_the_limit() {
    assert_eq!(
        places().read_cut_off_reply("{\"answer\": \"B\"}\n\n \n"),
        Some(1)
    );
    assert_eq!(
        counts().read_cut_off_reply("{\"answer\": \"10\"}\n\n"),
        Some(8)
    );
    assert_eq!(counts().read_cut_off_reply("{\"answer\": 2"), None);
}

#[test]
fn a_count_is_the_replys_only_number() {
    for (reply, choice) in [
        (" 10.", Some(8)),
        ("There are Six hats, each one red.", Some(4)),
        ("4 (four)", Some(2)),
        ("2 on the left and 3 on the right. Answer: 5", Some(3)),
        ("5.0", Some(3)),
        ("Answer: 6\n\nTwo of them are actually stools.", Some(4)),
        ("Answer: 4\nThe 2 people wait beside them.", Some(2)),
        ("Answer: 6 (3 on each side)", Some(4)),
        ("Answer: 6 (or perhaps 7)", None),
        ("Answer: 6\nActually, there are 7.", None),
        ("4\n\nThere are 2 rows of 2", Some(2)),
        ("<answer>3</answer>", Some(1)),
        (r#"{"answer": "10"}"#, Some(8)),
        (
            "There are 2 on the left and 2 on the right, so \\boxed{4}",
            Some(2),
        ),
        ("There are 6 hats around one table.", Some(4)),
        ("6 red hats in 2 rows", Some(4)),
        ("3 on the left and 3 on the right", None),
        ("3 hats on each side", None),
        ("3 on the left. 3 on the right.", None),
        ("3 hats on the left, and some more behind", None),
        ("2 rows of hats", None),
        ("I see 3 hats. Therefore, the number of hats is 3.", Some(1)),
        ("There are 3 hats. All three are red.", Some(1)),
        ("2 rows of 3 hats", None),
        ("2 cats in 3 hats", None),
        ("5 pairs of hats", None),
        ("B", None),
        ("I cannot tell", None),
        ("thirty-two", None),
        ("A dozen hats in 3 rows", None),
        ("There is one hat and 2 caps", None),
        ("10+", None),
        (">10", None),
        ("10 or more", None),
        ("3.3", None),
        ("-3", None),
        ("11", None),
        ("4 or 5", None),
        ("2.5", None),
        ("more than 10", None),
        ("two dozen", None),
        ("A few hats", None),
    ] {
        assert_eq!(counts().read_reply(reply), choice, "{reply}");
    }
}

#[test]
fn a_word_of_the_options_is_no_number() {
    let socks = options(&["4 pairs of socks", "5 pairs of socks"]);
    assert_eq!(socks.read_reply("5 pairs of socks"), Some(1));
}

#[test]
fn options_that_are_verdicts_are_read_by_their_text() {
    let verdicts = options(&["False", "True"]);
    for (reply, choice) in [
        ("Answer: false", Some(0)),
        ("True.", Some(1)),
        ("The caption is not entirely true.", None),
    ] {
        assert_eq!(verdicts.read_reply(reply), choice, "{reply}");
    }
}

#[test]
fn a_cut_off_reply_must_have_begun_with_its_letter() {
    assert_eq!(places().read_cut_off_reply(" (B) A cat on"), Some(1));
    assert_eq!(
        places().read_cut_off_reply("B\n\nThe cat has not yet"),
        Some(1)
    );
    for reply in [
        "A",
        "(A) is wrong because the",
        "Let me look at (B) first",
        "(A) is wrong. (B) is",
        "<think>(B)",
    ] {
        assert_eq!(places().read_cut_off_reply(reply), None, "{reply}");
    }
    assert_eq!(
        counts().read_cut_off_reply("I see 3 on the left, and"),
        None
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_sentence_that_begins_with_the_article_is_never_option_a(rest in "[k-z]{3,8}( [k-z]{3,8}){1,4}") {
        prop_assert_eq!(places().read_reply(&format!("A {rest}.")), None);
    }

    #[test]
    fn any_text_is_unreadable_or_one_of_the_options(reply in "(\\PC|answer: |[ A-E().1-9]){0,30}") {
        prop_assert!(places().read_reply(&reply).is_none_or(|choice| choice < 4));
        prop_assert!(counts().read_cut_off_reply(&reply).is_none_or(|choice| choice < 9));
    }
}
