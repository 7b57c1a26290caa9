//! What a report's methods say of changes, reviewers, submissions and pay.

use std::fs;

use tacit_domain::accounts::Role;

use super::{press, text};
use crate::released::{as_left_by, releases};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{CODE, EIGHT_WORDS, Install, Site, assert_has, ids, study_file};

const SUBMISSIONS: &str = "/admin/studies/pilot/submissions";

/// Makes a report of the study in the folder `name`, and returns the section of its methods with this title.
fn section(install: &Install, study: &str, name: &str, title: &str) -> String {
    install.run(&format!("report {study} --output {name}"));
    let methods = fs::read_to_string(install.path(&format!("{name}/methods.md"))).unwrap();
    let mut sections = methods.split("### ");
    sections
        .find(|section| section.starts_with(title))
        .unwrap()
        .into()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_change_after_the_first_caption_is_stated_and_survives_a_load() {
    let site = Site::with_study(2, &["coco"], "captions_per_image = 3").await;
    let file = |presets: &[&str], types: &str| {
        study_file("pilot", presets, "captions_per_image = 3") + types
    };
    let types =
        "[[types]]\nname = 'negation'\n[[types]]\nname = 'colour'\nkeywords = ['red', 'blue']";
    site.apply(&file(&["coco"], types)).await.unwrap();
    for number in 1..=3 {
        let caption = format!("{EIGHT_WORDS} not red");
        site.worker(number)
            .await
            .submit("finish", &[&caption], &[])
            .await;
    }
    let install = &site.install;
    assert_has(
        &section(install, "pilot", "early", "Changes"),
        "no type, keyword",
    );

    let staff = site.staff(Role::Researcher).await;
    press(&staff, "", "true").await;
    let fewer_types =
        "[[types]]\nname = 'negation'\nkeywords = ['not', 'never']\nguide = 'Be strict.'";
    site.apply(&file(&["coco", "ours"], fewer_types).replace(CODE, "NEW9CODE"))
        .await
        .unwrap();
    for number in [1, 2] {
        install.run(&format!(
            "study exclude pilot {} --reason private",
            ids(number).participant
        ));
    }
    let set_aside = [
        ("decision", "set_aside"),
        ("caption", "5"),
        ("reason", "private"),
    ];
    staff.post(&format!("{SUBMISSIONS}/3"), &set_aside).await;
    install.write(
        "web.csv",
        "condition,image,caption\nweb,scene-001.png,a cat",
    );
    install.run("captions import pilot web.csv --add-conditions");
    install.run("captions remove pilot web --confirm pilot");
    Endpoint::added(install, "", |_| Answer::text(EIGHT_WORDS)).await;
    install.run("models caption pilot --model vlm");

    let changes = section(install, "pilot", "report", "Changes");
    for words in [
        "On 2 March 2026, after labelling had begun, we added the condition “named-ours”",
        "removed the type “colour” (red, blue)",
        "added “never” to the keywords of “negation”",
        "removed “n't” from the keywords of “negation”",
        "asked the model “vlm” for captions",
        "changed the guide to “negation”",
        "excluded 2 workers in “named-coco”",
        "set aside 1 caption in “named-coco”",
        "added the condition “web”; imported 1 further caption in “web”; removed 1 imported caption in “web”",
    ] {
        assert_has(&changes, words);
    }
    let published = changes.clone() + &text(install, "data/changes.jsonl");
    for secret in [
        "spatial",
        "private",
        "NEW9CODE",
        CODE,
        "w000",
        &ids(1).participant,
    ] {
        assert!(!published.contains(secret), "{secret}");
    }
    install.run("study load report --slug copy");
    assert_eq!(section(install, "copy", "again", "Changes"), changes);
    install.write("report/methods.md", "We changed nothing.");
    assert_has(
        &install.run("study load report --slug hidden").1,
        "no longer says so in Tacit’s words",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_of_an_earlier_release_says_what_its_log_tells_and_what_it_cannot() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    let changes = section(&install, "pilot", "report", "Changes");
    assert_has(&changes, "under an earlier release");
    assert_has(&changes, "changed the condition “named-ours”");
    assert_has(&changes, "asked the model “vlm” for captions");
    assert!(!changes.contains("127.0.0.1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_adjudicator_is_no_blind_reviewer_and_a_ruling_no_label() {
    let site = Site::small().await;
    site.import_table(
        "captions",
        "condition,image,caption",
        ["named-coco,scene-001.png,two cats".into()],
    );
    press(&site.staff(Role::Reviewer).await, "", "unsure").await;
    press(&site.staff(Role::Admin).await, "?queue=disputed", "true").await;
    let review = section(&site.install, "pilot", "report", "Review");
    assert_has(&review, "1 named reviewer gave 1 label.");
    assert_has(
        &review,
        "1 adjudicator ruled on 1 hit. A ruling is not blind",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_called_analysed_or_paid_that_is_not() {
    let site = Site::with_study(3, &["coco"], "images_per_worker = 1").await;
    site.worker(1).await.finish().await;
    let reporter = site.worker(2).await;
    reporter
        .submit("finish", &[""], &[("problem-1", "upsetting")])
        .await;
    let staff = site.staff(Role::Researcher).await;
    staff
        .post(&format!("{SUBMISSIONS}/2"), &[("decision", "accept")])
        .await;
    site.worker(3).await;
    let install = &site.install;
    install.run("pay set pilot w0003 1.25 --reason private");

    let attrition = section(install, "pilot", "first", "Attrition");
    assert_has(&attrition, "Of 3 submissions, we analysed 1");
    assert_has(&attrition, "accepted, but with no caption to analyse (1)");
    let pay = section(install, "pilot", "report", "Pay");
    assert_has(&pay, "1.25 was granted for 1 unfinished submission");
    assert_has(
        &pay,
        "approval, which is not yet recorded for 2 submissions",
    );
    assert!(
        !pay.contains("paid submission") && !pay.contains("finished work earned"),
        "{pay}"
    );
    install.run("study load report --slug copy");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_is_stated_whatever_the_clock_said_and_not_for_a_later_study_of_the_same_name() {
    let site = Site::start().await;
    site.import(2).await;
    let install = &site.install;
    install.write("study.toml", study_file("pilot", &["coco"], ""));
    let create = || {
        install.run("study apply study.toml");
        site.import_table(
            "captions",
            "condition,image,caption",
            ["named-coco,scene-001.png,a cat".into()],
        );
    };
    create();
    // The site's clock is behind that of the commands.
    site.apply(&study_file("pilot", &["coco", "ours"], ""))
        .await
        .unwrap();
    assert_has(
        &section(install, "pilot", "first", "Changes"),
        "added the condition",
    );
    install.run("study delete pilot --confirm pilot");
    create();
    assert_has(
        &section(install, "pilot", "second", "Changes"),
        "no type, keyword",
    );
}
