//! Replies that release 0.2.0 stored, and misread.

use itertools::Itertools;
use serde_json::Value;

use crate::released::{as_left_by, releases};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{assert_has, column, rows};

/// Returns the SQL by which 0.2.0 stored a run's answer that it could not read.
fn unread_answer(item: usize, outcome: &str, answer: &Answer) -> String {
    let text = answer.body["choices"][0]["message"]["content"]
        .as_str()
        .unwrap();
    format!(
        "INSERT INTO answers VALUES (50, {item}, NULL, '{outcome}', '{text}');
         INSERT INTO model_requests (id, model, model_id, prompt, settings, raw_reply, outcome, made_at, answer_set_id, item)
         SELECT 5{item}, 'old', model_id, 'Which?', settings, '{}', '{outcome}', made_at, 50, {item}
         FROM model_requests WHERE id = 1;",
        answer.body
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_reads_stored_replies_again_in_the_order_that_they_had() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    let sql = [
        "INSERT INTO scored_models (id, label, comparable_label) VALUES (50, 'old', 'old');
         INSERT INTO answer_sets VALUES (50, 1, 50, 'the-model');
         UPDATE answers SET choice = 0, text = '[THINK]The answer is A. No.[/THINK]B' WHERE item = 1;
         UPDATE answers SET choice = NULL, outcome = 'unreadable', text = 'Tied scores: 1, 1, 0, 0' WHERE item = 0;"
            .to_owned(),
        unread_answer(0, "cut_off", &Answer::provider_fault_in_a_200("It")),
        unread_answer(1, "unreadable", &Answer::text("A close look shows that it is (B).")),
        format!(
            "UPDATE model_requests SET raw_reply = '{}' WHERE id = 5;",
            Answer::text("The caption is not entirely true.").body
        ),
        "UPDATE captions SET text = '<answer>' || text || '</answer>' WHERE id = 8;".to_owned(),
    ];
    install.execute(&sql.concat()).await;

    let answers = |label: &str, name: &str| {
        let printed = install
            .run(&format!(
                "benchmarks show places {label} --answers --format csv"
            ))
            .0;
        column(&rows(printed.as_bytes()), name)
    };
    assert_eq!(answers("old", "outcome"), ["failed", "whole"]);
    assert_eq!(answers("old", "correct"), ["", "1"]);
    assert_eq!(answers("generated", "choice"), ["", "1"]);
    let words = |command: &str| install.run(command).0.split_whitespace().join(" ");
    assert_has(&words("benchmarks table"), "kept the file’s order");
    assert_has(
        &words("benchmarks compare places generated old"),
        "old had an earlier prompt",
    );

    let judged = install.run("models requests pilot").0;
    let misread: Value = serde_json::from_str(judged.lines().nth(4).unwrap()).unwrap();
    assert_eq!(
        [&misread["outcome"], &misread["prediction"]],
        [&"unreadable".into(), &Value::Null]
    );

    assert_has(
        &words("results pilot"),
        "a broken reply was stored in 1 caption,",
    );

    let endpoint = Endpoint::start(|_| Answer::text("A")).await;
    install.run(&format!(
        "models add old --url {} --model the-model",
        endpoint.url
    ));
    assert_has(
        &install.fail("benchmarks run places --model old"),
        "an earlier release’s prompt",
    );
}
