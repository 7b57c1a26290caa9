//! The paper's table, and what stands beside it.

use std::collections::HashMap;

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_domain::results::{PAPER_TABLE_3, PAPER_TYPES};
use tacit_service::Actor;
use tacit_service::collect::caption_removal;

use crate::support::{EIGHT_WORDS, PRESETS, Site};

const TRUE: [&str; 4] = ["under it", "two dogs", "not wet", "after rain"];
const FALSE: [&str; 4] = ["under $25", "bus 7", "I don’t know", "before the gate"];

/// Builds a study with Table 3's first four rows, each with five false hits of every type.
async fn table_3() -> Site {
    let site = Site::with_study(10, &PRESETS, "").await;
    let mut rows = Vec::new();
    for (preset, paper) in PRESETS.iter().zip(PAPER_TABLE_3) {
        let counts = paper.true_occurrence;
        for at in 0..100 {
            let phrase = |kind: usize| match at {
                _ if at < counts[kind] => TRUE[kind],
                95.. => FALSE[kind],
                _ => "plain",
            };
            let image = at % 10 + 1;
            let worker = at % 10;
            rows.push(format!(
                "named-{preset},scene-{image:03}.png,{},{preset}{worker}",
                [0, 1, 2, 3].map(phrase).join(". ")
            ));
        }
    }
    site.import_table("captions", "condition,image,caption,worker", rows);
    let hits = site.export(Table::Hits, false).await;
    let labels = hits.iter().map(|hit| {
        format!(
            "{},{},{}",
            hit["caption_id"],
            hit["type"],
            !hit["caption"].contains('$')
        )
    });
    site.import_table("labels", "caption_id,type,label", labels);
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_and_labels_built_to_table_3_give_table_3() {
    let site = table_3().await;
    let results = site.results("");
    assert_eq!(
        results["conditions"].as_array().unwrap().len(),
        PRESETS.len()
    );
    for (condition, paper) in results["conditions"]
        .as_array()
        .unwrap()
        .iter()
        .zip(PAPER_TABLE_3)
    {
        let counts = paper.true_occurrence;
        assert_eq!(
            (&condition["captions"], &condition["workers"]),
            (&json!(100), &json!(10))
        );
        for (name, count) in PAPER_TYPES.into_iter().zip(counts) {
            assert_eq!(condition["types"][name]["true_pct"], f64::from(count));
            assert_eq!(
                condition["types"][name]["occurrence_pct"],
                f64::from(count + 5)
            );
        }
    }

    // Each of ten workers beats the one who shared their images: 2 of 2^10 arrangements, times 3
    // conditions, or 12 tests.
    let expected = json!({ "condition": "named-ours", "type": "negation", "difference_pct": 50.0, "p": 2.0 / 1024.0, "p_holm": 24.0 / 1024.0, "p_adjusted": 6.0 / 1024.0, "at_least": false, "unit": "worker" });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(results["comparisons"][10][key], *value, "{key}");
    }
    assert_eq!(
        results["comparisons"][10]["ci95_pct"],
        json!([32.882_256, 62.592_769])
    );
    assert_eq!(
        site.results("--baseline Named-Ours")["comparisons"][2]["difference_pct"],
        -50.0
    );
    assert!(
        site.install
            .fail("results pilot --baseline named-our")
            .contains("“named-ours”?")
    );

    let staff = site.staff(Role::Researcher).await;
    let page = staff.get("/admin/studies/pilot/results?paper=true").await;
    page.assert_says(200, "The paper’s true occurrence");
    assert_eq!(page.texts(".on-wide svg path").len(), 16);
    assert_eq!(page.texts(".on-narrow svg path").len(), 16);
    let links = page.attributes(".report a, .chart a", "href");
    assert!(!links.is_empty());
    for link in links {
        let file = staff.get(&link).await;
        assert!(
            file.status == 200 && file.header("content-disposition").contains("pilot-"),
            "{link}"
        );
    }
    let latex = site.install.run("results pilot --format tex").0;
    assert!(
        latex.contains(r"{@{}r@{}}52.0\\ \scriptsize ") && latex.contains("\\bottomrule"),
        "{latex}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn one_switch_brings_in_every_finisher_but_no_dropout() {
    let site = Site::small().await;
    let workers = [
        site.worker(1).await,
        site.worker(2).await,
        site.worker(3).await,
        site.worker(4).await,
    ];
    let counting = ["Two dogs run along a wide sandy beach"];
    workers[0].submit("finish", &counting, &[]).await;
    workers[1].submit("finish", &[EIGHT_WORDS], &[]).await;
    workers[2].submit("finish", &counting, &[]).await;
    workers[3].submit("save", &counting, &[]).await;
    site.wait(60 * 60);
    let staff = site.staff(Role::Researcher).await;
    staff
        .post(
            "/admin/studies/pilot/submissions/1",
            &[("decision", "exclude"), ("reason", "spam")],
        )
        .await;

    let row = |arguments| {
        let row = site.results(arguments)["conditions"][0].take();
        let counts = ["assigned", "abandoned", "excluded", "surplus", "workers"]
            .map(|name| row[name].clone());
        json!([counts, row["types"]["counting"]["hits"]])
    };
    assert_eq!(row(""), json!([[4, 1, 1, 1, 1], 0]));
    assert_eq!(row("--everyone"), json!([[4, 1, 1, 1, 3], 4]));
    staff
        .get("/admin/studies/pilot/review")
        .await
        .assert_says(200, "Surplus and excluded work (4)");
}

async fn assert_results_match_exports(site: &Site, step: usize) {
    let counted = &site.results("")["conditions"][0];
    let captions = site.export(Table::Captions, false).await;
    let hits = site.export(Table::Hits, false).await;
    assert_eq!(counted["captions"], captions.len(), "step {step}");
    for (name, figure) in PAPER_TYPES
        .into_iter()
        .cartesian_product(["hits", "true", "false"])
    {
        let exported = hits
            .iter()
            .filter(|hit| hit["type"] == name && (figure == "hits" || hit["label"] == figure));
        assert_eq!(
            counted["types"][name][figure],
            exported.count(),
            "step {step}: {name} {figure}"
        );
    }
}

/// Results come from running counts, and exports from the captions and hits themselves.
#[tokio::test(flavor = "multi_thread")]
async fn results_agree_with_the_exports_after_any_changes() {
    let site = Site::with_study(4, &["coco"], "images_per_worker = 2").await;
    let staff = site.staff(Role::Researcher).await;
    let mut rng = StdRng::seed_from_u64(8);
    let mut finished = 0;
    let mut workers = Vec::new();
    for number in 1..=8 {
        workers.push(site.worker(number).await);
    }
    for step in 0..60 {
        let mut text = || format!("{EIGHT_WORDS} {}", TRUE.sample(&mut rng, 2).join(" no "));
        let texts = [text(), text()];
        let submission = format!(
            "/admin/studies/pilot/submissions/{}",
            rng.random_range(1..=finished.max(1))
        );
        match rng.random_range(0..10) {
            0 | 1 if finished < workers.len() => {
                workers[finished]
                    .submit("finish", &[&texts[0], &texts[1]], &[])
                    .await;
                finished += 1;
            }
            2 => {
                let rows = texts
                    .iter()
                    .zip(["", "ann"])
                    .map(|(text, worker)| format!("named-coco,scene-001.png,{text},{worker}"));
                site.import_table("captions", "condition,image,caption,worker", rows);
            }
            3 => {
                let decision = *["exclude", "restore"].choose(&mut rng).unwrap();
                staff
                    .post(&submission, &[("decision", decision), ("reason", "A test")])
                    .await;
            }
            4 if step > 40 => {
                let pseudonym = format!("w000{}", submission.rsplit('/').next().unwrap());
                staff
                    .post(
                        &submission,
                        &[("decision", "erase"), ("confirm", &pseudonym)],
                    )
                    .await;
            }
            5 => {
                let path = "/admin/studies/pilot/lexicon";
                let keywords = *["not", "not, no", "never"].choose(&mut rng).unwrap();
                assert_eq!(
                    staff
                        .submit(path, &staff.get(path).await, &[("keywords-2", keywords)])
                        .await
                        .status,
                    303
                );
            }
            6 if step % 3 == 0 => {
                caption_removal::remove_captions(
                    &site.core,
                    &Actor::command_line(),
                    &site.study().await,
                    "named-coco",
                    "pilot",
                )
                .await
                .unwrap();
            }
            _ => {
                let hits = site.export(Table::Hits, true).await;
                if hits.is_empty() {
                    continue;
                }
                let label = |hit: &HashMap<String, String>| {
                    format!(
                        "{},{},{},r{}",
                        hit["caption_id"],
                        hit["type"],
                        step % 3 > 0,
                        step % 2
                    )
                };
                site.import_table(
                    "labels",
                    "caption_id,type,label,reviewer",
                    hits.sample(&mut rng, 3).map(label),
                );
            }
        }

        assert_results_match_exports(&site, step).await;
    }
    let statuses = site.workers("status").await;
    assert!(
        ["counted", "erased", "surplus"]
            .iter()
            .all(|status| statuses.iter().any(|reached| reached == status)),
        "{statuses:?}"
    );
}
