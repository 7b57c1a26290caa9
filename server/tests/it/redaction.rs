//! Ids and codes that someone typed stay out of all that leaves Tacit, but for the workers' export.

use std::fs;

use tacit_domain::accounts::Role::{Researcher, Reviewer};
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;

use crate::released::{as_left_by, releases};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{CODE, EIGHT_WORDS, Install, Site, assert_has, column, ids, rows, study_file};

const PANEL: &str = "recruitment = 'panel'\nimages_per_worker = 1";

/// Starts a panel's study in which each of these people has written this after eight words.
async fn written(captions: &[(&str, &str)]) -> Site {
    let site = Site::with_study(captions.len() as u64, &["coco"], PANEL).await;
    for (id, text) in captions {
        let caption = format!("{EIGHT_WORDS} {text}");
        let worker = site.panelist(id).await;
        worker.submit("finish", &[&caption], &[]).await;
    }
    site
}

async fn endings(site: &Site) -> Vec<String> {
    let captions = column(&site.export(Table::Captions, true).await, "caption");
    let ending = |caption: &String| caption[EIGHT_WORDS.len() + 1..].to_owned();
    captions.iter().map(ending).collect()
}

async fn assert_report_checks_out(site: &Site, photos: u64) -> Install {
    let reader = Install::new().await;
    let folder = reader.path("report");
    site.install
        .run(&format!("report pilot --output {}", folder.display()));
    for number in 1..=photos {
        reader.write(&format!("photos/scene-{number:03}.png"), draw(number));
    }
    let said = reader.run("study load report --images photos").1;
    assert_has(&said, "Its results are the same");
    reader
}

#[tokio::test(flavor = "multi_thread")]
async fn no_export_api_answer_or_prompt_holds_an_id_or_a_present_or_earlier_code() {
    let site = Site::with_study(1, &["coco"], "no_consent_code = 'NO7X'").await;
    let worker = site.worker(1).await;
    let participant = ids(1).participant;
    let caption = format!(
        "Two dogs,\n{participant}\nwith {CODE}, NO7X and NEW9CODE at {}",
        worker.path
    );
    worker.submit("finish", &[&caption], &[]).await;
    let changed = study_file("pilot", &["coco"], "").replace(CODE, "NEW9CODE");
    site.apply(&changed).await.unwrap();
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer,note",
        [format!("1,counting,true,ann,ask {participant} of {CODE}")],
    );
    let judge = Endpoint::added(&site.install, "", |_| Answer::text("true")).await;
    site.install.run("models judge pilot --model vlm");
    site.staff(Researcher).await;
    let token = site.install.run("user token add researcher").0;
    let api = site
        .stranger()
        .with_header("authorization", &format!("Bearer {}", token.trim()));

    let mut published = vec![judge.received()[0].prompt.clone()];
    for command in [
        "export captions pilot",
        "export captions pilot --all --format jsonl",
        "export captions pilot --format coco",
        "export captions pilot --format llava",
        "export hits pilot",
        "export labels pilot",
        "models requests pilot",
    ] {
        published.push(site.install.run(command).0);
    }
    for table in ["captions.csv", "hits.jsonl", "labels.csv"] {
        let answer = api.get(&format!("/api/v1/studies/pilot/{table}")).await;
        published.push(answer.body);
    }
    site.install
        .run("export captions pilot --format imagefolder --output hub");
    let reader = assert_report_checks_out(&site, 1).await;
    for file in [
        site.install.path("hub/train/metadata.jsonl"),
        reader.path("report/data/captions.csv"),
    ] {
        published.push(fs::read_to_string(file).unwrap());
    }
    let secret = worker.path.trim_start_matches("/w/");
    for text in published {
        assert_has(&text, "[id]");
        for private in [&participant, CODE, "NO7X", "NEW9CODE", secret] {
            assert!(!text.contains(private), "{private} is in {text}");
        }
    }
    assert_eq!(site.workers("participant_id").await, [participant]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panels_id_goes_and_other_peoples_words_stay_in_exports_reports_and_a_purge() {
    let site = written(&[
        ("bob_smith", "私はBob_Smithです, by-bob_smith."),
        ("rose", "roses, signed Rose"),
        ("12", "a rose and 12 bees, says bob_smith"),
        ("P-7", "by P-7"),
    ])
    .await;
    let expected = [
        "私は[id]です, by-[id].",
        "roses, signed [id]",
        "a rose and 12 bees, says [id]",
        "by [id] [7]",
    ];
    assert_eq!(endings(&site).await, expected);
    assert_report_checks_out(&site, 4).await;

    site.install.run("study close pilot");
    site.install
        .run("study purge pilot --confirm pilot --despite-unapproved");
    assert_eq!(endings(&site).await, expected);
    assert_report_checks_out(&site, 4).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redacted_export_imports_again_and_changes_nothing() {
    let site = written(&[("bob_smith", "two, by bob_smith")]).await;
    let imported = ["named-coco,scene-001.png,3 cats for bob_smith".to_owned()];
    site.import_table("captions", "condition,image,caption", imported);
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer,note",
        ["1,counting,true,ann,ask bob_smith".into()],
    );
    let everything = async || {
        [
            site.export(Table::Captions, true).await,
            site.export(Table::Labels, true).await,
        ]
    };
    let before = everything().await;
    for (table, kind) in [
        ("captions", "captions"),
        ("labels", "labels"),
        ("hits", "labels"),
    ] {
        let file = site.install.run(&format!("export {table} pilot")).0;
        assert_has(&file, "[id]");
        site.install.write("again.csv", file);
        site.install.run(&format!("{kind} import pilot again.csv"));
    }
    let without_ids = ["named-coco,scene-001.png,3 cats for [id]".to_owned()];
    site.import_table("captions", "condition,image,caption", without_ids);
    assert_eq!(everything().await, before);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_quoted_an_id_is_published_without_it() {
    let site = written(&[("rose", "two,\nrose")]).await;
    Endpoint::added(&site.install, "", |_| Answer::text("true")).await;
    site.install.run("models judge pilot --model vlm");
    site.install
        .execute(
            "UPDATE model_requests SET prompt = REPLACE(prompt, '[id]', 'rose'), raw_reply = 'true, rose'",
        )
        .await;
    let requests = site.install.run("models requests pilot").0;
    assert!(
        requests.contains("[id]") && !requests.contains("rose"),
        "{requests}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_finds_earlier_codes_in_the_log() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    install
        .execute(
            "INSERT INTO changes (made_at, actor, study, action) SELECT created_at, 'admin', slug,
               'Edited the study: changed completion_code from OLD1CODE to C1A2B3C4; changed no_consent_code from NO7X to nothing'
             FROM studies;
             UPDATE captions SET text = 'OLD1CODE, NO7X, C1A2B3C4, NOTHING'",
        )
        .await;
    let captions = rows(install.run("export captions pilot --raw").0.as_bytes());
    assert_eq!(captions[0]["caption"], "[code], [code], [code], NOTHING");
}

#[tokio::test(flavor = "multi_thread")]
async fn erasure_takes_the_reason_of_a_bonus_and_the_notes_of_their_payments() {
    let site = written(&[("ana", "one"), ("ben", "one")]).await;
    let staff = site.staff(Researcher).await;
    let pay = async |note| {
        let action = [("action", "reserve")];
        let reserved = staff.post("/admin/studies/pilot/pay", &action).await;
        let path = reserved.location().to_owned();
        staff
            .post(&path, &[("action", "paid"), ("note", note)])
            .await;
        path
    };
    let shared = pay("Transfer 88").await;
    site.install.run("pay set pilot ana 1 --reason migraine");
    let own = pay("To her sister’s account").await;
    for worker in ["ana", "ben"] {
        site.install
            .run(&format!("pay set pilot {worker} 2 --reason migraine"));
    }
    let naming = pay("Ana by her sister’s account").await;
    site.install.run("study erase pilot ana --confirm w0001");

    assert_eq!(site.workers("bonus_reason").await, ["[erased]", "migraine"]);
    assert_eq!(site.workers("bonus").await, ["2.00"; 2]);
    staff.get(&shared).await.assert_says(200, "Transfer 88");
    for path in [own, naming] {
        let page = staff.get(&path).await;
        page.assert_says(200, "[erased]");
        assert!(!page.text().contains("sister"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_takes_the_reasons_from_work_that_is_erased_already() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    install
        .execute(
            "UPDATE submissions SET status = 'erased', granted_bonus = 100, grant_reason = 'migraine',
               exclusion_reason = 'migraine' WHERE id = 1;
             UPDATE payment_events SET note = 'migraine'",
        )
        .await;
    let workers = install.run("export workers pilot --all").0;
    assert!(workers.contains("[erased]") && !workers.contains("migraine"));
    assert_has(&workers, "Generated");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reviewer_is_shown_no_id() {
    let site = written(&[("bob_smith", "two, by bob_smith")]).await;
    let reviewer = site.staff(Reviewer).await;
    let page = reviewer.get("/admin/studies/pilot/review").await;
    assert_has(&page.texts(".caption")[0], "two, by [id]");
    assert!(!page.body.contains("bob_smith"));
}
