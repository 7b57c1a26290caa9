//! A study that is made from photos, instructions and people in one form, and one without keywords.

use tacit_domain::accounts::Role;
use tacit_imaging::scenes::draw;

use crate::support::{
    Browser, Page, Site, Worker, assert_has, column, frequencies, pilot_file, rows,
};

const FORM: &str = "/admin/new-study/simple";
const OVERVIEW: &str = "/admin/studies/pilot";
const LABMATES: [(&str, &str); 5] = [
    ("name", "Pilot"),
    ("instructions-a", "Say what you see."),
    ("instructions-b", "Count things."),
    ("recruitment", "invited"),
    ("names", "Ann\r\nBo\r\nCy\r\nDee"),
];

/// Sends the form with this many photos and one file that is none. A later field replaces an earlier one.
async fn send(staff: &Browser, photos: u64, changes: &[(&str, &str)]) -> Page {
    let mut files: Vec<_> = (1..=photos)
        .map(|number| (format!("{number}.png"), draw(number)))
        .collect();
    files.push(("broken.jpg".into(), b"no photo".into()));
    let files: Vec<_> = files
        .iter()
        .map(|(name, bytes)| ("files", name.as_str(), &bytes[..]))
        .collect();
    staff
        .follow(
            staff
                .upload(FORM, &[&LABMATES, changes].concat(), &files)
                .await,
        )
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn one_form_gives_labmates_their_links_and_the_overview_then_offers_the_csv() {
    let site = Site::on_a_network().await;
    let staff = site.staff(Role::Researcher).await;
    let made = send(&staff, 20, &[]).await;
    made.assert_says(
        200,
        "Each person describes 10 of the 20 photos, and each photo gets 1 caption under each",
    );
    made.assert_says(200, "Left out 1 file");
    assert_eq!(
        made.texts(".tabs a"),
        [
            "Overview", "Set-up", "People", "Captions", "Results", "Export"
        ]
    );
    for word in ["batch", "condition", "hit", "prolific", "$"] {
        assert!(
            !made.texts("main").concat().to_lowercase().contains(word),
            "{word}"
        );
    }

    let links = made.texts(".people .copy");
    for (done, link) in links.iter().enumerate() {
        let page = staff.get(OVERVIEW).await;
        page.assert_says(
            200,
            &format!("{done} finished · 0 begun · {} not begun", 4 - done),
        );
        assert!(!page.text().contains("Download the CSV"));
        let path = link.strip_prefix("http://192.168.1.5:8080").unwrap();
        Worker::consent(site.stranger(), path).await.finish().await;
    }
    let finished = staff.get(OVERVIEW).await;
    finished.assert_says(200, "Collection is over.");
    assert_eq!(
        finished.texts(".study-heading .badge"),
        ["finished", "open"]
    );
    let csv = staff
        .get(&finished.attributes(".next-step .primary", "href")[0])
        .await;
    let captions = rows(csv.body.trim_start_matches('\u{feff}').as_bytes());
    assert_eq!(frequencies(column(&captions, "image")), [2; 20]);
    assert_eq!(frequencies(column(&captions, "condition")), [20, 20]);
    assert_eq!(
        site.workers("participant_id").await,
        ["Ann", "Bo", "Cy", "Dee"]
    );

    for (page, tabs) in [
        ("settings", &["Settings", "Instructions", "Manage"][..]),
        ("submissions", &["Invitations", "Submissions"]),
        ("captions", &[]),
    ] {
        assert_eq!(
            staff
                .get(&format!("{OVERVIEW}/{page}"))
                .await
                .texts(".sub-tabs a"),
            tabs
        );
    }
    staff
        .get("/admin")
        .await
        .assert_says(200, "Nothing is left to do");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_in_the_form_keeps_the_text_and_leaves_no_photos_behind() {
    let site = Site::on_a_network().await;
    let staff = site.staff(Role::Researcher).await;
    let long = "Look closely. ".repeat(1_000) + "The end.";
    for (change, complaint) in [
        (("names", "Ann"), "This takes at least 2 people"),
        (("names", "Ann\nann"), "Their names: line 2"),
        (("name", "研究"), "needs some letters from a to z"),
        (("recruitment", "open"), "How many people"),
        (
            (
                "instructions-b",
                &format!("![](/photos/{})", "a".repeat(64)),
            ),
            "no image set has",
        ),
        (
            ("instructions-b", "![](/photos/abc123)"),
            "is no photo’s address",
        ),
        (("hourly_rate", "lots"), "Hourly rate: “lots”"),
    ] {
        let page = send(&staff, 2, &[("instructions-a", &long), change]).await;
        page.assert_says(422, complaint);
        assert_eq!(page.texts("[name=instructions-a]"), [long.as_str()]);
    }
    send(&staff, 0, &[])
        .await
        .assert_says(422, "There is no JPEG, PNG, WebP, GIF, TIFF or BMP image");
    assert!(
        tacit_service::images::sets(&site.core)
            .await
            .unwrap()
            .is_empty()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn keywords_pay_and_prolific_appear_once_they_are_chosen() {
    let site = Site::on_a_network().await;
    let staff = site.staff(Role::Researcher).await;
    let chosen = [
        ("recruitment", "prolific"),
        ("people", "5"),
        ("keywords", "true"),
    ];
    let made = send(&staff, 2, &chosen).await;
    made.assert_says(200, "That takes 4 of the 5 people");
    made.assert_says(200, "This study is a draft");
    for (page, tabs) in [
        ("submissions", ["Submissions", "Pay"]),
        ("captions", ["Gallery", "Review"]),
    ] {
        assert_eq!(
            staff
                .get(&format!("{OVERVIEW}/{page}"))
                .await
                .texts(".sub-tabs a"),
            tabs
        );
    }
    // The set that has the second study's name is not added to.
    site.install.write("other.png", draw(9));
    site.install.run("images import second other.png");
    send(&staff, 2, &[("name", "second")])
        .await
        .assert_says(200, "of the 2 photos");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_without_keywords_has_no_hits_until_it_is_given_some() {
    let conditions =
        "[[conditions]]\nname = 'a'\npreset = 'coco'\n[[conditions]]\nname = 'b'\npreset = 'ours'";
    let settings = "hourly_rate = 0\nrecruitment = 'panel'\nkeywords = false";
    let site = Site::with_file(2, &format!("{settings}\n{conditions}")).await;
    for id in ["p1", "p2"] {
        let worker = site.panelist(id).await;
        worker
            .submit("finish", &["Two dogs are not under the old oak tree"], &[])
            .await;
    }
    let shown = site.install.run("study show pilot").0;
    assert_has(&shown, "\nkeywords = false\n");
    site.install.write("shown.toml", &shown);
    site.install.run("study apply shown.toml");
    assert_eq!(
        site.install
            .run("export hits pilot --raw")
            .0
            .lines()
            .count(),
        1
    );
    assert_has(&site.install.run("results pilot").0, "Caption length");
    assert_eq!(site.results("")["conditions"][0]["captions"], 2);
    assert_has(
        &site.install.fail("report pilot --output out"),
        "the study has none",
    );

    let staff = site.staff(Role::Researcher).await;
    staff
        .get(&format!("{OVERVIEW}/results"))
        .await
        .assert_says(200, "It looks for no keywords");
    let lexicon = format!("{OVERVIEW}/lexicon");
    assert_eq!(
        staff
            .submit(&lexicon, &staff.get(&lexicon).await, &[])
            .await
            .status,
        303
    );
    staff
        .get(OVERVIEW)
        .await
        .assert_says(200, "12 keyword hits waiting");
    site.install.run("study apply shown.toml");
    staff
        .get(OVERVIEW)
        .await
        .assert_says(200, "Collection is over.");

    site.install.write(
        "both.toml",
        pilot_file(&format!(
            "{settings}\n{conditions}\n[[types]]\nname = 'counting'"
        )),
    );
    assert_has(
        &site.install.fail("study apply both.toml"),
        "line 7, keywords: this is false, and the file has [[types]]",
    );
}
