//! Answers files.

use serde_json::json;

use super::{add_model, counts, import_places, printed_json, score};
use crate::support::{Install, assert_has};

#[tokio::test(flavor = "multi_thread")]
async fn choices_scores_and_replies_are_read_from_any_usual_layout() {
    let install = Install::new().await;
    import_places(&install, 3);
    let files = [
        "{\"item\":0,\"choice\":0}\r\n\r\n{\"item\":2,\"scores\":[-3,-2,-1e-1,-4]}\r\n{\"item\":1,\"reply\":\"(D)\"}",
        "[{\"item\": \"0\", \"choice\": 0.0, \"reply\": null},\n {\"item\": 1, \"choice\": 3}, {\"item\": 2, \"choice\": 2}]",
        "\u{feff}Item,Scores\n0,\"[0.9, 0.1, 0, 0]\"\n1,[0.1 0.2 0.3 0.4]\n2,0;0;1;0\n",
        "reply\titem\nA\t0\nA cat to the right of a box\t1\nC.\t2\n",
    ];
    for (number, file) in files.iter().enumerate() {
        install.write("answers", file);
        install.run(&format!(
            "benchmarks answers places answers --model m{number}"
        ));
        assert_eq!(counts(&install, &format!("m{number}")), [3, 2, 0], "{file}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unreadable_reply_or_a_tie_counts_as_wrong_and_is_shown_apart() {
    let install = Install::new().await;
    import_places(&install, 4);
    install.write(
        "answers.csv",
        "item,reply,scores\n0,A cat is asleep.,\n1,B,\n2,,\n3,,1 0 0 1\n",
    );
    let (_, said) = install.run("benchmarks answers places answers.csv --model m");
    assert_has(&said, "scores are tied: 3 answers");
    assert_eq!(counts(&install, "m"), [4, 1, 3]);
    assert_eq!(score(&install, "m")["accuracy_pct"], 25.0);
    let (shown, _) = install.run("benchmarks show places M");
    assert_has(&shown, "A cat is asleep.");
    assert_has(&shown, "Tied scores: 1, 0, 0, 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_row_is_named_and_nothing_is_imported() {
    let install = Install::new().await;
    import_places(&install, 2);
    for (row, problem) in [
        (
            r#"{"item":2,"choice":0}"#,
            "line 2: item “2” is not a whole number from 0 to 1; places are counted from 0",
        ),
        (r#"{"item":1,"choice":4}"#, "line 2: choice “4”"),
        (
            r#"{"item":1,"scores":[1,2]}"#,
            "has 4 options, and the number of scores is 2",
        ),
        (
            r#"{"item":1,"scores":[1,2,null,3]}"#,
            "the score “null” is not a number",
        ),
        (
            r#"{"item":1,"choice":0,"scores":[1,2,3,4]}"#,
            "not the option with the highest",
        ),
        (
            r#"{"item":0,"choice":1}"#,
            "an earlier row has another answer to item 0",
        ),
        (r#"{"item":1,"answer":1}"#, "no choice, scores or reply"),
        (
            r#"{"item":1,"choice":0,"original_filename":"x.jpg"}"#,
            "answers to another benchmark",
        ),
        (r#"{"item":1,"choi"#, "not valid JSON"),
    ] {
        install.write(
            "answers.jsonl",
            format!("{{\"item\":0,\"choice\":0}}\n{row}"),
        );
        assert_has(
            &install.fail("benchmarks answers places answers.jsonl --model m"),
            problem,
        );
    }
    install.write(
        "failed.jsonl",
        r#"{"item":0,"reply":"A"} {"item":1,"error":429}"#,
    );
    assert_has(
        &install.fail("benchmarks answers places failed.jsonl --model m"),
        "leave out an item",
    );
    install.write("answers.jsonl", r#"{"item":0,"choice":0}"#);
    assert_has(
        &install.fail("benchmarks answers places answers.jsonl --model chance"),
        "a row of their own",
    );
    for (option, problem) in [
        ("--compute 1,800", "two ways"),
        ("--trained-on web", "not a saved audit"),
    ] {
        assert_has(
            &install.fail(&format!(
                "benchmarks answers places answers.jsonl --model m {option}"
            )),
            problem,
        );
    }
    assert_eq!(printed_json(&install, "table")["models"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_partial_run_is_marked_until_another_file_completes_it() {
    let install = Install::new().await;
    import_places(&install, 4);
    add_model(&install, "m", 2, |_| true);
    assert_eq!(score(&install, "m")["partial"], true);
    assert_has(
        &install.run("benchmarks table").0,
        "partial: 100.0 (34.2–100.0; 2 of 4 items)",
    );

    add_model(&install, "M", 4, |item| item < 3);
    assert_eq!(counts(&install, "m"), [4, 3, 0]);
    assert!(!install.run("benchmarks table").0.contains("partial"));

    install.write("other.csv", "item,choice\n0,1");
    assert_has(
        &install.fail("benchmarks answers places other.csv --model m"),
        "differs from them on 1 item",
    );
    assert_eq!(counts(&install, "m"), [4, 3, 0]);
    assert_has(
        &install
            .run("benchmarks answers places other.csv --model m --replace")
            .1,
        "in place of 4",
    );
    assert_eq!(counts(&install, "m"), [1, 0, 0]);
    install.run("benchmarks remove places --model m --confirm places");
    assert_eq!(printed_json(&install, "table")["models"], json!([]));
}
