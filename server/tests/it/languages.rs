//! Studies in other languages than English.

use std::fmt::Write;

use serde_json::Value;
use strum::VariantArray;
use tacit_domain::accounts::Role::Researcher;
use tacit_domain::results::export::Table;
use tacit_domain::study::Key;
use tacit_domain::wording::Phrase;

use crate::released::{as_left_by, releases};
use crate::support::{Install, Site, Worker, column, pilot_file, rows};

fn open_study(language: &str, rest: &str) -> String {
    format!(
        "recruitment = 'open'\nhourly_rate = 0\nlanguage = '{language}'\n[[conditions]]\nname = 'only'\ninstructions = '…'\n{rest}"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn with_every_phrase_replaced_no_english_is_left_on_a_workers_pages() {
    let mut text = "questions = \"؟\\n- [x] ١\\n- [ ] ٢\"\n[text]\n".to_owned();
    for phrase in Phrase::VARIANTS {
        writeln!(text, "{} = 'نص <\"&>'", phrase.name()).unwrap();
    }
    let site = Site::with_file(1, &open_study("ar", &text)).await;
    let mut pages = vec![
        site.stranger().get("/s/pilot").await,
        site.stranger().get("/s/pilot/declined").await,
    ];
    let worker = Worker::consent(site.stranger(), "/s/pilot").await;
    pages.push(worker.page().await);
    worker
        .browser
        .post(&format!("{}/questions", worker.path), &[("answer-1", "0")])
        .await;
    let worker = Worker::at(site.stranger(), worker.path).await;
    pages.push(worker.submit("finish", &["١"], &[]).await);
    worker
        .submit("finish", &["١ ".repeat(8).as_str()], &[])
        .await;
    pages.push(worker.page().await);
    pages.push(site.stranger().get("/s/pilot").await);

    let own_link = format!("{}{}", site.url, worker.path);
    for page in pages {
        assert_eq!(page.attributes("html", "lang"), ["ar"]);
        assert_eq!(page.attributes("html", "dir"), ["rtl"]);
        let mut shown = page.texts("title, main").concat();
        for attribute in ["alt", "title", "aria-label"] {
            shown.extend(page.attributes(&format!("main [{attribute}]"), attribute));
        }
        let shown = shown.replace("Describe photos", "").replace(&own_link, "");
        assert!(
            shown.contains("نص <\"&>") && !shown.contains(|c: char| c.is_ascii_alphabetic()),
            "{shown}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_printed_table_can_be_translated_and_the_checklist_names_what_is_left() {
    let site = Site::with_file(1, &open_study("de", "")).await;
    let table = site.install.run("study text pilot").0;
    assert!(
        !table.contains("Prolific")
            && Install::new()
                .await
                .run("study text")
                .0
                .contains("Prolific")
    );
    let apply = |table: &str| {
        site.install
            .write("study.toml", pilot_file(&open_study("de", table)));
        "study apply study.toml"
    };
    let wrong = table.replace("Describe photo {number}", "Beschreibe Foto {Nummer}");
    let complaint = site.install.fail(apply(&wrong));
    assert!(
        complaint.contains("describe_photo: “{Nummer}” is not a placeholder"),
        "{complaint}"
    );

    let warnings = site
        .install
        .run(apply(
            &table.replace("This is a preview.", "Das ist eine Vorschau."),
        ))
        .1;
    assert!(
        warnings.contains("in English: preview_meaning, takes_about"),
        "{warnings}"
    );
    assert!(
        warnings.contains("the paper’s English keywords for spatial, counting"),
        "{warnings}"
    );

    site.install
        .run(apply(&Install::new().await.run("study text").0));
    assert!(
        !site
            .stranger()
            .get("/s/pilot")
            .await
            .body
            .contains("Prolific"),
        "an untranslated line is no replacement"
    );

    let staff = site.staff(Researcher).await;
    let address = "/admin/studies/pilot/wording";
    let old_page = staff.get(address).await;
    staff
        .submit(address, &old_page, &[("agree", "Ich stimme zu")])
        .await;
    staff
        .submit(address, &old_page, &[("save", "{x}")])
        .await
        .assert_says(422, "this text has none");
    staff
        .submit(address, &old_page, &[("disagree", "Nein")])
        .await;
    let settings = "/admin/studies/pilot/settings";
    staff
        .submit(settings, &staff.get(settings).await, &[("title", "Fotos")])
        .await;
    assert_eq!(
        site.stranger().get("/s/pilot").await.texts("button"),
        ["Ich stimme zu", "Nein"]
    );

    let shown = site.install.run("study show pilot").0;
    site.install.write("study.toml", &shown);
    site.install.run("study apply study.toml");
    assert_eq!(site.install.run("study show pilot").0, shown);
}

#[tokio::test(flavor = "multi_thread")]
async fn chinese_has_words_and_hits_and_thai_is_measured_in_characters() {
    let types = "[[types]]\nname = 'counting'\nkeywords = '两，2'\n[[types]]\nname = 'spatial'\nkeywords = ['下面']";
    let site = Site::with_file(2, &open_study("zh", types)).await;
    let worker = Worker::consent(site.stranger(), "/s/pilot").await;
    worker
        .submit("finish", &["有两只猫。"], &[])
        .await
        .assert_says(422, "This has 4.");
    worker
        .submit(
            "finish",
            &["桌子下面有两只猫。", "草地上有2只黑色的狗"],
            &[],
        )
        .await;
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "words"),
        ["8", "10"]
    );
    let mut keywords = column(&site.export(Table::Hits, false).await, "keywords");
    keywords.sort();
    assert_eq!(keywords, ["2", "下面", "两"]);

    let site = Site::with_file(1, &open_study("th", "")).await;
    let staff = site.staff(Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "In “only”, set min_words to 1");
    site.apply(&pilot_file(&open_study("th", "min_characters = 9")))
        .await
        .unwrap();
    assert!(
        !staff
            .get("/admin/studies/pilot")
            .await
            .text()
            .contains("min_characters")
    );
    let worker = Worker::consent(site.stranger(), "/s/pilot").await;
    worker
        .submit("finish", &["แมวสอง"], &[])
        .await
        .assert_says(422, "Write at least 9 characters. This has 6.");
    assert_eq!(
        worker.submit("finish", &["แมวสองตัว"], &[]).await.status,
        303
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_search_folds_case_accents_and_apostrophes() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    let image = column(&site.export(Table::Captions, false).await, "image").remove(0);
    let captions = [
        "L’ÉTÉ à la plage",
        "l'ete sans accents",
        "l’e\u{301}te\u{301} en deux",
        "КОШКА спит",
    ];
    site.import_table(
        "captions",
        "condition,image,caption",
        captions.map(|text| format!("named-coco,{image},{text}")),
    );
    let staff = site.staff(Researcher).await;
    for (typed, found) in [
        ("l'été", 3),
        ("L’ETE", 3),
        ("кошка", 1),
        ("à la", 1),
        ("hiver", 0),
    ] {
        let page = staff
            .get(&format!("/admin/studies/pilot/captions?text={typed}"))
            .await;
        match found {
            0 => page.assert_says(200, "No caption passes"),
            _ => page.assert_says(
                200,
                &format!(
                    "{} of 1 photo",
                    tacit_domain::words::plural(found, "caption")
                ),
            ),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_counts_stored_words_and_hits_again() {
    let install = as_left_by(&releases().join("0.1.0")).await;
    // The release counted three words here, as in the text that this replaces, and found only the 3.
    install
        .execute("UPDATE captions SET text = '3 只 生成的猫' WHERE id = 7")
        .await;
    install
        .execute("UPDATE reasoning_types SET keywords = keywords || ',猫' WHERE name = 'counting'")
        .await;

    let captions = rows(install.run("export captions pilot --raw").0.as_bytes());
    let imported = captions
        .iter()
        .find(|row| row["caption_id"] == "7")
        .unwrap();
    assert_eq!(imported["words"], "6");
    assert!(
        install
            .run("export hits pilot")
            .0
            .contains("7,counting,3; 猫")
    );
    let results: Value = serde_json::from_str(&install.run("results pilot --json").0).unwrap();
    let mean = results["conditions"][1]["mean_words"].as_f64().unwrap();
    assert!((mean - (8.0 + 8.0 + 6.0) / 3.0).abs() < 1e-5, "{mean}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_shard_is_read_whole_but_merges_only_with_old_ones() {
    let install = Install::new().await;
    install.write("a.txt", "two cats 两只猫");
    install.write("b.txt", "有两只狗\ntwo dogs");
    let make_old = |name: &str| {
        let shard = std::fs::read_to_string(install.path(name)).unwrap();
        let old = shard.replace("\"tacit_audit\":2", "\"tacit_audit\":1");
        install.write(name, old);
    };
    for keyword in ["two", "两"] {
        install.write(
            "lexicon.toml",
            format!("[[types]]\nname = 'counting'\nkeywords = ['{keyword}']"),
        );
        for name in ["a", "b"] {
            install.run(&format!(
                "audit {name}.txt --lexicon lexicon.toml --shard {name}.json"
            ));
        }
        let alone = install.run("audit --merge a.json --json").0;
        let merged = install.run("audit --merge a.json b.json --json").0;

        make_old("a.json");
        let copied = install.run("audit --merge a.json --json --shard copy.json");
        assert_eq!(copied.0, alone);
        for old in ["a.json", "copy.json"] {
            let refusal = install.fail(&format!("audit --merge {old} b.json"));
            assert!(
                refusal.contains("by another rule; audit those files again"),
                "{refusal}"
            );
        }
        make_old("b.json");
        assert_eq!(install.run("audit --merge a.json b.json --json").0, merged);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn japanese_has_its_emphasis_and_a_signal_only_for_a_real_template() {
    let file = open_study("ja", "").replace("'…'", "'必ず**「ものの数」**を書く'");
    let site = Site::with_file(10, &format!("captions_per_image = 2\n{file}")).await;
    let different = [
        "テーブルの上にりんごがあります",
        "テーブルの上にコップがあります",
        "ソファの上に猫が座っています",
        "ベンチの上に犬が座っています",
        "男の人が道を歩いています",
        "女の人が海を見ています",
        "男の子が公園で遊んでいます",
        "女の子が公園で走っています",
        "皿の上にピザがあります",
        "皿の上にケーキがあります",
    ];
    let things = "猫犬車海山花空船馬鳥".chars();
    let template: Vec<_> = things
        .map(|thing| format!("これは{thing}の写真です"))
        .collect();
    for texts in [
        different.to_vec(),
        template.iter().map(String::as_str).collect(),
    ] {
        let worker = Worker::consent(site.stranger(), "/s/pilot").await;
        assert_eq!(worker.page().await.texts(".prose strong"), ["「ものの数」"]);
        site.wait(45);
        worker.submit("finish", &texts, &[]).await;
    }
    assert_eq!(site.workers("signals").await, ["", "near_identical"]);
}
