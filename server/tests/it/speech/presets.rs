//! A preset's wording for those who speak.

use tacit_domain::accounts::Role;

use super::speaker;
use crate::support::{Site, assert_has, study_file};

#[tokio::test(flavor = "multi_thread")]
async fn no_preset_tells_a_speaker_to_write() {
    for preset in ["coco", "llava", "pixmo", "ours"] {
        let site = Site::start().await;
        site.import(1).await;
        site.open(&(study_file("pilot", &[preset], "") + "input = 'speech'\n"))
            .await;
        let page = speaker(&site, 1).await.page().await;
        page.assert_says(200, "Give a spoken description");
        assert!(!page.text().to_lowercase().contains("write"), "{preset}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_preset_follows_the_input_that_the_form_chooses() {
    let site = Site::start().await;
    site.import(1).await;
    site.install
        .write("study.toml", study_file("pilot", &["coco"], ""));
    site.install.run("study apply study.toml");
    let staff = site.staff(Role::Researcher).await;
    let path = "/admin/studies/pilot/conditions/1";
    for (input, opening) in [
        ("speech", "Give a spoken description"),
        ("typing", "Write a description"),
    ] {
        let form = staff.get(path).await;
        let preview = staff
            .submit(path, &form, &[("input", input), ("action", "preview")])
            .await;
        assert_has(&preview.texts(".instructions .prose")[0], opening);

        staff.submit(path, &form, &[("input", input)]).await;
        assert_has(&staff.get(path).await.texts("textarea")[0], opening);
        assert_has(&site.install.run("study show pilot").0, "preset = \"coco\"");
    }
}
