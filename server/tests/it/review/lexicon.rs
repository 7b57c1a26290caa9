//! Changing the keywords, and finding what they miss.

use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use super::{results, with_captions};
use crate::support::{Site, column, study_file};

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_lexicon_keeps_the_labels_that_still_apply() {
    let site = with_captions(
        "",
        &[
            "not wet and no dog",
            "not dry and no cat",
            "not red",
            "no bird",
        ],
    )
    .await;
    let labels = ["1,negation,true", "2,negation,false", "3,negation,false"];
    site.import_table("labels", "caption_id,type,label", labels.map(String::from));
    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/lexicon";
    let form = staff.get(path).await;
    let negation =
        || ["hits", "true", "false"].map(|name| results(&site)["types"]["negation"][name].take());

    staff
        .submit(path, &form, &[("name-4", "Colour")])
        .await
        .assert_says(422, "This is required");
    let more = [
        ("keywords-2", "not, n’t,\r\nNo"),
        ("name-4", "Colour"),
        ("keywords-4", "red"),
    ];
    assert_eq!(staff.submit(path, &form, &more).await.status, 303);
    assert_eq!(
        negation(),
        [4, 1, 1],
        "the second caption may be true by its further keyword"
    );
    assert_eq!(results(&site)["types"]["colour"]["hits"], 1);
    site.install
        .write("saved.toml", site.install.run("study show pilot").0);

    let back = [
        ("keywords-2", "not, n’t"),
        ("name-4", ""),
        ("keywords-4", ""),
    ];
    staff.submit(path, &staff.get(path).await, &back).await;
    assert_eq!(negation(), [3, 1, 2]);
    assert_eq!(results(&site)["types"]["colour"], Value::Null);
    site.install.run("study apply saved.toml");
    assert_eq!(negation(), [4, 1, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_keywords_miss_is_reported_apart() {
    let site = with_captions(
        "miss_sample_percent = 50",
        &[["no dog"; 30], ["a dog"; 30], ["not a dog"; 30]].concat(),
    )
    .await;
    let hits = site.export(Table::Hits, false).await;
    let sampled: Vec<_> = hits
        .iter()
        .filter(|hit| hit["type"] == "negation" && hit["keywords"].is_empty())
        .collect();
    assert!((18..=42).contains(&sampled.len()), "{}", sampled.len());
    let label = |hit: &&std::collections::HashMap<_, String>| {
        format!(
            "{},negation,{}",
            hit["caption_id"],
            hit["caption"] == "no dog"
        )
    };
    site.import_table("labels", "caption_id,type,label", sampled.iter().map(label));

    let negation = results(&site)["types"]["negation"].take();
    assert_eq!(
        (&negation["hits"], &negation["true_pct"]),
        (&json!(30), &Value::Null)
    );
    let figure = |value: &Value| value.as_f64().unwrap();
    let missed = &negation["missed"];
    let expected = figure(&missed["true"]) / figure(&missed["sampled"]) * 60.0 / 90.0;
    assert!(expected > 0.0 && (figure(&missed["missed_pct"]) - 100.0 * expected).abs() < 1e-4);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_lexicon_page_replaces_a_colleagues_change_only_when_sent_again() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/lexicon";
    let old = staff.get(path).await;
    assert_eq!(
        staff
            .submit(path, &old, &[("keywords-2", "never")])
            .await
            .status,
        303
    );
    let refused = staff.submit(path, &old, &[("keywords-3", "while")]).await;
    refused.assert_says(422, "has changed the lexicon");
    assert!(site.install.run("study show pilot").0.contains("\"never\""));
    assert_eq!(staff.submit(path, &refused, &[]).await.status, 303);
    assert!(site.install.run("study show pilot").0.contains("\"while\""));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ready_made_type_comes_with_a_tick_or_by_its_name_alone() {
    let site = Site::with_study(1, &["coco"], "").await;
    let caption = "A red wooden bench stands beside the old road";
    site.worker(1).await.submit("finish", &[caption], &[]).await;
    let types_of_hits = || column(&site.exported("hits pilot"), "type");
    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/lexicon";
    staff
        .submit(path, &staff.get(path).await, &[("ready_made", "colour")])
        .await;
    assert_eq!(types_of_hits(), ["colour"]);
    let page = staff.get(path).await;
    page.assert_says(200, "The word gives the colour");
    assert!(
        !page
            .attributes("[name=ready_made]", "value")
            .contains(&"colour".into())
    );

    let types = "[[types]]\nname = 'material'\n[[types]]\nname = 'colour'\nkeywords = ['blue']\n";
    site.apply(&(study_file("pilot", &["coco"], "") + types))
        .await
        .unwrap();
    assert_eq!(types_of_hits(), ["material"]);
    let file = site.install.run("study show pilot").0;
    assert!(
        file.contains("is made of") && !file.contains("gives the colour"),
        "{file}"
    );
}
