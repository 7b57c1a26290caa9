//! A report as `pdflatex` sets it.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use itertools::{Itertools, iproduct};
use tacit_domain::results::export::Table;

use super::text;
use crate::support::{CODE, Site, assert_has};

/// Makes a report of a study with these conditions and types, the first of which one worker has done.
async fn report_of(conditions: &[String], types: &[String], instructions: &str) -> Site {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let mut file = format!("completion_code = '{CODE}'\nhourly_rate = '15.00'\n");
    for (index, name) in conditions.iter().enumerate() {
        let [name, instructions] = [name, instructions].map(quoted);
        writeln!(file, "[[conditions]]\nname = 'c{index}'\ndisplay_name = {name}\ninstructions = {instructions}\nworkers = {}", index == 0).unwrap();
    }
    for (index, name) in types.iter().enumerate() {
        writeln!(
            file,
            "[[types]]\nname = {}\nkeywords = ['k{index}', 'ħŀ']",
            quoted(name)
        )
        .unwrap();
    }
    let site = Site::with_file(2, &file).await;
    site.worker(1).await.finish().await;
    let rows =
        iproduct!(0..conditions.len(), 0..types.len(), 1..=2).map(|(condition, kind, photo)| {
            format!("c{condition},scene-00{photo}.png,k{kind} k{condition},by{condition}-{kind}")
        });
    site.import_table("captions", "condition,image,caption,worker", rows);
    let hits = site.export(Table::Hits, false).await;
    let labels = hits
        .iter()
        .map(|hit| format!("{},{},true", hit["caption_id"], hit["type"]));
    site.import_table("labels", "caption_id,type,label", labels);
    site.install.run("report pilot --output report");
    site
}

/// Compiles the report, requires that all of it is on its pages, and returns their text.
fn compile(site: &Site) -> Vec<String> {
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        let output = command
            .args(arguments)
            .current_dir(site.install.path("report"))
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{printed}");
        printed
    };
    run(
        "pdflatex",
        &["-halt-on-error", "-interaction=nonstopmode", "report.tex"],
    );
    let log = fs::read(site.install.path("report/report.log")).unwrap();
    for line in String::from_utf8_lossy(&log).lines() {
        let faults = ["Overfull", "too large", "Missing character"];
        assert!(!faults.iter().any(|fault| line.contains(fault)), "{line}");
    }
    let pages = run("pdftotext", &["report.pdf", "-"]);
    pages.split('\u{c}').map(String::from).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs pdflatex and pdftotext"]
async fn pdflatex_sets_any_character() {
    let ranges = ['\u{21}'..='\u{250}', '\u{2000}'..='\u{2200}'];
    let characters = ranges
        .into_iter()
        .flatten()
        .filter(|character| !character.is_control());
    let instructions = format!(
        "✓ ħ ŀ 简 🐈 {} {}",
        "long".repeat(40),
        characters.format(" ")
    );
    let names = ["✓ $a_b^c$ #1 %", "[简] ~{\\x} & `"].map(String::from);
    let site = report_of(&names, &["ħ✓ 简&".into()], &instructions).await;
    assert_has(
        &text(&site.install, "README.md"),
        "pdflatex lacks some characters",
    );
    let all = compile(&site).concat();
    for words in ["[U+7B80]", "[U+1F408]", "[U+0166]", "√"] {
        assert_has(&all, words);
    }
    site.install.run("study load report --slug copy");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs pdflatex and pdftotext"]
async fn pdflatex_fits_many_conditions_and_types_on_its_pages() {
    for (conditions, types, padding) in [(8, 8, 0), (16, 20, 6)] {
        let names = |count, stem: &str, padding| {
            (0..count)
                .map(|index| format!("{stem}{index}{}", " word".repeat(padding)))
                .collect_vec()
        };
        let site = report_of(
            &names(conditions, "condition", 2 * padding),
            &names(types, "type", padding),
            "Describe it.",
        )
        .await;
        let pages = compile(&site);
        let with_figure = pages.iter().find(|page| page.contains("Figure 1")).unwrap();
        assert_has(with_figure, "Results");
    }
}
