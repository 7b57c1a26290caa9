//! The words that differ, and the types that are made of them.

use itertools::Itertools;
use serde_json::Value;
use tacit_domain::accounts::Role::Researcher;

use super::{STUDY, comparison, draft, file, import, label_all_true, report_and_load};
use crate::support::endpoint::{Answer, Endpoint, Received};
use crate::support::{CODE, Site, assert_has};

async fn with_weather(has_workers: [bool; 2]) -> Site {
    let site = draft("").await;
    import(&site, "named-coco", has_workers[0], |photo| {
        format!("A dog, number x{photo}, outside, y{photo}")
    });
    import(&site, "named-ours", has_workers[1], |photo| {
        format!("A dog, number x{photo}, sunny, {CODE}")
    });
    site
}

fn words(results: &Value) -> Vec<&str> {
    results["words"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["word"].as_str().unwrap())
        .sorted()
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn words_differ_between_workers_and_single_authors_and_show_no_code() {
    for has_workers in [[true, true], [false, true], [false, false]] {
        let site = with_weather(has_workers).await;
        assert_eq!(
            words(&site.results("")),
            ["outside", "sunny"],
            "{has_workers:?}"
        );
        assert!(
            !site
                .install
                .run("results pilot --table words")
                .0
                .to_uppercase()
                .contains(CODE)
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_type_from_the_words_stays_exploratory_and_a_fresh_study_plans_it() {
    let site = with_weather([true; 2]).await;
    let staff = site.staff(Researcher).await;
    let path = format!("{STUDY}/words");
    assert_eq!(
        staff.get(&path).await.attributes("[name=word]", "value"),
        ["sunny", "outside"]
    );
    staff
        .post(&path, &[("name", "weather")])
        .await
        .assert_says(422, "some words first");
    staff
        .post(&path, &[("name", "counting"), ("word", "sunny")])
        .await
        .assert_says(422, "already has a type");
    let keywords = staff
        .follow(
            staff
                .post(&path, &[("name", "Weather"), ("word", "sunny")])
                .await,
        )
        .await;
    staff
        .submit(&format!("{STUDY}/lexicon"), &keywords, &[])
        .await;
    label_all_true(&site);
    assert_eq!(
        comparison(&site.results(""), "weather")["role"],
        "exploratory"
    );
    let page = staff.get(&format!("{STUDY}/results")).await;
    page.assert_says(
        200,
        "Exploratory, until a fresh study confirms it: compared with “named-coco”, “named-ours” has more weather",
    );
    assert_has(&report_and_load(&site, ""), "are exploratory: weather");

    for (name, keyword) in [("weather", "cloudy"), ("pets", "dog")] {
        site.install.write(
            "study.toml",
            file(&format!(
                "[[types]]\nname = '{name}'\nkeywords = ['{keyword}']\n"
            )),
        );
        site.install.run("study apply study.toml");
    }
    assert!(
        !site
            .install
            .run("study show pilot")
            .0
            .contains("exploratory")
    );
    site.install.write(
        "study.toml",
        file("[[types]]\nname = 'sky'\nkeywords = ['sunny', 'bright']\n"),
    );
    site.install.run("study apply study.toml");
    assert_has(
        &site.install.run("study show pilot").0,
        "exploratory = true",
    );

    let plan = staff
        .follow(
            staff
                .post(&format!("{STUDY}/confirm"), &[("type", "sky")])
                .await,
        )
        .await;
    plan.assert_says(200, "It turns away the workers of “pilot”");
    let fresh = site.install.run("study show pilot-confirm").0;
    assert!(
        fresh.contains("primary = [\"named-ours:sky\"]") && !fresh.contains("exploratory"),
        "{fresh}"
    );
    assert_has(
        &site.install.run("study confirm pilot sky").1,
        "“pilot-confirm-2”",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_suggests_types_from_one_sample_of_redacted_captions() {
    let site = with_weather([true; 2]).await;
    let reply = |request: &Received| {
        Answer::text(if request.number == 0 {
            "I like it."
        } else {
            "Season: winter, summer"
        })
    };
    let endpoint = Endpoint::added(&site.install, "", reply).await;
    for _ in 0..2 {
        let table = site.install.run("models suggest pilot --model vlm").0;
        assert_eq!(
            table.lines().last().unwrap().split_whitespace().join(" "),
            "season vlm 39 summer, winter"
        );
    }
    let prompts = endpoint
        .received()
        .into_iter()
        .map(|request| request.prompt)
        .collect_vec();
    assert!(prompts.len() == 40 && prompts.iter().all(|prompt| !prompt.contains(CODE)));
    let staff = site.staff(Researcher).await;
    staff
        .get(&format!("{STUDY}/words"))
        .await
        .assert_says(200, "vlm, for 39 captions");
    site.install.run("study delete pilot --confirm pilot");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_audits_give_their_words_to_a_study() {
    let site = draft("").await;
    for (name, word) in [("day", "sunny"), ("night", "dark")] {
        site.install.write(
            "corpus.txt",
            (0..40)
                .map(|number| format!("Street x{number}, {word}"))
                .join("\n"),
        );
        site.install.run(&format!("audit corpus.txt --save {name}"));
    }
    let table = site.install.run("audits words day night --format csv").0;
    assert_eq!(
        table
            .lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap())
            .collect_vec(),
        ["dark", "sunny"]
    );
    assert_has(
        &site.install.fail("audits words day day"),
        "two different audits",
    );
    let staff = site.staff(Researcher).await;
    let answer = staff
        .post(
            "/admin/audit-words?first=day&second=night",
            &[("study", "pilot"), ("word", "dark")],
        )
        .await;
    staff
        .follow(answer)
        .await
        .assert_says(200, "Added the type “dark”");
    assert!(
        !site
            .install
            .run("study show pilot")
            .0
            .contains("exploratory")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fresh_study_never_takes_the_condition_that_differed_as_its_baseline() {
    let site = draft("[[conditions]]\nname = 'web'\npreset = 'llava'\n[[types]]\nname = 'place'\nkeywords = ['İzmir']\nexploratory = true\n").await;
    import(&site, "named-coco", true, |_| "A dog in İzmir".into());
    import(&site, "named-ours", true, |_| "A dog in town".into());
    site.install.write(
        "web.csv",
        (1..=24).fold(
            "condition,image,caption,worker".to_owned(),
            |rows, photo| format!("{rows}\nfound,scene-{photo:03}.png,A dog,w{photo}x"),
        ),
    );
    site.install
        .run("captions import pilot web.csv --add-conditions");
    label_all_true(&site);
    let file = site.install.run("study show pilot").0
        + "[plan]\nprimary = ['web:counting']\nbaseline = 'found'\n[[types]]\nname = 'counting'";
    site.install.write("study.toml", file);
    site.install.run("study apply study.toml");
    assert_has(
        &site.install.run("study confirm pilot place").1,
        "compare named-coco:place with “named-ours”",
    );
}
