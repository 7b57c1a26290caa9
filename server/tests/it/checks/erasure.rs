//! Erasure reaches every version of a text, and every copy on a checker's page.

use std::io::Read;

use super::*;

/// Returns all that the database holds.
fn stored(site: &Site) -> String {
    site.install.run("backup all.zip");
    let path = site.install.path("all.zip");
    let mut backup = zip::ZipArchive::new(std::fs::File::open(&path).unwrap()).unwrap();
    let mut bytes = Vec::new();
    for place in 0..backup.len() {
        backup
            .by_index(place)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
    }
    std::fs::remove_file(path).unwrap();
    String::from_utf8_lossy(&bytes).into()
}

#[tokio::test(flavor = "multi_thread")]
async fn erasing_a_writer_takes_their_text_from_checks_and_from_an_open_page_whose_worker_is_still_paid()
 {
    let site = written(8, 2).await;
    open_check(
        &site,
        "items_per_worker = 10\nplanted_percent = 20\nanswers_per_item = 2",
    )
    .await;
    answer(&checker(&site, 11).await, |_, item| {
        format!("{} and a cat", item.text)
    })
    .await;
    let at_work = checker(&site, 12).await;
    let old_page = at_work.page().await;
    assert!(stored(&site).contains("Writer n1"));

    site.install.run("study erase pilot w0001 --confirm w0001");
    at_work.page().await.assert_says(200, "has been withdrawn");
    let boxes = old_page.attributes("textarea", "name");
    let edits = old_page
        .texts("textarea")
        .into_iter()
        .map(|text| format!("{text} and a hen"))
        .collect_vec();
    let choices = boxes
        .iter()
        .map(|name| name.replace("caption", "choice"))
        .collect_vec();
    let mut fields = vec![("action", "finish")];
    for (text_box, edit, choice) in izip!(&boxes, &edits, &choices) {
        fields.extend([
            (text_box.as_str(), edit.as_str()),
            (choice.as_str(), "edited"),
        ]);
    }
    let finished = at_work
        .browser
        .submit(&at_work.path, &old_page, &fields)
        .await;
    at_work
        .browser
        .follow(finished)
        .await
        .assert_says(200, "CHECKED1");

    let stored = stored(&site);
    assert!(!stored.contains("Writer n1") && stored.contains("and a hen"));
    assert_eq!(outcomes(&site), ["disputed"; 4]);
    assert_eq!(
        column(&site.exported("workers check"), "base"),
        ["1.00", "1.00"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn erasing_an_editor_takes_their_edit_and_all_that_was_built_on_it() {
    let site = written(4, 1).await;
    open_check(&site, "items_per_worker = 4\nplanted_percent = 0").await;
    answer(&checker(&site, 11).await, |_, item| {
        format!("{} near a zebra", item.text)
    })
    .await;
    site.open(&check_file("again", "check", "planted_percent = 0"))
        .await;
    let next = Worker::consent(site.stranger(), &link("again", 12)).await;
    answer(&next, |_, item| format!("{} at noon", item.text)).await;
    assert!(
        site.exported("captions pilot --checked")[0]["caption"].ends_with("near a zebra at noon")
    );

    site.install.run("study erase check w0002 --confirm w0002");
    assert!(!stored(&site).contains("zebra"));
    assert_eq!(outcomes(&site), [""; 4]);
}

#[tokio::test(flavor = "multi_thread")]
async fn deleting_a_check_leaves_its_captions_unchecked() {
    let site = written(4, 1).await;
    open_check(&site, "recruitment = 'open'\nplanted_percent = 0").await;
    let worker = Worker::consent(site.stranger(), "/s/check").await;
    answer(&worker, |_, _| "An edit".into()).await;
    assert_eq!(outcomes(&site), ["edited"; 4]);
    site.install.run("study close check");
    site.install
        .run("study delete check --confirm check --despite-unapproved");
    assert_eq!(outcomes(&site), [""; 4]);
    assert_eq!(
        column(&site.exported("captions pilot"), "final_caption"),
        [""; 4]
    );
}
