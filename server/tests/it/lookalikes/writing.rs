//! The groups, and the writer's page.

use itertools::Itertools;
use tacit_domain::accounts::Role;
use tacit_domain::id::ImageId;
use tacit_domain::study::StudyState;
use tacit_service::{Actor, images, study};

use super::{GAME, as_sets, open, photos, tagged};
use crate::support::{Site, assert_has, study_file};

const GROUPS: &str = "/admin/studies/pilot/lookalikes";

#[tokio::test(flavor = "multi_thread")]
async fn writers_get_the_groups_that_were_looked_over_with_their_photo_marked_in_any_place() {
    let site = tagged().await;
    let file = study_file(
        "pilot",
        &[],
        &format!("lookalikes_by = 'scene'\ncaptions_per_image = 3\n{GAME}"),
    );
    site.apply(&file).await.unwrap();
    let listed = site.staff(Role::Researcher).await.get(GROUPS).await;
    listed.assert_says(200, "the same tag for 8 photos");
    let names = listed
        .texts(".groups small")
        .join(" ")
        .replace("scene-00", "")
        .replace(".png", "");
    assert!(
        ["1 3 5 7 2 4 6 8", "2 4 6 8 1 3 5 7"].contains(&names.as_str()),
        "{names}"
    );
    let groups = listed
        .attributes(".groups a", "href")
        .chunks(4)
        .map(<[_]>::to_vec)
        .collect_vec();

    site.open(&file).await;
    let mut places = Vec::new();
    for number in 1..=3 {
        let worker = site.worker(number).await;
        let page = worker.page().await;
        page.assert_says(200, "in another order and with no mark");
        assert_eq!(as_sets(&photos(&page)), as_sets(&groups));
        assert_eq!(photos(&worker.page().await), photos(&page));
        let own = page.attributes(".is-own img", "src");
        assert_eq!(own.iter().unique().count(), 8);
        places.extend(
            photos(&page)
                .iter()
                .zip(&own)
                .map(|(group, own)| group.iter().position(|one| one == own).unwrap()),
        );
    }
    assert_eq!(places.iter().unique().count(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_of_too_few_photos_takes_lookalikes_from_its_set_and_those_cannot_then_be_removed()
{
    let site = tagged().await;
    site.open(&study_file(
        "pilot",
        &[],
        &format!("first_images = 1\nlookalikes_by = 'scene'\n{GAME}"),
    ))
    .await;
    let staff = site.staff(Role::Researcher).await;
    assert_has(
        &staff.get(GROUPS).await.text(),
        "scene-007.png (fills the group up)",
    );
    let set = images::set(&site.core, &"set".parse().unwrap())
        .await
        .unwrap();
    let remove =
        async |id| images::remove(&site.core, &Actor::command_line(), &set, &[ImageId(id)]).await;
    remove(7).await.unwrap();
    staff
        .get(GROUPS)
        .await
        .assert_says(200, "too few with its tag");
    assert_eq!(photos(&site.worker(1).await.page().await)[0].len(), 4);
    assert_has(
        &remove(3).await.unwrap_err().to_string(),
        "workers have seen scene-003.png among lookalikes",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_that_cannot_have_its_lookalikes_does_not_open_and_seen_ones_cannot_change() {
    let site = Site::start().await;
    site.import(3).await;
    for (rest, cause) in [
        (GAME.to_owned(), "only 3 different ones"),
        (
            format!("lookalikes_by = 'scene'\n{}", GAME.replace('4', "2")),
            "the tag “scene”, which no photo",
        ),
    ] {
        let draft = site.apply(&study_file("pilot", &[], &rest)).await.unwrap();
        let refusal =
            study::set_state(&site.core, &Actor::command_line(), &draft, StudyState::Open)
                .await
                .unwrap_err();
        assert_has(&refusal.to_string(), cause);
    }

    let site = tagged().await;
    open(&site, "").await;
    site.finish_after(1, 1..=2).await;
    let changed = study_file(
        "pilot",
        &["coco"],
        "images_per_worker = 4\nlookalikes_by = 'scene'",
    ) + GAME;
    assert_has(
        &site.apply(&changed).await.unwrap_err().to_string(),
        "have seen the lookalikes",
    );
}
