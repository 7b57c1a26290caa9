//! People who are invited by name, each with a link of their own.

use tacit_domain::accounts::Role;

use crate::support::{Site, Worker, assert_has, column, pilot_file, rows};

const OPEN: &str = "hourly_rate = 0\nrecruitment = 'open'\ncaptions_per_image = 2\n[[conditions]]\nname = 'a'\npreset = 'coco'";
const PAGE: &str = "/admin/studies/pilot/invitations";

fn invite(site: &Site, names: &str) -> Vec<String> {
    site.install.write("names.txt", names);
    let csv = site.install.run("study invite pilot names.txt").0;
    assert!(csv.starts_with("name,link\n"), "{csv}");
    column(&rows(csv.as_bytes()), "link")
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_invitations_link_admits_and_it_leads_back_from_any_browser() {
    let site = Site::with_file(2, OPEN).await;
    let links = invite(&site, "\u{feff}Ann Lee\r\nBo\r\n");
    assert_eq!(invite(&site, "bo\n=Cy")[0], links[1]);
    let guess = "/s/pilot?invitation=3f2c8a1e-77b0-4c55-9d21-0a6be4f19c83";
    for other in [
        "/s/pilot",
        "/s/pilot/anew",
        "/s/pilot?id=Bo",
        "/s/pilot?invitation=Bo",
        guess,
    ] {
        let answer = site.stranger().post(other, &[("consent", "yes")]).await;
        answer.assert_says(400, "This link does not work");
    }
    site.stranger()
        .get(&links[0])
        .await
        .assert_says(200, "The name under which you were invited.");
    let ann = Worker::consent(site.stranger(), &links[0]).await;
    assert_eq!(site.stranger().get(&links[0]).await.location(), ann.path);
    Worker::consent(site.stranger(), &links[1]).await;
    ann.submit("finish", &["A dog on a beach, as seen by Ann Lee"], &[])
        .await;

    let staff = site.staff(Role::Researcher).await;
    assert_eq!(
        staff.get(PAGE).await.texts(".people .badge"),
        ["finished", "begun", "not begun"]
    );
    assert_has(
        &staff.get(&format!("{PAGE}/file")).await.body,
        "\r\n'=Cy,/s/pilot?invitation=",
    );
    assert_eq!(site.workers("participant_id").await, ["Ann Lee", "Bo"]);
    assert_has(
        &site.install.run("export captions pilot").0,
        "as seen by [id]",
    );
    site.install.run("study erase pilot Bo --confirm w0002");
    assert_eq!(staff.get(PAGE).await.texts(".people .badge")[1], "erased");
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_an_older_file_nor_a_form_lets_others_in_again() {
    let site = Site::with_file(2, OPEN).await;
    invite(&site, "Ann");
    site.install.write("study.toml", pilot_file(OPEN));
    assert_has(
        &site.install.run("study apply study.toml").1,
        "still admits only their links",
    );
    let staff = site.staff(Role::Researcher).await;
    let settings = "/admin/studies/pilot/settings";
    let refused = staff
        .submit(
            settings,
            &staff.get(settings).await,
            &[("recruitment", "open")],
        )
        .await;
    refused.assert_says(422, "withdraw them first");
    assert_eq!(site.stranger().get("/s/pilot").await.status, 400);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_invitation_can_be_withdrawn_until_its_person_begins_and_a_purge_takes_the_names() {
    let site = Site::with_file(2, OPEN).await;
    let staff = site.staff(Role::Researcher).await;
    let made = staff
        .follow(staff.post(PAGE, &[("names", "Ann\nBo\nCy")]).await)
        .await;
    made.assert_says(200, "There are 3 invitations and 2 places");
    let links = made.attributes(".people [target]", "href");
    Worker::consent(site.stranger(), &links[0])
        .await
        .finish()
        .await;
    staff
        .post(PAGE, &[("invitation", "1")])
        .await
        .assert_says(422, "“Ann” has begun");
    assert_eq!(staff.post(PAGE, &[("invitation", "2")]).await.status, 303);
    assert_eq!(site.stranger().get(&links[1]).await.status, 400);

    site.install.run("study close pilot");
    site.install.run("study purge pilot --confirm pilot");
    assert!(staff.get(PAGE).await.texts(".people li").is_empty());
    site.install.write("names.txt", "Dee");
    assert_has(
        &site.install.fail("study invite pilot names.txt"),
        "have been purged",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_on_prolific_or_one_that_strangers_have_begun_takes_no_invitations() {
    let [on_prolific, begun] = [Site::small().await, Site::with_file(2, OPEN).await];
    Worker::consent(begun.stranger(), "/s/pilot").await;
    for (site, complaint) in [
        (on_prolific, "recruits on Prolific"),
        (begun, "begun without invitations"),
    ] {
        site.install.write("names.txt", "Ann");
        assert_has(
            &site.install.fail("study invite pilot names.txt"),
            complaint,
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_overview_says_when_too_few_are_invited_and_whose_work_the_csv_leaves_out() {
    const OVERVIEW: &str = "/admin/studies/pilot";
    let site = Site::with_file(2, OPEN).await;
    let staff = site.staff(Role::Researcher).await;
    invite(&site, "Will");
    let overview = staff.get(OVERVIEW).await;
    overview.assert_says(
        200,
        "This takes 2 more workers, and only 1 of those invited",
    );

    let mut workers = Vec::new();
    for link in invite(&site, "Will\nBo\nCy") {
        workers.push(Worker::consent(site.stranger(), &link).await);
    }
    let text = "The man will throw a red ball far. Will";
    for worker in &workers {
        worker.submit("finish", &[text, text], &[]).await;
    }
    let overview = staff.get(OVERVIEW).await;
    overview.assert_says(200, "The CSV leaves out 1 extra submission");
    assert_eq!(overview.texts(".people .warn"), ["not counted"]);
    let all = staff
        .get(&overview.attributes(".next-step p a", "href")[0])
        .await;
    let captions = column(
        &rows(all.body.trim_start_matches('\u{feff}').as_bytes()),
        "caption",
    );
    assert_eq!(captions.len(), 6);
    assert_eq!(captions[0], "The man will throw a red ball far. [id]");
    staff
        .get("/admin/studies/pilot/captions?worker=will")
        .await
        .assert_says(200, "2 captions");
}
