//! A study's plan, and its power.

use serde_json::Value;
use sha2::{Digest, Sha256};
use tacit_domain::accounts::Role::Researcher;

use super::{STUDY, comparison, draft, file, import, label_all_true, report_and_load};
use crate::support::{Site, assert_has};

const PLAN: &str = "[plan]\nprimary = ['named-ours:counting']\nmargin = 40\n";

/// The new instructions add counts to six workers' captions, and places to all.
fn collect(site: &Site) {
    import(site, "named-coco", true, |_| "Some dogs by a tree".into());
    import(site, "named-ours", true, |photo| {
        format!(
            "{} dogs under a tree",
            if photo <= 12 { "Two" } else { "Some" }
        )
    });
    label_all_true(site);
}

fn refusal_of(site: &Site, tables: &str) -> String {
    site.install.write("other.toml", file(tables));
    site.install.fail("study apply other.toml")
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plan_names_only_what_can_be_compared() {
    let site = draft("").await;
    for (primary, problem) in [
        ("'named-our:counting'", "is not a condition"),
        ("'named-ours:colour'", "is not a type"),
        ("'named-coco:counting'", "is the baseline"),
        ("'counting'", "such as ours:counting"),
    ] {
        assert_has(
            &refusal_of(&site, &format!("[plan]\nprimary = [{primary}]")),
            problem,
        );
    }
    assert_has(&site.install.fail("study plan pilot"), "has no plan");
    site.install.run("study open pilot");
    assert_has(&refusal_of(&site, PLAN), "before the study opens");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_plan_leads_the_finding_and_the_methods_list_departures() {
    let site = draft(PLAN).await;
    assert_has(&site.install.run("study plan pilot").0, "not frozen");
    site.install.run("study open pilot");
    let document = site.install.run("study plan pilot").0;
    let (text, stamp) = document.trim_end().rsplit_once('\n').unwrap();
    assert_has(
        stamp,
        &tacit_domain::images::Digest::from(<[u8; 32]>::from(Sha256::digest(format!("{text}\n"))))
            .to_string(),
    );
    for tables in [
        "",
        &PLAN.replace("counting", "spatial"),
        &PLAN.replace("40", "5"),
    ] {
        assert_has(&refusal_of(&site, tables), "was frozen");
    }
    for types in ["name = 'spatial'", "name = 'counting'\nexploratory = true"] {
        assert_has(
            &refusal_of(&site, &format!("{PLAN}[[types]]\n{types}")),
            "cannot be removed, renamed or marked",
        );
    }
    site.install.write(
        "study.toml",
        file(PLAN).replace(
            "images_per_worker",
            "captions_per_image = 2\nimages_per_worker",
        ),
    );
    site.install.run("study apply study.toml");
    collect(&site);
    assert_eq!(site.install.run("study plan pilot").0, document);

    let results = site.results("");
    let counting = comparison(&results, "counting");
    assert_eq!([&counting["p"], &counting["p_adjusted"]], [2.0 / 64.0; 2]);
    assert!(counting["role"] == "primary" && counting["p_holm"].as_f64().unwrap() > 0.05);
    assert_eq!(
        comparison(&site.results("--baseline named-ours"), "counting")["role"],
        "other"
    );
    let page = site
        .staff(Researcher)
        .await
        .get(&format!("{STUDY}/results"))
        .await;
    assert_eq!(
        page.texts(".lead"),
        [
            "In the primary comparison with “named-coco”, “named-ours” has more counting language (+50.0 points). Beyond the plan, “named-ours” has more spatial language (+100.0 points)."
        ]
    );
    page.assert_says(200, "The design departs from the frozen plan by 1 change.");
    page.assert_says(
        200,
        "rule out a loss of 40 points or more in 3 of 3 other comparisons",
    );

    let departure = "After it was frozen, we changed captions\\_per\\_image from 1 to 2.";
    assert_has(&report_and_load(&site, ""), departure);
    assert_eq!(site.install.run("study plan copy").0, document);
    site.install.run("report copy --output second");
    assert_has(
        &std::fs::read_to_string(site.install.path("second/methods.md")).unwrap(),
        departure,
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plan_that_may_have_followed_the_captions_says_so() {
    let site = draft("").await;
    collect(&site);
    let staff = site.staff(Researcher).await;
    let path = format!("{STUDY}/plan");
    staff
        .post(
            &path,
            &[("primary", "named-ours:counting"), ("margin", "99")],
        )
        .await
        .assert_says(422, "not saved");
    staff
        .follow(
            staff
                .post(&path, &[("primary", "named-ours:counting")])
                .await,
        )
        .await
        .assert_says(200, "The plan is saved");
    staff
        .get(&format!("{STUDY}/results"))
        .await
        .assert_says(200, "The plan is not frozen");
    site.install.run("study open pilot");
    staff
        .get(&format!("{STUDY}/results"))
        .await
        .assert_says(200, "already had 48 captions when its plan was frozen");
    staff.post(&path, &[]).await.assert_says(422, "was frozen");
}

#[tokio::test(flavor = "multi_thread")]
async fn power_follows_the_plan_and_the_pilot_and_names_a_size_that_has_it() {
    let site = draft("").await;
    let power = |arguments: &str| -> Value {
        serde_json::from_str(
            &site
                .install
                .run(&format!(
                    "study power pilot --json --difference {arguments}"
                ))
                .0,
        )
        .unwrap()
    };
    let unplanned = power("25");
    site.install.write("study.toml", file(PLAN));
    site.install.run("study apply study.toml");
    let planned = power("25");
    assert!(planned["power_pct"].as_f64() > unplanned["power_pct"].as_f64());
    assert!(planned["workers_needed"].as_u64() < unplanned["workers_needed"].as_u64());

    collect(&site);
    let piloted = power("25 --pilot pilot");
    assert_eq!(
        [
            &piloted["rates_pct"][0],
            &piloted["rates_pct"][1],
            &piloted["correlation"]
        ],
        [0.0, 25.0, 0.9]
    );
    site.install.write(
        "study.toml",
        file(&format!("{PLAN}difference = 25\npilot = 'pilot'")),
    );
    site.install.run("study apply study.toml");
    let promised = format!(
        "25 points is {:.0}%, at a correlation of 0.90",
        piloted["power_pct"].as_f64().unwrap()
    );
    assert_has(&site.install.run("study plan pilot").0, &promised);
    assert_has(
        &site
            .install
            .fail("study power pilot --pilot pilot --type colour"),
        "is not a type of the pilot",
    );
    site.staff(Researcher)
        .await
        .get(&format!("{STUDY}/plan?difference=25"))
        .await
        .assert_says(200, "With its 24 workers");

    let rounds = planned["needed"]["workers_per_condition"].as_u64().unwrap() / 12;
    site.install.write(
        "study.toml",
        file(PLAN).replace(
            "images_per_worker",
            &format!("captions_per_image = {rounds}\nimages_per_worker"),
        ),
    );
    site.install.run("study apply study.toml");
    let grown = power("25");
    assert!(
        grown["workers"] == planned["workers_needed"] && grown["power_pct"].as_f64() >= Some(80.0),
        "{grown}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_short_sample_stays_a_departure_once_loaded_and_no_difference_has_no_direction() {
    let site = draft(&PLAN.replace("counting", "negation")).await;
    site.install.run("study open pilot");
    collect(&site);
    site.import_table(
        "captions",
        "condition,image,caption,worker",
        ["named-ours,scene-001.png,A dog,late".into()],
    );
    site.install.run("report pilot --output first");
    site.install.run("study load first --slug copy");
    site.install.run("report copy --output second");
    for report in ["first", "second"] {
        let read =
            |file| std::fs::read_to_string(site.install.path(&format!("{report}/{file}"))).unwrap();
        assert_has(
            &read("methods.md"),
            "It asked for 24 captions in each condition, and we analysed 25 in “named-ours”.",
        );
        assert_has(&read("README.md"), "has as much negation language");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_power_is_claimed_for_a_condition_without_workers() {
    let site = draft("[[conditions]]\nname = 'web'\npreset = 'coco'\nworkers = false\n[plan]\nprimary = ['web:counting']").await;
    assert_has(&site.install.fail("study power pilot"), "no worker gets");
    assert!(!site.install.run("study plan pilot").0.contains("80%"));
}
