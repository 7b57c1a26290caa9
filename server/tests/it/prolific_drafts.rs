//! Making the draft on Prolific: in which project, and only once.

use tacit_domain::accounts::Role::Researcher;

use crate::prolific::{PAY, with_finishers};
use crate::prolific_terms::act;
use crate::support::prolific::{Fault, STUDY_ID, TOKEN};
use crate::support::{assert_has, study_file};

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_whose_answer_was_lost_is_adopted_at_once() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("POST studies", Fault::ActAndFail);
    act(&staff, "create").await.assert_says(200, STUDY_ID);
    site.wait(600);
    act(&staff, "create").await.assert_says(422, STUDY_ID);
    assert_eq!(prolific.account().drafts.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_second_draft_is_made_until_prolific_shows_that_there_is_no_first() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    prolific.fail("POST studies", Fault::ActAndFail);
    (0..8).for_each(|_| prolific.fail("GET studies", Fault::Refuse(502)));
    for _ in 0..2 {
        assert_eq!(act(&staff, "create").await.status, 422);
        site.wait(600);
        staff.get(PAY).await.assert_says(200, "may have been made");
    }
    let found = act(&staff, "create").await;
    found.assert_says(200, STUDY_ID);
    assert!(!found.text().contains("may have been made"));
    assert_eq!(prolific.account().drafts.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn another_study_of_the_same_name_is_not_adopted() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    prolific.account().study["internal_name"] = "pilot".into();
    prolific.account().study["completion_codes"][0]["code"] = "OTHER1".into();
    prolific.fail("POST studies", Fault::Refuse(502));
    assert_eq!(act(&staff, "create").await.status, 422);
    site.wait(600);
    act(&staff, "create").await.assert_says(200, STUDY_ID);
    assert_eq!(prolific.account().drafts.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_draft_goes_into_the_project_that_the_researcher_chooses() {
    let (site, prolific) = with_finishers(0, "").await;
    prolific.account().has_second_project = true;
    site.install.write("token", TOKEN);
    let command = format!(
        "prolific create pilot --public-url https://tacit.example --prolific-url {} --prolific-token-file token",
        prolific.url
    );
    let asked = site.install.fail(&command);
    assert_has(&asked, "--project");
    assert_has(&asked, "Lab: Grant (USD)");
    let unknown = site.install.fail(&format!("{command} --project nothing"));
    assert_has(&unknown, "“nothing”");

    let staff = site.staff(Researcher).await;
    let page = act(&staff, "create").await;
    let offered = page.attributes("#project option", "value");
    assert_eq!(offered, ["", "project", "second"]);
    assert!(prolific.account().drafts.is_empty());
    let choice = [("action", "create"), ("project", "second")];
    let made = staff.follow(staff.post(PAY, &choice).await).await;
    made.assert_says(200, "Lab: Grant");
    assert_eq!(prolific.account().drafts[0]["project"], "second");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_draft_is_made_in_a_workspace_with_another_currency() {
    let (site, prolific) = with_finishers(0, "").await;
    prolific.account().currency = "GBP";
    let staff = site.staff(Researcher).await;
    act(&staff, "create").await.assert_says(422, "pays in GBP");
    assert!(prolific.account().drafts.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_listing_of_a_copy_with_the_same_title_and_code_is_not_adopted() {
    let (site, prolific) = with_finishers(0, "").await;
    let staff = site.staff(Researcher).await;
    act(&staff, "create").await.assert_says(200, STUDY_ID);
    site.open(&study_file("main", &["coco"], "")).await;
    prolific.fail("POST studies", Fault::Refuse(502));
    let answer = staff
        .post("/admin/studies/main/pay", &[("action", "create")])
        .await;
    staff
        .follow(answer)
        .await
        .assert_says(422, "not known whether the draft was made");
}
