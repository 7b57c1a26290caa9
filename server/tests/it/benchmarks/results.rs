//! Table 2, Table 4 and the scaling fits.

use serde_json::{Value, json};
use tacit_domain::accounts::Role::Researcher;

use super::{add_model, import_places, printed_json, score, write_places};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, Site, assert_has, column, rows};

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-4,
        "{found} for {expected}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn without_shared_images_the_figures_are_wilsons_and_mcnemars() {
    let install = Install::new().await;
    import_places(&install, 20);
    add_model(&install, "base", 20, |item| item < 6);
    add_model(&install, "tuned", 20, |item| (1..14).contains(&item));
    // SciPy gives these for `binomtest(6, 20).proportion_ci(method="wilson")` and `binomtest(1, 9)`.
    let interval = &score(&install, "base")["ci95_pct"];
    assert_near(&interval[0], 14.5477);
    assert_near(&interval[1], 51.8973);
    let compared = printed_json(&install, "compare places base tuned");
    assert_near(&compared["p"], 0.039_062_5);
    assert_near(&compared["difference_pct"], 35.0);
    assert_eq!([&compared["only_first"], &compared["only_second"]], [1, 8]);
    insta::assert_snapshot!(
        "benchmarks_table",
        format!("{:#}", printed_json(&install, "table"))
    );
    insta::assert_snapshot!(
        "benchmarks_compare",
        install.run("benchmarks compare places base").0
    );

    let by_answer = rows(
        install
            .run("benchmarks show places base --format csv")
            .0
            .as_bytes(),
    );
    assert_eq!(
        column(&by_answer, "right_answer"),
        ["on", "to the left of", "to the right of", "under"]
    );
    assert_eq!(column(&by_answer, "correct"), ["2", "1", "1", "2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn items_that_share_an_image_count_as_one_piece_of_evidence() {
    let install = Install::new().await;
    write_places(&install, 40, 5);
    install.run("benchmarks import places set/places.json");
    add_model(&install, "base", 40, |item| item % 5 < 2);
    add_model(&install, "tuned", 40, |item| item % 5 < 4);
    // The 16 gains are on two images, and two coins fall alike half of the time.
    assert_near(
        &printed_json(&install, "compare places base tuned")["p"],
        0.5,
    );
    // Wilson's interval for 16 of 40 independent items ends at 55%.
    assert!(score(&install, "base")["ci95_pct"][1].as_f64().unwrap() > 80.0);

    add_model(&install, "trial", 10, |_| true);
    let compared = printed_json(&install, "compare places base trial");
    assert_eq!(
        [&compared["items"], &compared["partial"]],
        [&json!(10), &json!(true)]
    );
    assert_has(
        &install.run("benchmarks compare places trial base").0,
        "partial: -60.0",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_audit_of_the_training_data_stands_beside_accuracy_until_it_is_deleted() {
    let site = Site::start().await;
    let install = &site.install;
    import_places(install, 4);
    install.write("web.txt", "a cat under a box\na dog\na cow\na hen\n");
    install.run("audit web.txt --save web");
    add_model(install, "base", 4, |item| item < 1);
    add_model(install, "tuned --trained-on web", 4, |item| item < 3);
    let training = rows(install.run("benchmarks training --format csv").0.as_bytes());
    assert_eq!(column(&training, "occurrence_pct"), ["25.0000"]);
    assert_eq!(column(&training, "accuracy_pct"), ["75.0000"]);
    let staff = site.staff(Researcher).await;
    staff
        .get("/admin/benchmarks")
        .await
        .assert_says(200, "25.00 / not judged");
    staff
        .get("/admin/benchmarks/places")
        .await
        .assert_says(200, "% spatial data");

    staff.post("/admin/audits/web", &[("confirm", "web")]).await;
    assert_has(
        &install.fail("benchmarks training"),
        "no model names the audit",
    );
    assert_eq!(score(install, "tuned")["correct"], 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scores_file_gives_the_law_that_it_was_made_from() {
    let install = Install::new().await;
    // In the group “wide”, error halves for each hundredfold of compute. In “flat” it stays.
    let file = "model;compute;accuracy_pct;group\na;1e2;20;wide\nb;1e4;60;wide\nc;1e6;80,0;Wide\n\
                d;1e3;10;flat\ne;1e5;12%;flat\nf;1e7;9;flat\ng;1e9;100;\n";
    install.write("scores.csv", file);
    let fits = printed_json(&install, "scaling --scores scores.csv --target 90");
    assert_eq!(
        [&fits["all"]["points"], &fits["frontier"]["points"]],
        [6, 3]
    );
    assert_near(&fits["frontier"]["exponent"], 0.5_f64.log(100.0));
    assert_near(&fits["groups"]["wide"]["compute_needed"], 1e8);
    assert_near(&fits["groups"]["wide"]["compute_ci95"][0], 1e8);
    assert_eq!(fits["groups"]["wide"]["reading"], "extrapolation");
    assert_eq!(fits["groups"]["flat"]["reading"], "no clear fall");
    assert_eq!(
        fits["left_out"],
        json!(["g (an error of zero has no logarithm)"])
    );
    assert!(!install.path("data").exists());

    install.write(
        "shares.csv",
        "model,compute,accuracy_pct\na,1,0.5\nb,2,0.6\nc,3,0.7",
    );
    assert_has(
        &install.fail("benchmarks scaling --scores shares.csv"),
        "give percentages",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn only_whole_runs_with_a_compute_enter_the_fit() {
    let site = Site::start().await;
    let install = &site.install;
    import_places(install, 8);
    add_model(install, "small --compute 1e9", 8, |item| item < 4);
    add_model(install, "medium --compute 1e10", 8, |item| item < 6);
    add_model(install, "trial --compute 1e12", 4, |item| item < 3);
    add_model(install, "large", 8, |item| item < 7);
    assert_has(
        &install.fail("benchmarks scaling places"),
        "there are 2. Left out: trial (its run is partial)",
    );
    install.run("benchmarks describe LARGE --compute 1e11");
    assert_near(
        &printed_json(install, "scaling places")["all"]["exponent"],
        0.5_f64.log10(),
    );

    let staff = site.staff(Researcher).await;
    let page = staff.get("/admin/benchmarks/places?target=93.75").await;
    page.assert_says(200, "1.0e121.0e12 to 1.0e12, extrapolation");
    assert_eq!(
        page.texts("svg g > title")
            .iter()
            .map(|title| title.trim())
            .collect::<Vec<_>>(),
        ["small", "medium", "large"]
    );
    for address in page.attributes(".chips a, nav.actions a", "href") {
        assert_eq!(staff.get(&address).await.status, 200, "{address}");
    }
    staff
        .get("/admin/benchmarks/places?target=100")
        .await
        .assert_says(200, "never comes to an error of zero");
}

#[tokio::test(flavor = "multi_thread")]
async fn figures_beside_the_papers_say_that_their_prompt_was_another() {
    let install = Install::new().await;
    write_places(&install, 200, 1);
    install.run("benchmarks import places set/places.json --type temporal");
    assert!(!install.run("benchmarks table --paper").0.contains("prompt"));
    add_model(&install, "outside", 200, |_| true);
    assert_has(
        &install.run("benchmarks table --paper").0,
        "may come from another prompt",
    );

    let _endpoint = Endpoint::added(&install, "", |_| Answer::text("Answer: A")).await;
    install.run("benchmarks run places --model vlm --limit 1");
    assert_has(
        &install.run("benchmarks table --paper").0,
        "had another prompt",
    );
    assert_has(
        &install.run("benchmarks table --paper --format csv").1,
        "had another prompt",
    );
    assert!(!install.run("benchmarks table").0.contains("another prompt"));
}
