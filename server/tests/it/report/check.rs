//! What the check of a report passes and fails, in today's format and in that of 0.2.0.

use std::fs::{self, File};

use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use zip::ZipArchive;

use super::{digest, press, reader_of, study_with_everything, text};
use crate::released::releases;
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, Site, assert_has, study_file};

/// Loads edited copies of the report in the folder `report`, each with its checksums renewed.
struct Forger<'a> {
    install: &'a Install,
    loads: usize,
}

impl<'a> Forger<'a> {
    fn new(install: &'a Install) -> Self {
        Self { install, loads: 0 }
    }

    /// Replaces files, or with `None` removes them. Returns whether the load passed, and what it said.
    fn load(&mut self, edits: &[(&str, Option<String>)]) -> (bool, String) {
        let install = self.install;
        let place = |path: &str| install.path(&format!("report/{path}"));
        let put = |path: &str, content: Option<&[u8]>| match content {
            Some(content) => fs::write(place(path), content).unwrap(),
            None => fs::remove_file(place(path)).unwrap(),
        };
        let mut sums = text(install, "SHA256SUMS");
        let mut originals = vec![("SHA256SUMS", Some(sums.clone().into_bytes()))];
        for (path, content) in edits {
            let original = fs::read(place(path)).ok();
            assert_ne!(
                original.as_deref(),
                content.as_deref().map(str::as_bytes),
                "{path}"
            );
            originals.push((path, original));
            put(path, content.as_deref().map(str::as_bytes));
            let others = sums
                .split_inclusive('\n')
                .filter(|line| !line.ends_with(&format!("  {path}\n")));
            let renewed = content
                .iter()
                .map(|content| format!("{}  {path}\n", digest(content)));
            sums = others.map(String::from).chain(renewed).collect();
        }
        put("SHA256SUMS", Some(sums.as_bytes()));
        self.loads += 1;
        let output = install
            .command(&format!("study load report --slug copy{}", self.loads))
            .output()
            .unwrap();
        for (path, original) in originals {
            put(path, original.as_deref());
        }
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(!said.contains("panicked"), "{said}");
        (output.status.success(), said)
    }

    #[track_caller]
    fn assert_fails(&mut self, path: &str, content: Option<String>, words: &str) {
        let (has_passed, said) = self.load(&[(path, content)]);
        assert!(!has_passed, "{path}: {said}");
        assert_has(&said, words);
    }

    fn replaced(&self, path: &str, from: &str, to: &str) -> String {
        text(self.install, path).replacen(from, to, 1)
    }

    #[track_caller]
    fn assert_fails_with(&mut self, path: &str, from: &str, to: &str, words: &str) {
        self.assert_fails(path, Some(self.replaced(path, from, to)), words);
    }

    fn results(&self, edit: fn(&mut Value)) -> String {
        let mut results = serde_json::from_str(&text(self.install, RESULTS)).unwrap();
        edit(&mut results);
        results.to_string()
    }

    #[track_caller]
    fn assert_results_fail(&mut self, edit: fn(&mut Value), words: &str) {
        self.assert_fails(RESULTS, Some(self.results(edit)), words);
    }
}

const RESULTS: &str = "data/results.json";

#[tokio::test(flavor = "multi_thread")]
async fn whatever_is_missing_added_or_different_fails_with_renewed_checksums() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;
    reader.run("study load report --images photos");
    let mut forger = Forger::new(&reader);

    forger.assert_results_fail(
        |results| *results = json!({"conditions": []}),
        ".agreement is missing",
    );
    forger.assert_results_fail(|results| *results = json!([]), "data/results.json was []");
    forger.assert_results_fail(
        |results| results["comparisons"] = json!([]),
        "is missing from the report",
    );
    forger.assert_results_fail(
        |results| results["conditions"][0]["assigned"] = json!(99),
        "assigned was 99",
    );
    forger.assert_results_fail(|results| results["winner"] = json!("ours"), "no such thing");
    for path in [
        "tables/true-occurrence.tex",
        "tables/workers.md",
        "tables/time.csv",
    ] {
        forger.assert_fails_with(path, "named-ours", "named-best", path);
    }
    forger.assert_fails("tables/comparisons.csv", None, "comparisons.csv is missing");
    forger.assert_fails(
        "tables/more.csv",
        Some("p\n0.01".into()),
        "more.csv is in the report",
    );
    forger.assert_fails("figures/length.pdf", Some("%PDF".into()), "not the figure");
    for path in ["README.md", "report.tex"] {
        forger.assert_fails_with(path, "“named-coco”", "“humans”", "lacks the finding");
    }
    forger.assert_fails_with(
        "data/report.json",
        "\"baseline\": null",
        "\"baseline\": \"x\"",
        "no condition of the study",
    );
    forger.assert_fails_with("data/hits.csv", ",false,", ",true,", "data/hits.csv lacks");
    forger.assert_fails_with("data/workers.csv", "excluded", "surplus", "excluded was 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_report_gains_nothing_by_claiming_the_first_format() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    site.install.run("report pilot --output report");
    let mut forger = Forger::new(&site.install);
    let manifest = forger.replaced("data/report.json", "\"format\": 2", "\"format\": 1");
    forger.assert_fails(
        "data/report.json",
        Some(manifest.clone()),
        "has been edited",
    );

    let (_, said) = forger.load(&[
        ("data/report.json", Some(manifest)),
        ("data/changes.jsonl", None),
    ]);
    assert!(!said.contains("results are the same"), "{said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_of_the_first_format_must_keep_its_counts_and_may_have_its_estimates_corrected() {
    let install = Install::new().await;
    let zip = File::open(releases().join("0.2.0/report.zip")).unwrap();
    ZipArchive::new(zip)
        .unwrap()
        .extract(install.path("."))
        .unwrap();
    fs::rename(install.path("pilot-report"), install.path("report")).unwrap();
    assert_has(&install.run("study load report").1, "are not confirmed");
    install.run("report pilot --output again");
    let methods = fs::read_to_string(install.path("again/methods.md")).unwrap();
    assert_has(&methods, "has no record of changes");

    let mut forger = Forger::new(&install);
    forger.assert_results_fail(|results| *results = json!({"conditions": []}), "is missing");
    forger.assert_results_fail(|results| results["comparisons"] = json!([]), "is missing");
    forger.assert_results_fail(
        |results| results["conditions"][0]["captions"] = json!(7),
        "captions was 7",
    );
    forger.assert_results_fail(
        |results| results["conditions"][0]["types"]["counting"]["true_pct"] = json!(99),
        "true_pct was 99",
    );
    forger.assert_results_fail(
        |results| results["comparisons"][0]["p"] = json!(0.01),
        "disagree on p",
    );
    forger.assert_fails_with("tables/keywords.csv", "two,1", "two,9", "was 9, and is 1");
    forger.assert_fails("tables/length.tex", None, "length.tex is missing");

    // Such a report is what another method for intervals would have left.
    let other_interval = |results: &mut Value| {
        results["conditions"][0]["types"]["counting"]["ci95_pct"][0] = json!(12.5);
    };
    let mut edits = vec![(RESULTS, Some(forger.results(other_interval)))];
    for path in ["tables/true-occurrence.csv", "tables/occurrence.csv"] {
        edits.push((path, Some(forger.replaced(path, "9.4531", "12.5000"))));
    }
    let (has_passed, said) = forger.load(&edits);
    assert!(has_passed, "{said}");
    assert_has(&said, "counting.ci95_pct was [12.5,90.546879], and is [");

    // A lapsed ruling left a hit unsure beside the label that it had overruled.
    let labels = forger.replaced("data/labels.csv", "generated,unsure", "generated,true");
    let (has_passed, said) = forger.load(&[("data/labels.csv", Some(labels))]);
    assert!(has_passed, "{said}");
    assert_has(&said, "counts 1 hit as unsure against its own labels");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_untouched_report_passes_with_a_lapsed_ruling_and_a_judge_of_a_removed_type() {
    let site = Site::with_study(1, &["coco"], "").await;
    let captions = ["not a cat and never a dog", "two cats"];
    site.import_table(
        "captions",
        "condition,image,caption",
        captions.map(|text| format!("named-coco,scene-001.png,{text}")),
    );
    let types = |rest: &str| {
        format!(
            "{}[[types]]\nname = 'negation'\n{rest}",
            study_file("pilot", &["coco"], "")
        )
    };
    site.apply(&types("keywords = ['none']\n[[types]]\nname = 'counting'"))
        .await
        .unwrap();
    Endpoint::added(&site.install, "", |_| Answer::text("true")).await;
    site.install.run("models judge pilot --model vlm");
    site.apply(&types("keywords = ['not']")).await.unwrap();
    press(&site.staff(Role::Researcher).await, "", "true").await;
    press(
        &site.staff(Role::Admin).await,
        "?queue=disputed&hit=1",
        "false",
    )
    .await;
    site.apply(&types("keywords = ['not', 'never']"))
        .await
        .unwrap();
    assert_eq!(
        site.results("")["conditions"][0]["types"]["negation"]["unsure"],
        1
    );

    site.install.run("report pilot --output report");
    assert_has(
        &site.install.run("study load report --slug copy").1,
        "Its results are the same",
    );
    site.install.run("report copy --output again");
    assert_has(
        &site.install.run("study load again --slug third").1,
        "Its results are the same",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_untouched_report_passes_with_any_choices_and_while_someone_is_at_work() {
    let site = study_with_everything().await;
    site.worker(50).await;
    site.install
        .execute(
            "UPDATE photo_requests SET has_misread_caption = TRUE WHERE caption_id IS NOT NULL",
        )
        .await;
    // The button goes by the site's clock, at which that worker has only just begun.
    let staff = site.staff(Role::Researcher).await;
    let link = staff
        .get("/admin/studies/pilot/results")
        .await
        .attributes(".finding .button", "href")
        .remove(0);
    let zip = staff
        .request(reqwest::Method::GET, &link)
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    ZipArchive::new(std::io::Cursor::new(zip))
        .unwrap()
        .extract(site.install.path("."))
        .unwrap();
    let methods = fs::read_to_string(site.install.path("pilot-report/methods.md")).unwrap();
    assert_has(&methods, "still at work (1)");
    site.install.run("study load pilot-report --slug other");

    site.install
        .run("report pilot --baseline named-ours --paper --output chosen");
    assert_has(
        &site.install.run("study load chosen --slug chosen").1,
        "the figures and the finding",
    );
    site.install
        .run("report pilot --with other:named-coco --output report");
    assert_has(
        &site.install.run("study load report --slug lent").1,
        "are not checked",
    );
    Forger::new(&site.install).assert_fails_with(
        "tables/length.csv",
        "named-ours,",
        "named-ours,9",
        "length.csv, Captions of named-ours",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_condition_of_the_study_cannot_be_passed_off_as_another_studys() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;
    reader.run("study load report --images photos");
    let path = "data/report.json";
    let mut manifest: Value = serde_json::from_str(&text(&reader, path)).unwrap();
    manifest["with"] = json!("named-ours");
    Forger::new(&reader).assert_fails(path, Some(manifest.to_string()), "is this one’s");
}
