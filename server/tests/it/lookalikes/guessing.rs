//! Workers and models guess the photo, and the results say how often they were right.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
use serde_json::json;
use sha2::{Digest, Sha256};
use tacit_domain::accounts::Role;
use tacit_domain::id::ImageId;
use tacit_service::collect::decisions::Decision;
use tacit_service::{Actor, images};

use super::{as_sets, mark, open, photos, tagged, write};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Page, Site, Worker, assert_has, column, link, study_file};

pub fn guess_file(settings: &str) -> String {
    format!(
        "slug = 'guess'\ntitle = 'Guess'\ntask = 'guess'\ncaptions_from = 'pilot'\nestimate = '4m'\n\
         hourly_rate = '15.00'\ncompletion_code = 'GUESSED1'\n{settings}\n"
    )
}

/// Starts a site with sixteen captions by four writers, and returns the groups that the writers saw.
async fn written() -> (Site, Vec<Vec<String>>) {
    let site = tagged().await;
    open(&site, "").await;
    let mut groups = Vec::new();
    for number in 1..=4 {
        let worker = site.worker(number).await;
        site.wait(300);
        groups.extend(
            photos(&worker.page().await)
                .into_iter()
                .filter(|group| group.len() > 1),
        );
        write(&worker, &format!("n{number}")).await;
    }
    (site, groups)
}

pub async fn guesser(site: &Site, number: usize) -> Worker {
    Worker::consent(site.stranger(), &link("guess", number)).await
}

/// Chooses the photo that a caption names, or else the first.
pub async fn answer(worker: &Worker, page: &Page) {
    let choice = |(number, (caption, group)): (usize, (String, Vec<String>))| {
        let place = group
            .iter()
            .position(|photo| caption.contains(&mark(photo)))
            .unwrap_or(0);
        (
            format!("choice-{number}"),
            page.attributes(&format!("#item-{number} [type=radio]"), "value")
                .remove(place),
        )
    };
    let choices = (1..)
        .zip(page.texts(".described").into_iter().zip(photos(page)))
        .map(choice)
        .collect_vec();
    let fields = choices
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .chain([("action", "finish")]);
    assert_eq!(
        worker
            .browser
            .submit(&worker.path, page, &fields.collect_vec())
            .await
            .status,
        303
    );
}

async fn guessed() -> Site {
    let (site, groups) = written().await;
    site.open(&guess_file("items_per_worker = 8")).await;
    for number in [11, 12] {
        let worker = guesser(&site, number).await;
        site.wait(200);
        let page = worker.page().await;
        assert_eq!(as_sets(&photos(&page)), as_sets(&groups));
        answer(&worker, &page).await;
    }
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn each_condition_gets_its_share_of_right_guesses_among_the_writers_own_lookalikes() {
    let site = guessed().await;
    let rows = site.exported("answers guess");
    let captions = site.exported("captions pilot");
    assert_eq!(
        column(&rows, "item").iter().sorted().collect_vec(),
        column(&captions, "caption_id")
            .iter()
            .sorted()
            .collect_vec()
    );
    assert!(
        rows.iter()
            .all(|row| (row["answer"] == row["image"]) == (row["correct"] == "true"))
    );
    // No guesser got one photo twice, though each has two captions.
    assert!(
        rows.iter()
            .map(|row| (&row["worker"], &row["image"]))
            .all_unique()
    );

    let by_luck = rows
        .iter()
        .filter(|row| row["caption_condition"] == "named-coco" && row["correct"] == "true")
        .count();
    let results = site.results("");
    for (place, correct) in [by_luck, 8].into_iter().enumerate() {
        let guessed = &results["conditions"][place]["guessed"];
        assert_eq!(
            [
                &guessed["answers"],
                &guessed["correct"],
                &guessed["chance_pct"]
            ],
            [&json!(8), &json!(correct), &json!(25.0)]
        );
    }
    assert_eq!(results["conditions"][1]["guessed"]["ci95_pct"][1], 100.0);
    assert_has(&site.install.run("results guess").0, "100.0");
    let staff = site.staff(Role::Researcher).await;
    for slug in ["pilot", "guess"] {
        staff
            .get(&format!("/admin/studies/{slug}/results"))
            .await
            .assert_says(200, "where chance is 25.0%");
    }

    site.install.run("report pilot --output report");
    let read =
        |path: &str| std::fs::read_to_string(site.install.path(&format!("report/{path}"))).unwrap();
    assert_has(&read("methods.md"), "marked in a group of 4");
    assert_has(&read("methods.md"), "100.0% of 8 answers in “game”");
    assert_eq!(read("data/guesses.csv").lines().count(), 17);
    site.install.run("study load report --slug loaded");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guessers_page_treats_every_photo_alike_and_has_none_of_their_own_captions() {
    let (site, _) = written().await;
    site.open(&guess_file("items_per_worker = 12")).await;
    let page = guesser(&site, 1).await.page().await;
    assert!(
        !page.body.contains("Writer n1")
            && !page.body.contains("scene-")
            && !page.body.contains("game")
    );
    assert!(page.texts("a.photo").is_empty());
    let counts = photos(&page).concat().into_iter().counts();
    // Each time that a photo is offered, its address stands in its image and its link, and nowhere else.
    assert!(
        counts.iter().all(
            |(photo, times)| page.body.matches(&photo["/photos/".len()..]).count() == 2 * times
        )
    );
    assert_eq!(
        page.attributes("#item-1 [type=radio]", "value"),
        ["A", "B", "C", "D"]
    );
    assert_eq!(page.attributes("#item-1 label img", "alt"), [""; 4]);
}

#[tokio::test(flavor = "multi_thread")]
async fn guesses_leave_the_results_with_their_guesser_or_their_caption() {
    let site = guessed().await;
    let answers = || {
        let results = site.results("");
        [0, 1]
            .map(|place| {
                results["conditions"][place]["guessed"]["answers"]
                    .as_u64()
                    .unwrap()
            })
            .iter()
            .sum::<u64>()
    };
    site.decide("guess", 5, Decision::Exclude("Generated"))
        .await;
    assert_eq!(answers(), 8);
    site.decide("guess", 5, Decision::Restore).await;
    site.decide("pilot", 1, Decision::Exclude("Generated"))
        .await;
    assert_eq!(answers(), 12);
    site.install.run("study erase pilot w0002 --confirm w0002");
    assert_eq!(answers(), 8);
    assert!(
        !site
            .install
            .run("export answers guess --all")
            .0
            .contains("Writer n2")
    );
    assert_has(
        &site
            .apply(&guess_file("items_per_worker = 8\namong = 3"))
            .await
            .unwrap_err()
            .to_string(),
        "have seen the lookalikes",
    );
    site.install.run("study close pilot");
    assert_has(
        &site
            .install
            .fail("study delete pilot --confirm pilot --despite-unapproved"),
        "“guess” guesses",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_guesses_each_caption_once_and_its_share_stands_apart() {
    let (site, _) = written().await;
    let staff = site.staff(Role::Researcher).await;
    let made = staff.post("/admin/studies/pilot/guesses/new", &[]).await;
    staff
        .follow(made)
        .await
        .assert_says(200, "guess the photos from the captions of pilot");
    let endpoint = Endpoint::added(&site.install, "", |request| {
        let parts = request.body["messages"][0]["content"].as_array().unwrap();
        let images = parts
            .iter()
            .filter_map(|part| part["image_url"]["url"].as_str()?.split(',').nth(1));
        let mut marks = images
            .map(|image| Sha256::digest(STANDARD.decode(image).unwrap()))
            .map(|hash| format!("p{:02x}{:02x}{:02x}", hash[0], hash[1], hash[2]));
        match marks.position(|mark| request.prompt.contains(&mark)) {
            Some(place) => Answer::text(&format!(
                "Answer: {}",
                &parts[2 * place]["text"].as_str().unwrap()[6..7]
            )),
            None => Answer::text("A dog is in all of them."),
        }
    })
    .await;
    assert_has(
        &site.install.fail("models guess pilot --model vlm"),
        "task = \"guess\"",
    );
    assert_has(
        &site.install.run("models guess pilot-guess --model vlm").1,
        "8 unreadable",
    );
    site.install.run("models guess pilot-guess --model vlm");
    assert_eq!(endpoint.received().len(), 16);
    let results = site.results("");
    assert_eq!(results["conditions"][1]["guessed"]["answers"], 0);
    let by_model = &results["guesses"][1];
    assert_eq!(
        [
            &by_model["model"],
            &by_model["conditions"][1]["guessed"]["correct"]
        ],
        [&json!("vlm"), &json!(8)]
    );
    staff
        .get("/admin/studies/pilot-guess/models")
        .await
        .assert_says(200, "Guessing");

    site.install.run("study erase pilot w0001 --confirm w0001");
    let requests = site.install.run("models requests pilot-guess").0;
    assert!(requests.contains("Writer n2") && !requests.contains("Writer n1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn writers_who_come_after_a_guess_get_its_lookalikes_and_what_a_model_saw_stays() {
    let site = tagged().await;
    let file = |photos: usize| {
        study_file(
            "pilot",
            &["coco"],
            &format!("images_per_worker = 2\nfirst_images = {photos}"),
        )
    };
    site.open(&file(2)).await;
    let writer = site.worker(1).await;
    site.wait(300);
    write(&writer, "n1").await;
    site.open(&guess_file("")).await;
    let _endpoint = Endpoint::added(&site.install, "", |_| Answer::text("Answer: A")).await;
    site.install.run("models guess guess --model vlm");
    let set = images::set(&site.core, &"set".parse().unwrap())
        .await
        .unwrap();
    let others = (3..=8).map(ImageId).collect_vec();
    let removed = images::remove(&site.core, &Actor::command_line(), &set, &others).await;
    assert_has(&removed.unwrap_err().to_string(), "a model has seen");

    let guessed = as_sets(&photos(&guesser(&site, 2).await.page().await));
    site.install.write("study.toml", file(8) + super::GAME);
    site.install.run("study apply study.toml");
    let mut written = Vec::new();
    for number in 3..10 {
        written.extend(photos(&site.worker(number).await.page().await));
    }
    assert!(!guessed.is_empty() && guessed.is_subset(&as_sets(&written)));
}
