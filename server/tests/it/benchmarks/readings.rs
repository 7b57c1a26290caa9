//! A researcher's corrections to how replies were read.

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use super::{counts, import_places, score};
use crate::support::{Install, Site, assert_has, column, rows};

#[tokio::test(flavor = "multi_thread")]
async fn a_correction_is_scored_and_exported_and_outlives_a_new_reading() {
    let site = Site::start().await;
    let install = &site.install;
    import_places(install, 4);
    install.write(
        "a.csv",
        "item,reply\n0,A\n1,The second one.\n2,Hard to say.\n3,I cannot help with that.\n",
    );
    let import = "benchmarks answers places a.csv --model m";
    assert_has(&install.run(import).1, "since the model refused");
    assert_eq!(counts(install, "m"), [3, 1, 2]);
    assert_eq!(score(install, "m")["possible_pct"], json!([25.0, 100.0]));
    assert_has(&install.run("benchmarks table").0, "could be 25.0–100.0");

    let staff = site.staff(Researcher).await;
    let benchmark = staff.get("/admin/benchmarks/places").await;
    let address = &benchmark.attributes("nav[aria-label=Models] a", "href")[0];
    let unreadable = format!("{address}?list=unreadable");
    let page = staff.get(&unreadable).await;
    page.assert_says(200, "with all of them right 100.0%");
    assert_eq!(
        page.texts(".raw-reply"),
        ["The second one.", "Hard to say."]
    );

    let correction = |item, choice| [("action", "correct"), ("item", item), ("choice", choice)];
    let saved = staff.post(&unreadable, &correction("1", "1")).await;
    assert_eq!(
        staff.follow(saved).await.texts(".raw-reply"),
        ["Hard to say."]
    );
    staff.post(address, &correction("0", "none")).await;
    assert_eq!(staff.post(address, &correction("2", "4")).await.status, 422);
    assert_eq!(staff.post(address, &correction("4", "0")).await.status, 404);

    install.execute("UPDATE answer_sets SET reader = 0").await;
    install.execute("UPDATE answers SET choice = 3").await;
    install.run(import);
    assert_eq!(counts(install, "m"), [3, 1, 2]);
    assert_eq!(score(install, "m")["corrected"], 2);
    let exported = rows(
        staff
            .get("/admin/benchmarks/places/files/answers.csv")
            .await
            .body
            .as_bytes(),
    );
    assert_eq!(column(&exported, "read_as"), ["0", "", "", ""]);
    assert_eq!(column(&exported, "choice"), ["", "1", "", ""]);
    assert_ne!(exported[1]["corrected_by"], "");

    staff
        .post(address, &[("action", "uncorrect"), ("item", "0")])
        .await;
    assert_eq!(counts(install, "m"), [3, 2, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refusal_and_an_unreadable_reply_to_one_item_conflict() {
    let install = Install::new().await;
    import_places(&install, 4);
    install.write("a.csv", "item,reply\n0,I cannot help with that.\n1,hmm\n");
    install.write("b.csv", "item,reply\n0,hmm\n1,I cannot help with that.\n");
    install.run("benchmarks answers places a.csv --model m");
    assert_has(
        &install.fail("benchmarks answers places b.csv --model m"),
        "differs from them on 2 items",
    );
}
