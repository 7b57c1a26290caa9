//! Making and changing studies through the forms.

use tacit_domain::accounts::Role::{Admin, Researcher};
use tacit_service::study;

use crate::support::{CODE, Site, study_file};

const STUDY: &str = "/admin/studies/pilot";

#[tokio::test(flavor = "multi_thread")]
async fn a_study_from_nothing_says_what_it_lacks_and_opens_once_it_has_it() {
    let site = Site::start().await;
    site.import(4).await;
    let staff = site.staff(Researcher).await;
    let new = async |slug| {
        let fields = [
            ("start", "nothing"),
            ("slug", slug),
            ("title", "Mine"),
            ("image_set", "set"),
        ];
        staff.post("/admin/new-study", &fields).await
    };
    new("My pilot").await.assert_says(422, "such as “my-pilot”");
    let draft = staff.follow(new("pilot").await).await;
    for words in ["There is no condition", "not https", "names no contact"] {
        draft.assert_says(200, words);
    }
    new("pilot")
        .await
        .assert_says(422, "Another study has this short name");
    let open = async || {
        staff
            .post(&format!("{STUDY}/state"), &[("state", "open")])
            .await
    };
    open().await.assert_says(422, "needs a condition");

    let path = format!("{STUDY}/conditions/new");
    let fields = [
        ("name", "weather"),
        ("instructions", "**Rain** <b>or</b> shine"),
        ("action", "preview"),
    ];
    let preview = staff.post(&path, &fields).await;
    assert_eq!(
        preview.texts(".instructions .prose"),
        ["Rain <b>or</b> shine\n"]
    );
    staff
        .get(&format!("{STUDY}/conditions"))
        .await
        .assert_says(200, "No conditions yet");
    assert_eq!(staff.post(&path, &fields[..2]).await.status, 303);
    staff
        .post(&path, &fields[..2])
        .await
        .assert_says(422, "Another condition is named");

    // One worker at $2.50, and a third of that on top.
    staff.get(STUDY).await.assert_says(200, "$3.34");
    assert_eq!(open().await.status, 303);
    assert_eq!(
        site.worker(1).await.page().await.texts(".prose strong"),
        ["Rain"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_settings_page_changes_only_what_was_typed_in_it() {
    let site = Site::small().await;
    let staff = site.staff(Researcher).await;
    let path = format!("{STUDY}/settings");
    let page = staff.get(&path).await;
    staff.submit(&path, &page, &[("hourly_rate", "18")]).await;
    staff
        .submit(&path, &page, &[("consent", "Line one\r\nline two")])
        .await;
    let settings = site.study().await.settings;
    assert_eq!(
        settings.terms.currency.number(settings.terms.hourly_rate),
        "18.00"
    );
    assert_eq!(settings.consent.unwrap(), "Line one\nline two");

    let refused = staff
        .submit(
            &path,
            &page,
            &[("estimate", "10"), ("debrief", "</textarea> kept")],
        )
        .await;
    refused.assert_says(422, "Estimated time: “10” is not a length of time");
    assert_eq!(refused.texts("#debrief"), ["</textarea> kept"]);
    assert_eq!(
        refused.attributes("[aria-invalid][autofocus]", "name"),
        ["estimate"]
    );
    staff
        .get(&format!("{STUDY}/log"))
        .await
        .assert_says(200, "changed hourly_rate from 15.00 to 18.00");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_seen_condition_is_copied_and_not_changed_and_the_study_can_grow() {
    let site = Site::small().await;
    let staff = site.staff(Researcher).await;
    let path = format!("{STUDY}/conditions/1");
    let form = staff.get(&path).await;
    staff.submit(&path, &form, &[("min_words", "7")]).await;
    for name in ["renamed", "named-coco"] {
        staff
            .submit(&path, &staff.get(&path).await, &[("name", name)])
            .await;
    }
    // An older page undoes nothing.
    staff.submit(&path, &form, &[]).await;
    assert!(
        site.install
            .run("study show pilot")
            .0
            .contains("preset = \"coco\"\nmin_words = 7")
    );
    site.worker(1).await.finish().await;

    let refused = staff
        .submit(&path, &form, &[("instructions", "Other words")])
        .await;
    refused.assert_says(422, "cannot be changed or removed");
    staff
        .post(&path, &[("action", "remove")])
        .await
        .assert_says(422, "cannot be changed");
    let copy = refused.attributes("[formaction]", "formaction").remove(0);
    assert_eq!(
        staff
            .submit(&copy, &refused, &[("name", "second")])
            .await
            .status,
        303
    );
    site.worker(2).await.finish().await;

    let settings = format!("{STUDY}/settings");
    let page = staff.get(&settings).await;
    staff
        .submit(&settings, &page, &[("images_per_worker", "1")])
        .await
        .assert_says(422, "cannot change");
    staff
        .submit(&settings, &page, &[("captions_per_image", "2")])
        .await;
    site.worker(3).await;
    assert_eq!(
        site.workers("condition").await[..2],
        ["named-coco", "second"]
    );
    assert_eq!(site.workers("placement").await, ["free"; 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_has_the_same_design_and_a_code_of_its_own() {
    let site = Site::with_study(2, &["coco", "ours"], "contact = 'lab@example.org'").await;
    let staff = site.staff(Researcher).await;
    let form = staff.get("/admin/new-study?start=copy-of-pilot").await;
    assert_eq!(
        staff
            .submit("/admin/new-study", &form, &[])
            .await
            .location(),
        format!("{STUDY}-copy")
    );

    let copy = study::get(&site.core, "pilot-copy").await.unwrap();
    let code = copy.settings.completion_code.unwrap().to_string();
    assert_ne!(code, CODE);
    let file = async |slug| staff.get(&format!("/admin/studies/{slug}/file")).await.body;
    assert_eq!(
        file("pilot-copy")
            .await
            .replace(&code, CODE)
            .replace("-copy", ""),
        file("pilot").await
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_uploaded_file_never_changes_a_study_by_accident() {
    let site = Site::small().await;
    let staff = site.staff(Researcher).await;
    let upload = async |path: &str, file: String| {
        staff
            .upload(path, &[], &[("file", "s.toml", file.as_bytes())])
            .await
    };
    let new = "/admin/new-study/file";
    let existing = format!("{STUDY}/file");
    upload(new, study_file("pilot", &["ours"], ""))
        .await
        .assert_says(422, "Line 1, slug: another");
    upload(&existing, study_file("other", &["ours"], ""))
        .await
        .assert_says(422, "this study is “pilot”");
    upload(&existing, study_file("pilot", &["ours"], "bonus_cup = 1"))
        .await
        .assert_says(422, "“bonus_cap”?");
    upload(&existing, "#".repeat(4_050_000))
        .await
        .assert_says(422, "4 MB");
    staff
        .upload(&existing, &[], &[])
        .await
        .assert_says(422, "Choose a file");
    assert!(
        site.install
            .run("study show pilot")
            .0
            .contains("named-coco")
    );

    assert_eq!(
        upload(&existing, study_file("pilot", &["ours"], ""))
            .await
            .status,
        303
    );
    assert_eq!(
        upload(new, study_file("other", &["ours"], "")).await.status,
        303
    );
    assert!(
        site.install
            .run("study show pilot")
            .0
            .contains("named-ours")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_idle_study_is_archived_or_deleted_and_the_log_outlives_it() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let staff = site.staff(Admin).await;
    let act = async |action, typed| {
        staff
            .post(
                &format!("{STUDY}/manage"),
                &[("action", action), ("confirm_delete", typed)],
            )
            .await
    };
    act("archive", "")
        .await
        .assert_says(422, "Close the study first");
    act("delete", "pilot")
        .await
        .assert_says(422, "Close the study first");
    site.install.run("study close pilot");
    act("delete", "pilot")
        .await
        .assert_says(422, "1 worker may still finish");
    worker
        .submit("finish", &["Two dogs run along a wide sandy beach"], &[])
        .await;

    act("archive", "").await;
    staff
        .get("/admin")
        .await
        .assert_says(200, "No studies here");
    staff
        .get("/admin?archived=true")
        .await
        .assert_says(200, "pilot");
    act("delete", "pilo")
        .await
        .assert_says(422, "Type “pilot” to confirm");
    act("delete", "pilot")
        .await
        .assert_says(422, "may still await approval");
    let despite = [
        ("action", "delete"),
        ("confirm_delete", "pilot"),
        ("despite_unapproved", "true"),
    ];
    assert_eq!(
        staff
            .post(&format!("{STUDY}/manage"), &despite)
            .await
            .location(),
        "/admin"
    );
    assert_eq!(
        (staff.get(STUDY).await.status, worker.page().await.status),
        (404, 404)
    );
    let log = staff
        .get("/admin/log")
        .await
        .texts("tbody tr:first-child td");
    assert_eq!(log, ["admin", "pilot", "Deleted the study"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_open_study_keeps_its_images_when_its_set_grows() {
    let site = Site::small().await;
    site.import(30).await;
    site.apply(&study_file(
        "pilot",
        &["coco"],
        "contact = 'lab@example.org'",
    ))
    .await
    .unwrap();
    let overview = site.staff(Researcher).await.get(STUDY).await;
    overview.assert_says(200, "2 images, 1 condition");
    overview.assert_says(200, "The image set has grown");
}
