//! Instructions that take a text from each photo's tag.

use itertools::Itertools;

use super::tagged;
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{assert_has, study_file};

const CONDITION: &str = "[[conditions]]\nname = 'context'\ninstructions = \"Describe it.\\n\\nIt illustrates: {tag:article}\"\n";
const MARKUP: &str = "<b>Dogs</b> [here](https://example.org) *now*";

#[tokio::test(flavor = "multi_thread")]
async fn each_photo_has_its_own_text_as_text_and_keeps_it_when_the_tag_changes() {
    let site = tagged().await;
    let tag = |rows: &str| {
        site.install
            .write("tags.csv", format!("image,article\n{rows}"));
        site.install.run("images tag set tags.csv");
    };
    site.install.write(
        "study.toml",
        study_file("pilot", &[], &format!("first_images = 2\n{CONDITION}")),
    );
    site.install.run("study apply study.toml");
    tag(&format!("scene-001.png,{MARKUP}"));
    assert_has(
        &site.install.fail("study open pilot"),
        "“article”, which is missing on 1 of 2 photos",
    );
    tag("scene-002.png,Cats");
    site.install.run("study open pilot");

    let endpoint = Endpoint::added(&site.install, "", |_| Answer::text("Generated")).await;
    site.install.run("models caption pilot --model vlm");
    assert!(endpoint.received().iter().any(|request| {
        request
            .prompt
            .contains(&format!("It illustrates: {MARKUP}"))
    }));

    let worker = site.worker(1).await;
    tag("scene-002.png,Birds");
    let page = worker.page().await;
    let texts = page
        .texts(".about-photo")
        .iter()
        .map(|text| text.trim().to_owned())
        .sorted()
        .collect_vec();
    assert_eq!(
        texts,
        [
            format!("It illustrates: {MARKUP}"),
            "It illustrates: Cats".into()
        ]
    );
    assert!(!page.texts(".instructions")[0].contains("illustrates"));
    worker.finish().await;
    site.install.run("report pilot --output report");
    let methods = std::fs::read_to_string(site.install.path("report/methods.md")).unwrap();
    assert!(
        methods.contains("stood beside the photo") && !methods.contains("lacked such a tag"),
        "{methods}"
    );
}
